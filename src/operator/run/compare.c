#include "operator/run/compare.h"

#include "base/error.h"
#include "base/json.h"
#include "base/random.h"

#include <ksettle/object.h>
#include <string.h>

static uint64_t mix(uint64_t digest, uint64_t value)
{
    ksettle__random mixer = {digest * 31 + value};
    return ksettle__random_next(&mixer);
}

static uint64_t mix_bytes(uint64_t digest, const void *data, size_t size)
{
    const unsigned char *bytes = data;
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ bytes[i]) * 0x100000001b3; /* FNV-1a */
    return mix(digest, size);
}

static uint64_t mix_text(uint64_t digest, const char *text)
{
    return mix_bytes(digest, text, strlen(text));
}

static uint64_t digest_scalar(const json_t *value)
{
    if (json_is_string(value))
        return mix_bytes('s', json_string_value(value), json_string_length(value));
    if (json_is_integer(value))
        return mix('i', (uint64_t)json_integer_value(value));
    const double real = json_real_value(value);
    if (json_is_real(value))
        return mix_bytes('r', &real, sizeof real);
    return mix('b', json_is_true(value));
}

static uint64_t digest_tree(json_t *value, bool with_values)
{
    const char *key;
    size_t index;
    json_t *member;
    uint64_t digest = json_is_object(value) ? '{' : '[';
    if (json_is_object(value)) {
        json_object_foreach (value, key, member)
            digest += mix_text(digest_tree(member, with_values), key);
    } else if (json_is_array(value)) {
        json_array_foreach (value, index, member)
            digest = mix(digest, digest_tree(member, with_values));
    } else if (!value || json_is_null(value)) {
        digest = 0;
    } else if (with_values) {
        digest = digest_scalar(value);
    } else {
        digest = 1;
    }
    return digest;
}

uint64_t ksettle__digest(json_t *value)
{
    return digest_tree(value, true);
}

uint64_t ksettle__digest_fields(json_t *value)
{
    return digest_tree(value, false);
}

uint64_t ksettle__digest_texts(const char *const *texts)
{
    uint64_t digest = 0;
    for (; *texts; texts++)
        digest = mix_text(digest, *texts);
    return digest;
}

uint64_t ksettle__digest_content(json_t *live, const json_t *wanted)
{
    const char *key;
    json_t *member;
    uint64_t digest = 0;
    json_object_foreach (live, key, member) {
        const bool unasked_status = strcmp(key, "status") == 0 && !json_object_get(wanted, key);
        if (!unasked_status && strcmp(key, "metadata") != 0)
            digest += mix_text(ksettle__digest(member), key);
    }
    return digest;
}

static bool contains(json_t *live, json_t *wanted);

static bool contains_members(const json_t *live, json_t *wanted, const char *except)
{
    const char *key;
    json_t *member;
    json_object_foreach (wanted, key, member)
        if ((!except || strcmp(key, except) != 0) && !contains(json_object_get(live, key), member))
            return false;
    return true;
}

static bool contains(json_t *live, json_t *wanted)
{
    if (json_is_null(wanted))
        return true;
    if (json_is_object(wanted))
        return json_is_object(live) && contains_members(live, wanted, NULL);
    if (json_is_real(wanted))
        return json_is_number(live) && json_number_value(live) == json_real_value(wanted);
    if (!json_is_array(wanted))
        return json_equal(live, wanted);
    if (!json_is_array(live) || json_array_size(live) != json_array_size(wanted))
        return false;
    for (size_t i = 0; i < json_array_size(wanted); i++)
        if (!contains(json_array_get(live, i), json_array_get(wanted, i)))
            return false;
    return true;
}

bool ksettle__contains_content(const json_t *live, json_t *wanted)
{
    return contains_members(live, wanted, "metadata");
}

static bool contains_set(const json_t *live, const json_t *wanted)
{
    for (size_t i = 0; i < json_array_size(wanted); i++) {
        bool found = false;
        for (size_t j = 0; j < json_array_size(live) && !found; j++)
            found = contains(json_array_get(live, j), json_array_get(wanted, i));
        if (!found)
            return false;
    }
    return true;
}

bool ksettle__contains_metadata(const json_t *live, const json_t *wanted)
{
    json_t *metadata = json_object_get(wanted, "metadata");
    const char *key;
    json_t *member;
    json_object_foreach (metadata, key, member) {
        json_t *found = json_object_get(json_object_get(live, "metadata"), key);
        bool contained;
        if (json_is_array(member))
            contained = contains_set(found, member);
        else if (json_is_object(member))
            contained = contains_members(found, member, NULL);
        else
            contained = contains(found, member);
        if (!contained)
            return false;
    }
    return true;
}

static bool add_difference(json_t *patch, const char *key, json_t *from, json_t *to)
{
    if (json_equal(from, to) || (!from && json_is_null(to)))
        return true;
    if (!json_is_object(from) || !json_is_object(to))
        return json_object_set(patch, key, to) == 0;
    json_t *inner = ksettle__merge_patch(from, to);
    const bool added =
        inner && (json_object_size(inner) == 0 || json_object_set(patch, key, inner) == 0);
    json_decref(inner);
    return added;
}

json_t *ksettle__merge_patch(json_t *from, json_t *to)
{
    json_t *patch = json_object();
    bool complete = patch != NULL;
    const char *key;
    json_t *member;
    json_object_foreach (from, key, member)
        if (complete && !json_object_get(to, key))
            complete = ksettle__json_put(patch, key, json_null());
    json_object_foreach (to, key, member)
        complete = complete && add_difference(patch, key, json_object_get(from, key), member);
    return ksettle__json_finish(patch, complete);
}

bool ksettle__merge(json_t *object, json_t *patch)
{
    const char *key;
    json_t *value;
    json_object_foreach (patch, key, value) {
        if (json_is_null(value)) {
            json_object_del(object, key);
        } else if (json_is_object(value)) {
            json_t *member = ksettle__member_object(object, key);
            if (!member || !ksettle__merge(member, value))
                return false;
        } else if (!ksettle__json_put(object, key, json_deep_copy(value))) {
            return false;
        }
    }
    return true;
}

static json_t *member_of_type(json_t *parent, const char *key, json_type type)
{
    json_t *member = json_object_get(parent, key);
    if (member && json_typeof(member) == type)
        return member;
    member = type == JSON_OBJECT ? json_object() : json_array();
    if (!ksettle__json_put(parent, key, member))
        return NULL;
    return member;
}

json_t *ksettle__member_object(json_t *parent, const char *key)
{
    return member_of_type(parent, key, JSON_OBJECT);
}

json_t *ksettle__member_array(json_t *parent, const char *key)
{
    return member_of_type(parent, key, JSON_ARRAY);
}

int ksettle__fold_string_data(json_t *object, ksettle_error **error)
{
    if (strcmp(ksettle__json_text_at(object, "kind"), "Secret") != 0 ||
        strcmp(ksettle__json_text_at(object, "apiVersion"), "v1") != 0 ||
        !json_is_object(json_object_get(object, "stringData")))
        return 0;
    const char *key;
    json_t *value;
    json_object_foreach (json_object_get(object, "stringData"), key, value) {
        if (!json_is_string(value))
            return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                                 "the entry %s of stringData is not a string", key);
        json_t *encoded = ksettle_base64(json_string_value(value), json_string_length(value));
        if (!ksettle__json_put(ksettle__member_object(object, "data"), key, encoded))
            return KSETTLE__NOMEM(error);
    }
    json_object_del(object, "stringData");
    return 0;
}
