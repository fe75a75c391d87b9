#include "gate/wiring.h"

#include "base/error.h"
#include "gate/cluster/pod_watches.h"
#include "gate/cluster/target_watches.h"

#include <string.h>

/* The kind that now has the items, or NULL without memory. */
static ksettle__target_kind *resolve(ksettle__target_kind *kind, const ksettle_resource *resource)
{
    ksettle__target_kind *resolved = ksettle__engine_resolve(kind->engine, kind, resource);
    kind->watched->unversioned = kind->unversioned;
    kind->watched->detail = kind->detail;
    return resolved;
}

/* Watches what is not yet watched of a kind that stands for its resource. */
static int watch_kind(ksettle__target_kind *kind, bool is_new, ksettle_error **error)
{
    if (kind->engine->selects)
        return is_new ? ksettle__watch_selection(kind->watched, error) : 0;
    ksettle__vector names = {0};
    int rc = 0;
    for (ksettle_item *item = NULL; !rc && (item = ksettle__engine_next(kind->engine, item));)
        if (item->kind == kind && !item->target->id.watch &&
            !ksettle__vector_push(&names, &item->target->id))
            rc = KSETTLE__NOMEM(error);
    if (!rc)
        rc = ksettle__watch_names(kind->watched, (void *)names.items, names.count, error);
    ksettle__vector_free(&names);
    return rc;
}

void ksettle__wiring_on_resolved(ksettle__watched_kind *watched, const ksettle_resource *resource)
{
    ksettle__target_kind *kind = watched->data;
    ksettle__cluster *cluster = watched->cluster;
    if (*kind->api_version &&
        strcmp(kind->api_version, ksettle_resource_api_version(resource)) != 0)
        ksettle__engine_notice(
            kind->engine, "the cluster does not serve %s in %s, so it is read as %s", kind->name,
            kind->api_version, ksettle_resource_api_version(resource));
    ksettle__target_kind *resolved = resolve(kind, resource);
    ksettle_error *error = NULL;
    if (!resolved)
        ksettle__cluster_out_of_memory(cluster);
    else if (!cluster->stopped && watch_kind(resolved, resolved == kind, &error))
        cluster->handler->on_failure(cluster, error);
}

void ksettle__wiring_on_absence(ksettle__watched_kind *watched, const char *why)
{
    ksettle__target_kind *kind = watched->data;
    ksettle__engine_see_absence(kind->engine, kind, why, watched->removable,
                                ksettle__cluster_now(watched->cluster));
}

void ksettle__wiring_on_seen(ksettle__watched_kind *watched, const ksettle_object *object)
{
    ksettle__target_kind *kind = watched->data;
    const size_t count = kind->engine->index.count;
    ksettle__engine_see(kind->engine, kind, object, ksettle__cluster_now(watched->cluster));
    if (kind->engine->index.count > count)
        ksettle__pod_watches_recall(watched->cluster, ksettle_object_namespace(object),
                                    ksettle_object_name(object));
}

void ksettle__wiring_on_deleted(ksettle__watched_kind *watched, const ksettle_object *last)
{
    const ksettle__target_kind *kind = watched->data;
    ksettle__engine_see_deleted(kind->engine, kind, last, ksettle__cluster_now(watched->cluster));
}

void ksettle__wiring_on_listed(ksettle__watched_kind *watched, const ksettle__name *name)
{
    const ksettle__target_kind *kind = watched->data;
    ksettle__engine_see_missing(kind->engine,
                                ksettle__engine_find(kind->engine, kind, name->ns, name->name),
                                ksettle__cluster_now(watched->cluster));
}

/* Only built-in kinds have revisions, and those are known from the start. */
static int check_revision(const ksettle__engine *engine, const char *revision,
                          ksettle_error **error)
{
    if (!revision || strcmp(revision, "0") == 0)
        return 0;
    for (size_t i = 0; i < engine->kinds.count; i++) {
        const ksettle__target_kind *kind = engine->kinds.items[i];
        if (ksettle__revision_concerns(revision, kind->workload))
            return 0;
    }
    return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                         "no target can have the revision \"%s\": that of a Deployment or a "
                         "DaemonSet is a number, and that of a StatefulSet its updateRevision",
                         revision);
}

int ksettle__wiring_start(ksettle__engine *engine, ksettle__cluster *cluster, const char *revision,
                          ksettle_error **error)
{
    /* All spellings are resolved first, so that those of one kind share their watches. */
    for (size_t i = 0; i < engine->kinds.count; i++) {
        ksettle__target_kind *kind = engine->kinds.items[i];
        kind->watched =
            ksettle__kinds_add(&(ksettle__watched_kind){.cluster = cluster,
                                                        .data = kind,
                                                        .spelling = kind->spelling,
                                                        .unversioned = kind->unversioned,
                                                        .removable = kind->removable});
        if (!kind->watched || (kind->watched->resource && !resolve(kind, kind->watched->resource)))
            return KSETTLE__NOMEM(error);
    }
    int rc = check_revision(engine, revision, error);
    if (!rc && engine->selects)
        rc = ksettle__check_selection(cluster, error);
    for (size_t i = 0; !rc && i < engine->kinds.count; i++) {
        ksettle__target_kind *kind = engine->kinds.items[i];
        if (kind->plural)
            rc = watch_kind(kind, true, error);
    }
    return rc ? rc : ksettle__kinds_look_up(cluster, error);
}
