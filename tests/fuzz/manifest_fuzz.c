/* YAML and JSON documents. What is accepted must read the same once written out as JSON. */
#include "base/text.h"
#include "object/object.h"

#include <ksettle/object.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_round_trip(const json_t *object, size_t layout)
{
    char *text = json_dumps(object, layout);
    json_t *again;
    if (!text || ksettle__manifest_parse(text, strlen(text), "f", &again, NULL))
        abort();
    if (json_array_size(again) != 1 || !json_equal(object, json_array_get(again, 0)))
        abort();
    json_decref(again);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_t *objects;
    ksettle_error *error = NULL;
    if (ksettle__manifest_parse(data, size, "f", &objects, &error)) {
        if (!ksettle__text_starts_with(ksettle_error_message(error), "f:"))
            abort();
        ksettle_error_free(error);
        return 0;
    }
    if (json_array_size(objects) > 0)
        check_round_trip(json_array_get(objects, 0), size % 2 ? JSON_ENSURE_ASCII : JSON_COMPACT);
    json_decref(objects);
    return 0;
}
