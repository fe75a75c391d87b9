#include "gate/examine.h"

#include "gate/diagnosis.h"

#include <stdlib.h>
#include <string.h>

static void index_by_deployment(const ksettle_object *pod, ksettle_index_keys *keys, void *arg)
{
    char deployment[KSETTLE__NAME_SIZE];
    (void)arg;
    if (ksettle__deployment_of(pod, deployment))
        ksettle_index_add(keys, deployment);
}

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
    return strcmp(ksettle_object_name(*(const ksettle_object *const *)a),
                  ksettle_object_name(*(const ksettle_object *const *)b));
}

static size_t count_objects(const ksettle_object *const *objects)
{
    size_t count = 0;
    while (objects && objects[count])
        count++;
    return count;
}

/*
 * The name of a pod's ReplicaSet leads to the Deployment even once the set is gone. But a set that
 * was adopted may have any name. This adds the pods of such a set. False without memory.
 */
static bool add_adopted(const ksettle__tap *tap, const char *deployment, const ksettle_object *set,
                        const ksettle_object ***pods)
{
    const ksettle_object **owned;
    char name[KSETTLE__NAME_SIZE];
    if (!find(tap, KSETTLE_OPTS(ksettle_query, .owner_uid = ksettle_object_uid(set)), &owned))
        return false;
    size_t strays = 0;
    for (size_t i = 0; owned && owned[i]; i++)
        if (!ksettle__deployment_of(owned[i], name) || strcmp(name, deployment) != 0)
            owned[strays++] = owned[i];
    const size_t count = count_objects(*pods) + strays;
    const ksettle_object **all = strays ? realloc(*pods, (count + 1) * sizeof *all) : NULL;
    if (all) {
        memcpy(all + count - strays, owned, strays * sizeof *all);
        all[count] = NULL;
        qsort(all, count, sizeof *all, by_name);
        *pods = all;
    }
    free(owned);
    return all || !strays;
}

static bool find_descendants(const ksettle__tap *tap, const char *deployment,
                             const ksettle_object *const *sets, const ksettle_object ***pods)
{
    bool complete = find(
        tap, KSETTLE_OPTS(ksettle_query, .index = index_by_deployment, .index_key = deployment),
        pods);
    for (; complete && sets && *sets; sets++)
        complete = add_adopted(tap, deployment, *sets, pods);
    return complete;
}

ksettle__findings *ksettle__examine(const ksettle_item *item,
                                    ksettle__tap *const taps[KSETTLE__TAP_TYPES], bool moving)
{
    const ksettle_query *owned =
        KSETTLE_OPTS(ksettle_query, .owner_uid = ksettle_object_uid(item->object));
    const ksettle_object **pods = NULL;
    const ksettle_object **sets = NULL;
    ksettle__findings *findings = NULL;
    if (find(taps[KSETTLE__TAP_REPLICA_SETS], owned, &sets) &&
        (item->kind->workload == KSETTLE__DEPLOYMENT
             ? find_descendants(taps[KSETTLE__TAP_PODS], ksettle_item_name(item), sets, &pods)
             : find(taps[KSETTLE__TAP_PODS], owned, &pods)))
        findings = ksettle__diagnose(item, &(ksettle__evidence){.pods = pods,
                                                                .replica_sets = sets,
                                                                .moving = moving,
                                                                .find_events = find_events,
                                                                .arg = taps[KSETTLE__TAP_EVENTS]});
    free(pods);
    free(sets);
    return findings;
}
