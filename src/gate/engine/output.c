/* What an engine gives out: events, notices and its outcome; and what it makes of errors. */
#include "base/buffer.h"
#include "base/error.h"
#include "base/text.h"
#include "gate/engine/internal.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* An error's text may differ each time. Past this many, old notices may be given again. */
    MAX_NOTICES_REMEMBERED = 64 * 1024,

    MAX_NOTES = 100,

    /* An API server that is starting refuses what it will allow once it has read its roles. */
    STARTING_MS = 15 * 1000,
};

void ksettle__emit(ksettle__engine *engine, const ksettle_event *event)
{
    if (engine->emit && engine->phase != KSETTLE__DONE) {
        assert(engine->stepping);
        engine->emit(event, engine->arg);
    }
}

/* A slot's hash and mark hold two hashes of the line, so that the text need not be kept. */
static bool is_news(ksettle__engine *engine, const char *line)
{
    const uint32_t hash = ksettle__hash_text(line, 0);
    const uint32_t second_hash = ksettle__hash_text(line, 1);
    if (engine->notices.count == MAX_NOTICES_REMEMBERED)
        ksettle__table_free(&engine->notices);
    ksettle__slot *slot = ksettle__table_find(&engine->notices, hash, NULL, NULL);
    if (slot && slot->mark == second_hash)
        return false;
    if (!slot)
        slot = ksettle__table_add(&engine->notices, hash, engine);
    if (slot)
        slot->mark = second_hash;
    return true;
}

void ksettle__keep_note(ksettle__engine *engine, const char *line)
{
    if (engine->notes.count >= MAX_NOTES && engine->stepping)
        return;
    char *copy = strdup(line);
    if (!copy || !ksettle__vector_push(&engine->notes, copy)) {
        free(copy);
        engine->out_of_memory = true;
    }
}

void ksettle__notice(ksettle__engine *engine, const char *format, ...)
{
    char line[KSETTLE__SENTENCE_SIZE];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat_plain(line, sizeof line, format, args);
    va_end(args);
    if (!is_news(engine, line))
        return;
    ksettle__keep_note(engine, line);
    if (engine->stepping)
        ksettle__emit(engine, &(ksettle_event){.type = KSETTLE_EVENT_NOTICE, .message = line});
}

void ksettle__context_notice(const ksettle__context *context, const char *format, ...)
{
    char line[KSETTLE__SENTENCE_SIZE];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat(line, sizeof line, format, args);
    va_end(args);
    if (*context->name)
        ksettle__notice(context->engine, "context %s: %s", context->name, line);
    else
        ksettle__notice(context->engine, "%s", line);
}

void ksettle__notice_denial(const ksettle__context *context, const ksettle__permission *permission,
                            const char *loss)
{
    ksettle__context_notice(context,
                            "without permission to read %s, %s; to allow it, add the rule "
                            "{apiGroups: [\"%s\"], resources: [\"%s\"], verbs: [%s]}",
                            permission->resource, loss, permission->group, permission->resource,
                            permission->verbs);
}

const char *ksettle_outcome_name(ksettle_outcome outcome)
{
    static const char *const names[] = {"pending",    "ready",   "failed", "timeout",
                                        "superseded", "deleted", "error"};
    return (size_t)outcome < KSETTLE__COUNT(names) ? names[outcome] : "unknown";
}

void ksettle__end(ksettle__engine *engine, ksettle_outcome outcome, const char *format, ...)
{
    if (engine->phase != KSETTLE__RUNNING)
        return;
    va_list args;
    va_start(args, format);
    ksettle__text_vformat_plain(engine->message, sizeof engine->message, format, args);
    va_end(args);
    engine->phase = KSETTLE__ENDED;
    engine->outcome = outcome;
    engine->open = outcome == KSETTLE_OUTCOME_READY;
}

void ksettle__end_in_error(const ksettle__context *context, ksettle_error *error)
{
    ksettle__engine *engine = context->engine;
    if (engine->phase != KSETTLE__RUNNING) {
        ksettle_error_free(error);
        return;
    }
    assert(!engine->error);
    if (*context->name && error->code != KSETTLE_ENOMEM)
        ksettle__error_prefix(&error, "context %s", context->name);
    engine->error = error;
    ksettle__end(engine, KSETTLE_OUTCOME_ERROR, "%s", error->message);
}

static void put_resource_names(ksettle__buffer *rule, const char *const *names)
{
    const size_t count = ksettle__list_count(names);
    for (size_t i = 0; i < count; i++)
        if (strpbrk(names[i], "\"\\\n\r\033"))
            return;
    if (!count)
        return;
    ksettle__buffer_printf(rule, "  resourceNames: [\"%s\"", names[0]);
    for (size_t i = 1; i < count; i++)
        ksettle__buffer_printf(rule, ", \"%s\"", names[i]);
    ksettle__buffer_puts(rule, "]\n");
}

static void keep_missing_rule(ksettle__context *context, const ksettle__permission *permission)
{
    ksettle__buffer rule = {0};
    if (permission->ns)
        ksettle__buffer_printf(&rule, "# for a Role in the namespace %s\n", permission->ns);
    else
        ksettle__buffer_puts(&rule, "# for a ClusterRole\n");
    ksettle__buffer_printf(&rule, "- apiGroups: [\"%s\"]\n  resources: [\"%s\"]\n",
                           permission->group, permission->resource);
    put_resource_names(&rule, permission->names);
    ksettle__buffer_printf(&rule, "  verbs: [%s]\n", permission->verbs);
    free(context->missing_rule);
    context->missing_rule = ksettle__buffer_take(&rule);
    if (!context->missing_rule)
        ksettle__end_in_error(context, ksettle__error_nomem());
}

void ksettle__cancel(ksettle__channel *channel)
{
    if (channel->handle)
        channel->cancel(channel);
    channel->handle = NULL;
}

bool ksettle__error_is_absence(const ksettle_error *error)
{
    return error->code == KSETTLE_ENOKIND || error->code == KSETTLE_ENOTFOUND;
}

static bool is_refusal(ksettle_code code)
{
    return code == KSETTLE_ETLS || code == KSETTLE_EAUTH || code == KSETTLE_EFORBIDDEN ||
           code == KSETTLE_ECONFIG || code == KSETTLE_EREJECTED || code == KSETTLE_EINVAL ||
           code == KSETTLE_ELIMIT;
}

bool ksettle__may_be_starting(ksettle__context *context, const ksettle_error *error)
{
    const ksettle_code code = error->code;
    const uint64_t now_ms = context->engine->now_ms;
    if (code == KSETTLE_ECONNECT || code == KSETTLE_ETIMEDOUT || code == KSETTLE_ESERVER)
        context->outage_ms = now_ms;
    return (code == KSETTLE_EFORBIDDEN || code == KSETTLE_EAUTH) && context->outage_ms &&
           now_ms < context->outage_ms + STARTING_MS;
}

static bool ends_gate(ksettle_gate_mode mode, const ksettle_error *error, unsigned *refusals)
{
    const ksettle_code code = error->code;
    if (mode == KSETTLE_GATE_WATCH || ksettle__error_is_absence(error))
        return false;
    if (mode == KSETTLE_GATE_ONCE)
        return code != KSETTLE_EBUSY && code != KSETTLE_EEXPIRED;
    return code == KSETTLE_ENOMEM ||
           (is_refusal(code) && (!refusals || ++*refusals > KSETTLE__MAX_REFUSALS));
}

/* Once the gate has synced, trouble shows as staleness and not in notices. */
void ksettle__handle_error(ksettle__context *context, const ksettle_error *error,
                           unsigned *refusals, const ksettle__permission *permission)
{
    const ksettle__engine *engine = context->engine;
    const bool once = engine->settings.mode == KSETTLE_GATE_ONCE;
    const bool denied = permission && error->code == KSETTLE_EFORBIDDEN;
    if (denied)
        keep_missing_rule(context, permission);
    if (ksettle__may_be_starting(context, error))
        return;

    if (ends_gate(engine->settings.mode, error, refusals))
        ksettle__end_in_error(context, ksettle_error_copy(error));
    else if (denied)
        ksettle__notice_denial(context, permission, "the gate stays closed");
    else if (engine->synced)
        return;
    else if (ksettle__error_is_absence(error))
        ksettle__context_notice(context, "%s%s", once ? "" : "waiting: ", error->message);
    else if (!once)
        ksettle__context_notice(context, "trying again: %s", error->message);
}
