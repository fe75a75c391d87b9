#include "sidecar/record.h"

#include <string.h>

static int append(const char *data, size_t size, void *buffer)
{
    return ksettle__buffer_append(buffer, data, size) ? 0 : -1;
}

void sidecar_put_json(ksettle__buffer *out, json_t *record)
{
    /* In ASCII, so that no control character from the cluster reaches a terminal. */
    if (!record || json_dump_callback(record, append, out, JSON_COMPACT | JSON_ENSURE_ASCII) != 0)
        out->failed = true;
    json_decref(record);
}

size_t sidecar_group_length(const ksettle_item *item)
{
    const char *api_version = ksettle_item_api_version(item);
    const char *slash = strchr(api_version, '/');
    return slash ? (size_t)(slash - api_version) : 0;
}
