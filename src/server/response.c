/* A response whose body is finished before it is sent. */
#include "base/ci_commands.h"
#include "base/macros.h"
#include "base/text.h"
#include "server/server.h"

#include <stdlib.h>

enum {
    LINE_SIZE = 1536
};

typedef struct body_response {
    ksettle__response base;
    ksettle__buffer body;
    size_t sent;
} body_response;

static ksettle__response_step produce_body(ksettle__response *response, ksettle__buffer *out)
{
    body_response *self = (body_response *)response;
    const size_t size = KSETTLE__MIN(self->body.size - self->sent, (size_t)KSETTLE__PIECE_SIZE);
    ksettle__buffer_append(out, ksettle__buffer_text(&self->body) + self->sent, size);
    self->sent += size;
    if (self->sent < self->body.size)
        return KSETTLE__RESPONSE_MORE;
    return KSETTLE__RESPONSE_DONE;
}

static void release_body(ksettle__response *response)
{
    ksettle__buffer_free(&((body_response *)response)->body);
}

ksettle__response *ksettle__response_body(unsigned status, const char *content_type,
                                          ksettle__buffer *body)
{
    body_response *self = malloc(sizeof *self);
    if (!self || body->failed) {
        free(self);
        ksettle__buffer_free(body);
        return NULL;
    }
    *self = (body_response){.base = {.produce = produce_body,
                                     .release = release_body,
                                     .status = status,
                                     .content_type = content_type},
                            .body = *body};
    if (body->size > KSETTLE__PIECE_SIZE)
        self->base.share = KSETTLE__SHARE_BULK;
    *body = (ksettle__buffer){0};
    return &self->base;
}

ksettle__response *ksettle__response_line(unsigned status, const char *format, ...)
{
    char line[LINE_SIZE];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat_plain(line, sizeof line, format, args);
    va_end(args);
    ksettle__buffer body = {0};
    ksettle__buffer_printf(&body, "%s\n", line);
    ksettle__escape_ci_commands(&body, 0, KSETTLE__SYNTAX_TEXT);
    return ksettle__response_body(status, KSETTLE__PLAIN_TEXT, &body);
}
