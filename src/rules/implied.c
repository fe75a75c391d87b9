/*
 * The API leaves out a count that is 0, but so it does a field that was mistyped or that belongs to
 * another kind. Only counts that a kind is known to have are taken for 0.
 */
#include "rules/expression.h"

#include "base/macros.h"
#include "base/text.h"

#include <string.h>

typedef struct counted_kind {
    const char *api_prefix;
    const char *kind;
    bool has_replicas;
    const char *counts[9];
} counted_kind;

static const counted_kind counted_kinds[] = {
    {"apps/",
     "Deployment",
     true,
     {"replicas", "updatedReplicas", "readyReplicas", "availableReplicas", "unavailableReplicas"}},
    {"apps/",
     "StatefulSet",
     true,
     {"replicas", "currentReplicas", "updatedReplicas", "readyReplicas", "availableReplicas"}},
    {"apps/",
     "ReplicaSet",
     true,
     {"replicas", "fullyLabeledReplicas", "readyReplicas", "availableReplicas"}},
    {"v1",
     "ReplicationController",
     true,
     {"replicas", "fullyLabeledReplicas", "readyReplicas", "availableReplicas"}},
    {"apps/",
     "DaemonSet",
     false,
     {"desiredNumberScheduled", "currentNumberScheduled", "updatedNumberScheduled", "numberReady",
      "numberAvailable", "numberUnavailable", "numberMisscheduled"}},
    {"batch/", "Job", false, {"active", "ready", "succeeded", "failed", "terminating"}},
    {"autoscaling/", "HorizontalPodAutoscaler", false, {NULL}},
};

/* Any other kind may or may not have these. With 0 they hardly pass unless 0 was asked for. */
static const counted_kind other_kind = {
    "",
    "",
    true,
    {"replicas", "updatedReplicas", "upToDateReplicas", "readyReplicas", "availableReplicas"}};

static const counted_kind *find_kind(const ksettle_object *object)
{
    for (size_t i = 0; i < KSETTLE__COUNT(counted_kinds); i++) {
        const counted_kind *known = &counted_kinds[i];
        if (!strcmp(ksettle_object_kind(object), known->kind) &&
            ksettle__text_starts_with(ksettle_object_api_version(object), known->api_prefix))
            return known;
    }
    return &other_kind;
}

static bool is_field(const ksettle__path_step *path, const char *section, const char *key)
{
    return ksettle__path_starts_at(path, section) && path->next && !path->next->next &&
           ksettle__path_starts_at(path->next, key);
}

ksettle__value ksettle__implied_value(const ksettle__path_step *path,
                                      const ksettle__subject *subject, bool beside_a_field)
{
    const counted_kind *kind = find_kind(subject->object);
    if (kind == &other_kind && !beside_a_field)
        return ksettle__value_of(NULL);
    if (kind->has_replicas && is_field(path, "spec", "replicas"))
        return ksettle__value_integer(1);

    bool has_status = json_object_size(json_object_get(subject->scope.root, "status")) > 0;
    for (const char *const *count = kind->counts; has_status && *count; count++)
        if (is_field(path, "status", *count))
            return ksettle__value_integer(0);
    return ksettle__value_of(NULL);
}
