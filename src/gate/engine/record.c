/* The JSON records of items, events and results. Their keys are a contract with scripts. */
#include "base/json.h"
#include "gate/engine/internal.h"

static json_t *counts_json(const ksettle_counts *counts)
{
    return json_pack("{si si si si si}", "desired", counts->desired, "current", counts->current,
                     "updated", counts->updated, "ready", counts->ready, "available",
                     counts->available);
}

static json_t *cause_json(const ksettle_cause *cause)
{
    json_t *json = json_object();
    bool complete = ksettle__json_put_text(json, "reason", cause->reason) &&
                    ksettle__json_put_text(json, "message", cause->message) &&
                    ksettle__json_put(json, "harmful", json_boolean(cause->harmful)) &&
                    ksettle__json_put_text(json, "container", cause->container);
    if (cause->exit_code)
        complete &= ksettle__json_put_number(json, "exitCode", cause->exit_code);
    if (cause->pod_count)
        complete &= ksettle__json_put_number(json, "podCount", cause->pod_count) &&
                    ksettle__json_put(json, "pods", ksettle__json_new_texts(cause->pods)) &&
                    ksettle__json_put(json, "nodes", ksettle__json_new_texts(cause->nodes));
    if (((const ksettle__cause *)cause)->symptom.has_log)
        complete &= ksettle__json_put(json, "hasLog", json_true());
    if (cause->previous_log)
        complete &= ksettle__json_put(json, "previousLog", json_true());
    return ksettle__json_finish(json, complete && ksettle__json_put_text(json, "log", cause->log));
}

static json_t *causes_json(const ksettle_item *item)
{
    json_t *array = json_array();
    bool complete = true;
    const ksettle_cause *cause;
    for (size_t i = 0; complete && (cause = ksettle_item_cause_at(item, i)); i++)
        complete = ksettle__json_append(array, cause_json(cause));
    return ksettle__json_finish(array, complete);
}

static bool put_identity(json_t *record, const char *event, const ksettle_item *item)
{
    if (!ksettle__json_put_text(record, "event", event))
        return false;
    return !item || (ksettle__json_put_text(record, "context", ksettle_item_context(item)) &&
                     ksettle__json_put_text(record, "apiVersion", ksettle_item_api_version(item)) &&
                     ksettle__json_put_text(record, "kind", ksettle_item_kind(item)) &&
                     ksettle__json_put_text(record, "namespace", ksettle_item_namespace(item)) &&
                     ksettle__json_put_text(record, "name", ksettle_item_name(item)));
}

static json_t *item_json(const ksettle_item *item, const char *event)
{
    const ksettle_object *object = ksettle_item_object(item);
    ksettle__judgement judgement;
    const ksettle_verdict *verdict = &judgement.verdict;
    ksettle__item_judge(item, &judgement);

    json_t *record = json_object();
    bool complete =
        judgement.error != KSETTLE_ENOMEM && put_identity(record, event, item) &&
        ksettle__json_put_text(record, "uid", ksettle_object_uid(object)) &&
        ksettle__json_put_text(record, "resourceVersion", ksettle_object_resource_version(object));
    if (ksettle_object_generation(object))
        complete &=
            ksettle__json_put_number(record, "generation", ksettle_object_generation(object));
    complete &= ksettle__json_put_text(record, "state", ksettle_state_name(verdict->state)) &&
                ksettle__json_put(record, "reason", ksettle__json_new_text(verdict->reason)) &&
                ksettle__json_put(record, "message", ksettle__json_new_text(verdict->message)) &&
                ksettle__json_put_text(record, "warning", verdict->warning);
    ksettle__item_checks checks;
    ksettle__checks_of(item, &judgement, &checks);
    complete &= ksettle__json_put(record, "checks", ksettle__json_new_texts(checks.names)) &&
                ksettle__json_put_text(record, "unmetCheck", checks.unmet);
    if (checks.weaker[0])
        complete &=
            ksettle__json_put(record, "weakerEvidence", ksettle__json_new_texts(checks.weaker));
    if (judgement.cause_at) {
        judgement.verdict.message[judgement.cause_at] = '\0';
        complete &= ksettle__json_put_text(record, "briefMessage", verdict->message);
    }
    if (ksettle_object_has_counts(object))
        complete &= ksettle__json_put(record, "counts", counts_json(ksettle_object_counts(object)));
    if (object)
        complete &= ksettle__json_put(record, "status", ksettle__object_status_json(object));
    if (ksettle_item_cause_at(item, 0))
        complete &= ksettle__json_put(record, "causes", causes_json(item));
    complete &= ksettle__json_put_text(record, "causesNote", ksettle__item_causes_note(item));
    return ksettle__json_finish(record, complete);
}

json_t *ksettle_item_json(const ksettle_item *item)
{
    return item_json(item, "object");
}

json_t *ksettle_event_json(const ksettle_event *event)
{
    static const char *const names[] = {"added",  "modified", "deleted", "missing",
                                        "synced", "stale",    "fresh",   "opened",
                                        "closed", "stable",   "notice",  "log"};
    if (event->type <= KSETTLE_EVENT_MISSING)
        return item_json(event->item, names[event->type]);
    json_t *record = json_object();
    bool complete = put_identity(record, names[event->type], event->item) &&
                    ksettle__json_put_text(record, "pod", event->pod) &&
                    ksettle__json_put_text(record, "container", event->container);
    if (event->message) /* which is empty for an empty line of a log */
        complete &= ksettle__json_put(record, "message", ksettle__json_new_text(event->message));
    return ksettle__json_finish(record, complete);
}

static json_t *notes_json(const ksettle__vector *notes)
{
    json_t *array = json_array();
    bool complete = true;
    for (size_t i = 0; complete && i < notes->count; i++)
        complete = ksettle__json_append(array, ksettle__json_new_text(notes->items[i]));
    return ksettle__json_finish(array, complete);
}

json_t *ksettle_gate_result_json(const ksettle_gate *gate)
{
    json_t *objects = json_array();
    bool complete = true;
    EACH_ITEM (item, gate)
        complete = complete && ksettle__json_append(objects, ksettle_item_json(item));

    json_t *record = json_object();
    complete = complete && ksettle__json_put_text(record, "event", "result") &&
               ksettle__json_put_text(record, "outcome", ksettle_outcome_name(gate->outcome)) &&
               ksettle__json_put_text(record, "message", gate->message) &&
               ksettle__json_put_text(record, "missingRule", ksettle_gate_missing_rule(gate));
    if (gate->notes.count)
        complete = complete && ksettle__json_put(record, "notes", notes_json(&gate->notes));
    return ksettle__json_finish(record, ksettle__json_put(record, "objects", objects) && complete);
}
