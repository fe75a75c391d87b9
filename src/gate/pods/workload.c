#include "gate/pods/workload.h"

#include "base/buffer.h"
#include "base/text.h"
#include "client/kube/selector.h"
#include "object/object.h"

#include <stdio.h>
#include <string.h>

void ksettle__classify_kind(const char *group, const char *kind, bool custom,
                            ksettle__workload *workload, ksettle__role *role)
{
    static const struct known_kind {
        const char *group;
        const char *kind;
        ksettle__workload workload;
        ksettle__role role;
    } known[] = {
        {"apps", "Deployment", .workload = KSETTLE__DEPLOYMENT},
        {"apps", "StatefulSet", .workload = KSETTLE__STATEFUL_SET},
        {"apps", "DaemonSet", .workload = KSETTLE__DAEMON_SET},
        {"apps", "ReplicaSet", .workload = KSETTLE__REPLICA_SET},
        {"batch", "Job", .workload = KSETTLE__JOB},
        {"", "Pod", .workload = KSETTLE__POD},
        {"", "ReplicationController", .role = KSETTLE__OTHER_OWNER},
        {"", "PersistentVolumeClaim", .role = KSETTLE__CLAIM},
        {"", "Service", .role = KSETTLE__SERVICE},
        {"admissionregistration.k8s.io", "MutatingWebhookConfiguration", .role = KSETTLE__WEBHOOKS},
        {"admissionregistration.k8s.io", "ValidatingWebhookConfiguration",
         .role = KSETTLE__WEBHOOKS},
        {"apiregistration.k8s.io", "APIService", .role = KSETTLE__API_SERVICE},
        {0},
    };
    if (strcmp(group, "extensions") == 0)
        group = "apps";
    const struct known_kind *each = known;
    while (each->kind && (strcmp(each->group, group) != 0 || strcmp(each->kind, kind) != 0))
        each++;
    *workload = each->workload;
    *role = each->role;
    if (custom && !each->kind)
        *role = KSETTLE__OTHER_OWNER;
}

static const char *webhook_text(const ksettle_object *object, size_t index, const char *field)
{
    char path[80];
    snprintf(path, sizeof path, "webhooks.%zu.%s", index, field);
    return ksettle_object_string(object, path, NULL);
}

bool ksettle__service_at(ksettle__role role, const ksettle_object *object, size_t index,
                         ksettle__service_name *service)
{
    *service = (ksettle__service_name){0};
    if (role == KSETTLE__WEBHOOKS) {
        service->ns = webhook_text(object, index, "clientConfig.service.namespace");
        if (service->ns)
            service->name = webhook_text(object, index, "clientConfig.service.name");
        return webhook_text(object, index, "name") != NULL;
    }
    if (index > 0)
        return false;
    if (role == KSETTLE__API_SERVICE) {
        service->ns = ksettle_object_string(object, "spec.service.namespace", "default");
        service->name = ksettle_object_string(object, "spec.service.name", NULL);
    } else if (role == KSETTLE__SERVICE && ksettle_object_has(object, "spec.selector") &&
               strcmp(ksettle_object_string(object, "spec.type", ""), "ExternalName") != 0) {
        /* The API server leaves out a selector that is empty. */
        service->ns = ksettle_object_namespace(object);
        service->name = ksettle_object_name(object);
    }
    return true;
}

const char *ksettle__services_namespace(ksettle__role role, const ksettle_object *object)
{
    const char *ns = NULL;
    ksettle__service_name each;
    for (size_t i = 0; ksettle__service_at(role, object, i, &each); i++) {
        if (each.name && ns && strcmp(ns, each.ns) != 0)
            return KSETTLE_ALL_NAMESPACES;
        if (each.name)
            ns = each.ns;
    }
    return ns;
}

bool ksettle__workload_has_replicas(ksettle__workload workload)
{
    return workload >= KSETTLE__DEPLOYMENT && workload <= KSETTLE__REPLICA_SET;
}

bool ksettle__generation_observed(const ksettle_object *object)
{
    const int64_t observed = ksettle_object_observed_generation(object);
    return observed > 0 && observed >= ksettle_object_generation(object);
}

bool ksettle__condition_true(const ksettle_object *object, const char *type)
{
    const ksettle_condition *condition = ksettle_object_condition(object, type);
    return condition && strcmp(condition->status, "True") == 0;
}

const char *ksettle__text_in(const char *value, const char *path)
{
    return ksettle__packed_string(ksettle__packed_find(value, path), NULL);
}

const char *ksettle__revision_number(ksettle__workload workload, const ksettle_object *object)
{
    if (workload == KSETTLE__DAEMON_SET)
        return ksettle_object_annotation(object, "deprecated.daemonset.template.generation");
    return ksettle_object_annotation(object, "deployment.kubernetes.io/revision");
}

/* Writes one of a selector's matchExpressions, with a comma after it. */
static void put_expression(ksettle__buffer *out, const char *expression)
{
    const char *test = ksettle__text_in(expression, "operator");
    if (ksettle__text_equal(test, "DoesNotExist"))
        ksettle__buffer_putc(out, '!');
    ksettle__buffer_puts(out, ksettle__text_or(ksettle__text_in(expression, "key"), ""));
    const char *lead = " notin (";
    if (ksettle__text_equal(test, "In"))
        lead = " in (";
    KSETTLE__PACKED_EACH (each, ksettle__packed_find(expression, "values")) {
        ksettle__buffer_printf(out, "%s%s", lead, ksettle__packed_string(each.value, ""));
        lead = ",";
    }
    if (*lead == ',')
        ksettle__buffer_putc(out, ')');
    ksettle__buffer_putc(out, ',');
}

char *ksettle__workload_selector(const ksettle_object *object)
{
    ksettle__buffer out = {0};
    ksettle__buffer_puts(&out, "");
    KSETTLE__PACKED_EACH (each, ksettle__object_value(object, "spec.selector.matchLabels"))
        ksettle__buffer_printf(&out, "%s=%s,", ksettle__text_or(each.key, ""),
                               ksettle__packed_string(each.value, ""));
    KSETTLE__PACKED_EACH (each, ksettle__object_value(object, "spec.selector.matchExpressions"))
        put_expression(&out, each.value);
    if (out.size)
        out.data[--out.size] = '\0'; /* the last comma */
    char *text = ksettle__buffer_take(&out);
    /* Older servers stored values that no selector can spell. */
    if (text && ksettle__labels_check(text, NULL))
        *text = '\0';
    return text;
}

static const char *next_term(const char *term)
{
    term += strcspn(term, ",");
    return term + (*term == ',');
}

/* The value in the selector's term "KEY=VALUE", up to a comma; or "". `size` takes in the "=". */
static const char *value_in(const char *selector, const char *key, size_t size)
{
    while (*selector && strncmp(selector, key, size) != 0)
        selector = next_term(selector);
    return *selector ? selector + size : "";
}

char *ksettle__join_selectors(const char *const *selectors, size_t count)
{
    ksettle__buffer out = {0};
    for (const char *term = selectors[0]; *term; term = next_term(term)) {
        const size_t size = strcspn(term, "=,");
        bool is_common = term[size] == '=';
        for (size_t i = 0; is_common && i < count; i++)
            is_common = strcspn(value_in(selectors[i], term, size + 1), ",") > 0;
        if (!is_common)
            continue;
        ksettle__buffer_printf(&out, "%s%.*s in (", out.size ? "," : "", (int)size, term);
        for (size_t i = 0; i < count; i++) {
            const char *value = value_in(selectors[i], term, size + 1);
            ksettle__buffer_append(&out, value, strcspn(value, ","));
            ksettle__buffer_putc(&out, i + 1 < count ? ',' : ')');
        }
    }
    return out.size ? ksettle__buffer_take(&out) : NULL;
}

bool ksettle__selects(const char *selector, const ksettle_object *object)
{
    return ksettle__object_problem(object) ||
           (selector && ksettle__object_labels_match(selector, object));
}

bool ksettle__job_has_failed(const ksettle_object *job)
{
    return ksettle__condition_true(job, "Failed") || ksettle__condition_true(job, "FailureTarget");
}

bool ksettle__is_replaceable_failure(const ksettle_object *object)
{
    if (ksettle_object_deletion_time(object))
        return false;
    if (ksettle_object_pod_phase(object) == KSETTLE_POD_FAILED)
        return ksettle__has_controller(object, "ReplicaSet") ||
               ksettle__has_controller(object, "Job");
    return ksettle__has_controller(object, "CronJob") && ksettle__job_has_failed(object);
}

bool ksettle__pod_is_live(const ksettle_object *pod)
{
    const ksettle_pod_phase phase = ksettle_object_pod_phase(pod);
    return !ksettle_object_deletion_time(pod) && phase != KSETTLE_POD_FAILED &&
           phase != KSETTLE_POD_SUCCEEDED;
}

bool ksettle__is_on_lost_node(const ksettle_object *pod)
{
    const ksettle_condition *ready = ksettle_object_condition(pod, "Ready");
    /* A kubelet gives a reason whenever it says that a pod is not ready. */
    return ready && strcmp(ready->status, "True") != 0 &&
           (strcmp(ready->reason, "NodeNotReady") == 0 ||
            (!*ready->reason && ksettle__condition_true(pod, "ContainersReady")));
}

bool ksettle__has_controller(const ksettle_object *object, const char *kind)
{
    const ksettle_owner *owner = ksettle_object_controlling_owner(object);
    return owner && strcmp(owner->kind, kind) == 0;
}

const char *ksettle__controller_uid(const ksettle_object *object)
{
    const ksettle_owner *owner = ksettle_object_controlling_owner(object);
    return owner ? owner->uid : "";
}

bool ksettle__is_controlled_by(const ksettle_object *pod, const ksettle_object *workload)
{
    const char *uid = ksettle__controller_uid(pod);
    return *uid && strcmp(uid, ksettle_object_uid(workload)) == 0;
}

bool ksettle__deployment_in_name(const ksettle_object *pod, char name[KSETTLE__NAME_SIZE])
{
    const ksettle_owner *owner = ksettle_object_controlling_owner(pod);
    if (!owner || strcmp(owner->kind, "ReplicaSet") != 0)
        return false;
    const char *dash = strrchr(owner->name, '-');
    if (!dash || !ksettle__text_equal(dash + 1, ksettle_object_label(pod, KSETTLE__TEMPLATE_HASH)))
        return false;
    ksettle__text_format(name, KSETTLE__NAME_SIZE, "%.*s", (int)(dash - owner->name), owner->name);
    return true;
}

bool ksettle__pod_is_new(const ksettle_object *pod, ksettle__revision revision)
{
    return !revision.label ||
           (revision.value &&
            ksettle__text_equal(ksettle_object_label(pod, revision.label), revision.value));
}
