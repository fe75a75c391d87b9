#include "object/kinds/metadata.h"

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

const ksettle__field ksettle__metadata_fields[] = {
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
    return order ? order : (int)a->position - (int)b->position;
}

/* Leaves the last value of each key, in key order. False if one of those is not a string. */
static bool settle_pairs(ksettle__pair *pairs, size_t *kept)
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

void ksettle__metadata_finish(ksettle__draft *draft)
{
    if (!settle_pairs(draft->labels, &draft->label_count))
        draft->problem = "metadata.labels is not a map of strings";
    else if (!settle_pairs(draft->annotations, &draft->annotation_count))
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
