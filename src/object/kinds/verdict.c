#include "base/macros.h"
#include "base/text.h"
#include "object/kinds/record.h"
#include "object/kinds/rollout.h"
#include "object/object.h"

#include <inttypes.h>
#include <string.h>

const char *ksettle_state_name(ksettle_state state)
{
    static const char *const names[] = {
        [KSETTLE_STATE_UNKNOWN] = "unknown",         [KSETTLE_STATE_READY] = "ready",
        [KSETTLE_STATE_PROGRESSING] = "progressing", [KSETTLE_STATE_DEGRADED] = "degraded",
        [KSETTLE_STATE_FAILED] = "failed",           [KSETTLE_STATE_PAUSED] = "paused",
        [KSETTLE_STATE_TERMINATING] = "terminating", [KSETTLE_STATE_MISSING] = "missing",
    };
    return names[(size_t)state < KSETTLE__COUNT(names) ? state : KSETTLE_STATE_UNKNOWN];
}

void ksettle_verdict_set(ksettle_verdict *verdict, ksettle_state state, const char *reason,
                         const char *format, ...)
{
    /* The arguments may be the verdict's own text. */
    char new_reason[sizeof verdict->reason];
    char message[sizeof verdict->message];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat(message, sizeof message, format, args);
    va_end(args);
    ksettle__text_format(new_reason, sizeof new_reason, "%s", reason ? reason : "");
    verdict->state = state;
    memcpy(verdict->reason, new_reason, strlen(new_reason) + 1);
    memcpy(verdict->message, message, strlen(message) + 1);
}

bool ksettle__object_status_is_behind(const ksettle_object *object)
{
    if (!object)
        return false;
    const ksettle__body *body = ksettle__record_body(object);
    if (body && KSETTLE_HAS(body, observed_generation))
        return body->observed_generation < object->generation;
    return body && object->decoder->kind->always_observed;
}

static void judge_behind(const ksettle_object *object, ksettle_verdict *verdict)
{
    ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "NotObserved",
                        "its controller has not observed generation %" PRId64 " yet",
                        object->generation);
    if (object->decoder->kind->judge_behind)
        object->decoder->kind->judge_behind(object, verdict);
}

/* The rules that come first for every kind. False if none of them applies. */
static bool judge_any_kind(const ksettle_object *object, ksettle_verdict *verdict)
{
    *verdict = (ksettle_verdict){0};
    if (!object)
        ksettle_verdict_set(verdict, KSETTLE_STATE_MISSING, "NotFound", "it does not exist");
    else if (object->has_problem)
        ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "Undecodable",
                            "it cannot be decoded: %s", ksettle__object_problem(object));
    else if (object->deletion_time != 0)
        ksettle_verdict_set(verdict, KSETTLE_STATE_TERMINATING, "Terminating",
                            "it is being deleted");
    else if (!object->has_status && !object->decoder->kind->exists_is_ready)
        ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "MetadataOnly",
                            "only its metadata was read");
    else if (ksettle__object_status_is_behind(object))
        judge_behind(object, verdict);
    return verdict->reason[0] != '\0';
}

void ksettle_judge(const ksettle_object *object, ksettle_verdict *verdict)
{
    if (!judge_any_kind(object, verdict))
        object->decoder->kind->judge(object, verdict);
}

void ksettle_judge_updated(const ksettle_object *object, ksettle_verdict *verdict)
{
    if (judge_any_kind(object, verdict))
        return;
    object->decoder->kind->judge(object, verdict);
    const ksettle_counts *counts = &object->counts;
    if (!object->counts_show_rollout || strcmp(verdict->reason, "OldCondition") == 0)
        return;
    if (counts->updated == counts->desired && counts->current == counts->desired)
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Updated", "%d of %d replicas updated",
                            counts->updated, counts->desired);
    else if (verdict->state == KSETTLE_STATE_READY || verdict->state == KSETTLE_STATE_UNKNOWN ||
             verdict->state == KSETTLE_STATE_PROGRESSING)
        ksettle__judge_replicas(counts, counts->desired, verdict);
}

ksettle_detail ksettle__judge_detail(const char *group, const char *kind)
{
    const ksettle__span name = {group, group ? strlen(group) : 0};
    return ksettle__kind_find(name, "", kind ? kind : "", NULL)->exists_is_ready
               ? KSETTLE_DETAIL_METADATA
               : KSETTLE_DETAIL_STATUS;
}
