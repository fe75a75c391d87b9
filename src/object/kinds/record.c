#include "object/kinds/record.h"

#include "base/macros.h"
#include "base/table.h"
#include "base/text.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    RECORDS_BEFORE_POOL = 32
};

/* Makes a record in two walks over a draft's strings: one to measure, and one to move them. */

typedef struct builder {
    ksettle__draft *draft;
    const ksettle__kind *kind; /* NULL if the body is not kept */
    ksettle__pool *pool;
    uint32_t owner;
    const char *name; /* the draft's own, which labels often repeat */
    size_t size;      /* so far */
    char *record;     /* NULL while measuring */
} builder;

static size_t aligned(size_t size)
{
    return (size + sizeof(uint64_t) - 1) & ~(sizeof(uint64_t) - 1);
}

/* Gives the copy, or `data` itself while measuring. */
static const void *place(builder *build, const void *data, size_t size)
{
    const size_t offset = build->size;
    build->size += size;
    if (!build->record || size == 0)
        return data;
    return ksettle__span_copy(build->record + offset, (ksettle__span){data, size}) - size;
}

static void visit_unique(builder *build, const char **text)
{
    const char *value = ksettle__text_or(*text, "");
    *text = place(build, value, strlen(value) + 1);
}

static void visit(builder *build, const char **text)
{
    if (*text == build->name) {
        *text = build->draft->name;
        return;
    }
    if (ksettle__pool_holds(build->pool, *text))
        return;
    const char *value = ksettle__text_or(*text, "");
    const size_t size = strlen(value);
    const char *shared = NULL;
    if (!build->record && *value == *build->name && strcmp(value, build->name) == 0)
        shared = build->name;
    else if (!build->record && build->pool)
        shared = ksettle__pool_share(build->pool, (ksettle__span){value, size}, build->owner);
    if (shared)
        *text = shared;
    else
        *text = place(build, value, size + 1);
}

static void visit_pairs(builder *build, ksettle__pair *pairs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        visit(build, &pairs[i].key);
        visit(build, &pairs[i].value);
    }
}

static void visit_list(builder *build, const char **list)
{
    for (size_t i = 0; list && list[i]; i++)
        visit(build, &list[i]);
}

static void visit_metadata(builder *build)
{
    ksettle__draft *draft = build->draft;
    visit_unique(build, &draft->name);
    if (!build->record)
        build->name = draft->name;
    visit(build, &draft->ns);
    visit_unique(build, &draft->uid);
    visit_unique(build, &draft->resource_version);
    visit_pairs(build, draft->labels, draft->label_count);
    visit_pairs(build, draft->annotations, draft->annotation_count);
    visit_list(build, draft->finalizers);
    for (size_t i = 0; i < ksettle__arena_count(draft->owners); i++) {
        visit(build, &draft->owners[i].api_version);
        visit(build, &draft->owners[i].kind);
        visit(build, &draft->owners[i].name);
        visit(build, &draft->owners[i].uid);
    }
}

static void *body_member(const builder *build, size_t offset)
{
    return (char *)build->draft + offset;
}

static void visit_status(builder *build)
{
    const ksettle__kind *kind = build->kind;
    ksettle_condition *conditions = build->draft->conditions;
    for (size_t i = 0; i < ksettle__arena_count(conditions); i++) {
        visit(build, &conditions[i].type);
        visit(build, &conditions[i].status);
        visit(build, &conditions[i].reason);
        visit(build, &conditions[i].message);
    }
    for (size_t i = 0; i < KSETTLE__COUNT(kind->texts) && kind->texts[i]; i++)
        visit(build, body_member(build, kind->texts[i]));
    for (size_t i = 0; i < KSETTLE__COUNT(kind->text_lists) && kind->text_lists[i]; i++) {
        static const char *const empty[] = {NULL};
        void *member = body_member(build, kind->text_lists[i]);
        const char **list = *(const char ***)member;
        visit_list(build, list);
        build->size = aligned(build->size);
        const void *copy = empty;
        if (list)
            copy = place(build, list, (ksettle__arena_count(list) + 1) * sizeof *list);
        if (build->record)
            memcpy(member, &copy, sizeof copy);
    }
}

static size_t fixed_size(const ksettle_object *head)
{
    const size_t refs =
        2 * ((size_t)head->label_count + head->annotation_count) + head->finalizer_count;
    return ksettle__record_refs_offset(head) + refs * sizeof(ksettle__text_ref);
}

/* Returns where `extra` went. */
static const char *walk(builder *build, const ksettle_object *head, ksettle__span extra)
{
    build->size = fixed_size(head);
    visit_metadata(build);
    if (build->kind)
        visit_status(build);
    return place(build, extra.data, extra.size);
}

static ksettle__text_ref ref_of(const builder *build, const char *text)
{
    if (ksettle__pool_holds(build->pool, text))
        return (ksettle__text_ref)(text - build->pool->text) * 2 + 1;
    return (ksettle__text_ref)(text - build->record) * 2;
}

static void place_ref(builder *build, const char *text)
{
    const ksettle__text_ref ref = ref_of(build, text);
    place(build, &ref, sizeof ref);
}

static void place_pairs(builder *build, const ksettle__pair *pairs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        place_ref(build, pairs[i].key);
        place_ref(build, pairs[i].value);
    }
}

static void place_fixed_parts(builder *build, ksettle_object *head)
{
    const ksettle__draft *draft = build->draft;
    head->ns = ref_of(build, draft->ns);
    head->name = ref_of(build, draft->name);
    head->uid = ref_of(build, draft->uid);
    head->resource_version = ref_of(build, draft->resource_version);
    build->size = 0;
    place(build, head, sizeof *head);
    place(build, draft, head->body_size);
    place(build, draft->conditions, head->condition_count * sizeof *draft->conditions);
    place(build, draft->owners, head->owner_count * sizeof *draft->owners);
    place_pairs(build, draft->labels, draft->label_count);
    place_pairs(build, draft->annotations, draft->annotation_count);
    for (size_t i = 0; i < head->finalizer_count; i++)
        place_ref(build, draft->finalizers[i]);
}

static ksettle_object head_of(ksettle__decoder *decoder, const ksettle__draft *draft,
                              ksettle__span packed)
{
    return (ksettle_object){
        .decoder = decoder,
        .generation = draft->generation,
        .creation_time = draft->creation_time,
        .deletion_time = draft->deletion_time,
        .counts = draft->counts,
        .references = 1,
        .condition_count = (uint16_t)ksettle__arena_count(draft->conditions),
        .owner_count = (uint16_t)ksettle__arena_count(draft->owners),
        .label_count = (uint16_t)draft->label_count,
        .annotation_count = (uint16_t)draft->annotation_count,
        .finalizer_count = (uint16_t)ksettle__arena_count(draft->finalizers),
        .has_status = !draft->problem && decoder->detail != KSETTLE_DETAIL_METADATA,
        .has_problem = draft->problem != NULL,
        .is_whole = packed.size > 0,
        .has_counts = draft->has_counts,
        .counts_show_rollout = draft->counts_show_rollout,
        .awaits_first_status = draft->awaits_first_status,
        .paused = draft->paused != 0,
    };
}

const ksettle_object *ksettle__record_new(ksettle__decoder *decoder, ksettle__draft *draft,
                                          ksettle__span packed)
{
    if (!decoder->pool && decoder->records_made++ >= RECORDS_BEFORE_POOL &&
        !(decoder->pool = ksettle__pool_new()))
        return NULL;
    ksettle_object head = head_of(decoder, draft, packed);
    draft->present &= KSETTLE__PRESENCE_BIT(decoder->kind->kept_size) - 1;
    ksettle__span extra = packed;
    if (draft->problem)
        extra = (ksettle__span){draft->problem, strlen(draft->problem) + 1};
    builder build = {
        .draft = draft,
        .pool = decoder->pool,
        .owner =
            ksettle__hash_name(ksettle__text_or(draft->ns, ""), ksettle__text_or(draft->name, "")),
    };
    if (head.has_status) {
        assert(decoder->kind->kept_size <= KSETTLE__BODY_SIZE);
        build.kind = decoder->kind;
        head.body_size = (uint8_t)aligned(decoder->kind->kept_size);
    }

    walk(&build, &head, extra);
    if (!(build.record = malloc(build.size)))
        return NULL;
    const char *placed = walk(&build, &head, extra);
    if (extra.size > 0)
        head.extra = ref_of(&build, placed);
    place_fixed_parts(&build, &head);
    decoder->references++;
    return (const void *)build.record;
}
