#include "operator/run/compare.h"

#include "base/error.h"
#include "base/json.h"
#include "base/random.h"
#include "object/codec/packed.h"
#include "object/object.h"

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

/* Packed values are read in place, as most runs find that there is nothing to write. */

/* Of the member that the walk is at. */
static uint64_t digest_member(const ksettle__packed_walk *member)
{
    uint64_t digest = mix_text(0, member->key);
    uint64_t word;
    const char *at = member->value;
    for (; member->next - at >= (ptrdiff_t)sizeof word; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        digest = mix(digest, word);
    }
    return mix_bytes(digest, at, (size_t)(member->next - at));
}

uint64_t ksettle__digest_content(const ksettle_object *live, const json_t *wanted)
{
    uint64_t digest = 0;
    KSETTLE__PACKED_EACH (member, ksettle__object_packed(live)) {
        if (strcmp(member.key, "metadata") != 0 &&
            (strcmp(member.key, "status") != 0 || json_object_get(wanted, "status")))
            digest += digest_member(&member);
    }
    return digest;
}

uint64_t ksettle__digest_status(const ksettle_object *live)
{
    KSETTLE__PACKED_EACH (member, ksettle__object_packed(live))
        if (strcmp(member.key, "status") == 0)
            return digest_member(&member);
    return 0;
}

static bool contains(const char *live, json_t *wanted);

static bool contains_members(const char *live, json_t *wanted, const char *except)
{
    const char *key;
    json_t *member;
    json_object_foreach (wanted, key, member)
        if ((!except || strcmp(key, except) != 0) &&
            !contains(ksettle__packed_member(live, key), member))
            return false;
    return true;
}

static bool contains(const char *live, json_t *wanted)
{
    if (json_is_null(wanted) || !live)
        return json_is_null(wanted);
    if (json_is_object(wanted))
        return *live == '{' && contains_members(live, wanted, NULL);
    if (json_is_array(wanted)) {
        size_t count = 0;
        KSETTLE__PACKED_EACH (item, live)
            if (count == json_array_size(wanted) ||
                !contains(item.value, json_array_get(wanted, count++)))
                return false;
        return *live == '[' && count == json_array_size(wanted);
    }
    const char *text = ksettle__packed_string(live, NULL);
    if (text)
        return json_string_length(wanted) == strlen(text) && json_is_string(wanted) &&
               strcmp(json_string_value(wanted), text) == 0;
    json_t *found = ksettle__packed_to_json(live);
    const bool same =
        json_equal(found, wanted) || (json_is_real(wanted) && json_is_number(found) &&
                                      json_number_value(found) == json_real_value(wanted));
    json_decref(found);
    return same;
}

bool ksettle__contains_content(const ksettle_object *live, json_t *wanted)
{
    return contains_members(ksettle__object_packed(live), wanted, "metadata");
}

static bool has_item(const char *list, json_t *wanted)
{
    KSETTLE__PACKED_EACH (item, list)
        if (contains(item.value, wanted))
            return true;
    return false;
}

bool ksettle__contains_metadata(const ksettle_object *live, const json_t *wanted)
{
    const char *metadata = ksettle__packed_member(ksettle__object_packed(live), "metadata");
    const char *key;
    json_t *member;
    bool contained = true;
    json_object_foreach (json_object_get(wanted, "metadata"), key, member) {
        const char *found = ksettle__packed_member(metadata, key);
        for (size_t i = 0; i < json_array_size(member); i++)
            contained = contained && has_item(found, json_array_get(member, i));
        if (json_is_object(member))
            contained = contained && contains_members(found, member, NULL);
        else if (!json_is_array(member))
            contained = contained && contains(found, member);
    }
    return contained;
}

/* Changing JSON */

static bool is_shared(json_t *value)
{
    bool shared = value->refcount > 1 && !json_is_null(value) && !json_is_boolean(value);
    const char *key;
    json_t *member;
    json_object_foreach (value, key, member)
        shared = shared || is_shared(member);
    for (size_t i = 0; !shared && i < json_array_size(value); i++)
        shared = is_shared(json_array_get(value, i));
    return shared;
}

json_t *ksettle__json_unshare(json_t *value)
{
    if (!value || !is_shared(value))
        return value;
    json_t *copy = json_deep_copy(value);
    json_decref(value);
    return copy;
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
