/* The two responses that need no producer of their own: a line, and a finished body. */
#include "base/ci_commands.h"
#include "base/macros.h"
#include "base/text.h"
#include "server/server.h"

#include <stdlib.h>

enum {
    LINE_SIZE = 1536
};

typedef struct line_response {
    ksettle__response base;
    char line[LINE_SIZE];
} line_response;

typedef struct body_response {
    ksettle__response base;
    ksettle__buffer body;
    size_t sent;
} body_response;

static ksettle__response_step produce_line(ksettle__response *response, ksettle__buffer *out)
{
    ksettle__buffer_printf(out, "%s\n", ((const line_response *)response)->line);
    ksettle__escape_ci_commands(out, 0, KSETTLE__SYNTAX_TEXT);
    return KSETTLE__RESPONSE_DONE;
}

ksettle__response *ksettle__response_line(unsigned status, const char *format, ...)
{
    line_response *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    self->base = (ksettle__response){
        .produce = produce_line, .status = status, .content_type = KSETTLE__PLAIN_TEXT};
    va_list args;
    va_start(args, format);
    ksettle__text_vformat_plain(self->line, sizeof self->line, format, args);
    va_end(args);
    return &self->base;
}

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
                                     .share = KSETTLE__SHARE_BULK,
                                     .status = status,
                                     .content_type = content_type},
                            .body = *body};
    *body = (ksettle__buffer){0};
    return &self->base;
}
