#include "gate/wiring.h"

#include "base/error.h"
#include "gate/cluster/helm_records.h"
#include "gate/cluster/logs.h"
#include "gate/cluster/schemas.h"
#include "gate/cluster/target_watches.h"
#include "gate/engine/helm.h"
#include "gate/engine/items.h"

#include <string.h>

static ksettle__cluster *cluster_of(const ksettle__context *context)
{
    return &((ksettle__wiring *)context->data)->cluster;
}

/* False without memory. */
static bool resolve(ksettle__target_kind *kind, const ksettle_resource *resource)
{
    const bool resolved = ksettle__items_resolve(kind, resource) != NULL;
    kind->watched->unversioned = kind->unversioned;
    return resolved;
}

static int find_kind(ksettle__target_kind *kind, ksettle_error **error)
{
    if (kind->watched || (!kind->selected && !kind->named))
        return 0;
    kind->watched =
        ksettle__kinds_add(&(ksettle__watched_kind){.cluster = cluster_of(kind->context),
                                                    .data = kind,
                                                    .spelling = kind->spelling,
                                                    .unversioned = kind->unversioned,
                                                    .removable = kind->removable});
    if (!kind->watched || (kind->watched->resource && !resolve(kind, kind->watched->resource)))
        return KSETTLE__NOMEM(error);
    return 0;
}

static int watch_names(ksettle__target_kind *kind, ksettle_error **error)
{
    ksettle__vector names = {0};
    ksettle__ring *link;
    int rc = 0;
    while (!rc && (link = ksettle__ring_shift(&kind->unwatched))) {
        ksettle__name *name = &KSETTLE__CONTAINER(link, ksettle__target, link)->id;
        ksettle__pod_watches_recall(kind->watched->cluster, name->ns, name->name,
                                    ksettle__cluster_now(kind->watched->cluster));
        if (!ksettle__vector_push(&names, name))
            rc = KSETTLE__NOMEM(error);
    }
    if (!rc)
        rc = ksettle__watch_names(kind->watched, (void *)names.items, names.count, error);
    ksettle__vector_free(&names);
    return rc;
}

static int watch_kind(ksettle__target_kind *kind, ksettle_error **error)
{
    ksettle__watched_kind *watched = kind->watched;
    if (!watched || watched->cluster->stopped)
        return 0;
    ksettle__kind_set_wanted(watched, kind->selected || kind->named);
    if (!kind->plural)
        return 0;
    watched->detail = kind->detail;
    kind->is_watched = true;
    if (kind->status == KSETTLE__STATUS_TO_ASK) {
        kind->status = KSETTLE__STATUS_ASKED;
        ksettle__schemas_ask(watched);
    }
    const int rc = kind->selected ? ksettle__watch_selection(watched, error) : 0;
    return rc ? rc : watch_names(kind, error);
}

static int read_inventory(ksettle__inventory *inventory, ksettle_error **error)
{
    ksettle__cluster *cluster = cluster_of(inventory->context);
    if (cluster->stopped)
        return 0;
    if (!inventory->records) {
        if (!(inventory->records = ksettle__helm_records_new(cluster, inventory)))
            return KSETTLE__NOMEM(error);
        if (!inventory->parent)
            return ksettle__helm_records_watch(inventory->records, inventory->helm_ns,
                                               inventory->helm_name, error);
    }
    ksettle__helm_records_read(inventory->records, inventory->helm_ns, inventory->helm_name,
                               inventory->revision);
    return 0;
}

int ksettle__wiring_meet_needs(ksettle__engine *engine, ksettle_error **error)
{
    ksettle__ring *link;
    int rc = 0;
    /* All spellings are resolved first, so that those of one kind share their watches. */
    for (link = engine->kinds_to_wire.next; !rc && link != &engine->kinds_to_wire;
         link = link->next)
        rc = find_kind(KSETTLE__CONTAINER(link, ksettle__target_kind, link), error);
    while (!rc && (link = ksettle__ring_shift(&engine->kinds_to_wire)))
        rc = watch_kind(KSETTLE__CONTAINER(link, ksettle__target_kind, link), error);
    while (!rc && (link = ksettle__ring_shift(&engine->inventories_to_read)))
        rc = read_inventory(KSETTLE__CONTAINER(link, ksettle__inventory, link), error);
    return rc;
}

/* Only built-in kinds have revisions, and those are known from the start unless a list names them.
 */
static bool can_have_revision(const ksettle__context *context, const char *revision)
{
    const ksettle__engine *engine = context->engine;
    for (size_t i = 0; i < context->resolved_kinds.count; i++) {
        const ksettle__target_kind *kind = context->resolved_kinds.items[i];
        if (ksettle__revision_concerns(revision, kind->workload))
            return true;
    }
    return engine->releases.count || engine->settings.follows_children;
}

int ksettle__wiring_check(const ksettle__wiring *wiring, ksettle_error **error)
{
    const ksettle__release *release = &wiring->context->engine->settings.release;
    for (unsigned i = 0; i < release->count; i++) {
        const ksettle__mark *mark = &release->marks[i];
        if (mark->type == KSETTLE__MARK_REVISION && !can_have_revision(wiring->context, mark->text))
            return KSETTLE__FAIL(
                error, KSETTLE_EINVAL,
                "no target can have the revision \"%s\": that of a Deployment or a "
                "DaemonSet is a number, and that of a StatefulSet its updateRevision",
                mark->text);
    }
    return wiring->context->engine->selects ? ksettle__check_selection(&wiring->cluster, error) : 0;
}

static void on_resolved(ksettle__watched_kind *watched, const ksettle_resource *resource)
{
    ksettle__target_kind *kind = watched->data;
    const char *served = ksettle_resource_api_version(resource);
    if (*kind->api_version && strcmp(kind->api_version, served) != 0)
        ksettle__cluster_notice(watched->cluster,
                                "the cluster does not serve %s in %s, so it is read as %s",
                                kind->name, kind->api_version, served);
    if (!resolve(kind, resource))
        ksettle__cluster_out_of_memory(watched->cluster);
}

static void on_absence(ksettle__watched_kind *watched, const char *why)
{
    ksettle__target_kind *kind = watched->data;
    ksettle__engine_see_absence(kind->engine, kind, why, watched->removable,
                                ksettle__cluster_now(watched->cluster));
}

static void on_schema(ksettle__watched_kind *watched, bool has_status)
{
    ksettle__target_kind *kind = watched->data;
    ksettle__engine_see_schema(kind->engine, kind, has_status,
                               ksettle__cluster_now(watched->cluster));
}

static void on_seen(ksettle__watched_kind *watched, const ksettle_object *object, bool selected)
{
    ksettle__target_kind *kind = watched->data;
    const char *ns = ksettle_object_namespace(object);
    const char *name = ksettle_object_name(object);
    ksettle_item *item = ksettle__items_find(kind, ns, name);
    if (selected && item && item->target) {
        ksettle__engine_see_selection(kind->engine, item, true);
        return;
    }
    const bool was_stranger = !item || item->set_aside;
    ksettle__engine_see(kind->engine, kind, object, ksettle__cluster_now(watched->cluster));
    if (was_stranger && (item = ksettle__items_find(kind, ns, name)) && !item->set_aside)
        ksettle__pod_watches_recall(watched->cluster, ns, name,
                                    ksettle__cluster_now(watched->cluster));
}

static void on_deleted(ksettle__watched_kind *watched, const ksettle_object *last, bool selected)
{
    const ksettle__target_kind *kind = watched->data;
    ksettle_item *item =
        ksettle__items_find(kind, ksettle_object_namespace(last), ksettle_object_name(last));
    if (selected && item && item->target)
        ksettle__engine_see_selection(kind->engine, item, false);
    else
        ksettle__engine_see_deleted(kind->engine, kind, last,
                                    ksettle__cluster_now(watched->cluster));
}

static void on_listed(ksettle__watched_kind *watched, ksettle__name *name)
{
    ksettle_item *item = KSETTLE__CONTAINER(name, ksettle__target, id)->item;
    ksettle__engine_see_missing(item->kind->engine, item, ksettle__cluster_now(watched->cluster));
}

static void on_helm_newest(ksettle__helm_records *records, const ksettle_object *record)
{
    ksettle__helm_see_newest(records->data, record);
}

static void on_helm_record(ksettle__helm_records *records, const ksettle__helm_release *release,
                           const ksettle_error *error)
{
    ksettle__helm_see_record(records->data, release, error, ksettle__cluster_now(records->cluster));
}

static void on_pod_change(const ksettle__pod_watch *watch, const ksettle_object *object)
{
    ksettle__tracker_wake(&ksettle__wiring_of(watch->watch.cluster)->tracker, watch, object);
}

static bool is_item(const ksettle__cluster *cluster, const char *ns, const char *name)
{
    const char *wiring = (const char *)cluster - offsetof(ksettle__wiring, cluster);
    const ksettle__context *context = ((const ksettle__wiring *)(const void *)wiring)->context;
    return ksettle__items_named(context, ns, name, &(size_t){0}) != NULL;
}

static void on_gap(ksettle__cluster *cluster)
{
    ksettle__engine_see_gap(ksettle__wiring_of(cluster)->context->engine,
                            ksettle__cluster_now(cluster));
}

static void on_log(ksettle__cluster *cluster, const ksettle__log_source *source, const char *line)
{
    ksettle__engine *engine = ksettle__wiring_of(cluster)->context->engine;
    ksettle_item *item = ksettle__items_find(source->kind, source->ns, source->item);
    if (item && !item->set_aside)
        engine->emit(engine, &(ksettle_event){.type = KSETTLE_EVENT_LOG,
                                              .item = item,
                                              .message = line,
                                              .pod = source->pod,
                                              .container = source->container});
}

static void on_notice(ksettle__cluster *cluster, const char *line)
{
    const ksettle__context *context = ksettle__wiring_of(cluster)->context;
    if (*context->name)
        ksettle__engine_notice(context->engine, "context %s: %s", context->name, line);
    else
        ksettle__engine_notice(context->engine, "%s", line);
}

static void on_failure(ksettle__cluster *cluster, ksettle_error *error)
{
    ksettle__engine_fail(ksettle__wiring_of(cluster)->context, error);
}

static void on_judged(ksettle_item *item)
{
    ksettle__wiring *wiring = item->kind->context->data;
    ksettle__tracker_review(&wiring->tracker, item, ksettle__cluster_now(&wiring->cluster));
}

static void on_removed(ksettle_item *item)
{
    ksettle__wiring *wiring = item->kind->context->data;
    ksettle__tracker_drop(&wiring->tracker, item, ksettle__cluster_now(&wiring->cluster));
    if (item->target)
        ksettle__unwatch_name(&item->target->id);
    if (item->inventory)
        ksettle__helm_records_close(item->inventory->records);
}

static const ksettle_resource *find_resource(const ksettle__context *context, const char *spelling)
{
    return ksettle_resource_find(cluster_of(context)->client, spelling);
}

void ksettle__wiring_init(ksettle__wiring *wiring, ksettle__context *context,
                          ksettle_client *client, void (*on_turn_end)(ksettle__cluster *),
                          void (*on_wake)(ksettle__cluster *))
{
    ksettle__engine *engine = context->engine;
    const ksettle__gate_settings *settings = &engine->settings;
    wiring->context = context;
    wiring->handler = (ksettle__cluster_handler){
        .on_resolved = on_resolved,
        .on_absence = on_absence,
        .on_schema = on_schema,
        .on_seen = on_seen,
        .on_deleted = on_deleted,
        .on_listed = on_listed,
        .on_helm_newest = on_helm_newest,
        .on_helm_record = on_helm_record,
        .on_pod_change = on_pod_change,
        .is_item = is_item,
        .on_gap = on_gap,
        .on_log = on_log,
        .on_notice = on_notice,
        .on_failure = on_failure,
        .on_turn_end = on_turn_end,
        .on_wake = on_wake,
    };
    wiring->cluster = (ksettle__cluster){
        .client = client,
        .handler = &wiring->handler,
        .name = context->name,
        .mode = settings->mode,
        .until_deleted = settings->until_deleted,
        .needs_reports = ksettle__settings_need_reports(settings),
        .gains_items = engine->selects || engine->releases.count || settings->follows_children,
        .ns = context->selected_ns,
        .label_selector = engine->label_selector,
        .field_selector = engine->field_selector,
        .shard = settings->shard,
        .shard_count = settings->shard_count,
    };
    ksettle__tracker_init(&wiring->tracker, context, &wiring->cluster);
    ksettle__ring_init(&wiring->child.link);
    context->data = wiring;
    context->find_resource = find_resource;
    engine->on_judged = on_judged;
    engine->on_removed = on_removed;
}

void ksettle__wiring_free(ksettle__wiring *wiring)
{
    ksettle__tracker_free(&wiring->tracker);
    ksettle__cluster_free(&wiring->cluster);
}
