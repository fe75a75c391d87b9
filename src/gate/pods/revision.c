#include "gate/pods/revision.h"

#include "base/text.h"
#include "gate/pods/owners.h"

#define TEMPLATE_HASH "pod-template-hash"
#define REVISION_HASH "controller-revision-hash"

const ksettle_object *ksettle__current_replica_set(const ksettle_object *deployment,
                                                   const ksettle_object *const *sets)
{
    const char *number = ksettle__revision_number(KSETTLE__DEPLOYMENT, deployment);
    for (; number && sets && *sets; sets++)
        if (ksettle__text_equal(ksettle__revision_number(KSETTLE__DEPLOYMENT, *sets), number))
            return *sets;
    return NULL;
}

/* After a rollback, pods of an earlier generation may have the same hash. */
static const char *daemon_set_hash(const ksettle_object *set, const ksettle_object *const *pods)
{
    const char *number = ksettle__revision_number(KSETTLE__DAEMON_SET, set);
    for (; number && *pods; pods++)
        if (ksettle__is_controlled_by(*pods, set) &&
            ksettle__text_equal(ksettle_object_label(*pods, "pod-template-generation"), number))
            return ksettle_object_label(*pods, REVISION_HASH);
    return NULL;
}

ksettle__revision ksettle__newest_revision(ksettle__workload workload, const ksettle_object *object,
                                           const ksettle_object *const *sets,
                                           const ksettle_object *const *pods)
{
    ksettle__revision revision = {0};
    if (workload == KSETTLE__DEPLOYMENT) {
        const ksettle_object *set = ksettle__current_replica_set(object, sets);
        revision = (ksettle__revision){TEMPLATE_HASH,
                                       set ? ksettle_object_label(set, TEMPLATE_HASH) : NULL};
    } else if (workload == KSETTLE__STATEFUL_SET) {
        const ksettle_stateful_set_status *status = ksettle_object_stateful_set_status(object);
        revision = (ksettle__revision){REVISION_HASH, status ? status->update_revision : NULL};
    } else if (workload == KSETTLE__DAEMON_SET) {
        revision = (ksettle__revision){REVISION_HASH, daemon_set_hash(object, pods)};
    }
    const ksettle_counts *counts = ksettle_object_counts(object);
    if (!revision.value && counts->updated >= counts->current)
        revision.label = NULL;
    return revision;
}

bool ksettle__pod_is_new(const ksettle_object *pod, ksettle__revision revision)
{
    return !revision.label ||
           (revision.value &&
            ksettle__text_equal(ksettle_object_label(pod, revision.label), revision.value));
}
