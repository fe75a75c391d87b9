#include "sidecar/record.h"

#include "base/ci_commands.h"
#include "base/json.h"

#include <string.h>

void sidecar_put_json(ksettle__buffer *out, json_t *record)
{
    const size_t start = out->size;
    /* In ASCII, so that no control character from the cluster reaches a terminal. */
    if (!record || !ksettle__buffer_put_json(out, record, JSON_ENSURE_ASCII))
        out->failed = true;
    ksettle__escape_ci_commands(out, start, KSETTLE__SYNTAX_JSON);
    json_decref(record);
}

size_t sidecar_group_length(const ksettle_item *item)
{
    const char *api_version = ksettle_item_api_version(item);
    const char *slash = strchr(api_version, '/');
    return slash ? (size_t)(slash - api_version) : 0;
}
