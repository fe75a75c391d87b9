/*
 * Flagger's Canary, and an Argo Rollout with a workloadRef. Each takes its pod template from
 * another workload, so its own generation does not say which release its status is about.
 */
#include "base/macros.h"
#include "base/table.h"
#include "base/text.h"
#include "base/time.h"
#include "gate/sources/parent.h"

#include <stdlib.h>
#include <string.h>

#define PRIMARY "-primary"
#define RESTARTED_AT "kubectl.kubernetes.io/restartedAt"

/* False unless it is one of Kubernetes' own. */
static bool name_workload(const ksettle__link *link, const char *path, ksettle__object_name *name)
{
    const json_t *reference = ksettle__json_at(link->json, path);
    *name = (ksettle__object_name){.group = "apps",
                                   .version = "v1",
                                   .kind = ksettle__json_text_at(reference, "kind"),
                                   .name = ksettle__json_text_at(reference, "name")};
    return *name->name &&
           (strcmp(name->kind, "Deployment") == 0 || strcmp(name->kind, "DaemonSet") == 0 ||
            strcmp(name->kind, "ReplicaSet") == 0);
}

/* A canary forgets its AnalysisRun as it aborts. */
static void remember_analysis(ksettle__link *link)
{
    static const char *const paths[] = {"status.canary.currentBackgroundAnalysisRunStatus",
                                        "status.canary.currentStepAnalysisRunStatus",
                                        "status.blueGreen.prePromotionAnalysisRunStatus",
                                        "status.blueGreen.postPromotionAnalysisRunStatus"};
    if (!json_is_true(ksettle__json_at(link->json, "status.abort")))
        link->analysis[0] = '\0';
    for (size_t i = 0; i < KSETTLE__COUNT(paths); i++) {
        const json_t *run = ksettle__json_at(link->json, paths[i]);
        if (!run || ksettle__json_text_is(run, "status", "Successful"))
            continue;
        ksettle__text_format(link->analysis, sizeof link->analysis, "%s",
                             ksettle__json_text_at(run, "name"));
        if (ksettle__json_text_is(run, "status", "Failed"))
            return;
    }
}

static void list_rollout(ksettle__link *link, ksettle__children *children)
{
    ksettle__object_name name;
    if (name_workload(link, "spec.workloadRef", &name))
        ksettle__children_add(children, &name);
    remember_analysis(link);
    if (!*link->analysis || !json_is_true(ksettle__json_at(link->json, "status.abort")))
        return;
    name = (ksettle__object_name){"argoproj.io", "v1alpha1", "AnalysisRun", NULL, link->analysis};
    children->explainers = 1;
    ksettle__children_add(children, &name);
}

/* Sets the link behind while the release has yet to reach its workload. */
static ksettle__found find_workload(ksettle__link *link, const ksettle__object_name *name)
{
    const ksettle__found found = link->chain->find(link, name);
    if (found.awaits_release)
        KSETTLE__AWAIT(link, "waiting for the release to reach %s %s", name->kind, name->name);
    return found;
}

static void assess_rollout(ksettle__link *link)
{
    ksettle__object_name name;
    if (!name_workload(link, "spec.workloadRef", &name))
        return;
    const ksettle__found found = find_workload(link, &name);
    const char *observed = ksettle__json_text_at(link->json, "status.workloadObservedGeneration");
    if (!found.awaits_release && found.object &&
        strtoll(observed, NULL, 10) != ksettle_object_generation(found.object))
        KSETTLE__AWAIT(link, "it has not taken up the template of %s %s yet", name.kind, name.name);
}

/* The Job of each metric's last measurement, once the run has failed, for its log. */
static void list_analysis(ksettle__link *link, ksettle__children *children)
{
    const json_t *metrics = ksettle__json_at(link->json, "status.metricResults");
    for (size_t i = 0; i < json_array_size(metrics); i++) {
        const json_t *metric = json_array_get(metrics, i);
        const json_t *measurements = json_object_get(metric, "measurements");
        const json_t *last = json_array_get(measurements, json_array_size(measurements) - 1);
        const ksettle__object_name job = {"batch", "v1", "Job",
                                          ksettle__json_text_at(last, "metadata.job-namespace"),
                                          ksettle__json_text_at(last, "metadata.job-name")};
        if (*job.name && ksettle__json_text_is(metric, "phase", "Failed") &&
            ksettle__json_text_is(link->json, "status.phase", "Failed"))
            ksettle__children_add(children, &job);
    }
    children->explainers = json_array_size(children->objects);
}

/* The pods that serve are those of a copy of the target. */
static ksettle__object_name name_primary(ksettle__object_name name,
                                         char out[2 * KSETTLE__SOURCE_NAME_SIZE])
{
    ksettle__text_format(out, (size_t)2 * KSETTLE__SOURCE_NAME_SIZE, "%s" PRIMARY, name.name);
    name.name = out;
    return name;
}

static void list_canary(ksettle__link *link, ksettle__children *children)
{
    ksettle__object_name target;
    char text[2 * KSETTLE__SOURCE_NAME_SIZE];
    if (!name_workload(link, "spec.targetRef", &target))
        return;
    const ksettle__object_name primary = name_primary(target, text);
    ksettle__children_add(children, &target);
    ksettle__children_add(children, &primary);
}

/* Flagger adds a suffix to the names of ConfigMaps and Secrets, and to the values of labels. */
static bool is_copy(json_t *original, json_t *copy)
{
    const char *key;
    json_t *value;
    if (json_is_string(original) && json_is_string(copy)) {
        const char *text = json_string_value(copy);
        const size_t size = json_string_length(original);
        return ksettle__text_starts_with(text, json_string_value(original)) &&
               (!text[size] || strcmp(text + size, PRIMARY) == 0);
    }
    if (!json_is_array(original) && !json_is_object(original))
        return original == copy || json_equal(original, copy);
    if (json_array_size(original) != json_array_size(copy) ||
        json_object_size(original) != json_object_size(copy))
        return false;
    for (size_t i = 0; i < json_array_size(original); i++)
        if (!is_copy(json_array_get(original, i), json_array_get(copy, i)))
            return false;
    json_object_foreach (original, key, value)
        if (!is_copy(value, json_object_get(copy, key)))
            return false;
    return true;
}

/*
 * Less what Flagger writes there or does not copy. NULL if the object is absent, or was not kept
 * whole. The time of any `kubectl rollout restart` is moved to `restarted_s`.
 */
static json_t *template_of(ksettle__chain *chain, const ksettle_object *workload,
                           int64_t *restarted_s)
{
    json_t *template = ksettle__chain_json_at(chain, workload, "spec.template");
    json_t *metadata = json_object_get(template, "metadata");
    json_t *spec = json_object_get(template, "spec");
    json_t *annotations = json_object_get(metadata, "annotations");
    const char *time =
        ksettle__text_or(json_string_value(json_object_get(annotations, RESTARTED_AT)), "");
    ksettle__timestamp_parse(time, strlen(time), restarted_s);
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe (annotations, next, key, value)
        if (strcmp(key, "flagger-id") == 0 || strcmp(key, RESTARTED_AT) == 0 ||
            strstr(key, "toolkit.fluxcd.io"))
            json_object_del(annotations, key);
    json_object_del(json_object_get(spec, "nodeSelector"), "flagger.app/scale-to-zero");
    if (!json_object_size(annotations))
        json_object_del(metadata, "annotations");
    if (!json_object_size(json_object_get(spec, "nodeSelector")))
        json_object_del(spec, "nodeSelector");
    return template;
}

/* The key of a tracked ConfigMap or Secret that is not known to be as its copy; or NULL. */
static const char *find_changed_config(ksettle__link *link)
{
    ksettle__chain *chain = link->chain;
    json_t *tracked = json_object_get(json_object_get(link->json, "status"), "trackedConfigs");
    const char *key;
    json_t *checksum;
    json_object_foreach (tracked, key, checksum) {
        char text[2 * KSETTLE__SOURCE_NAME_SIZE];
        const char *slash = strchr(key, '/');
        const ksettle__object_name name = {.group = "",
                                           .kind = *key == 's' ? "Secret" : "ConfigMap",
                                           .name = slash ? slash + 1 : ""};
        const ksettle_object *config = chain->find(link, &name).object;
        if (!config)
            continue; /* the release changes only those that are items */
        const json_t *own = chain->read_config(chain, config, name.name, config);
        const json_t *copy =
            chain->read_config(chain, config, name_primary(name, text).name, link->object);
        if (!json_equal(json_object_get(own, "data"), json_object_get(copy, "data")))
            return key;
    }
    return NULL;
}

/* Flagger looks at the target once in each interval, and until then the last phase stands. */
static void assess_canary(ksettle__link *link)
{
    ksettle__object_name name;
    char text[2 * KSETTLE__SOURCE_NAME_SIZE];
    if (!name_workload(link, "spec.targetRef", &name))
        return;
    const ksettle__object_name primary_name = name_primary(name, text);
    const ksettle__found target = find_workload(link, &name);
    const ksettle__found primary = link->chain->find(link, &primary_name);
    if (target.awaits_release)
        return;
    int64_t restarted_s = 0;
    int64_t served_since_s = 0;
    json_t *wanted = template_of(link->chain, target.object, &restarted_s);
    json_t *served = template_of(link->chain, primary.object, &served_since_s);
    const uint32_t template =
        ksettle__hash(&restarted_s, sizeof restarted_s, ksettle__json_hash(wanted));
    bool is_promoted = (target.object || !target.is_item) && (primary.object || !primary.is_item);
    if (wanted && served)
        is_promoted = is_copy(wanted, served) && restarted_s <= served_since_s;
    else
        link->weaker = "its target's pod template was not compared with the one that serves";
    json_decref(wanted);
    json_decref(served);

    /* The phase stays Failed after a revert, and the kind's rule finds that ready. */
    const json_t *status = json_object_get(link->json, "status");
    const bool has_failed = ksettle__json_text_is(status, "phase", "Failed");
    const bool is_reverted = has_failed &&
                             !json_object_size(json_object_get(status, "trackedConfigs")) &&
                             json_equal(json_object_get(status, "lastAppliedSpec"),
                                        json_object_get(status, "lastPromotedSpec"));
    const char *config;
    if (has_failed && !is_reverted) {
        if (link->chain->waits && link->tried_template != template)
            ksettle__link_set(link, KSETTLE__LINK_BEHIND, KSETTLE_STATE_DEGRADED,
                              "its last analysis failed, and Flagger has not begun another");
    } else if (!is_reverted && !ksettle__json_text_is(status, "phase", "Succeeded") &&
               !ksettle__json_text_is(status, "phase", "Initialized")) {
        link->tried_template = template;
    } else if (!is_promoted) {
        KSETTLE__AWAIT(link, "the template of %s %s has not been promoted", name.kind, name.name);
    } else if ((config = find_changed_config(link))) {
        KSETTLE__AWAIT(link, "%s is not known to have been promoted", config);
    }
}

bool ksettle__link_is_halted_by(const ksettle__link *link, const char *warning)
{
    return ksettle_object_int(link->object, "status.failedChecks", 0) > 0 &&
           ksettle__text_starts_with(warning, "Halt ");
}

const ksettle__link_kind ksettle__canary_kinds[] = {
    {"argoproj.io", "Rollout", KSETTLE__DELIVERS, true, list_rollout, assess_rollout},
    {"argoproj.io", "AnalysisRun", KSETTLE__DELIVERS, true, list_analysis, NULL},
    {"flagger.app", "Canary", KSETTLE__DELIVERS, true, list_canary, assess_canary},
    {0},
};
