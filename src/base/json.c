#include "base/json.h"

static int append(const char *part, size_t size, void *buffer)
{
    return ksettle__buffer_append(buffer, part, size) ? 0 : -1;
}

bool ksettle__buffer_put_json(ksettle__buffer *buffer, const json_t *json, size_t flags)
{
    return json_dump_callback(json, append, buffer, JSON_COMPACT | flags) == 0 && !buffer->failed;
}
