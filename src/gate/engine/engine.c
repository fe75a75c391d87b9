/* The engine's own life, and what it emits: events, notices, needs and its end. */
#include "gate/engine/engine.h"

#include "base/error.h"
#include "base/text.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NOTICES = 256 /* an error's text may differ each time */
};

int ksettle__engine_init(ksettle__engine *engine, const ksettle_gate_opts *opts, uint64_t now_ms,
                         ksettle_error **error)
{
    ksettle__ring_init(&engine->items);
    ksettle__ring_init(&engine->left_out);
    ksettle__ring_init(&engine->kinds_to_wire);
    ksettle__ring_init(&engine->inventories_to_read);
    for (size_t i = 0; i < KSETTLE__TIMER_COUNT; i++)
        ksettle__ring_init(&engine->timers[i]);
    engine->started_ms = now_ms;
    engine->held_since_ms = KSETTLE__NO_TIME;
    const int rc = ksettle__gate_settings_read(&engine->settings, opts, error);
    const uint32_t timeout_ms = engine->settings.timeout_ms;
    engine->deadline_ms = timeout_ms ? now_ms + timeout_ms : KSETTLE__NO_TIME;
    return rc;
}

static void free_context(ksettle__context *context)
{
    ksettle__table_free(&context->kinds_by_spelling);
    ksettle__vector_free(&context->resolved_kinds);
    for (size_t i = 0; i < context->own_parents.count; i++)
        json_decref(context->own_parents.items[i]);
    ksettle__vector_free(&context->own_parents);
    free(context->name);
    free(context->ns);
    free(context->selected_ns);
    free(context);
}

void ksettle__engine_free(ksettle__engine *engine)
{
    KSETTLE__RING_EACH (link, &engine->items)
        ksettle__item_free(KSETTLE__CONTAINER(link, ksettle_item, link));
    KSETTLE__RING_EACH (link, &engine->left_out)
        ksettle__item_free(KSETTLE__CONTAINER(link, ksettle_item, link));
    ksettle__table_free(&engine->index);
    for (size_t i = 0; i < engine->releases.count; i++)
        ksettle__inventory_free(engine->releases.items[i]);
    ksettle__vector_free(&engine->releases);
    for (size_t i = 0; i < engine->contexts.count; i++)
        free_context(engine->contexts.items[i]);
    ksettle__vector_free(&engine->contexts);
    for (size_t i = 0; i < engine->kinds.count; i++)
        ksettle__target_kind_free(engine->kinds.items[i]);
    ksettle__vector_free(&engine->kinds);
    const ksettle__slot *slot;
    for (size_t cursor = 0; (slot = ksettle__table_next(&engine->notices, &cursor));)
        free(slot->item);
    ksettle__table_free(&engine->notices);
    ksettle__vector_free(&engine->early_notices);
    ksettle_error_free(engine->error);
    free(engine->label_selector);
    free(engine->field_selector);
    ksettle__gate_settings_free(&engine->settings);
}

void ksettle__engine_emit(ksettle__engine *engine, ksettle_event_type type, ksettle_item *item,
                          const char *message)
{
    if (engine->emit)
        engine->emit(engine, &(ksettle_event){.type = type, .item = item, .message = message});
}

static bool same_text(const void *item, const void *key)
{
    return strcmp(item, key) == 0;
}

void ksettle__engine_notice(ksettle__engine *engine, const char *format, ...)
{
    char line[KSETTLE__SENTENCE_SIZE];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat_plain(line, sizeof line, format, args);
    va_end(args);
    const uint32_t hash = ksettle__hash_text(line, 0);
    if (engine->notices.count == MAX_NOTICES ||
        ksettle__table_find(&engine->notices, hash, same_text, line))
        return;
    char *copy = strdup(line);
    if (!copy || !ksettle__table_add(&engine->notices, hash, copy)) {
        free(copy);
        engine->out_of_memory = true;
        return;
    }
    if (!engine->emit)
        engine->out_of_memory |= !ksettle__vector_push(&engine->early_notices, copy);
    ksettle__engine_emit(engine, KSETTLE_EVENT_NOTICE, NULL, line);
}

void ksettle__engine_emit_early_notices(ksettle__engine *engine)
{
    for (size_t i = 0; i < engine->early_notices.count; i++)
        ksettle__engine_emit(engine, KSETTLE_EVENT_NOTICE, NULL, engine->early_notices.items[i]);
    engine->early_notices.count = 0;
}

ksettle_item *ksettle__engine_next(const ksettle__engine *engine, const ksettle_item *item)
{
    ksettle__ring *link = item ? item->link.next : engine->items.next;
    return link == &engine->items ? NULL : KSETTLE__CONTAINER(link, ksettle_item, link);
}

void ksettle__engine_rewire(ksettle__target_kind *kind)
{
    if (ksettle__ring_empty(&kind->link))
        ksettle__ring_append(&kind->engine->kinds_to_wire, &kind->link);
}

void ksettle__engine_reread(ksettle__inventory *inventory)
{
    if (ksettle__ring_empty(&inventory->link))
        ksettle__ring_append(&inventory->context->engine->inventories_to_read, &inventory->link);
}

void ksettle__engine_end(ksettle__engine *engine, ksettle_outcome outcome, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    ksettle__text_vformat_plain(engine->message, sizeof engine->message, format, args);
    va_end(args);
    engine->brief_length = strlen(engine->message);
    engine->ended = true;
    engine->outcome = outcome;
    engine->open = outcome == KSETTLE_OUTCOME_READY;
}

void ksettle__engine_fail(const ksettle__context *context, ksettle_error *error)
{
    ksettle__engine *engine = context->engine;
    if (engine->ended) {
        ksettle_error_free(error);
        return;
    }
    assert(!engine->error);
    if (*context->name && error->code != KSETTLE_ENOMEM)
        ksettle__error_prefix(&error, "context %s", context->name);
    engine->error = error;
    ksettle__engine_end(engine, KSETTLE_OUTCOME_ERROR, "%s", error->message);
}
