/* The entries of Secrets and ConfigMaps. */
#include "base/buffer.h"
#include "base/error.h"
#include "object/object.h"
#include "object/yaml/encoding.h"

#include <ksettle/object.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_ENCODED = 1024 * 1024 * 1024
};

/* Sets `entry` to a new reference, or NULL if there is none. False without memory. */
static bool find_entry(const ksettle_object *object, const char *map_name, const char *key,
                       json_t **entry)
{
    json_t *map = ksettle_object_json_at(object, map_name);
    const bool loaded = map || !ksettle_object_has(object, map_name);
    *entry = json_incref(json_object_get(map, key));
    json_decref(map);
    return loaded;
}

int ksettle_object_data(const ksettle_object *object, const char *key, char **data, size_t *size,
                        ksettle_error **error)
{
    const char *kind = ksettle_object_kind(object);
    const char *name = ksettle_object_name(object);
    *data = NULL;
    if (!object)
        return KSETTLE__FAIL(error, KSETTLE_ENOTFOUND, "there is no object to read %s from", key);
    if (ksettle__object_detail(object) != KSETTLE_DETAIL_WHOLE)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "a %s that is not whole has no data", kind);

    json_t *entry;
    bool encoded = strcmp(kind, "Secret") == 0;
    bool loaded = find_entry(object, "data", key, &entry);
    if (loaded && !entry) {
        encoded = true;
        loaded = find_entry(object, "binaryData", key, &entry);
    }
    if (!loaded)
        return KSETTLE__NOMEM(error);
    if (!entry)
        return KSETTLE__FAIL(error, KSETTLE_ENOTFOUND, "%s %s has no entry %s", kind, name, key);

    ksettle__buffer bytes = {0};
    const char *text = json_string_value(entry);
    bool valid = text != NULL;
    if (valid && encoded)
        valid = ksettle__decode_base64(text, &bytes);
    else if (valid)
        ksettle__buffer_append(&bytes, text, json_string_length(entry));
    json_decref(entry);
    if (!valid && !bytes.failed) {
        ksettle__buffer_free(&bytes);
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the entry %s of %s %s is not %s", key, kind,
                             name, encoded ? "base64" : "a string");
    }
    if (size)
        *size = bytes.size;
    *data = ksettle__buffer_take(&bytes);
    return *data ? 0 : KSETTLE__NOMEM(error);
}

json_t *ksettle_base64(const void *data, size_t size)
{
    unsigned char *text = size <= LARGEST_ENCODED ? malloc((size + 2) / 3 * 4 + 1) : NULL;
    if (!text)
        return NULL;
    const int length = EVP_EncodeBlock(text, data, (int)size);
    json_t *string = json_stringn_nocheck((const char *)text, (size_t)length);
    free(text);
    return string;
}
