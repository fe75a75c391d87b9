/* Reading, building and printing jansson values. */
#ifndef KSETTLE_BASE_JSON_H
#define KSETTLE_BASE_JSON_H

#include "base/buffer.h"

#include <jansson.h>
#include <stdint.h>

/* The value at a path of keys joined by dots, or NULL. `object` may be NULL, or of any type. */
const json_t *ksettle__json_at(const json_t *object, const char *path);

/* The string there, or "". */
const char *ksettle__json_text_at(const json_t *object, const char *path);

/* Whether the two differ only in members that are absent, null, false, 0 or empty. Either may be
 * NULL. */
bool ksettle__json_alike(const json_t *a, const json_t *b);

/* The same for equal values, whatever the order of their keys. Accepts NULL. */
uint32_t ksettle__json_hash(const json_t *json);

/*
 * Builders, made to be joined with &&. Each is false without memory, or if the container or the
 * value is NULL. They take the value even then. Keys must be valid UTF-8.
 */
bool ksettle__json_put(json_t *object, const char *key, json_t *value);
bool ksettle__json_put_number(json_t *object, const char *key, int64_t number);
bool ksettle__json_append(json_t *array, json_t *value);

/* Leaves the key out if the text is NULL or empty. */
bool ksettle__json_put_text(json_t *object, const char *key, const char *text);

/* Returns `json` if it is complete; otherwise frees it and returns NULL. */
json_t *ksettle__json_finish(json_t *json, bool complete);

/* A string from any bytes: text that is not UTF-8 is made plain first. NULL without memory. */
json_t *ksettle__json_new_text(const char *text);

/* An array of those, from a list that ends in NULL. */
json_t *ksettle__json_new_texts(const char *const *texts);

/*
 * Appends compact JSON, with any further `flags` of json_dumps(). False without memory. Use it in
 * place of json_dumps(), which leaves a key out in silence when it cannot grow its own buffer.
 */
bool ksettle__buffer_put_json(ksettle__buffer *buffer, const json_t *json, size_t flags);

#endif
