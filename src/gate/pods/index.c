#include "gate/pods/index.h"

#include "base/text.h"
#include "gate/pods/events.h"
#include "object/kinds/pod.h"
#include "object/object.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define CLAIM "PersistentVolumeClaim"

typedef struct ksettle__membership membership;

const char *ksettle__name_key(char out[KSETTLE__KEY_SIZE], const char *ns, const char *kind,
                              const char *name)
{
    ksettle__text_format(out, KSETTLE__KEY_SIZE, "%s/%s/%s", ns, kind, name);
    return out;
}

const char *ksettle__object_key(char out[KSETTLE__KEY_SIZE], const ksettle_object *object)
{
    return ksettle__name_key(out, ksettle_object_namespace(object), ksettle_object_kind(object),
                             ksettle_object_name(object));
}

bool ksettle__claim_next(ksettle__claim *claim)
{
    const ksettle_object *pod = claim->pod;
    if (!claim->volumes.value && ksettle_object_pod_phase(pod) == KSETTLE_POD_PENDING)
        claim->volumes = ksettle__packed_children(ksettle__object_value(pod, "spec.volumes"));
    while (ksettle__packed_next(&claim->volumes)) {
        const char *volume = claim->volumes.value;
        const char *name = ksettle__text_in(volume, "persistentVolumeClaim.claimName");
        char own[KSETTLE__NAME_SIZE];
        if (ksettle__packed_find(volume, "ephemeral.volumeClaimTemplate")) {
            ksettle__text_format(own, sizeof own, "%s-%s", ksettle_object_name(pod),
                                 ksettle__text_or(ksettle__text_in(volume, "name"), ""));
            name = own;
        }
        if (name)
            return ksettle__name_key(claim->key, ksettle_object_namespace(pod), CLAIM, name);
    }
    return false;
}

ksettle__pod_words ksettle__pod_words_of(const ksettle__pod_summary *summary)
{
    const ksettle__pod_entry *entry =
        KSETTLE__CONTAINER(ksettle__table_item(summary), ksettle__pod_entry, summary);
    ksettle__pod_view view = ksettle__view_pod(entry->object);
    /* A DaemonSet names the node of a pod that is not yet bound in its affinity. */
    if (!*view.node)
        view.node = ksettle_object_string(entry->object,
                                          "spec.affinity.nodeAffinity."
                                          "requiredDuringSchedulingIgnoredDuringExecution."
                                          "nodeSelectorTerms.0.matchFields.0.values.0",
                                          "");
    return (ksettle__pod_words){ksettle_object_uid(entry->object), view.node, view.reason,
                                view.message};
}

/* Gives the keys that come before those of any claims, and returns how many. Sets `time`. */
static uint8_t name_owners(const ksettle_object *object, char keys[2][KSETTLE__KEY_SIZE],
                           int64_t *time)
{
    const ksettle_owner *owner = ksettle_object_controlling_owner(object);
    const char *ns = ksettle_object_namespace(object);
    const char *kind = ksettle_object_kind(object);
    const char *service = ksettle_object_label(object, KSETTLE__SERVICE_LABEL);
    char deployment[KSETTLE__NAME_SIZE];
    uint8_t count = 1;
    *time = ksettle_object_creation_time(object);
    if (strcmp(kind, "Event") == 0) {
        const ksettle__event_view event = ksettle__view_event(object);
        *time = event.time;
        ksettle__text_format(keys[0], KSETTLE__KEY_SIZE, "%s",
                             ksettle_object_string(object, "involvedObject.uid", ""));
        if (event.is_about_claim)
            ksettle__name_key(keys[count++], ns, CLAIM, event.subject);
    } else if (service && strcmp(kind, "EndpointSlice") == 0) {
        ksettle__name_key(keys[0], ns, "Service", service);
    } else if (owner) {
        ksettle__name_key(keys[0], ns, owner->kind, owner->name);
        if (ksettle__deployment_in_name(object, deployment))
            ksettle__name_key(keys[count++], ns, "Deployment", deployment);
    } else {
        ksettle__text_format(keys[0], KSETTLE__KEY_SIZE, "%s", ns);
    }
    return count;
}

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

static uint32_t digest_of(const ksettle_object *object)
{
    return ksettle__hash_name(ksettle_object_uid(object), ksettle__controller_uid(object));
}

static ksettle__slot *find_entry(const ksettle__pod_index *index, const char *ns, const char *name)
{
    return ksettle__table_find(&index->entries, ksettle__hash_name(ns, name), has_name,
                               KSETTLE_LIST(ns, name));
}

static ksettle__slot *find_group(const ksettle__table *groups, const char *key)
{
    return ksettle__table_find(groups, ksettle__hash_text(key, 0), has_key, key);
}

static ksettle__pod_entry *entry_of(ksettle__ring *link)
{
    return KSETTLE__CONTAINER(link, membership, link)->entry;
}

/* Keeps the newest in front, for as many as are ever read in order. False without memory. */
static bool join(ksettle__table *groups, const char *key, membership *member,
                 ksettle__pod_entry *entry)
{
    const ksettle__slot *slot = find_group(groups, key);
    ksettle__pod_group *group;
    if (slot) {
        group = slot->item;
    } else {
        group = calloc(1, sizeof *group + strlen(key) + 1);
        if (!group || !ksettle__table_add(groups, ksettle__hash_text(key, 0), group)) {
            free(group);
            return false;
        }
        memcpy(group->key, key, strlen(key) + 1);
        ksettle__ring_init(&group->members);
    }
    *member = (membership){.group = group, .entry = entry};
    ksettle__ring *older = group->members.next;
    for (size_t i = 0; i < KSETTLE__MAX_IN_ORDER && older != &group->members &&
                       entry_of(older)->summary.time > entry->summary.time;
         i++)
        older = older->next;
    ksettle__ring_append(older, &member->link);
    group->count++;
    return true;
}

static void leave(ksettle__table *groups, membership *member)
{
    ksettle__pod_group *group = member->group;
    ksettle__ring_remove(&member->link);
    member->group = NULL;
    if (--group->count == 0) {
        ksettle__table_remove(groups, find_group(groups, group->key));
        free(group);
    }
}

/* Sets whether a walk over the groups of its owners comes upon the entry. */
static void show(ksettle__pod_entry *entry, bool shown)
{
    for (size_t i = 0; i < entry->owner_key_count; i++) {
        membership *member = &entry->memberships[i];
        ksettle__ring_remove(&member->link);
        if (shown)
            ksettle__ring_append(&member->group->members, &member->link);
    }
}

void ksettle__pod_index_fold(ksettle__pod_index *index, ksettle__pod_entry *entry,
                             const char *likeness)
{
    assert(entry->examined && !entry->cohort.group);
    if (!join(&index->cohorts, likeness, &entry->cohort, entry))
        return;
    const ksettle__pod_group *cohort = entry->cohort.group;
    if (cohort->members.next != &entry->cohort.link)
        show(entry, false);
    else if (cohort->count > 1)
        show(entry_of(entry->cohort.link.next), false);
}

void ksettle__pod_index_unfold(ksettle__pod_index *index, ksettle__pod_entry *entry)
{
    const ksettle__pod_group *cohort = entry->cohort.group;
    entry->examined = false;
    if (!cohort)
        return;
    if (cohort->count > 1 && cohort->members.next == &entry->cohort.link)
        show(entry_of(entry->cohort.link.next), true);
    show(entry, true);
    leave(&index->cohorts, &entry->cohort);
}

void ksettle__pod_index_heed(ksettle__pod_index *index, const ksettle_object *event)
{
    const char *ns = ksettle_object_namespace(event);
    const char *name = ksettle_object_string(event, "involvedObject.name", "");
    char key[KSETTLE__KEY_SIZE];
    const ksettle__pod_group *waiting =
        ksettle__pod_index_group(index, ksettle__name_key(key, ns, CLAIM, name));
    ksettle__pod_entry *pod = ksettle__pod_index_entry(index, ns, name);
    if (pod)
        ksettle__pod_index_unfold(index, pod);
    for (ksettle__ring *cursor = NULL; (pod = ksettle__pod_group_next(waiting, &cursor));)
        ksettle__pod_index_unfold(index, pod);
}

static void free_entry(ksettle__pod_index *index, ksettle__pod_entry *entry)
{
    ksettle__pod_index_unfold(index, entry);
    for (size_t i = 0; i < entry->key_count; i++) {
        if (entry->memberships[i].group->count == 1)
            index->orphans.count = 0;
        leave(&index->groups, &entry->memberships[i]);
    }
    index->digest -= digest_of(entry->object);
    ksettle__report_free(entry->summary.causes);
    ksettle_object_unref(entry->object);
    free(entry);
}

/* False without memory. */
static bool add_key(ksettle__pod_index *index, ksettle__pod_entry *entry, const char *key)
{
    if (!join(&index->groups, key, &entry->memberships[entry->key_count], entry))
        return false;
    if (entry->memberships[entry->key_count++].group->count == 1)
        index->orphans.count = 0;
    return true;
}

bool ksettle__pod_index_put(ksettle__pod_index *index, const ksettle_object *object)
{
    char keys[2][KSETTLE__KEY_SIZE];
    int64_t time;
    const uint8_t owners = name_owners(object, keys, &time);
    size_t count = owners;
    for (ksettle__claim each = {.pod = object}; ksettle__claim_next(&each);)
        count++;
    ksettle__pod_entry *entry = calloc(1, sizeof *entry + count * sizeof(membership));
    if (!entry)
        return false;
    entry->object = ksettle_object_ref(object);
    entry->summary = (ksettle__pod_summary){.name = ksettle_object_name(object), .time = time};
    entry->owner_key_count = owners;
    index->digest += digest_of(object);

    bool complete = true;
    for (size_t i = 0; complete && i < owners; i++)
        complete = add_key(index, entry, keys[i]);
    for (ksettle__claim each = {.pod = object}; complete && ksettle__claim_next(&each);)
        complete = add_key(index, entry, each.key);
    const char *ns = ksettle_object_namespace(object);
    const char *name = ksettle_object_name(object);
    ksettle__slot *slot = find_entry(index, ns, name);
    if (complete && slot) {
        entry->summary.uptime = ((const ksettle__pod_entry *)slot->item)->summary.uptime;
        free_entry(index, slot->item);
        slot->item = entry;
    } else if (!complete ||
               !ksettle__table_add(&index->entries, ksettle__hash_name(ns, name), entry)) {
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
    assert(index->groups.count == 0 && index->cohorts.count == 0 && index->digest == 0);
    ksettle__table_free(&index->cohorts);
    ksettle__table_free(&index->entries);
    ksettle__table_free(&index->groups);
    ksettle__vector_free(&index->orphans);
}

ksettle__pod_entry *ksettle__pod_index_entry(const ksettle__pod_index *index, const char *ns,
                                             const char *name)
{
    if (!index)
        return NULL;
    const ksettle__slot *slot = find_entry(index, ns, name);
    return slot ? slot->item : NULL;
}

const ksettle__pod_group *ksettle__pod_index_group(const ksettle__pod_index *index, const char *key)
{
    if (!index)
        return NULL;
    const ksettle__slot *slot = find_group(&index->groups, key);
    return slot ? slot->item : NULL;
}

ksettle__pod_entry *ksettle__pod_group_next(const ksettle__pod_group *group, ksettle__ring **cursor)
{
    if (!group)
        return NULL;
    if (*cursor)
        *cursor = (*cursor)->next;
    else
        *cursor = group->members.next;
    if (*cursor == &group->members)
        return NULL;
    return entry_of(*cursor);
}
