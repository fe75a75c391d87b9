/* Decoding: the fields of a document go into a draft, and the draft becomes a record. */
#include "base/error.h"
#include "base/text.h"
#include "object/codec/json.h"
#include "object/codec/packed.h"
#include "object/kinds/record.h"

#include <stdlib.h>
#include <string.h>

#define IN_OWNER(member) offsetof(ksettle_owner, member)

static const ksettle__field owner_fields[] = {
    KSETTLE__FIELD("apiVersion", 5, TEXT, IN_OWNER(api_version)),
    KSETTLE__FIELD("kind", 1, TEXT, IN_OWNER(kind)),
    KSETTLE__FIELD("name", 3, TEXT, IN_OWNER(name)),
    KSETTLE__FIELD("uid", 4, TEXT, IN_OWNER(uid)),
    KSETTLE__FIELD("controller", 6, BOOL, IN_OWNER(controller)),
    KSETTLE__FIELD("blockOwnerDeletion", 7, BOOL, IN_OWNER(block_owner_deletion)),
    {0},
};

static const ksettle__field unkept_annotations[] = {
    KSETTLE__FIELD("kubectl.kubernetes.io/last-applied-configuration", 0, TEXT, 0),
    {0},
};

static const ksettle__field metadata_fields[] = {
    KSETTLE__FIELD("name", 1, TEXT, KSETTLE__DRAFT(name)),
    KSETTLE__FIELD("namespace", 3, TEXT, KSETTLE__DRAFT(ns)),
    KSETTLE__FIELD("uid", 5, TEXT, KSETTLE__DRAFT(uid)),
    KSETTLE__FIELD("resourceVersion", 6, TEXT, KSETTLE__DRAFT(resource_version)),
    KSETTLE__FIELD("generation", 7, INT64, KSETTLE__DRAFT(generation)),
    KSETTLE__FIELD("creationTimestamp", 8, TIME, KSETTLE__DRAFT(creation_time)),
    KSETTLE__FIELD("deletionTimestamp", 9, TIME, KSETTLE__DRAFT(deletion_time)),
    KSETTLE__FIELD("labels", 11, MAP, KSETTLE__DRAFT(labels)),
    KSETTLE__FIELD("annotations", 12, MAP, KSETTLE__DRAFT(annotations),
                   .fields = unkept_annotations),
    KSETTLE__LIST_OF("ownerReferences", 13, KSETTLE__DRAFT(owners), ksettle_owner, owner_fields),
    KSETTLE__FIELD("finalizers", 14, TEXTS, KSETTLE__DRAFT(finalizers)),
    {0},
};

static int compare_pairs(const void *left, const void *right)
{
    const ksettle__pair *a = left;
    const ksettle__pair *b = right;
    const int order = strcmp(a->key, b->key);
    if (order)
        return order;
    return (int)a->position - (int)b->position;
}

/* Leaves the last value of each key, in key order. False if one of those is not a string. */
static bool sort_pairs(ksettle__pair *pairs, size_t *kept)
{
    const size_t count = ksettle__arena_count(pairs);
    bool in_order = true; /* as the server sends them */
    for (size_t i = 1; in_order && i < count; i++)
        in_order = strcmp(pairs[i - 1].key, pairs[i].key) < 0;
    if (!in_order)
        qsort(pairs, count, sizeof *pairs, compare_pairs);
    for (size_t i = 0; i < count; i++) {
        if (!in_order && i + 1 < count && strcmp(pairs[i].key, pairs[i + 1].key) == 0)
            continue;
        if (pairs[i].mistyped)
            return false;
        if (pairs[i].value)
            pairs[(*kept)++] = pairs[i];
    }
    return true;
}

/* Sorts the labels and annotations. May set the draft's problem. */
static void finish_metadata(ksettle__draft *draft)
{
    if (!sort_pairs(draft->labels, &draft->label_count))
        draft->problem = "metadata.labels is not a map of strings";
    else if (!sort_pairs(draft->annotations, &draft->annotation_count))
        draft->problem = "metadata.annotations is not a map of strings";
    /* 0 means absent to callers, and an object that is being deleted must not look alive. */
    if (KSETTLE_HAS(draft, deletion_time) && draft->deletion_time == 0)
        draft->deletion_time = 1;
}

const char *ksettle__draft_annotation(const ksettle__draft *draft, const char *key)
{
    for (size_t i = 0; i < draft->annotation_count; i++) {
        if (strcmp(draft->annotations[i].key, key) == 0)
            return draft->annotations[i].value;
    }
    return NULL;
}

static void list_fields(ksettle__decoder *decoder)
{
    const ksettle__kind *kind = decoder->kind;
    ksettle__field *field = decoder->fields;
    *field++ = (ksettle__field)KSETTLE__MESSAGE("metadata", 1, metadata_fields);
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
    if (detail == KSETTLE_DETAIL_DEFAULT)
        detail = KSETTLE_DETAIL_STATUS;
    decoder->detail = detail;

    const char *slash = strchr(api_version, '/');
    const char *version = api_version;
    ksettle__span group = {api_version, 0};
    if (slash) {
        version = slash + 1;
        group.size = (size_t)(slash - api_version);
    }
    bool has_numbers;
    decoder->kind = ksettle__kind_find(group, version, kind, &has_numbers);
    decoder->takes_protobuf =
        detail == KSETTLE_DETAIL_METADATA || (has_numbers && detail < KSETTLE_DETAIL_WHOLE);
    list_fields(decoder);
    return decoder;
}

int ksettle__detail_check(ksettle_detail detail, const char *const *paths, ksettle_error **error)
{
    if (detail > KSETTLE__DETAIL_MANAGED)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the detail has a value that is not known");
    if (ksettle__list_count(paths) > 0 && detail != KSETTLE_DETAIL_WHOLE)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "paths cannot be kept with less detail");
    return ksettle__paths_check(paths, error);
}

bool ksettle__decoder_keep(ksettle__decoder *decoder, const char *const *paths,
                           const char *owner_kind)
{
    decoder->owner_kind = owner_kind;
    return ksettle__list_count(paths) == 0 || (decoder->paths = ksettle__list_copy(paths));
}

void ksettle__decoder_release(ksettle__decoder *decoder)
{
    if (!decoder || --decoder->references > 0)
        return;
    free(decoder->paths);
    free(decoder->pool);
    free(decoder);
}

bool ksettle__decoder_takes_protobuf(const ksettle__decoder *decoder)
{
    return decoder->takes_protobuf;
}

int32_t ksettle__draft_replicas(const ksettle__draft *draft)
{
    if (!KSETTLE_HAS(draft, replicas))
        return 1;
    return draft->replicas;
}

void ksettle__draft_count(ksettle__draft *draft, ksettle_counts counts)
{
    draft->counts = counts;
    draft->has_counts = true;
    draft->counts_show_rollout = true;
}

static void make_utf8(const char **text, ksettle__arena *arena)
{
    if (*text)
        *text = ksettle__arena_text(arena, *text, strlen(*text));
}

static void finish(const ksettle__decoder *decoder, const ksettle__document *document,
                   const char *flaw, ksettle__draft *draft, ksettle__arena *arena)
{
    if (document->scan && !ksettle__scan_is_utf8(document->scan, document->scanned)) {
        draft->problem = "a string is not valid UTF-8";
        make_utf8(&draft->ns, arena);
        make_utf8(&draft->name, arena);
        make_utf8(&draft->uid, arena);
        make_utf8(&draft->resource_version, arena);
    } else if (flaw) {
        draft->problem = flaw;
    } else {
        finish_metadata(draft);
        if (!draft->problem && decoder->detail != KSETTLE_DETAIL_METADATA && decoder->kind->finish)
            decoder->kind->finish(draft);
    }
}

int ksettle__decode_draft(const ksettle__decoder *decoder, const ksettle__document *document,
                          ksettle__arena *arena, ksettle__draft **draft, ksettle_error **error)
{
    if (!document->scan && !decoder->takes_protobuf)
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "the reply is not JSON, which was asked for");
    arena->pool = decoder->pool;
    if (!(*draft = ksettle__arena_take(arena, sizeof **draft)))
        return KSETTLE__NOMEM(error);
    **draft = (ksettle__draft){
        .arena = arena, .api_version = decoder->api_version, .kind = decoder->kind_name};
    const char *flaw;
    const int rc = ksettle__project(document, decoder->fields, *draft, arena, &flaw, error);
    if (rc)
        return rc;
    finish(decoder, document, flaw, *draft, arena);
    if (arena->failed)
        return KSETTLE__NOMEM(error);
    return 0;
}

static bool keeps_json(const ksettle__decoder *decoder, const ksettle__draft *draft)
{
    if (decoder->detail < KSETTLE_DETAIL_WHOLE)
        return false;
    if (!decoder->owner_kind)
        return true;
    for (size_t i = 0; i < ksettle__arena_count(draft->owners); i++)
        if (draft->owners[i].controller &&
            ksettle__text_equal(draft->owners[i].kind, decoder->owner_kind))
            return true;
    for (size_t i = 0; i < draft->annotation_count; i++)
        if (ksettle__text_starts_with(draft->annotations[i].key, "ksettle/"))
            return true;
    return false;
}

int ksettle__decode_record(ksettle__decoder *decoder, const ksettle__document *document,
                           ksettle__draft *draft, ksettle__buffer *packed,
                           const ksettle_object **object, ksettle_error **error)
{
    ksettle__span json = {0};
    if (draft->problem) {
        const ksettle__draft identity = {.problem = draft->problem,
                                         .ns = draft->ns,
                                         .name = draft->name,
                                         .uid = draft->uid,
                                         .resource_version = draft->resource_version};
        *draft = identity;
    } else if (keeps_json(decoder, draft)) {
        const int rc = ksettle__pack(document, decoder->api_version, decoder->kind_name,
                                     decoder->detail == KSETTLE__DETAIL_MANAGED, packed, error);
        if (rc)
            return rc;
        if (decoder->paths)
            ksettle__packed_prune(packed, decoder->paths);
        json = (ksettle__span){packed->data, packed->size};
    }
    *object = ksettle__record_new(decoder, draft, json);
    if (!*object)
        return KSETTLE__NOMEM(error);
    return 0;
}

static int decode_document(ksettle__decoder *decoder, const ksettle__document *document,
                           ksettle__arena *arena, const ksettle_object **object,
                           ksettle_error **error)
{
    if (!decoder)
        return KSETTLE__NOMEM(error);
    ksettle__buffer packed = {0};
    ksettle__draft *draft;
    int rc = ksettle__decode_draft(decoder, document, arena, &draft, error);
    if (!rc)
        rc = ksettle__decode_record(decoder, document, draft, &packed, object, error);
    ksettle__buffer_free(&packed);
    return rc;
}

int ksettle__decode_with(ksettle__decoder *decoder, const char *json, size_t size,
                         const ksettle_object **object, ksettle_error **error)
{
    ksettle__scan scan;
    ksettle__document document;
    ksettle__arena arena = {0};
    int rc = ksettle__document_from_json(&document, &scan, (ksettle__span){json, size}, error);
    if (!rc)
        rc = decode_document(decoder, &document, &arena, object, error);
    ksettle__arena_free(&arena);
    return rc;
}

int ksettle__decode_json(const char *api_version, const char *kind, ksettle_detail detail,
                         const char *json, size_t size, const ksettle_object **object,
                         ksettle_error **error)
{
    ksettle__decoder *decoder = ksettle__decoder_new(api_version, kind, detail);
    const int rc = ksettle__decode_with(decoder, json, size, object, error);
    ksettle__decoder_release(decoder);
    return rc;
}

/* Decodes an object as the kind that it names. */
static int parse(ksettle__span json, ksettle__arena *arena, const ksettle_object **object,
                 ksettle_error **error)
{
    struct type_meta {
        uint64_t present;
        const char *api_version;
        const char *kind;
    } type = {0};
    static const ksettle__field fields[] = {
        KSETTLE__FIELD("apiVersion", 0, TEXT, offsetof(struct type_meta, api_version)),
        KSETTLE__FIELD("kind", 0, TEXT, offsetof(struct type_meta, kind)),
        {0},
    };
    ksettle__scan scan;
    ksettle__document document;
    const char *flaw;
    int rc = ksettle__document_from_json(&document, &scan, json, error);
    if (rc || (rc = ksettle__project(&document, fields, &type, arena, &flaw, error)))
        return rc;
    if (ksettle__text_empty(type.kind))
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "the object does not name its kind");
    if (ksettle__text_empty(type.api_version))
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "the object does not name its apiVersion");
    make_utf8(&type.api_version, arena);
    make_utf8(&type.kind, arena);
    if (arena->failed)
        return KSETTLE__NOMEM(error);
    ksettle__decoder *decoder =
        ksettle__decoder_new(type.api_version, type.kind, KSETTLE_DETAIL_WHOLE);
    rc = decode_document(decoder, &document, arena, object, error);
    ksettle__decoder_release(decoder);
    return rc;
}

int ksettle_object_parse(const char *json, size_t size, const ksettle_object **object,
                         ksettle_error **error)
{
    *object = NULL;
    ksettle_error *cause = NULL;
    ksettle__arena arena = {0};
    if (!json)
        size = 0;
    int rc = parse((ksettle__span){json, size}, &arena, object, &cause);
    ksettle__arena_free(&arena);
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
