#include "gate/engine/item.h"

#include "base/text.h"
#include "gate/engine/engine.h"
#include "object/object.h"

#include <stdlib.h>
#include <strings.h>

const char *ksettle_item_context(const ksettle_item *item)
{
    return item->kind->context->name;
}

const char *ksettle_item_api_version(const ksettle_item *item)
{
    return item->kind->api_version;
}

const char *ksettle_item_kind(const ksettle_item *item)
{
    return item->kind->name;
}

const char *ksettle_item_namespace(const ksettle_item *item)
{
    return item->target ? item->target->id.ns : ksettle_object_namespace(item->object);
}

const char *ksettle_item_name(const ksettle_item *item)
{
    return item->target ? item->target->id.name : ksettle_object_name(item->object);
}

const char *ksettle__item_label(const ksettle_item *item, char out[KSETTLE__LABEL_SIZE])
{
    const ksettle__label_parts parts = {.kind = item->kind->name,
                                        .name = ksettle_item_name(item),
                                        .ns = ksettle_item_namespace(item),
                                        .context = ksettle_item_context(item)};
    return ksettle__label(out, KSETTLE__LABEL_PROSE, &parts);
}

bool ksettle__item_is_finished_job(const ksettle_item *item)
{
    const ksettle__gate_settings *settings = &item->kind->engine->settings;
    return item->kind->workload == KSETTLE__JOB && settings->mode == KSETTLE_GATE_WAIT &&
           settings->reads_status && item->seen_alive && !item->awaiting &&
           (ksettle__condition_true(item->object, "Complete") ||
            ksettle__condition_true(item->object, "Failed"));
}

bool ksettle__item_is_unfinished(const ksettle_item *item)
{
    return item->state == KSETTLE_STATE_PROGRESSING || item->state == KSETTLE_STATE_DEGRADED ||
           item->state == KSETTLE_STATE_FAILED ||
           (item->state == KSETTLE_STATE_UNKNOWN && item->kind->role == KSETTLE__OTHER_OWNER &&
            item->object &&
            (item->kind->status == KSETTLE__STATUS_POSSIBLE ||
             !ksettle__object_status_is_empty(item->object)));
}

const ksettle_object *ksettle__item_subject(const ksettle_item *item)
{
    return !item->gone || ksettle__item_is_finished_job(item) ? item->object : NULL;
}

const ksettle_object *ksettle_item_object(const ksettle_item *item)
{
    return item->being_deleted ? item->object : ksettle__item_subject(item);
}

bool ksettle_item_named(const ksettle_item *item)
{
    return item->stays;
}

ksettle_state ksettle_item_state(const ksettle_item *item)
{
    return (ksettle_state)item->state;
}

ksettle_state ksettle_item_previous_state(const ksettle_item *item)
{
    return (ksettle_state)item->previous_state;
}

uint64_t ksettle_item_unsettled_since_ms(const ksettle_item *item)
{
    return item->unsettled_since_ms;
}

const ksettle__pod_report *ksettle__item_report(const ksettle_item *item)
{
    const ksettle_object *object = ksettle__item_subject(item);
    if (!object || !item->report || item->report->generation != ksettle_object_generation(object))
        return NULL;
    return item->report;
}

const ksettle_cause *ksettle_item_cause_at(const ksettle_item *item, size_t index)
{
    const ksettle__pod_report *report = ksettle__item_report(item);
    if (!report || index >= report->causes.count || !ksettle__item_is_unfinished(item))
        return NULL;
    const ksettle__cause *cause = report->causes.items[index];
    return &cause->shown;
}

const char *ksettle_item_causes_note(const ksettle_item *item)
{
    const ksettle__pod_report *report = ksettle__item_report(item);
    if (!ksettle__item_subject(item) || !ksettle__item_is_unfinished(item))
        return "";
    if (!ksettle__settings_of(item)->finds_causes && ksettle__settings_of(item)->reads_status)
        return "causes are turned off";
    return report && report->note ? report->note : "";
}

void *ksettle_item_data(const ksettle_item *item)
{
    return item->data;
}

void ksettle_item_set_data(ksettle_item *item, void *data)
{
    item->data = data;
}

bool ksettle__says_to_ignore(const char *value)
{
    return value && strcasecmp(value, "true") == 0;
}

void ksettle__inventory_free(ksettle__inventory *inventory)
{
    if (!inventory)
        return;
    for (size_t i = 0; i < inventory->members.count; i++)
        free(inventory->members.items[i]);
    ksettle__vector_free(&inventory->members);
    ksettle__ring_remove(&inventory->link);
    free(inventory);
}

void ksettle__target_free(ksettle__target *target)
{
    if (!target)
        return;
    free(target->id.ns);
    free(target->id.name);
    free(target->uid);
    free(target->images);
    free(target);
}

void ksettle__item_free(ksettle_item *item)
{
    ksettle__target_free(item->target);
    ksettle__inventory_free(item->inventory);
    ksettle__report_free(item->report);
    ksettle_object_unref(item->object);
    ksettle_object_unref(item->pin);
    free(item);
}

ksettle_event_type ksettle_event_get_type(const ksettle_event *event)
{
    return event->type;
}

ksettle_item *ksettle_event_item(const ksettle_event *event)
{
    return event->item;
}

const char *ksettle_event_pod(const ksettle_event *event)
{
    return event->pod ? event->pod : "";
}

const char *ksettle_event_container(const ksettle_event *event)
{
    return event->container ? event->container : "";
}

const char *ksettle_event_message(const ksettle_event *event)
{
    return event->message ? event->message : "";
}
