#include "runtime/reply.h"

#include "codec/packed.h"

void ksettle__reply_clear(ksettle_reply *reply)
{
    ksettle_error_free(reply->error);
    ksettle__buffer_free(&reply->body);
    ksettle_object_unref(reply->object);
    *reply = (ksettle_reply){0};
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
