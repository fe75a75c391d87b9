#include "gate/examine.h"

#include "base/table.h"
#include "base/vector.h"
#include "gate/diagnosis.h"
#include "gate/lineage.h"

#include <stdlib.h>
#include <string.h>

static void index_by_subject(const ksettle_object *event, ksettle_index_keys *keys, void *arg)
{
    (void)arg;
    ksettle_index_add(keys, ksettle_object_string(event, "involvedObject.uid", ""));
}

/* `objects` is NULL if the tap cannot tell. False without memory. */
static bool find(const ksettle__tap *tap, const ksettle_query *query,
                 const ksettle_object ***objects)
{
    *objects = NULL;
    return !ksettle__tap_usable(tap) ||
           ksettle_informer_find(tap->informer, query, objects, NULL) == 0;
}

static bool find_events(const char *uid, const ksettle_object ***events, void *arg)
{
    return find(arg, KSETTLE_OPTS(ksettle_query, .index = index_by_subject, .index_key = uid),
                events);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(ksettle_object_name(*(void *const *)a), ksettle_object_name(*(void *const *)b));
}

static ksettle__parent parent_of(const ksettle_object *pod, const ksettle__tap *sets)
{
    const ksettle_owner *owner = ksettle_object_controlling_owner(pod);
    if (!owner || !ksettle__tap_usable(sets))
        return (ksettle__parent){0};
    const ksettle_object *set = ksettle_informer_get(sets->informer, sets->ns, owner->name);
    const bool same = set && strcmp(ksettle_object_uid(set), owner->uid) == 0;
    return (ksettle__parent){.set = same ? set : NULL, .looked_for = true};
}

/* As find(). */
static bool find_descendants(const ksettle__tap *tap, const ksettle__tap *sets,
                             const ksettle_item *item, const char *selector,
                             const ksettle_object ***pods)
{
    if (!ksettle__tap_usable(tap))
        return true;
    ksettle__vector found = {0};
    bool complete = true;
    const ksettle_object *pod;
    for (size_t cursor = 0; complete && (pod = ksettle_informer_next(tap->informer, &cursor));)
        if (ksettle__descends(pod, parent_of(pod, sets), item, selector))
            complete = ksettle__vector_push(&found, ksettle__table_item(pod));
    complete = complete && ksettle__vector_push(&found, NULL);
    if (complete)
        qsort(found.items, found.count - 1, sizeof *found.items, by_name);
    *pods = (void *)found.items;
    return complete;
}

ksettle__findings *ksettle__examine(const ksettle_item *item, const char *selector,
                                    ksettle__tap *const taps[KSETTLE__TAP_TYPES], bool moving)
{
    const ksettle_query *owned =
        KSETTLE_OPTS(ksettle_query, .owner_uid = ksettle_object_uid(item->object));
    const ksettle__tap *set_tap = taps[KSETTLE__TAP_REPLICA_SETS];
    const ksettle_object **sets = NULL;
    const ksettle_object **pods = NULL;
    const ksettle_object **census = NULL;
    ksettle__findings *findings = NULL;
    if (find(set_tap, owned, &sets) &&
        find_descendants(taps[KSETTLE__TAP_CENSUS], set_tap, item, selector, &census) &&
        (item->kind->workload == KSETTLE__DEPLOYMENT
             ? find_descendants(taps[KSETTLE__TAP_PODS], set_tap, item, NULL, &pods)
             : find(taps[KSETTLE__TAP_PODS], owned, &pods)))
        findings = ksettle__diagnose(item, &(ksettle__evidence){.pods = pods,
                                                                .census = census,
                                                                .replica_sets = sets,
                                                                .moving = moving,
                                                                .find_events = find_events,
                                                                .arg = taps[KSETTLE__TAP_EVENTS]});
    free(sets);
    free(pods);
    free(census);
    return findings;
}
