/* Finds items by name, keeps their totals, and answers what is asked of an item or an event. */
#include "base/misread.h"
#include "gate/engine/internal.h"

#include <assert.h>
#include <string.h>

typedef struct item_key {
    const ksettle__gate_kind *kind;
    const char *ns;
    const char *name;
} item_key;

static item_key key_of(const ksettle_item *item)
{
    return (item_key){item->subject.kind, ksettle_item_namespace(item), ksettle_item_name(item)};
}

static uint32_t hash_of(item_key key)
{
    return ksettle__hash_text(key.name, ksettle__hash_text(key.ns, key.kind->number));
}

static bool has_key(const void *item, const void *wanted)
{
    const item_key own = key_of(item);
    const item_key *key = wanted;
    return own.kind == key->kind && strcmp(own.name, key->name) == 0 &&
           strcmp(own.ns, key->ns) == 0;
}

ksettle_item *ksettle__item_find(const ksettle__gate_kind *kind, const char *ns, const char *name)
{
    item_key key = {kind, ns, name};
    if (kind->resource && !kind->namespaced)
        key.ns = "";
    const ksettle__slot *slot =
        ksettle__table_find(&kind->context->engine->index, hash_of(key), has_key, &key);
    return slot ? slot->item : NULL;
}

ksettle_item *ksettle__items_named(const ksettle__context *context, const char *ns,
                                   const char *name, size_t *cursor)
{
    while (*cursor < context->resolved_kinds.count) {
        const ksettle__gate_kind *kind = context->resolved_kinds.items[(*cursor)++];
        ksettle_item *item = kind->namespaced ? ksettle__item_find(kind, ns, name) : NULL;
        if (item && !item->left_out)
            return item;
    }
    return NULL;
}

bool ksettle__item_index(ksettle_item *item)
{
    return ksettle__table_add(&ksettle__engine_of(item)->index, hash_of(key_of(item)), item);
}

void ksettle__item_unindex(const ksettle_item *item)
{
    ksettle__table *index = &ksettle__engine_of(item)->index;
    ksettle__slot *slot =
        ksettle__table_find(index, hash_of(key_of(item)), ksettle__same_address, item);
    assert(slot);
    ksettle__table_remove(index, slot);
}

ksettle_item *ksettle_gate_next(const ksettle_gate *gate, const ksettle_item *item)
{
    ksettle__ring *link = item ? item->link.next : gate->items.next;
    for (; link != &gate->items; link = link->next)
        if (!KSETTLE__CONTAINER(link, ksettle_item, link)->left_out)
            return KSETTLE__CONTAINER(link, ksettle_item, link);
    return NULL;
}

static void count(size_t *total, bool up)
{
    assert(up || *total > 0);
    if (up)
        ++*total;
    else
        --*total;
}

void ksettle__item_tally(const ksettle_item *item, bool up)
{
    const ksettle__subject *subject = &item->subject;
    ksettle__context *context = ksettle__context_of(item);
    ksettle__engine *engine = context->engine;
    assert(!item->left_out);
    count(&engine->count, up);
    count(&context->count, up);
    count(&engine->in_state[item->state], up);
    if (subject->selected && !item->excuse)
        count(&context->selected, up);
    if (subject->release == KSETTLE__RELEASE_AWAITED)
        count(&context->awaiting_release, up);
    if (item->excuse == KSETTLE__WAS_REMOVED && subject->target->origin == KSETTLE__FROM_MANIFEST)
        count(&context->removed, up);
    if (item->state == KSETTLE_STATE_FAILED)
        count(&context->failed, up);
    if (subject->matched && item->state == KSETTLE_STATE_FAILED)
        count(&context->failed_in_release, up);
    if (item->too_soon)
        count(&engine->too_soon, up);
    if (item->too_soon ||
        (item->unmet == KSETTLE__CHECK_STAYS_UP && item->state == KSETTLE_STATE_PROGRESSING))
        count(&engine->held, up);
    if (item->told == KSETTLE__TOLD_NOTHING)
        count(&engine->unannounced, up);
    if (item->excuse == KSETTLE__WAS_OLD_RUN)
        count(&engine->old_runs, up);
    for (unsigned i = 0; i < engine->settings.matcher_count; i++)
        if (subject->matched >> i & 1)
            count(&context->matched[i], up);
}

const char *ksettle__item_label(const ksettle_item *item, char out[KSETTLE__LABEL_SIZE])
{
    const ksettle__label_parts parts = {.kind = ksettle_item_kind(item),
                                        .name = ksettle_item_name(item),
                                        .ns = ksettle_item_namespace(item),
                                        .context = ksettle_item_context(item)};
    return ksettle__label(out, KSETTLE__LABEL_PROSE, &parts);
}

void ksettle__item_judge(const ksettle_item *item, ksettle__judgement *judgement)
{
    /* The checks read paths of any object on purpose, and the user may ask from inside a run. */
    const bool had_misread = ksettle__misread_peek() != NULL;
    ksettle__judge_subject(&item->subject, ksettle__context_of(item)->trusted_ms, judgement);
    if (!had_misread)
        ksettle__misread_clear();
}

bool ksettle__item_is_rolled_out(const ksettle_item *item)
{
    return item->unmet > KSETTLE__CHECK_APPLIED && ksettle__subject_object(&item->subject);
}

bool ksettle__item_is_unfinished(const ksettle_item *item)
{
    const ksettle__subject *subject = &item->subject;
    switch (item->state) {
    case KSETTLE_STATE_PROGRESSING:
    case KSETTLE_STATE_DEGRADED:
    case KSETTLE_STATE_FAILED:
        return true;
    case KSETTLE_STATE_PAUSED: /* a canary's pods run while it waits */
        return subject->link && subject->link->kind->role == KSETTLE__DELIVERS;
    case KSETTLE_STATE_UNKNOWN:
        return subject->kind->role == KSETTLE__OTHER_OWNER && subject->object &&
               (subject->kind->schema == KSETTLE__KIND_HAS_STATUS ||
                !ksettle__object_status_is_empty(subject->object));
    default:
        return false;
    }
}

const char *ksettle_item_context(const ksettle_item *item)
{
    return ksettle__context_of(item)->name;
}

const char *ksettle_item_api_version(const ksettle_item *item)
{
    return item->subject.kind->api_version;
}

const char *ksettle_item_kind(const ksettle_item *item)
{
    return item->subject.kind->name;
}

const char *ksettle_item_namespace(const ksettle_item *item)
{
    if (item->subject.target)
        return item->subject.target->ns;
    return ksettle_object_namespace(item->subject.object);
}

const char *ksettle_item_name(const ksettle_item *item)
{
    if (item->subject.target)
        return item->subject.target->name;
    return ksettle_object_name(item->subject.object);
}

const ksettle_object *ksettle_item_object(const ksettle_item *item)
{
    if (item == ksettle__engine_of(item)->leaving)
        return item->subject.object;
    return ksettle__subject_object(&item->subject);
}

bool ksettle_item_named(const ksettle_item *item)
{
    return item->stays;
}

bool ksettle__item_matches(const ksettle_item *item, const char *target)
{
    ksettle__pattern wanted;
    ksettle__pattern_read(&wanted, target);
    return ksettle__pattern_matches(&wanted, item->subject.kind, ksettle_item_namespace(item),
                                    ksettle_item_name(item));
}

ksettle_state ksettle_item_state(const ksettle_item *item)
{
    return (ksettle_state)item->state;
}

void ksettle_item_verdict(const ksettle_item *item, ksettle_verdict *verdict)
{
    ksettle__judgement judgement;
    ksettle__item_judge(item, &judgement);
    *verdict = judgement.verdict;
}

void ksettle__item_brief_verdict(const ksettle_item *item, ksettle_verdict *verdict)
{
    ksettle__judgement judgement;
    ksettle__item_judge(item, &judgement);
    *verdict = judgement.verdict;
    if (judgement.cause_at)
        verdict->message[judgement.cause_at] = '\0';
}

void ksettle__checks_of(const ksettle_item *item, const ksettle__judgement *judgement,
                        ksettle__item_checks *checks)
{
    static_assert(KSETTLE__CHECK_COUNT < KSETTLE__COUNT(checks->names), "no room for the NULL");
    const bool has_object = ksettle__subject_object(&item->subject) != NULL;
    size_t count = 0;
    size_t weaker_count = 0;
    *checks = (ksettle__item_checks){0};
    for (ksettle__check_id id = 0; id < KSETTLE__CHECK_COUNT && (has_object || !count); id++) {
        if (!ksettle__checks[id]->applies(&item->subject))
            continue;
        checks->names[count++] = ksettle__checks[id]->name;
        if (id == judgement->unmet)
            checks->unmet = ksettle__checks[id]->name;
        if (judgement->weaker[id])
            checks->weaker[weaker_count++] = judgement->weaker[id];
    }
}

void ksettle__item_list_checks(const ksettle_item *item, ksettle__item_checks *checks)
{
    ksettle__judgement judgement;
    ksettle__item_judge(item, &judgement);
    ksettle__checks_of(item, &judgement, checks);
}

ksettle_state ksettle__item_previous_state(const ksettle_item *item)
{
    return (ksettle_state)item->previous_state;
}

uint64_t ksettle__item_unsettled_since_ms(const ksettle_item *item)
{
    return item->unsettled_since_ms;
}

const ksettle_cause *ksettle_item_cause_at(const ksettle_item *item, size_t index)
{
    const ksettle__pod_report *report = ksettle__subject_report(&item->subject);
    if (!report || index >= report->causes.count || !ksettle__item_is_unfinished(item))
        return NULL;
    const ksettle__cause *cause = report->causes.items[index];
    return &cause->shown;
}

const char *ksettle__item_causes_note(const ksettle_item *item)
{
    const ksettle__gate_settings *settings = item->subject.kind->settings;
    const ksettle__pod_report *report = ksettle__subject_report(&item->subject);
    if (!ksettle__subject_object(&item->subject) || !ksettle__item_is_unfinished(item))
        return "";
    if (!settings->finds_causes && settings->reads_status)
        return "causes are turned off";
    return report && report->note ? report->note : "";
}

void *ksettle__item_data(const ksettle_item *item)
{
    return item->data;
}

void ksettle__item_set_data(ksettle_item *item, void *data)
{
    item->data = data;
}

ksettle_event_type ksettle_event_get_type(const ksettle_event *event)
{
    return event->type;
}

ksettle_item *ksettle_event_item(const ksettle_event *event)
{
    return event->item;
}

const char *ksettle__event_pod(const ksettle_event *event)
{
    return event->pod ? event->pod : "";
}

const char *ksettle__event_container(const ksettle_event *event)
{
    return event->container ? event->container : "";
}

const char *ksettle_event_message(const ksettle_event *event)
{
    return event->message ? event->message : "";
}
