#include "sidecar/context.h"

#include "base/text.h"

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
    const bool fresh = ksettle_gate_fresh(context->gate);
    return ksettle_gate_is_open(context->gate, fresh ? target : NULL, why, SIDECAR_WHY_SIZE) &&
           fresh;
}

uint64_t sidecar_stale_ms(sidecar_context *context)
{
    if (ksettle_gate_fresh(context->gate) || !ksettle_gate_synced(context->gate)) {
        context->fresh_until_ms = 0;
        return 0;
    }
    uv_update_time(context->loop);
    const uint64_t now_ms = uv_now(context->loop);
    if (!context->fresh_until_ms) {
        context->fresh_until_ms = now_ms;
        ksettle_informer *informer;
        for (size_t i = 0; (informer = ksettle_gate_informer_at(context->gate, i, NULL)); i++) {
            const uint64_t contact_ms = ksettle_informer_last_contact_ms(informer);
            if (contact_ms && !ksettle_informer_fresh(informer))
                context->fresh_until_ms = KSETTLE__MIN(context->fresh_until_ms, contact_ms);
        }
    }
    return now_ms - context->fresh_until_ms;
}
