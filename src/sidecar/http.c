#include "sidecar/http.h"

#include "base/text.h"
#include "sidecar/context.h"

#include <stdlib.h>

typedef struct line_reply {
    sidecar_reply base;
    char line[SIDECAR_WHY_SIZE];
} line_reply;

static sidecar_step produce_line(sidecar_reply *reply, ksettle__buffer *out)
{
    ksettle__buffer_printf(out, "%s\n", ((const line_reply *)reply)->line);
    return SIDECAR_DONE;
}

sidecar_reply *sidecar_reply_line(unsigned status, const char *format, ...)
{
    line_reply *reply = malloc(sizeof *reply);
    if (!reply)
        return NULL;
    reply->base = (sidecar_reply){
        .produce = produce_line, .status = status, .content_type = SIDECAR_PLAIN_TEXT};
    va_list args;
    va_start(args, format);
    ksettle__text_vformat_plain(reply->line, sizeof reply->line, format, args);
    va_end(args);
    return &reply->base;
}
