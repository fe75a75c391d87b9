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
