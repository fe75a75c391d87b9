#include "client/runtime/reply.h"

#include "base/text.h"
#include "object/codec/packed.h"

#include <string.h>

void ksettle__reply_clear(ksettle_reply *reply)
{
    ksettle_error_free(reply->error);
    ksettle__buffer_free(&reply->body);
    ksettle__buffer_free(&reply->warnings);
    ksettle_object_unref(reply->object);
    *reply = (ksettle_reply){0};
}

/* Puts the string that opens at `at` into `text`, and gives its end; NULL if it has none. */
static const char *unquote(const char *at, ksettle__buffer *text)
{
    ksettle__buffer_clear(text);
    for (at++; *at && *at != '"'; at++) {
        if (*at == '\\' && at[1])
            at++;
        ksettle__buffer_putc(text, *at);
    }
    return *at ? at + 1 : NULL;
}

/* Each is `CODE AGENT "TEXT"`, perhaps with a quoted date. The API server's code is 299. */
void ksettle__reply_set_warnings(ksettle_reply *reply, const char *headers)
{
    ksettle__buffer text = {0};
    ksettle__buffer_clear(&reply->warnings);
    for (const char *at = headers; at && *at;) {
        at += strspn(at, ", \t\r\n");
        bool wanted = ksettle__text_starts_with(at, "299 ");
        while (at && *(at += strcspn(at, ",\"")) == '"') {
            at = unquote(at, &text);
            if (wanted && at && text.size > 0 && !text.failed) {
                ksettle__text_make_plain(text.data);
                ksettle__buffer_append(&reply->warnings, text.data, strlen(text.data) + 1);
            }
            wanted = false;
        }
    }
    ksettle__buffer_free(&text);
}

const char *ksettle_reply_warning_at(const ksettle_reply *reply, size_t index)
{
    const ksettle__buffer *all = &reply->warnings;
    for (size_t at = 0; at < all->size; at += strlen(all->data + at) + 1) {
        if (index-- == 0)
            return all->data + at;
    }
    return NULL;
}

const ksettle_error *ksettle_reply_error(const ksettle_reply *reply)
{
    return reply->error;
}

int ksettle_reply_http_status(const ksettle_reply *reply)
{
    return reply->http_status;
}

const char *ksettle_reply_body(const ksettle_reply *reply, size_t *size)
{
    if (size)
        *size = reply->body.size;
    return ksettle__buffer_text(&reply->body);
}

json_t *ksettle_reply_json(const ksettle_reply *reply)
{
    return reply->body.size > 0 ? ksettle__json_load(reply->body.data, reply->body.size) : NULL;
}

const ksettle_object *ksettle_reply_object(ksettle_reply *reply)
{
    if (!reply->object && reply->body.size > 0 &&
        ksettle_object_parse(reply->body.data, reply->body.size, &reply->object, NULL))
        reply->object = NULL;
    return reply->object;
}
