/*
 * Argo CD's Application and ApplicationSet.
 *
 * status.sync names what was last compared, which need not have been applied. A commit that changes
 * nothing is Synced with no operation, and one that drifted after its operation is OutOfSync.
 */
#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"
#include "gate/sources/parent.h"

#include <inttypes.h>
#include <string.h>

#define LOCAL_SERVER "https://kubernetes.default.svc"
#define LOCAL_NAME "in-cluster"
#define NOT_RENDERED "it does not say which spec or commit its Applications were made from"

enum {
    TEXT_SIZE = 4096,   /* of a template's text, once rendered */
    GIT_PERIOD_S = 180, /* how often a Git generator looks, by default */
    GENERATING_S = 10,  /* and the time that it is allowed for that */
};

static bool is_local_server(const char *server)
{
    if (!ksettle__text_starts_with(server, LOCAL_SERVER))
        return false;
    const char *rest = server + strlen(LOCAL_SERVER);
    return !*rest || strchr(":/", *rest) || ksettle__text_starts_with(rest, ".cluster.local");
}

static void check_remote(const json_t *parent, ksettle__children *children)
{
    const char *cluster = ksettle__json_text_at(parent, "spec.destination.server");
    if (is_local_server(cluster))
        return;
    if (!*cluster)
        cluster = ksettle__json_text_at(parent, "spec.destination.name");
    if (!*cluster || strcmp(cluster, LOCAL_NAME) == 0)
        return;
    const char *user_end = strrchr(cluster, '@');
    if (user_end && strstr(cluster, "://"))
        cluster = user_end + 1; /* a URL may hold a password */
    children->place = KSETTLE__CHILDREN_REMOTE;
    ksettle__text_format(children->cluster, sizeof children->cluster, "the cluster %s", cluster);
}

/*
 * Hooks come and go, and what awaits pruning is no longer part of the application. A resource with
 * the Skip hook is not marked as a hook, but like all that Argo CD leaves alone has no sync status.
 */
static bool is_left_alone(const json_t *resource)
{
    return json_is_true(json_object_get(resource, "hook")) ||
           json_is_true(json_object_get(resource, "requiresPruning")) ||
           ksettle__json_text_is(resource, "status", "");
}

static ksettle__object_name name_of(const json_t *resource)
{
    return (ksettle__object_name){
        .group = ksettle__json_text_at(resource, "group"),
        .version = ksettle__json_text_at(resource, "version"),
        .kind = ksettle__json_text_at(resource, "kind"),
        .ns = ksettle__json_text_at(resource, "namespace"),
        .name = ksettle__json_text_at(resource, "name"),
    };
}

/* Fills in each {{KEY}} or {{.KEY}} from `element`. False if the text needs any more than that. */
static bool render(const char *text, const json_t *element, char out[TEXT_SIZE])
{
    *out = '\0';
    for (const char *open; (open = strstr(text, "{{"));) {
        const char *close = strstr(open, "}}");
        const char *key = open + 2 + strspn(open + 2, " .");
        const size_t size = strcspn(key, " }");
        const json_t *value = json_object_getn(element, key, size);
        if (key + size + strspn(key + size, " ") != close || !json_is_string(value))
            return false;
        ksettle__text_format(out + strlen(out), TEXT_SIZE - strlen(out), "%.*s%s",
                             (int)(open - text), text, json_string_value(value));
        text = close + 2;
    }
    ksettle__text_format(out + strlen(out), TEXT_SIZE - strlen(out), "%s", text);
    return strlen(out) < TEXT_SIZE - 1;
}

typedef struct rendering {
    const json_t *element; /* or NULL */
    bool has_gaps;         /* something could not be rendered, and so was taken to fit */
} rendering;

/*
 * Whether `found` is `wanted`, which is a template if there is a rendering. Argo CD drops a false,
 * zero or empty field of its own. Among a chart's values those count, and the match is exact.
 */
static bool fits(json_t *wanted, json_t *found, rendering *with, bool is_exact)
{
    char text[TEXT_SIZE];
    const char *key;
    json_t *value;
    if (with && json_is_string(wanted) && strstr(json_string_value(wanted), "{{")) {
        const bool is_rendered = render(json_string_value(wanted), with->element, text);
        with->has_gaps |= !is_rendered;
        return !is_rendered || strcmp(text, ksettle__text_or(json_string_value(found), "")) == 0;
    }
    if (json_is_array(wanted) && json_is_array(found)) {
        bool all = json_array_size(wanted) == json_array_size(found);
        for (size_t i = 0; all && i < json_array_size(wanted); i++)
            all = fits(json_array_get(wanted, i), json_array_get(found, i), with, is_exact);
        return all;
    }
    const bool wants_value = wanted && !json_is_null(wanted) && !json_is_object(wanted);
    const bool has_value = found && !json_is_null(found) && !json_is_object(found);
    if (wants_value || has_value)
        return json_equal(wanted, found) || (!is_exact && ksettle__json_alike(wanted, found));

    bool has_open_key = false;
    json_object_foreach (wanted, key, value) {
        if (with && strstr(key, "{{"))
            has_open_key = with->has_gaps = true;
        else if (!fits(value, json_object_get(found, key), with,
                       is_exact || strcmp(key, "valuesObject") == 0))
            return false;
    }
    json_object_foreach (found, key, value)
        if (!has_open_key && !json_object_get(wanted, key) &&
            !fits(NULL, value, NULL, is_exact || strcmp(key, "valuesObject") == 0))
            return false;
    return true;
}

/* Whether `other` has the source or sources of `holder`. */
static bool has_sources_of(const json_t *holder, const json_t *other)
{
    const char *key = json_array_size(json_object_get(holder, "sources")) ? "sources" : "source";
    return fits(json_object_get(holder, key), json_object_get(other, key), NULL, false);
}

/* An application with several sources has a revision for each. */
static const json_t *revisions_of(const json_t *holder)
{
    const json_t *revisions = json_object_get(holder, "revisions");
    return json_array_size(revisions) ? revisions : json_object_get(holder, "revision");
}

/* Whether the latest operation is for what was last compared. Each retry starts with no result. */
static bool operates_on_latest(const json_t *status)
{
    const json_t *compared = ksettle__json_at(status, "sync.comparedTo");
    const json_t *sync = ksettle__json_at(status, "operationState.syncResult");
    if (!sync)
        sync = ksettle__json_at(status, "operationState.operation.sync");
    const bool names_sources = json_object_get(sync, "sources") || json_object_get(sync, "source");
    return ksettle__json_alike(revisions_of(sync), revisions_of(json_object_get(status, "sync"))) &&
           (!names_sources || has_sources_of(compared, sync));
}

/* The hooks that hold up an unfinished sync are children until it succeeds, for their logs. */
static void list_hooks(const json_t *status, ksettle__children *children)
{
    const json_t *resources = ksettle__json_at(status, "operationState.syncResult.resources");
    if (ksettle__json_text_is(status, "operationState.phase", "Succeeded") ||
        !operates_on_latest(status))
        return;
    for (size_t i = 0; i < json_array_size(resources); i++) {
        const json_t *resource = json_array_get(resources, i);
        const ksettle__object_name name = name_of(resource);
        if (json_object_get(resource, "hookType") &&
            !ksettle__json_text_is(resource, "hookPhase", "Succeeded") &&
            (strcmp(name.kind, "Job") == 0 || strcmp(name.kind, "Pod") == 0))
            ksettle__children_add(children, &name);
    }
}

static void list_application(ksettle__link *link, ksettle__children *children)
{
    const json_t *status = json_object_get(link->json, "status");
    const json_t *resources = json_object_get(status, "resources");
    if (resources && !json_is_array(resources) && !json_is_null(resources))
        children->error = ksettle__error_new(KSETTLE_EPROTO, "status.resources is not a list");

    /* An empty list is left out of the status, so only a finished comparison vouches for one. */
    if (json_array_size(resources) > 0 || ksettle__json_text_is(status, "sync.status", "Synced"))
        children->place = KSETTLE__CHILDREN_LISTED;
    check_remote(link->json, children);

    list_hooks(status, children);
    link->difference[0] = '\0';
    for (size_t i = 0; i < json_array_size(resources); i++) {
        const json_t *resource = json_array_get(resources, i);
        const ksettle__object_name name = name_of(resource);
        const bool is_extra = json_is_true(json_object_get(resource, "requiresPruning"));
        if (ksettle__json_text_is(resource, "status", "OutOfSync") &&
            (is_extra || !*link->difference))
            ksettle__text_format(link->difference, sizeof link->difference, "%s %s %s", name.kind,
                                 name.name, is_extra ? "awaits pruning" : "is out of sync");
        if (!*name.name || !is_left_alone(resource))
            ksettle__children_add(children, &name);
    }
}

static void list_set(ksettle__link *link, ksettle__children *children)
{
    const json_t *resources = ksettle__json_at(link->json, "status.resources");
    const json_t *count = ksettle__json_at(link->json, "status.resourcesCount");
    if (json_integer_value(count) > (json_int_t)json_array_size(resources))
        children->error =
            ksettle__error_new(KSETTLE_ELIMIT, "it lists only some of its Applications");
    if (ksettle_object_condition(link->object, "ResourcesUpToDate"))
        children->place = KSETTLE__CHILDREN_LISTED;
    for (size_t i = 0; i < json_array_size(resources); i++) {
        const json_t *resource = json_array_get(resources, i);
        const ksettle__object_name name = {"argoproj.io", "v1alpha1", "Application",
                                           ksettle__json_text_at(resource, "namespace"),
                                           ksettle__json_text_at(resource, "name")};
        ksettle__children_add(children, &name);
    }
}

/* Under the hydrator, the source that is compared is not in the spec. */
static bool has_compared_spec(const json_t *spec, const json_t *compared)
{
    return !compared ||
           (ksettle__json_alike(json_object_get(spec, "destination"),
                                json_object_get(compared, "destination")) &&
            (json_object_get(spec, "sourceHydrator") || has_sources_of(spec, compared)));
}

/* A chart from a Helm repository has none, nor has an OCI artifact. */
static size_t read_branches(const json_t *application, int64_t compared_s, bool is_pending,
                            ksettle__branch *out)
{
    const json_t *sync = ksettle__json_at(application, "status.sync");
    const json_t *sources = ksettle__json_at(application, "spec.sources");
    const json_t *dry = ksettle__json_at(application, "spec.sourceHydrator.drySource");
    const json_t *hydrated =
        ksettle__json_at(application, "status.sourceHydrator.lastSuccessfulOperation");
    size_t count = 0;
    for (size_t i = 0; count < KSETTLE__MAX_BRANCHES && (!i || i < json_array_size(sources)); i++) {
        const json_t *source = json_array_get(sources, i);
        const json_t *revision = revisions_of(sync);
        if (json_is_array(revision))
            revision = json_array_get(revision, i);
        if (!source)
            source = dry ? dry : ksettle__json_at(application, "spec.source");
        if (dry && !json_equal(revision, json_object_get(hydrated, "hydratedSHA")))
            revision = NULL;
        else if (dry)
            revision = json_object_get(hydrated, "drySHA");
        const char *url = ksettle__json_text_at(source, "repoURL");
        if (!*ksettle__json_text_at(source, "chart") && !ksettle__text_starts_with(url, "oci://"))
            out[count++] = (ksettle__branch){url, ksettle__json_text_at(source, "targetRevision"),
                                             ksettle__text_or(json_string_value(revision), ""),
                                             compared_s, is_pending};
    }
    return count;
}

/* The message of the first condition that is an error, or "". */
static const char *find_error(const json_t *status)
{
    const json_t *conditions = json_object_get(status, "conditions");
    for (size_t i = 0; i < json_array_size(conditions); i++)
        if (strstr(ksettle__json_text_at(json_array_get(conditions, i), "type"), "Error"))
            return ksettle__json_text_at(json_array_get(conditions, i), "message");
    return "";
}

/* Argo CD reports a repository that it cannot reach in the same condition. */
static bool cannot_build(const char *error)
{
    static const char *const signs[] = {"Failed to unmarshal", "`helm template", "`kustomize build",
                                        "app path does not exist", "Failed to evaluate jsonnet"};
    for (size_t i = 0; i < KSETTLE__COUNT(signs); i++)
        if (strstr(error, signs[i]))
            return true;
    return false;
}

/*
 * A comparison that fails names no commit. So an error that was there at first sight may be what
 * the commit mends, until Argo CD has compared again.
 */
static void weigh_error(ksettle__link *link, const char *error, int64_t compared_s)
{
    ksettle_state trouble = KSETTLE_STATE_DEGRADED;
    if (link->was_sound && cannot_build(error))
        trouble = KSETTLE_STATE_FAILED;
    if (link->was_sound || compared_s > link->first_compared_s)
        ksettle__link_set(link, KSETTLE__LINK_BEHIND, trouble, "%s", error);
}

static void assess_sync(ksettle__link *link)
{
    const ksettle__chain *chain = link->chain;
    const json_t *status = json_object_get(link->json, "status");
    const json_t *automated = ksettle__json_at(link->json, "spec.syncPolicy.automated");
    const char *phase = ksettle__json_text_at(status, "operationState.phase");
    const char *message = ksettle__json_text_at(status, "operationState.message");
    const bool is_running = strcmp(phase, "Running") == 0 || strcmp(phase, "Terminating") == 0;
    const bool is_latest = *phase && operates_on_latest(status);
    const char *difference = ksettle__text_or(link->difference, "it is not in sync");

    /* With no commit to wait for, whatever trouble it has counts. */
    ksettle__link_state state = chain->commit ? KSETTLE__LINK_BEHIND : KSETTLE__LINK_APPLYING;
    ksettle_state trouble = KSETTLE_STATE_PROGRESSING;
    if (is_running && (is_latest || chain->later)) {
        ksettle__link_set(link, KSETTLE__LINK_APPLYING, trouble, "it is syncing%s%s",
                          *message ? ": " : "", message);
    } else if (is_running) {
        ksettle__link_set(link, state, trouble, "it is still syncing an earlier revision");
    } else if (json_object_get(link->json, "operation")) {
        ksettle__link_set(link, state, trouble, "a sync is about to begin");
    } else if (ksettle__json_text_is(status, "sync.status", "Synced")) {
        if (!ksettle__json_text_is(status, "health.status", "Healthy") && !*find_error(status))
            ksettle__link_set(
                link, KSETTLE__LINK_CURRENT, trouble, "it is synced, and its health is %s",
                ksettle__text_or(ksettle__json_text_at(status, "health.status"), "not known"));
    } else if (is_latest && strcmp(phase, "Succeeded") == 0) {
        ksettle__link_set(link, KSETTLE__LINK_CURRENT, trouble, "%s", difference);
    } else if (is_latest && link->is_hidden) {
        ksettle__link_set(link, KSETTLE__LINK_APPLYING, trouble, "its sync failed: %s", message);
    } else if (is_latest || *find_error(status)) {
        ksettle__link_set(link, KSETTLE__LINK_APPLYING, trouble, "%s", difference);
    } else if (!json_is_object(automated) || json_is_false(json_object_get(automated, "enabled"))) {
        ksettle__link_set(link, state, KSETTLE_STATE_PAUSED, "%s, and auto-sync is off",
                          difference);
    } else {
        ksettle__link_set(link, state, trouble, "%s", difference);
    }
}

/* A sync may end after a later commit has been compared. */
static void note_success(ksettle__link *link, const json_t *operation)
{
    const json_t *result = json_object_get(operation, "syncResult");
    const json_t *revisions = json_object_get(result, "revisions");
    if (!ksettle__json_text_is(operation, "phase", "Succeeded"))
        return;
    ksettle__commit_see_applied(link, ksettle__json_text_at(result, "revision"));
    for (size_t i = 0; i < json_array_size(revisions); i++)
        ksettle__commit_see_applied(
            link, ksettle__text_or(json_string_value(json_array_get(revisions, i)), ""));
}

/* A sync may wait or fail on another resource, when all that the gate reads is as it should be. */
static bool has_synced_items(ksettle__link *link)
{
    const json_t *resources = ksettle__json_at(link->json, "status.resources");
    for (size_t i = 0; i < json_array_size(resources); i++) {
        const json_t *resource = json_array_get(resources, i);
        ksettle__object_name name = name_of(resource);
        name.version = NULL;
        if (!ksettle__json_text_is(resource, "status", "Synced") &&
            !ksettle__json_text_is(resource, "status", "") &&
            link->chain->find(link, &name).is_item)
            return false;
    }
    return ksettle__json_text_is(link->json, "status.sync.status", "Synced") ||
           ksettle__json_text_is(link->json, "status.sync.status", "OutOfSync");
}

static void assess_application(ksettle__link *link)
{
    const json_t *status = json_object_get(link->json, "status");
    const json_t *hydration = ksettle__json_at(status, "sourceHydrator.currentOperation");
    const char *error = find_error(status);
    const int64_t compared_s = ksettle__json_time_at(status, "reconciledAt");
    if (!link->first_compared_s)
        link->first_compared_s = compared_s;
    if (ksettle__json_text_is(hydration, "phase", "Failed"))
        error = ksettle__json_text_at(hydration, "message");
    link->was_sound |= !*error;
    note_success(link, json_object_get(status, "operationState"));

    ksettle__branch branches[KSETTLE__MAX_BRANCHES];
    const bool is_done = link->is_hidden && has_synced_items(link);
    const bool is_pending = !is_done && !ksettle__json_text_is(status, "sync.status", "Synced");
    const size_t count = read_branches(link->json, compared_s, is_pending, branches);
    link->has_commits = count > 0;
    if (!has_compared_spec(json_object_get(link->json, "spec"),
                           ksettle__json_at(status, "sync.comparedTo"))) {
        KSETTLE__AWAIT(link, "Argo CD has not compared its new source or destination yet");
        if (*error && compared_s > link->first_compared_s)
            link->trouble = KSETTLE_STATE_DEGRADED;
        for (size_t i = 0; i < count; i++)
            link->is_concerned |= ksettle__commit_is_on(link->chain, &branches[i]);
    } else if (ksettle__commit_compare(link, branches, count) != KSETTLE__COMMIT_AWAITED) {
        if (!is_done)
            assess_sync(link);
    } else if (*error && !ksettle__json_text_is(status, "sync.status", "OutOfSync")) {
        weigh_error(link, error, compared_s);
    }
}

/* With no element, only what the template spells out is compared. */
static void check_made(ksettle__link *link, const char *name, const json_t *element)
{
    const json_t *resources = ksettle__json_at(link->json, "status.resources");
    const json_t *template = ksettle__json_at(link->json, "spec.template.spec");
    const ksettle__object_name child = {
        .group = "argoproj.io", .kind = "Application", .name = name};
    const ksettle_object *object = link->chain->find(link, &child).object;
    json_t *spec = ksettle__chain_json_at(link->chain, object, "spec");
    rendering with = {.element = element};
    bool is_made = false;
    for (size_t i = 0; !is_made && i < json_array_size(resources); i++)
        is_made = ksettle__json_text_is(json_array_get(resources, i), "name", name);
    for (const char *const *key = KSETTLE_LIST("source", "sources", "destination"); spec && *key;
         key++)
        is_made &= fits(json_object_get(template, *key), json_object_get(spec, *key), &with, false);
    json_decref(spec);
    if (with.has_gaps && element)
        link->weaker = NOT_RENDERED;
    if (!is_made)
        ksettle__link_set(link, KSETTLE__LINK_APPLYING, KSETTLE_STATE_PROGRESSING,
                          "Application %s has not been made from its spec yet", name);
}

/*
 * No status says which commit a Git generator has read. So the set is held until it has been
 * refreshed, as by a webhook, or else for one period after the commit was seen on the branch.
 */
static void check_git_generator(ksettle__link *link, const json_t *git)
{
    ksettle__chain *chain = link->chain;
    const json_t *period = json_object_get(git, "requeueAfterSeconds");
    const ksettle__branch branch = {ksettle__json_text_at(git, "repoURL"),
                                    ksettle__json_text_at(git, "revision"), "", .fetched_s = 1};
    if (!chain->waits || link->was_refreshed || !ksettle__commit_is_on(chain, &branch))
        return;
    if (!link->commit_seen_ms)
        link->commit_seen_ms = chain->now_ms;
    const uint32_t period_s = period ? (uint32_t)json_integer_value(period) : GIT_PERIOD_S;
    const uint64_t until_ms = link->commit_seen_ms + ((uint64_t)period_s + GENERATING_S) * 1000;
    if (chain->now_ms >= until_ms)
        return;
    chain->again_ms = KSETTLE__MIN(chain->again_ms, until_ms);
    ksettle__link_set(
        link, KSETTLE__LINK_APPLYING, KSETTLE_STATE_PROGRESSING,
        "its Git generator may not have read the commit, and looks every %" PRIu32 "s", period_s);
}

/* Goes through generators at any depth. Returns whether one overrides a part of the template. */
static bool check_generators(ksettle__link *link, json_t *generators)
{
    bool overrides = false;
    const char *key;
    json_t *value;
    json_object_foreach (generators, key, value) {
        if (strcmp(key, "git") == 0 && json_object_get(value, "repoURL"))
            check_git_generator(link, value);
        if (strcmp(key, "template") == 0)
            overrides |= !ksettle__json_alike(value, NULL);
        else if (strcmp(key, "elements") != 0)
            overrides |= check_generators(link, value);
    }
    for (size_t i = 0; i < json_array_size(generators); i++)
        overrides |= check_generators(link, json_array_get(generators, i));
    return overrides;
}

/*
 * Its status names no generation, so its Applications are compared with its template, as far as
 * that can be rendered here. Only a list's parameters are known.
 */
static void assess_set(ksettle__link *link)
{
    const json_t *spec = json_object_get(link->json, "spec");
    json_t *generators = json_object_get(spec, "generators");
    const json_t *resources = ksettle__json_at(link->json, "status.resources");
    if (ksettle_object_annotation(link->object, "argocd.argoproj.io/application-set-refresh")) {
        link->was_refreshed = true;
        ksettle__link_set(link, KSETTLE__LINK_APPLYING, KSETTLE_STATE_PROGRESSING,
                          "it is being refreshed");
    }
    if (check_generators(link, generators) || json_object_get(spec, "templatePatch") ||
        json_object_get(spec, "ignoreApplicationDifferences") ||
        ksettle__json_text_is(spec, "syncPolicy.applicationsSync", "create-only") ||
        ksettle__json_text_is(spec, "syncPolicy.applicationsSync", "create-delete")) {
        link->weaker = NOT_RENDERED;
        return;
    }
    for (size_t i = 0; i < json_array_size(resources); i++)
        check_made(link, ksettle__json_text_at(json_array_get(resources, i), "name"), NULL);
    for (size_t i = 0; i < json_array_size(generators); i++) {
        const json_t *generator = json_array_get(generators, i);
        const json_t *elements = ksettle__json_at(generator, "list.elements");
        bool is_known = elements && !json_object_get(generator, "selector") &&
                        !*ksettle__json_text_at(generator, "list.elementsYaml");
        for (size_t j = 0; is_known && j < json_array_size(elements); j++) {
            const json_t *element = json_array_get(elements, j);
            char name[TEXT_SIZE];
            is_known = render(ksettle__json_text_at(spec, "template.metadata.name"), element, name);
            if (is_known)
                check_made(link, name, element);
        }
        if (!is_known)
            link->weaker = NOT_RENDERED;
    }
}

const ksettle__link_kind ksettle__argo_kinds[] = {
    {"argoproj.io", "Application", KSETTLE__APPLIES, true, list_application, assess_application},
    {"argoproj.io", "ApplicationSet", KSETTLE__GENERATES, false, list_set, assess_set},
    {0},
};
