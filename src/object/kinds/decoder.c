#include "object/kinds/decoder.h"

#include "base/error.h"
#include "base/text.h"
#include "object/codec/packed.h"
#include "object/kinds/metadata.h"

#include <stdlib.h>
#include <string.h>

static void list_fields(ksettle__decoder *decoder)
{
    const ksettle__kind *kind = decoder->kind;
    ksettle__field *field = decoder->fields;
    *field++ = (ksettle__field)KSETTLE__MESSAGE("metadata", 1, ksettle__metadata_fields);
    if (decoder->detail == KSETTLE_DETAIL_METADATA)
        return;
    if (kind->spec)
        *field++ = (ksettle__field)KSETTLE__FIELD("spec", 2, MESSAGE, 0, .fields = kind->spec,
                                                  .lenient = kind->lenient);
    if (kind->in_place_of_status)
        *field = *kind->in_place_of_status;
    else if (kind->status)
        *field = (ksettle__field)KSETTLE__FIELD("status", 3, MESSAGE, 0, .fields = kind->status,
                                                .lenient = kind->lenient);
}

ksettle__decoder *ksettle__decoder_new(const char *api_version, const char *kind,
                                       ksettle_detail detail)
{
    ksettle__decoder *decoder = calloc(1, sizeof *decoder + strlen(api_version) + strlen(kind) + 2);
    if (!decoder)
        return NULL;
    char *kind_name = stpcpy(decoder->api_version, api_version) + 1;
    decoder->kind_name = memcpy(kind_name, kind, strlen(kind) + 1);
    decoder->references = 1;
    decoder->detail = detail == KSETTLE_DETAIL_DEFAULT ? KSETTLE_DETAIL_STATUS : detail;

    const char *slash = strchr(api_version, '/');
    const ksettle__span group = {api_version, slash ? (size_t)(slash - api_version) : 0};
    bool has_numbers;
    decoder->kind = ksettle__kind_find(group, slash ? slash + 1 : api_version, kind, &has_numbers);
    decoder->takes_protobuf =
        detail == KSETTLE_DETAIL_METADATA || (has_numbers && detail != KSETTLE_DETAIL_WHOLE);
    list_fields(decoder);
    return decoder;
}

void ksettle__decoder_release(ksettle__decoder *decoder)
{
    if (!decoder || --decoder->references > 0)
        return;
    free(decoder->pool);
    free(decoder);
}

bool ksettle__decoder_takes_protobuf(const ksettle__decoder *decoder)
{
    return decoder->takes_protobuf;
}

void ksettle__scratch_reset(ksettle__scratch *scratch)
{
    ksettle__arena_reset(&scratch->arena);
    ksettle__buffer_recycle(&scratch->packed);
}

void ksettle__scratch_free(ksettle__scratch *scratch)
{
    ksettle__arena_free(&scratch->arena);
    ksettle__buffer_free(&scratch->packed);
}

int32_t ksettle__draft_replicas(const ksettle__draft *draft)
{
    return KSETTLE_HAS(draft, replicas) ? draft->replicas : 1;
}

void ksettle__draft_count(ksettle__draft *draft, ksettle_counts counts)
{
    draft->counts = counts;
    draft->has_counts = true;
    draft->counts_show_rollout = true;
}

static void mend(const char **text, ksettle__arena *arena)
{
    if (*text)
        *text = ksettle__arena_text(arena, *text, strlen(*text));
}

static void finish(const ksettle__decoder *decoder, const ksettle__document *document,
                   const ksettle__flaw *flaw, ksettle__draft *draft, ksettle__arena *arena)
{
    if (document->scan && !ksettle__scan_is_utf8(document->scan, document->scanned)) {
        draft->problem = "a string is not valid UTF-8";
        mend(&draft->ns, arena);
        mend(&draft->name, arena);
        mend(&draft->uid, arena);
        mend(&draft->resource_version, arena);
    } else if (flaw) {
        draft->problem = ksettle__flaw_text(flaw, arena);
    } else {
        ksettle__metadata_finish(draft);
        if (!draft->problem && decoder->detail != KSETTLE_DETAIL_METADATA && decoder->kind->finish)
            decoder->kind->finish(draft, arena);
    }
}

int ksettle__decode_draft(const ksettle__decoder *decoder, const ksettle__document *document,
                          ksettle__arena *arena, ksettle__draft **draft, ksettle_error **error)
{
    if (!document->scan && !decoder->takes_protobuf)
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "the reply is not JSON, which was asked for");
    if (!(*draft = ksettle__arena_take(arena, sizeof **draft)))
        return KSETTLE__NOMEM(error);
    **draft = (ksettle__draft){.api_version = decoder->api_version, .kind = decoder->kind_name};
    const ksettle__flaw *flaw;
    const int rc = ksettle__project(document, decoder->fields, *draft, arena, &flaw, error);
    if (rc)
        return rc;
    finish(decoder, document, flaw, *draft, arena);
    return arena->failed ? KSETTLE__NOMEM(error) : 0;
}

int ksettle__decode_record(ksettle__decoder *decoder, const ksettle__document *document,
                           ksettle__draft *draft, ksettle__scratch *scratch,
                           const ksettle_object **object, ksettle_error **error)
{
    ksettle__contents contents = {0};
    if (draft->problem) {
        const ksettle__draft identity = {.problem = draft->problem,
                                         .ns = draft->ns,
                                         .name = draft->name,
                                         .uid = draft->uid,
                                         .resource_version = draft->resource_version};
        *draft = identity;
    } else if (decoder->detail == KSETTLE_DETAIL_WHOLE) {
        ksettle__buffer *packed = &scratch->packed;
        const int rc =
            ksettle__pack(document, decoder->api_version, decoder->kind_name, packed, error);
        if (rc)
            return rc;
        contents.packed = (ksettle__span){packed->data, packed->size};
    }
    contents.status = !draft->problem && decoder->detail != KSETTLE_DETAIL_METADATA;
    *object = ksettle__record_new(decoder, draft, contents);
    return *object ? 0 : KSETTLE__NOMEM(error);
}

static int decoder_for(const ksettle__document *document, ksettle__arena *arena,
                       ksettle__decoder **decoder, ksettle_error **error)
{
    struct type {
        uint64_t present;
        const char *api_version;
        const char *kind;
    } type = {0};
    static const ksettle__field fields[] = {
        KSETTLE__FIELD("apiVersion", 0, TEXT, offsetof(struct type, api_version)),
        KSETTLE__FIELD("kind", 0, TEXT, offsetof(struct type, kind)),
        {0},
    };
    const ksettle__flaw *flaw;
    const int rc = ksettle__project(document, fields, &type, arena, &flaw, error);
    if (rc)
        return rc;
    if (ksettle__text_empty(type.api_version) || ksettle__text_empty(type.kind))
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "the object does not name its %s",
                             ksettle__text_empty(type.kind) ? "kind" : "apiVersion");
    mend(&type.api_version, arena);
    mend(&type.kind, arena);
    if (!arena->failed)
        *decoder = ksettle__decoder_new(type.api_version, type.kind, KSETTLE_DETAIL_WHOLE);
    return *decoder ? 0 : KSETTLE__NOMEM(error);
}

static int parse(ksettle__span json, const ksettle_object **object, ksettle_error **error)
{
    ksettle__scan scan;
    ksettle__document document;
    ksettle__scratch scratch = {0};
    ksettle__decoder *decoder = NULL;
    ksettle__draft *draft;
    int rc = ksettle__document_from_json(&document, &scan, json, error);
    if (!rc && !(rc = decoder_for(&document, &scratch.arena, &decoder, error)) &&
        !(rc = ksettle__decode_draft(decoder, &document, &scratch.arena, &draft, error)))
        rc = ksettle__decode_record(decoder, &document, draft, &scratch, object, error);
    ksettle__decoder_release(decoder);
    ksettle__scratch_free(&scratch);
    return rc;
}

int ksettle_object_parse(const char *json, size_t size, const ksettle_object **object,
                         ksettle_error **error)
{
    *object = NULL;
    ksettle_error *cause = NULL;
    int rc = parse((ksettle__span){json, json ? size : 0}, object, &cause);
    if (rc == KSETTLE_EPROTO && ksettle_error_code(cause) == rc) {
        /* The text is the caller's, not a server's. */
        rc = KSETTLE__FAIL(error, KSETTLE_EINVAL, "%s", ksettle_error_message(cause));
        ksettle_error_free(cause);
    } else if (rc) {
        rc = ksettle_error_code(cause);
        ksettle__error_give(error, cause);
    }
    return rc;
}
