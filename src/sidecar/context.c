#include "sidecar/context.h"
#include "client/runtime/child.h"
#include "gate/private.h"

#include "base/display.h"
#include "base/error.h"
#include "base/text.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

int sidecar_context_init(sidecar_context *context, uv_loop_t *loop, ksettle_gate *gate,
                         const sidecar_opts *opts, ksettle_error **error)
{
    static const double seconds[] = {1, 5, 15, 30, 60, 120, 300, 600, 1800, 3600};
    const ksettle_metric_opts runs = {.name = "ksettle_hook_runs_total",
                                      .help = "Hooks that have ended.",
                                      .labels = KSETTLE_LIST("result")};
    const ksettle_metric_opts errors = {.name = "ksettle_status_file_errors_total",
                                        .help = "Failed writes of the status file."};
    const ksettle_metric_opts rollouts = {
        .name = "ksettle_rollout_duration_seconds",
        .help = "Time from a new object or generation until it was ready.",
        .type = KSETTLE_METRIC_HISTOGRAM,
        .labels = KSETTLE_LIST("kind"),
        .bounds = seconds,
        .bound_count = KSETTLE__COUNT(seconds)};

    *context = (sidecar_context){.loop = loop, .gate = gate, .opts = *opts};
    ksettle__ring_init(&context->roster.entries);
    ksettle__ring_init(&context->roster.walks);
    int rc;
    if ((rc = ksettle_metrics_new(&context->metrics, error)) ||
        (rc = ksettle__metrics_add(context->metrics, &runs, &context->hook_runs, error)) ||
        (rc = ksettle__metrics_add(context->metrics, &errors, &context->status_file_errors,
                                   error)) ||
        (rc = ksettle__metrics_add(context->metrics, &rollouts, &context->rollout_seconds, error)))
        return rc;
    for (const char *const *result = KSETTLE_LIST("ok", "failed", "timeout"); *result; result++)
        if (!ksettle__metric_touch(context->hook_runs, KSETTLE_LIST(*result)))
            return KSETTLE__NOMEM(error);
    return 0;
}

static void free_entry(sidecar_entry *entry)
{
    free(entry->members);
    free(entry);
}

void sidecar_context_free(sidecar_context *context)
{
    assert(ksettle__ring_empty(&context->roster.walks));
    KSETTLE__RING_EACH (link, &context->roster.entries)
        free_entry(KSETTLE__CONTAINER(link, sidecar_entry, link));
    ksettle_metrics_free(context->metrics);
}

void sidecar_notice(const sidecar_context *context, const char *format, ...)
{
    char line[SIDECAR_WHY_SIZE];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat_plain(line, sizeof line, format, args);
    va_end(args);
    context->opts.on_notice(line, context->opts.arg);
}

bool sidecar_is_ready(const sidecar_context *context, const char *target,
                      char why[SIDECAR_WHY_SIZE])
{
    if (ksettle_gate_fresh(context->gate))
        return ksettle_gate_is_open(context->gate, target, why, SIDECAR_WHY_SIZE);
    ksettle_gate_is_open(context->gate, NULL, why, SIDECAR_WHY_SIZE);
    return false;
}

uint64_t sidecar_stale_ms(sidecar_context *context)
{
    if (ksettle_gate_fresh(context->gate) || !ksettle__gate_synced(context->gate)) {
        context->fresh_until_ms = 0;
        return 0;
    }
    uv_update_time(context->loop);
    const uint64_t now_ms = uv_now(context->loop);
    if (!context->fresh_until_ms) {
        context->fresh_until_ms = now_ms;
        ksettle_informer *informer;
        for (size_t i = 0; (informer = ksettle__gate_informer_at(context->gate, i, NULL)); i++) {
            const uint64_t contact_ms = ksettle__informer_last_contact_ms(informer);
            if (contact_ms && !ksettle_informer_fresh(informer))
                context->fresh_until_ms = KSETTLE__MIN(context->fresh_until_ms, contact_ms);
        }
    }
    return now_ms - context->fresh_until_ms;
}

sidecar_entry *sidecar_roster_touch(sidecar_roster *roster, ksettle_item *item)
{
    sidecar_entry *entry = ksettle__item_data(item);
    if (entry) {
        free(entry->members);
        entry->members = NULL;
    } else if ((entry = calloc(1, sizeof *entry))) {
        entry->item = item;
        entry->serial = ++roster->last_serial;
        ksettle__ring_append(&roster->entries, &entry->link);
        ksettle__item_set_data(item, entry);
    }
    return entry;
}

void sidecar_roster_remove(sidecar_roster *roster, sidecar_entry *entry)
{
    assert(ksettle__item_data(entry->item) == entry);
    KSETTLE__RING_EACH (link, &roster->walks) {
        sidecar_walk *walk = KSETTLE__CONTAINER(link, sidecar_walk, link);
        if (walk->passed == &entry->link)
            walk->passed = entry->link.previous;
    }
    ksettle__item_set_data(entry->item, NULL);
    ksettle__ring_remove(&entry->link);
    free_entry(entry);
}

void sidecar_entry_put_record(sidecar_entry *entry, const char *event, ksettle__buffer *out)
{
    ksettle__buffer_printf(out, "{\"event\":\"%s\",", event);
    if (entry->members) {
        ksettle__buffer_puts(out, entry->members);
        return;
    }
    json_t *record = ksettle_item_json(entry->item);
    json_object_del(record, "event");
    ksettle__buffer text = {0};
    ksettle__put_record(&text, record);
    if (text.failed) {
        out->failed = true;
    } else {
        const char *members = text.data + strlen("{");
        ksettle__buffer_puts(out, members);
        /* An item with no object changes without an event, when its kind is found. */
        if (ksettle_item_object(entry->item))
            entry->members = strdup(members);
    }
    ksettle__buffer_free(&text);
}

void sidecar_walk_begin(sidecar_walk *walk, sidecar_roster *roster)
{
    walk->roster = roster;
    walk->passed = &roster->entries;
    walk->last_serial = roster->last_serial;
    ksettle__ring_append(&roster->walks, &walk->link);
}

sidecar_entry *sidecar_walk_next(sidecar_walk *walk)
{
    assert(walk->roster);
    if (walk->passed->next == &walk->roster->entries)
        return NULL;
    sidecar_entry *entry = KSETTLE__CONTAINER(walk->passed->next, sidecar_entry, link);
    if (entry->serial > walk->last_serial)
        return NULL;
    walk->passed = &entry->link;
    return entry;
}

void sidecar_walk_end(sidecar_walk *walk)
{
    if (walk->roster)
        ksettle__ring_remove(&walk->link);
    walk->roster = NULL;
}
