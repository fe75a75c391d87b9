#include "fuzz/reader_fuzz.h"
#include "object/codec/packed.h"
#include "object/object.h"

/* An object that jansson reads must read the same here. */
static void compare_with_jansson(const char *text, size_t size)
{
    json_t *expected = json_loadb(text, size, 0, NULL);
    json_t *loaded = ksettle__json_load(text, size);
    if (loaded && expected && !json_equal(loaded, expected))
        abort();
    json_decref(loaded);
    const ksettle_object *object;
    const int rc = ksettle_object_parse(text, size, &object, NULL);
    json_t *whole = rc ? NULL : ksettle_object_json(object);
    const bool typed = json_string_length(json_object_get(expected, "kind")) > 0 &&
                       json_string_length(json_object_get(expected, "apiVersion")) > 0;
    json_object_del(json_object_get(expected, "metadata"), "managedFields");
    /* Jansson passes over a NUL after a number. */
    if (typed && !memchr(text, '\0', size) &&
        (rc ? rc != KSETTLE_ELIMIT
            : !ksettle__object_problem(object) && !json_equal(whole, expected)))
        abort();
    if (!rc)
        ksettle_object_string(object, "status.conditions.1.type", NULL);
    json_decref(whole);
    json_decref(expected);
    ksettle_object_unref(object);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size >= CHOICES) {
        fuzz_reader(data, size, false);
        compare_with_jansson((const char *)data + CHOICES, size - CHOICES);
    }
    return 0;
}
