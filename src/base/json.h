#ifndef KSETTLE_BASE_JSON_H
#define KSETTLE_BASE_JSON_H

#include "base/buffer.h"

#include <jansson.h>

/*
 * Appends compact JSON, with any further `flags` of json_dumps(). False without memory. Use it in
 * place of json_dumps(), which leaves a key out in silence when it cannot grow its own buffer.
 */
bool ksettle__buffer_put_json(ksettle__buffer *buffer, const json_t *json, size_t flags);

#endif
