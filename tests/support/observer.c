#include "support/observer.h"

#include "client/runtime/child.h"
#include "support/cluster.h"
#include "support/loop.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>

static void trace(observer *self, const char *mark, const char *word)
{
    const size_t half = sizeof self->trace / 2;
    size_t size = strlen(self->trace);
    if (size > half + half / 2) {
        memmove(self->trace, self->trace + half, size - half + 1);
        size -= half;
    }
    snprintf(self->trace + size, sizeof self->trace - size, "%s%s ", mark, word);
}

static json_t *identity(const ksettle_object *object)
{
    return json_pack("[ss]", ksettle_object_uid(object), ksettle_object_resource_version(object));
}

static bool is_recorded(const json_t *record, const ksettle_object *object)
{
    json_t *actual = identity(object);
    const bool is_same = json_equal(json_object_get(record, ksettle_object_name(object)), actual);
    json_decref(actual);
    return is_same;
}

static void require(const observer *self, bool holds, const char *fault)
{
    if (!holds)
        ck_abort_msg("%s, after: %s", fault, self->trace);
}

static void on_added(ksettle_informer *informer, const ksettle_object *object, void *arg)
{
    (void)informer;
    observer *self = arg;
    const char *name = ksettle_object_name(object);
    trace(self, "+", name);
    require(self, !json_object_get(self->replayed, name), "added twice");
    json_object_set_new(self->replayed, name, identity(object));
}

static void on_modified(ksettle_informer *informer, const ksettle_object *before,
                        const ksettle_object *after, void *arg)
{
    (void)informer;
    observer *self = arg;
    trace(self, "~", ksettle_object_name(after));
    require(self, is_recorded(self->replayed, before), "the old object is not the last one given");
    require(self, !is_recorded(self->replayed, after), "modified, but not changed");
    require(self, strcmp(ksettle_object_uid(before), ksettle_object_uid(after)) == 0,
            "modified into another UID");
    json_object_set_new(self->replayed, ksettle_object_name(after), identity(after));
}

static void on_deleted(ksettle_informer *informer, const ksettle_object *object, void *arg)
{
    (void)informer;
    observer *self = arg;
    trace(self, "-", ksettle_object_name(object));
    require(self, json_object_del(self->replayed, ksettle_object_name(object)) == 0,
            "deleted, but never added");
}

static void on_synced(ksettle_informer *informer, void *arg)
{
    (void)informer;
    observer *self = arg;
    self->syncs++;
    trace(self, "", "synced");
}

static void on_freshness(ksettle_informer *informer, bool fresh, void *arg)
{
    (void)informer;
    observer *self = arg;
    self->stales += !fresh;
    trace(self, "", fresh ? "fresh" : "stale");
}

static void on_confirmed(ksettle_informer *informer, void *arg)
{
    observer *self = arg;
    self->confirmations++;
    trace(self, "", "confirmed");
    require(self, !ksettle__informer_confirming(informer), "confirmed, but still confirming");
}

static void on_gap(ksettle_informer *informer, void *arg)
{
    (void)informer;
    observer *self = arg;
    self->gaps++;
}

static void on_error(ksettle_informer *informer, const ksettle_error *error, void *arg)
{
    (void)informer;
    observer *self = arg;
    self->errors++;
    ksettle_error_free(self->error);
    self->error = ksettle_error_copy(error);
}

observer *observer_start(const observer_opts *opts)
{
    observer *self = calloc(1, sizeof *self);
    ck_assert_ptr_nonnull(self);
    self->replayed = json_object();
    const ksettle_client_opts *client =
        KSETTLE_OPTS(ksettle_client_opts, .kubeconfig = opts->kubeconfig,
                     .watch_transport = opts->transport, .json_only = opts->json_only,
                     .max_backoff_ms = opts->max_backoff_ms ? opts->max_backoff_ms : 200);
    const ksettle_informer_opts *informer = KSETTLE_OPTS(
        ksettle_informer_opts, .resource = opts->resource ? opts->resource : "configmaps",
        .detail = KSETTLE_DETAIL_STATUS, .on_added = on_added, .on_modified = on_modified,
        .on_deleted = on_deleted, .on_synced = on_synced, .on_freshness = on_freshness,
        .on_error = on_error, .on_confirmed = on_confirmed, .on_gap = on_gap,
        .shares_connection = opts->shares_connection, .arg = self);
    if (ksettle_client_new(test_loop(), client, &self->client, &self->error) ||
        ksettle_informer_start(self->client, informer, &self->informer, &self->error))
        ck_abort_msg("%s", ksettle_error_message(self->error));
    return self;
}

observer *observer_start_synced(const observer_opts *opts)
{
    observer *self = observer_start(opts);
    run_until(self->syncs && observer_is_fresh(self) && observer_stats(self)->watches);
    self->trace[0] = '\0';
    return self;
}

void observer_stop(observer *self)
{
    ksettle_client_close(self->client);
    ksettle_error_free(self->error);
    json_decref(self->replayed);
    free(self);
}

bool observer_is_fresh(const observer *self)
{
    return ksettle_informer_fresh(self->informer);
}

bool observer_has(const observer *self, const char *name)
{
    return json_object_get(self->replayed, name);
}

const ksettle_informer_stats *observer_stats(const observer *self)
{
    return ksettle_informer_get_stats(self->informer);
}

static json_t *record_of(const char *list)
{
    json_t *parsed = json_loads(list, 0, NULL);
    json_t *record = json_object();
    size_t i;
    json_t *item;
    json_array_foreach (json_object_get(parsed, "items"), i, item) {
        const json_t *metadata = json_object_get(item, "metadata");
        json_object_set_new(record, json_string_value(json_object_get(metadata, "name")),
                            json_pack("[OO]", json_object_get(metadata, "uid"),
                                      json_object_get(metadata, "resourceVersion")));
    }
    json_decref(parsed);
    return record;
}

static bool equals_record(const observer *self, const json_t *record)
{
    if (!observer_is_fresh(self) || !json_equal(record, self->replayed) ||
        ksettle_informer_count(self->informer) != json_object_size(record))
        return false;
    const ksettle_object *object;
    for (size_t cursor = 0; (object = ksettle_informer_next(self->informer, &cursor));)
        if (!is_recorded(record, object))
            return false;
    return true;
}

bool observer_equals(const observer *self, const char *list)
{
    json_t *record = record_of(list);
    const bool is_equal = equals_record(self, record);
    json_decref(record);
    return is_equal;
}

void observer_catch_up(const observer *self, const char *path)
{
    json_t *record = record_of(cluster_request("GET", NULL, "%s", path));
    const uint64_t since_ms = now_ms();
    run_until(equals_record(self, record) || now_ms() - since_ms > PATIENCE_MS / 2);
    ck_assert_msg(equals_record(self, record), "behind the server after: %s; last error: %s",
                  self->trace, self->error ? ksettle_error_message(self->error) : "none");
    json_decref(record);
}

void touch_config_map(const char *name)
{
    static unsigned count;
    cluster_request(
        "APPLY",
        textf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {count: '%u'}", name,
              count++),
        CONFIG_MAPS "/%s", name);
}

void delete_config_map(const char *name)
{
    cluster_request("DELETE", NULL, CONFIG_MAPS "/%s", name);
}
