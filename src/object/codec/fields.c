#include "object/codec/fields.h"

#include "base/error.h"
#include "object/codec/target.h"

#include <string.h>

int ksettle__project_value(const ksettle__document *document, const ksettle__field *field,
                           void *target, ksettle__arena *arena, const ksettle__flaw **flaw,
                           ksettle_error **error)
{
    const ksettle__target root = {.base = target, .arena = arena, .has_presence = true};
    const bool well_formed =
        document->scan ? ksettle__project_json(document, field, &root, flaw)
                       : ksettle__project_protobuf(document->bytes, field->fields, &root, flaw);
    if (arena->failed)
        return KSETTLE__NOMEM(error);
    if (!well_formed)
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "invalid %s",
                             document->scan ? "JSON: a key, value or comma is out of place"
                                            : "protobuf: a field is cut short or of no known type");
    return 0;
}

int ksettle__project(const ksettle__document *document, const ksettle__field *fields, void *target,
                     ksettle__arena *arena, const ksettle__flaw **flaw, ksettle_error **error)
{
    const ksettle__field root = KSETTLE__MESSAGE("", 0, fields);
    return ksettle__project_value(document, &root, target, arena, flaw, error);
}

const char *ksettle__flaw_text(const ksettle__flaw *flaw, ksettle__arena *arena)
{
    static const char no_path[] = "the value ";
    size_t size = sizeof no_path;
    const ksettle__flaw *last = flaw;
    for (; last->field; last = last->inner)
        size += last->field->name_size + 1U;
    char *text = ksettle__arena_take(arena, size + strlen(last->complaint));
    if (!text)
        return NULL;
    char *end = flaw->field ? text : stpcpy(text, no_path);
    for (; flaw->field; flaw = flaw->inner)
        end = stpcpy(stpcpy(end, flaw->field->name), flaw->inner->field ? "." : " ");
    stpcpy(end, flaw->complaint);
    return text;
}
