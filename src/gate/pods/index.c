#include "gate/pods/index.h"

#include "gate/pods/events.h"
#include "gate/pods/owners.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

typedef struct ksettle__membership membership;

static bool has_name(const void *item, const void *key)
{
    const ksettle__pod_entry *entry = item;
    const char *const *wanted = key;
    return strcmp(ksettle_object_name(entry->object), wanted[1]) == 0 &&
           strcmp(ksettle_object_namespace(entry->object), wanted[0]) == 0;
}

static bool has_key(const void *item, const void *key)
{
    return strcmp(((const ksettle__pod_group *)item)->key, key) == 0;
}

static uint32_t hash_name(const char *ns, const char *name)
{
    return ksettle__hash_text(name, ksettle__hash_text(ns, 0));
}

static uint32_t digest_of(const ksettle_object *object)
{
    return ksettle__hash_text(ksettle_object_resource_version(object),
                              ksettle__hash_text(ksettle_object_name(object), 0));
}

static ksettle__slot *find_entry(const ksettle__pod_index *index, const char *ns, const char *name)
{
    return ksettle__table_find(&index->entries, hash_name(ns, name), has_name,
                               KSETTLE_LIST(ns, name));
}

static ksettle__slot *find_group(const ksettle__pod_index *index, const char *key)
{
    return ksettle__table_find(&index->groups, ksettle__hash_text(key, 0), has_key, key);
}

static bool join_group(ksettle__pod_index *index, ksettle__pod_entry *entry, const char *key)
{
    const ksettle__slot *slot = find_group(index, key);
    ksettle__pod_group *group = slot ? slot->item : calloc(1, sizeof *group + strlen(key) + 1);
    if (!slot) {
        if (!group || !ksettle__table_add(&index->groups, ksettle__hash_text(key, 0), group)) {
            free(group);
            return false;
        }
        memcpy(group->key, key, strlen(key) + 1);
        ksettle__ring_init(&group->members);
    }
    membership *member = &entry->memberships[entry->key_count++];
    *member = (membership){.group = group, .entry = entry};
    ksettle__ring_append(&group->members, &member->link);
    group->digest += digest_of(entry->object);
    return true;
}

static void free_entry(ksettle__pod_index *index, ksettle__pod_entry *entry)
{
    for (size_t i = 0; i < entry->key_count; i++) {
        ksettle__pod_group *group = entry->memberships[i].group;
        ksettle__ring_remove(&entry->memberships[i].link);
        group->digest -= digest_of(entry->object);
        if (ksettle__ring_empty(&group->members)) {
            ksettle__table_remove(&index->groups, find_group(index, group->key));
            free(group);
        }
    }
    index->digest -= digest_of(entry->object);
    index->unclaimed.count = 0;
    ksettle__report_free(entry->causes);
    ksettle_object_unref(entry->object);
    free(entry);
}

bool ksettle__pod_index_put(ksettle__pod_index *index, const ksettle_object *object)
{
    ksettle__keys keys;
    ksettle__owner_keys(object, &keys);
    const size_t owner_keys = keys.count;
    ksettle__add_claim_keys(object, &keys);
    ksettle__pod_entry *entry = calloc(1, sizeof *entry + keys.count * sizeof(membership));
    if (!entry)
        return false;
    entry->object = ksettle_object_ref(object);
    entry->first_claim_key = (uint8_t)owner_keys;
    if (strcmp(ksettle_object_kind(object), "Event") == 0)
        entry->time = ksettle__event_time(object);
    index->digest += digest_of(object);
    index->unclaimed.count = 0;

    bool complete = true;
    for (size_t i = 0; complete && i < keys.count; i++)
        complete = join_group(index, entry, keys.text[i]);
    const char *ns = ksettle_object_namespace(object);
    const char *name = ksettle_object_name(object);
    ksettle__slot *slot = find_entry(index, ns, name);
    if (complete && slot) {
        entry->uptime = ((const ksettle__pod_entry *)slot->item)->uptime;
        free_entry(index, slot->item);
        slot->item = entry;
    } else if (!complete || !ksettle__table_add(&index->entries, hash_name(ns, name), entry)) {
        free_entry(index, entry);
        return false;
    }
    return true;
}

void ksettle__pod_index_remove(ksettle__pod_index *index, const ksettle_object *object)
{
    ksettle__slot *slot =
        find_entry(index, ksettle_object_namespace(object), ksettle_object_name(object));
    if (!slot)
        return;
    free_entry(index, slot->item);
    ksettle__table_remove(&index->entries, slot);
}

void ksettle__pod_index_free(ksettle__pod_index *index)
{
    const ksettle__slot *slot;
    for (size_t cursor = 0; (slot = ksettle__table_next(&index->entries, &cursor));)
        free_entry(index, slot->item);
    assert(index->groups.count == 0 && index->digest == 0);
    ksettle__table_free(&index->entries);
    ksettle__table_free(&index->groups);
    ksettle__vector_free(&index->unclaimed);
}

ksettle__pod_entry *ksettle__pod_index_entry(const ksettle__pod_index *index, const char *ns,
                                             const char *name)
{
    const ksettle__slot *slot = index ? find_entry(index, ns, name) : NULL;
    return slot ? slot->item : NULL;
}

const ksettle__pod_group *ksettle__pod_index_group(const ksettle__pod_index *index, const char *key)
{
    const ksettle__slot *slot = index ? find_group(index, key) : NULL;
    return slot ? slot->item : NULL;
}

const ksettle_object *ksettle__pod_index_owner(const ksettle__pod_index *sets,
                                               const ksettle_object *pod)
{
    const ksettle_owner *owner = ksettle_object_controlling_owner(pod);
    if (!owner)
        return NULL;
    const ksettle__pod_entry *set =
        ksettle__pod_index_entry(sets, ksettle_object_namespace(pod), owner->name);
    return set && strcmp(ksettle_object_uid(set->object), owner->uid) == 0 ? set->object : NULL;
}

static const ksettle_object *object_at(ksettle__ring *link)
{
    return KSETTLE__CONTAINER(link, membership, link)->entry->object;
}

bool ksettle__pod_group_list(const ksettle__pod_group *group, ksettle__vector *found)
{
    if (!group)
        return true;
    KSETTLE__RING_EACH (link, &group->members)
        if (!ksettle__vector_push(found, ksettle__table_item(object_at(link))))
            return false;
    return true;
}

/* Members mostly stand in order of time, so from the end the work is little more than a walk. */
bool ksettle__pod_group_list_newest(const ksettle__pod_group *group, size_t most,
                                    ksettle__vector *found)
{
    if (!group)
        return true;
    if (!ksettle__vector_reserve(found, found->count + most))
        return false;
    void **newest = found->items + found->count;
    size_t count = 0;
    for (ksettle__ring *link = group->members.previous; link != &group->members;
         link = link->previous) {
        ksettle__pod_entry *entry = KSETTLE__CONTAINER(link, membership, link)->entry;
        size_t at = count;
        while (at > 0 && ((const ksettle__pod_entry *)newest[at - 1])->time < entry->time)
            at--;
        if (at == most)
            continue;
        count = KSETTLE__MIN(count + 1, most);
        memmove(newest + at + 1, newest + at, (count - 1 - at) * sizeof *newest);
        newest[at] = entry;
    }
    for (size_t low = 0, high = count; low < high--; low++) {
        const ksettle__pod_entry *later = newest[low];
        const ksettle__pod_entry *earlier = newest[high];
        newest[low] = ksettle__table_item(earlier->object);
        newest[high] = ksettle__table_item(later->object);
    }
    found->count += count;
    return true;
}

static bool is_unclaimed(const ksettle__pod_group *group, const ksettle__pod_index *sets)
{
    const ksettle_object *pod = object_at(group->members.next);
    const ksettle_owner *owner = ksettle_object_controlling_owner(pod);
    if (!owner || strcmp(owner->uid, group->key) != 0 || strcmp(owner->kind, "ReplicaSet") != 0)
        return false;
    const ksettle_object *set = ksettle__pod_index_owner(sets, pod);
    return !set || !ksettle_object_controlling_owner(set);
}

bool ksettle__pod_index_list_unclaimed(ksettle__pod_index *pods, const ksettle__pod_index *sets,
                                       ksettle__vector *found)
{
    ksettle__vector *groups = &pods->unclaimed;
    const uint32_t sets_digest = sets ? sets->digest : 0;
    if (!groups->count || pods->unclaimed_sets_digest != sets_digest) {
        groups->count = 0;
        if (!ksettle__vector_reserve(groups, pods->groups.count + 1))
            return false;
        const ksettle__slot *slot;
        for (size_t cursor = 0; (slot = ksettle__table_next(&pods->groups, &cursor));)
            if (is_unclaimed(slot->item, sets))
                ksettle__vector_push(groups, slot->item);
        ksettle__vector_push(groups, NULL);
        pods->unclaimed_sets_digest = sets_digest;
    }
    for (size_t i = 0; groups->items[i]; i++)
        if (!ksettle__pod_group_list(groups->items[i], found))
            return false;
    return true;
}
