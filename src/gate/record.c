/* The JSON records of items, events and results. Their keys are a contract with scripts. */
#include "base/text.h"
#include "gate/engine/engine.h"
#include "gate/engine/verdict.h"
#include "object/object.h"

#include <string.h>

/* These take the value, and return false without memory. */
static bool put(json_t *record, const char *key, json_t *value)
{
    return json_object_set_new_nocheck(record, key, value) == 0;
}

static bool append(json_t *array, json_t *value)
{
    return json_array_append_new(array, value) == 0;
}

/* A name that a person typed may be any bytes. */
static json_t *string_of(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    char plain[KSETTLE__SENTENCE_SIZE];
    ksettle__text_format(plain, sizeof plain, "%s", text);
    ksettle__text_make_plain(plain);
    return strcmp(plain, text) == 0 ? NULL : json_string(plain);
}

static bool put_text(json_t *record, const char *key, const char *text)
{
    return !*text || put(record, key, string_of(text));
}

static bool put_number(json_t *record, const char *key, int64_t number)
{
    return put(record, key, json_integer(number));
}

static json_t *finish(json_t *json, bool complete)
{
    if (complete)
        return json;
    json_decref(json);
    return NULL;
}

static json_t *counts_json(const ksettle_counts *counts)
{
    json_t *json = json_object();
    return finish(json, put_number(json, "desired", counts->desired) &&
                            put_number(json, "current", counts->current) &&
                            put_number(json, "updated", counts->updated) &&
                            put_number(json, "ready", counts->ready) &&
                            put_number(json, "available", counts->available));
}

static json_t *names_json(const char *const *names)
{
    json_t *array = json_array();
    bool complete = true;
    for (; complete && *names; names++)
        complete = append(array, string_of(*names));
    return finish(array, complete);
}

static json_t *cause_json(const ksettle_cause *cause)
{
    json_t *json = json_object();
    return finish(json, put_text(json, "reason", cause->reason) &&
                            put_text(json, "message", cause->message) &&
                            put(json, "harmful", json_boolean(cause->harmful)) &&
                            put_text(json, "container", cause->container) &&
                            (!cause->exit_code || put_number(json, "exitCode", cause->exit_code)) &&
                            (!cause->pod_count || (put_number(json, "podCount", cause->pod_count) &&
                                                   put(json, "pods", names_json(cause->pods)) &&
                                                   put(json, "nodes", names_json(cause->nodes)))) &&
                            (!cause->previous_log || put(json, "previousLog", json_true())) &&
                            put_text(json, "log", cause->log));
}

static json_t *causes_json(const ksettle_item *item)
{
    json_t *array = json_array();
    bool complete = true;
    const ksettle_cause *cause;
    for (size_t i = 0; complete && (cause = ksettle_item_cause_at(item, i)); i++)
        complete = append(array, cause_json(cause));
    return finish(array, complete);
}

static bool put_identity(json_t *record, const ksettle_item *item, const ksettle_object *object)
{
    if (!put_text(record, "context", ksettle_item_context(item)) ||
        !put_text(record, "apiVersion", ksettle_item_api_version(item)) ||
        !put_text(record, "kind", ksettle_item_kind(item)) ||
        !put_text(record, "namespace", ksettle_item_namespace(item)) ||
        !put_text(record, "name", ksettle_item_name(item)))
        return false;
    return !object ||
           (put_text(record, "uid", ksettle_object_uid(object)) &&
            put_text(record, "resourceVersion", ksettle_object_resource_version(object)) &&
            (!ksettle_object_generation(object) ||
             put_number(record, "generation", ksettle_object_generation(object))));
}

static bool put_verdict(json_t *record, const ksettle_item *item)
{
    ksettle_verdict verdict;
    return !ksettle__item_judge(item, &verdict).out_of_memory &&
           put_text(record, "state", ksettle_state_name(verdict.state)) &&
           put(record, "reason", string_of(verdict.reason)) &&
           put(record, "message", string_of(verdict.message)) &&
           put_text(record, "warning", verdict.warning);
}

static bool put_status(json_t *record, const ksettle_object *object)
{
    return (!ksettle_object_has_counts(object) ||
            put(record, "counts", counts_json(ksettle_object_counts(object)))) &&
           put(record, "status", ksettle__object_status_json(object));
}

static json_t *item_json(const ksettle_item *item, const char *event)
{
    const ksettle_object *object = ksettle_item_object(item);
    json_t *record = json_object();
    return finish(
        record, put_text(record, "event", event) && put_identity(record, item, object) &&
                    put_verdict(record, item) && (!object || put_status(record, object)) &&
                    (!ksettle_item_cause_at(item, 0) || put(record, "causes", causes_json(item))) &&
                    put_text(record, "causesNote", ksettle_item_causes_note(item)));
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
    return finish(record, put_text(record, "event", names[event->type]) &&
                              (!event->item || put_identity(record, event->item, NULL)) &&
                              put_text(record, "pod", ksettle_event_pod(event)) &&
                              put_text(record, "container", ksettle_event_container(event)) &&
                              (event->type == KSETTLE_EVENT_LOG
                                   ? put(record, "message", string_of(event->message))
                                   : put_text(record, "message", ksettle_event_message(event))));
}

static json_t *items_json(const ksettle_gate *gate)
{
    json_t *array = json_array();
    bool complete = true;
    for (const ksettle_item *item = NULL; complete && (item = ksettle_gate_next(gate, item));)
        complete = append(array, ksettle_item_json(item));
    return finish(array, complete);
}

json_t *ksettle_gate_result_json(const ksettle_gate *gate)
{
    json_t *record = json_object();
    return finish(
        record, put_text(record, "event", "result") &&
                    put_text(record, "outcome", ksettle_outcome_name(ksettle_gate_outcome(gate))) &&
                    put_text(record, "message", ksettle_gate_message(gate)) &&
                    put_text(record, "missingRule", ksettle_gate_missing_rule(gate)) &&
                    put(record, "objects", items_json(gate)));
}
