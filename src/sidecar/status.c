#include "sidecar/status.h"

#include "base/timestamp.h"
#include "sidecar/record.h"

enum {
    FORMAT_VERSION = 1,
    VISITS_PER_PIECE = 1000, /* a target may match few of very many */
};

static void put_head(sidecar_status *status, ksettle__buffer *out)
{
    const sidecar_context *context = status->context;
    char why[SIDECAR_WHY_SIZE] = "the watcher has stopped";
    char now[KSETTLE__TIMESTAMP_SIZE];
    ksettle__timestamp_format(now, ksettle__timestamp_now_us() / 1000000);
    const bool fresh = context->gate && ksettle_gate_fresh(context->gate);
    status->ready = context->gate && sidecar_is_ready(context, status->target, why);
    sidecar_put_json(out, json_pack("{sb sb ss si ss}", "fresh", fresh, "ready", status->ready,
                                    "time", now, "version", FORMAT_VERSION, "message", why));
    if (!out->failed)
        out->size--; /* reopens the object */
    ksettle__buffer_puts(out, ",\"objects\":[");
}

static bool put_objects(sidecar_status *status, ksettle__buffer *out)
{
    for (size_t visits = 0; visits < VISITS_PER_PIECE && out->size < KSETTLE__PIECE_SIZE;
         visits++) {
        sidecar_entry *entry = sidecar_walk_next(&status->walk);
        if (!entry)
            return true;
        if (status->target && !ksettle_item_matches(entry->item, status->target))
            continue;
        if (status->has_object)
            ksettle__buffer_putc(out, ',');
        status->has_object = true;
        sidecar_entry_put_record(entry, "object", out);
    }
    return false;
}

bool sidecar_status_put(sidecar_status *status, ksettle__buffer *out)
{
    if (!status->begun) {
        status->begun = true;
        put_head(status, out);
        sidecar_walk_begin(&status->walk, &status->context->roster);
    }
    if (status->context->gate && !put_objects(status, out))
        return false;
    ksettle__buffer_puts(out, "]}\n");
    return true;
}

void sidecar_status_end(sidecar_status *status)
{
    sidecar_walk_end(&status->walk);
}
