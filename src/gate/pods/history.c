#include "gate/pods/history.h"

#include <string.h>

ksettle__evidence_type ksettle__history_type(const ksettle_object *object)
{
    if (!ksettle__is_replaceable_failure(object))
        return KSETTLE__EVIDENCE_TYPES;
    const char *kind = ksettle_object_controlling_owner(object)->kind;
    return strcmp(kind, "ReplicaSet") == 0 ? KSETTLE__SET_STATES : KSETTLE__JOB_STATES;
}

static bool is_later(const ksettle_object *run, const ksettle_object *other)
{
    const int64_t lead = ksettle_object_creation_time(run) - ksettle_object_creation_time(other);
    return lead > 0 ||
           (lead == 0 && strcmp(ksettle_object_name(run), ksettle_object_name(other)) > 0);
}

static ksettle__history history_of_job(const ksettle__pod_index *jobs, const ksettle_object *job)
{
    if (!ksettle__is_replaceable_failure(job))
        return KSETTLE__FAILURE_STANDS;
    const ksettle__pod_group *runs =
        ksettle__pod_index_group(jobs, ksettle_object_controlling_owner(job)->uid);
    if (runs) {
        KSETTLE__RING_EACH (link, &runs->members)
            if (is_later(KSETTLE__CONTAINER(link, struct ksettle__membership, link)->entry->object,
                         job))
                return KSETTLE__EARLIER_RUN;
    }
    return KSETTLE__LATEST_RUN;
}

ksettle__history ksettle__history_of(const ksettle__evidence *evidence)
{
    const ksettle__evidence_type type = ksettle__history_type(evidence->object);
    const ksettle__pod_index *index =
        type < KSETTLE__EVIDENCE_TYPES ? evidence->indexes[type] : NULL;
    if (!index)
        return KSETTLE__FAILURE_STANDS;
    if (evidence->workload == KSETTLE__JOB)
        return history_of_job(index, evidence->object);

    /* A controller that is not there has yet to be seen, or is about to take its pods with it. */
    const ksettle_object *controller = ksettle__pod_index_owner(index, evidence->object);
    if (!controller)
        return KSETTLE__NOT_YET_REPLACED;
    if (type == KSETTLE__SET_STATES) {
        const ksettle_counts *counts = ksettle_object_counts(controller);
        return counts->current >= counts->desired ? KSETTLE__REPLACED : KSETTLE__NOT_YET_REPLACED;
    }
    if (ksettle__condition_true(controller, "Complete"))
        return KSETTLE__REPLACED;
    return ksettle__job_has_failed(controller) ? history_of_job(index, controller)
                                               : KSETTLE__NOT_YET_REPLACED;
}
