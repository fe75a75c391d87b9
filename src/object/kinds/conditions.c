#include "object/kinds/conditions.h"

#include "base/macros.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

#define AT(member) offsetof(ksettle_condition, member)
#define COMMON_FIELDS(transition_number, reason_number, message_number)                            \
    KSETTLE__FIELD("type", 1, TEXT, AT(type)), KSETTLE__FIELD("status", 2, TEXT, AT(status)),      \
        KSETTLE__FIELD("lastTransitionTime", transition_number, TIME, AT(last_transition_time)),   \
        KSETTLE__FIELD("reason", reason_number, TEXT, AT(reason)),                                 \
        KSETTLE__FIELD("message", message_number, TEXT, AT(message))

const ksettle__field ksettle__usual_condition[] = {
    COMMON_FIELDS(3, 4, 5),
    KSETTLE__FIELD("observedGeneration", 6, INT64, AT(observed_generation)),
    {0},
};

const ksettle__field ksettle__meta_condition[] = {
    COMMON_FIELDS(4, 5, 6),
    KSETTLE__FIELD("observedGeneration", 3, INT64, AT(observed_generation)),
    {0},
};

const ksettle__field ksettle__probed_condition[] = {
    COMMON_FIELDS(4, 5, 6),
    KSETTLE__FIELD("lastProbeTime", 3, TIME, AT(last_update_time)),
    KSETTLE__FIELD("observedGeneration", 7, INT64, AT(observed_generation)),
    {0},
};

const ksettle__field ksettle__deployment_condition[] = {
    COMMON_FIELDS(7, 4, 5),
    KSETTLE__FIELD("lastUpdateTime", 6, TIME, AT(last_update_time)),
    {0},
};

const ksettle__field ksettle__node_condition[] = {
    COMMON_FIELDS(4, 5, 6),
    KSETTLE__FIELD("lastHeartbeatTime", 3, TIME, AT(last_update_time)),
    {0},
};

const ksettle__field ksettle__custom_condition[] = {
    COMMON_FIELDS(0, 0, 0),
    KSETTLE__FIELD("observedGeneration", 0, INT64, AT(observed_generation)),
    KSETTLE__FIELD("lastUpdateTime", 0, TIME, AT(last_update_time)),
    KSETTLE__FIELD("lastProbeTime", 0, TIME, AT(last_update_time)),
    KSETTLE__FIELD("lastHeartbeatTime", 0, TIME, AT(last_update_time)),
    {0},
};

const ksettle__field ksettle__conditions_only[] = {
    KSETTLE__CONDITIONS(0, ksettle__custom_condition),
    {0},
};

const ksettle_condition *ksettle__condition_with(const ksettle_object *object, const char *type,
                                                 const char *status)
{
    const ksettle_condition *condition;
    for (size_t i = 0; (condition = ksettle_object_condition_at(object, i)); i++) {
        if (strcmp(condition->type, type) == 0 && strcmp(condition->status, status) == 0)
            break;
    }
    return condition;
}

bool ksettle__condition_is_behind(const ksettle_object *object, const ksettle_condition *condition)
{
    return condition->observed_generation != 0 &&
           condition->observed_generation < ksettle_object_generation(object);
}

bool ksettle__condition_is_current(const ksettle_object *object, const ksettle_condition *condition)
{
    return condition->observed_generation > 0 &&
           condition->observed_generation >= ksettle_object_generation(object);
}

const char *ksettle_state_name(ksettle_state state)
{
    static const char *const names[] = {
        [KSETTLE_STATE_UNKNOWN] = "unknown",         [KSETTLE_STATE_READY] = "ready",
        [KSETTLE_STATE_PROGRESSING] = "progressing", [KSETTLE_STATE_DEGRADED] = "degraded",
        [KSETTLE_STATE_FAILED] = "failed",           [KSETTLE_STATE_PAUSED] = "paused",
        [KSETTLE_STATE_TERMINATING] = "terminating", [KSETTLE_STATE_MISSING] = "missing",
    };
    if ((size_t)state >= KSETTLE__COUNT(names))
        state = KSETTLE_STATE_UNKNOWN;
    return names[state];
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
    ksettle__text_format(new_reason, sizeof new_reason, "%s", ksettle__text_or(reason, ""));
    verdict->state = state;
    memcpy(verdict->reason, new_reason, strlen(new_reason) + 1);
    memcpy(verdict->message, message, strlen(message) + 1);
}

void ksettle__verdict_append(ksettle_verdict *verdict, const char *before, const char *text)
{
    if (*text)
        ksettle_verdict_set(verdict, verdict->state, verdict->reason, "%s%s%s", verdict->message,
                            before, text);
}

void ksettle__verdict_warn(ksettle_verdict *verdict, const char *before, const char *text)
{
    char joined[sizeof verdict->warning];
    if (!*verdict->warning)
        before = "";
    ksettle__text_format(joined, sizeof joined, "%s%s%s", verdict->warning, before, text);
    memcpy(verdict->warning, joined, strlen(joined) + 1);
}

void ksettle__verdict_quote(ksettle_verdict *verdict, ksettle_state state, const char *reason,
                            const char *lead, const char *cause, const char *words)
{
    if (*cause)
        ksettle_verdict_set(verdict, state, reason, "%s (%s)", lead, cause);
    else
        ksettle_verdict_set(verdict, state, reason, "%s", lead);
    ksettle__verdict_append(verdict, ": ", words);
}

void ksettle__verdict_cite(ksettle_verdict *verdict, ksettle_state state, const char *reason,
                           const ksettle_condition *condition)
{
    char lead[128];
    ksettle__text_format(lead, sizeof lead, "%s is %s", condition->type,
                         ksettle__text_or(condition->status, "without a status"));
    ksettle__verdict_quote(verdict, state, reason, lead, condition->reason, condition->message);
}

void ksettle__verdict_behind(ksettle_verdict *verdict, const ksettle_object *object,
                             const ksettle_condition *condition)
{
    ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "OldCondition",
                        "%s tells of generation %" PRId64 ", not yet of %" PRId64, condition->type,
                        condition->observed_generation, ksettle_object_generation(object));
}
