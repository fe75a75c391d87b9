#include "gate/cluster/watch.h"

#include "base/error.h"
#include "base/misread.h"
#include "client/runtime/child.h"

#include <assert.h>

static void end_turn(ksettle__cluster *cluster, bool health_changed)
{
    if (health_changed)
        cluster->health_known = false;
    cluster->handler->on_turn_end(cluster);
}

static void on_modified(ksettle_informer *informer, const ksettle_object *before,
                        const ksettle_object *after, void *arg)
{
    ksettle__watch *watch = arg;
    assert(informer == watch->informer);
    (void)informer;
    watch->handler->on_change(watch, before, after);
    if (watch->synced)
        end_turn(watch->cluster, false);
    ksettle__misread_clear(); /* the gate reads paths of any object on purpose */
}

static void on_added(ksettle_informer *informer, const ksettle_object *object, void *arg)
{
    on_modified(informer, NULL, object, arg);
}

static void on_deleted(ksettle_informer *informer, const ksettle_object *object, void *arg)
{
    on_modified(informer, object, NULL, arg);
}

static void on_synced(ksettle_informer *informer, void *arg)
{
    ksettle__watch *watch = arg;
    const bool first = !watch->synced;
    /* A cache that others use may be behind, so its first list counts once it is confirmed. */
    if (first && ksettle_informer_confirming(informer))
        return;
    watch->synced = watch->answered = true;
    watch->handler->on_current(watch, first);
    end_turn(watch->cluster, true);
}

static void on_confirmed(ksettle_informer *informer, void *arg)
{
    ksettle__watch *watch = arg;
    watch->unconfirmed = false;
    if (watch->synced)
        end_turn(watch->cluster, true);
    else
        on_synced(informer, arg);
}

static void on_gap(ksettle_informer *informer, void *arg)
{
    const ksettle__watch *watch = arg;
    (void)informer;
    if (watch->synced && (!watch->loss || watch->unconfirmed))
        watch->cluster->handler->on_gap(watch->cluster);
}

static void on_freshness(ksettle_informer *informer, bool fresh, void *arg)
{
    ksettle__watch *watch = arg;
    (void)informer;
    if (fresh && watch->synced) {
        watch->refusals = 0;
        watch->handler->on_current(watch, false);
    }
    end_turn(watch->cluster, true);
}

static void on_error(ksettle_informer *informer, const ksettle_error *error, void *arg)
{
    ksettle__watch *watch = arg;
    ksettle__cluster *cluster = watch->cluster;
    (void)informer;
    if (error->code == KSETTLE_EOBJECT) /* its verdict tells of it */
        return;
    watch->answered = true;
    watch->handler->on_error(watch, error);
    end_turn(cluster, true);
}

int ksettle__watch_start(ksettle__watch *watch, ksettle_informer_opts opts, ksettle_error **error)
{
    opts.size = sizeof opts;
    opts.on_added = on_added;
    opts.on_modified = on_modified;
    opts.on_deleted = on_deleted;
    opts.on_synced = on_synced;
    opts.on_freshness = on_freshness;
    opts.on_confirmed = on_confirmed;
    opts.on_gap = on_gap;
    opts.on_error = on_error;
    opts.arg = watch;
    watch->cluster->health_known = false;
    return ksettle_informer_start(watch->cluster->client, &opts, &watch->informer, error);
}

void ksettle__watch_stop(ksettle__watch *watch)
{
    ksettle_informer_close(watch->informer);
    watch->informer = NULL;
    watch->unconfirmed = false;
    watch->cluster->health_known = false;
}

bool ksettle__watch_usable(const ksettle__watch *watch)
{
    return watch->informer && watch->synced && ksettle_informer_fresh(watch->informer);
}

void ksettle__watch_filter(ksettle__watch *watch,
                           bool (*keeps)(const ksettle_object *object, void *arg), void *arg)
{
    ksettle__informer_filter(watch->informer, keeps, arg);
}

void ksettle__watch_relist(ksettle__watch *watch)
{
    watch->answered = !watch->informer;
    watch->cluster->health_known = false;
    ksettle_informer_relist(watch->informer);
}

uint64_t ksettle__watch_last_contact_ms(const ksettle__watch *watch)
{
    return ksettle_informer_last_contact_ms(watch->informer);
}

void ksettle__watch_confirm(ksettle__watch *watch)
{
    if (!watch->informer || !watch->synced)
        return;
    watch->unconfirmed = true;
    watch->cluster->health_known = false;
    ksettle_informer_confirm(watch->informer);
}

void ksettle__watch_handle_error(ksettle__watch *watch, const ksettle_error *error,
                                 ksettle__permission permission)
{
    ksettle__cluster *cluster = watch->cluster;
    permission.verbs = "\"list\", \"watch\"";
    if (!watch->loss || error->code == KSETTLE_ENOMEM) {
        ksettle__cluster_handle_error(cluster, error, watch->synced ? &watch->refusals : NULL,
                                      &permission);
    } else if (error->code == KSETTLE_EFORBIDDEN && (!watch->synced || ++watch->refusals > 2)) {
        ksettle__watch_stop(watch);
        if (*watch->loss)
            ksettle__cluster_notice_denial(cluster, &permission, watch->loss);
    } else if (!watch->synced) {
        if (ksettle__error_is_absence(error)) /* some servers have custom resources and no pods */
            ksettle__watch_stop(watch);
        if (*watch->loss)
            ksettle__cluster_notice(cluster, "cannot read %s, so %s: %s", permission.resource,
                                    watch->loss, error->message);
    }
}
