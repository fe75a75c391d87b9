#include "gate/cluster/helm_records.h"

#include "base/backoff.h"
#include "base/error.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_RETRY_MS = 250,
    LAST_RETRY_MS = 5000,
    MOST_READS_AT_ONCE = 4, /* each may be a megabyte */
    TEXT_SIZE = 2 * KSETTLE__SOURCE_NAME_SIZE,
};

typedef ksettle__helm_records records;

records *ksettle__helm_records_new(ksettle__cluster *cluster, void *data)
{
    records *self = calloc(1, sizeof *self);
    if (!self || !ksettle__vector_push(&cluster->helm_records, self)) {
        free(self);
        return NULL;
    }
    self->cluster = self->secrets.watch.cluster = self->config_maps.watch.cluster = cluster;
    self->secrets.records = self->config_maps.records = self;
    self->data = data;
    return self;
}

static void end_read(records *self)
{
    ksettle_request_cancel(self->request);
    ksettle_error_free(self->error);
    self->request = NULL;
    self->error = NULL;
    self->revision = self->failures = 0;
    self->cluster->health_known = false;
    self->cluster->helm_due_ms = 1; /* another may have waited for its turn */
}

void ksettle__helm_records_stop(records *self)
{
    ksettle__watch_stop(&self->secrets.watch);
    ksettle__watch_stop(&self->config_maps.watch);
    end_read(self);
}

void ksettle__helm_records_close(records *self)
{
    if (!self)
        return;
    ksettle__helm_records_stop(self);
    ksettle__vector_remove(&self->cluster->helm_records, self);
    ksettle_error_free(self->denial);
    free(self);
}

static ksettle__permission permission_for(const records *self, bool config_maps)
{
    return (ksettle__permission){.group = "",
                                 .resource = config_maps ? "configmaps" : "secrets",
                                 .ns = self->ns,
                                 .verbs = "\"list\", \"watch\""};
}

static const ksettle_object *find_newest(const ksettle__watch *watch)
{
    const ksettle_object *newest = NULL;
    const ksettle_object *record;
    for (size_t cursor = 0;
         watch->synced && (record = ksettle_informer_next(watch->informer, &cursor));)
        if (ksettle__helm_revision(record) > (newest ? ksettle__helm_revision(newest) : 0))
            newest = record;
    return newest;
}

/* Whichever of the two first shows a record is the one that Helm uses. */
static void report_newest(records *self)
{
    ksettle__watch *secrets = &self->secrets.watch;
    ksettle__watch *config_maps = &self->config_maps.watch;
    const ksettle_object *newest = find_newest(secrets);
    if (newest) {
        ksettle__watch_stop(config_maps);
    } else if ((secrets->informer && !secrets->answered) ||
               (config_maps->informer && !config_maps->synced)) {
        return;
    } else if ((newest = find_newest(config_maps))) {
        self->in_config_maps = true;
        ksettle__watch_stop(secrets);
    } else if (secrets->informer && !secrets->synced) {
        if (self->denial)
            ksettle__watch_handle_error(secrets, self->denial, permission_for(self, false));
        return;
    }
    self->cluster->handler->on_helm_newest(self, newest);
}

static void on_change(ksettle__watch *watch, const ksettle_object *before,
                      const ksettle_object *after)
{
    (void)before;
    (void)after;
    if (watch->synced)
        report_newest(((ksettle__helm_watch *)watch)->records);
}

static void on_current(ksettle__watch *watch, bool first)
{
    (void)first;
    report_newest(((ksettle__helm_watch *)watch)->records);
}

static void on_error(ksettle__watch *watch, const ksettle_error *error)
{
    records *self = ((ksettle__helm_watch *)watch)->records;
    const bool config_maps = watch == &self->config_maps.watch;
    if (error->code != KSETTLE_EFORBIDDEN || watch->synced) {
        ksettle__watch_handle_error(watch, error, permission_for(self, config_maps));
        return;
    }
    if (config_maps) {
        ksettle__watch_stop(watch);
    } else {
        ksettle_error_free(self->denial);
        self->denial = ksettle_error_copy(error);
    }
    report_newest(self);
}

static void set_name(records *self, const char *ns, const char *name)
{
    ksettle__text_format(self->ns, sizeof self->ns, "%s", ns);
    ksettle__text_format(self->name, sizeof self->name, "%s", name);
}

int ksettle__helm_records_watch(records *self, const char *ns, const char *name,
                                ksettle_error **error)
{
    static const ksettle__watch_handler handler = {on_change, on_current, on_error};
    char selector[TEXT_SIZE];
    set_name(self, ns, name);
    ksettle__text_format(selector, sizeof selector, KSETTLE__HELM_SELECTOR, name);
    ksettle_informer_opts opts = {.namespaces = KSETTLE_LIST(ns),
                                  .label_selector = selector,
                                  .detail = KSETTLE_DETAIL_METADATA};
    ksettle__watch *const watches[] = {&self->secrets.watch, &self->config_maps.watch};
    int rc = 0;
    for (size_t i = 0; !rc && i < KSETTLE__COUNT(watches); i++) {
        opts.resource = i ? "configmaps.v1." : "secrets.v1.";
        watches[i]->handler = &handler;
        if (!(rc = ksettle__watch_start(watches[i], opts, error)))
            ksettle_informer_confirm(watches[i]->informer); /* the cache may be another gate's */
    }
    return rc;
}

void ksettle__helm_records_read(records *self, const char *ns, const char *name, uint32_t revision)
{
    end_read(self);
    set_name(self, ns, name);
    self->revision = revision;
    self->retry_ms = 0;
}

static void try_again(records *self, const ksettle_error *error)
{
    ksettle__cluster *cluster = self->cluster;
    const ksettle__permission permission = permission_for(self, self->in_config_maps);
    ksettle_error_free(self->error);
    self->error = ksettle_error_copy(error);
    self->retry_ms = ksettle__cluster_now(cluster) +
                     ksettle__backoff_ms(FIRST_RETRY_MS, LAST_RETRY_MS, self->failures++);
    ksettle__cluster_handle_error(cluster, error, NULL, &permission);
}

/* The items of a list do not name their kind. */
static void take_list(records *self, const ksettle_reply *reply)
{
    json_t *list = ksettle_reply_json(reply);
    json_t *record = json_array_get(json_object_get(list, "items"), 0);
    ksettle__helm_release release = {0};
    ksettle_error *error = NULL;
    if (!record)
        error = ksettle__error_new(KSETTLE_EPROTO,
                                   "revision %u of the Helm release %s/%s has no record",
                                   self->revision, self->ns, self->name);
    else if (json_object_set_new(record, "kind",
                                 json_string(self->in_config_maps ? "ConfigMap" : "Secret")))
        error = ksettle__error_nomem();
    else
        ksettle__helm_read(record, &release, &error);
    json_decref(list);
    /* A record that has just been removed is no fault: the watch, or the parent, is about to tell.
     */
    if (!record && self->failures < 3) {
        self->retry_ms = ksettle__cluster_now(self->cluster) +
                         ksettle__backoff_ms(FIRST_RETRY_MS, LAST_RETRY_MS, self->failures++);
    } else {
        end_read(self);
        self->cluster->handler->on_helm_record(self, error ? NULL : &release, error);
    }
    json_decref(release.objects);
    ksettle_error_free(error);
}

static void on_reply(ksettle_reply *reply, void *arg)
{
    records *self = arg;
    ksettle__cluster *cluster = self->cluster;
    self->request = NULL;
    cluster->helm_due_ms = 1;
    cluster->health_known = false;
    if (ksettle_reply_error(reply))
        try_again(self, ksettle_reply_error(reply));
    else
        take_list(self, reply);
    cluster->handler->on_turn_end(cluster);
}

/* It is a list of one, so that the permission to watch the records is enough. */
static void send_read(records *self)
{
    char selector[TEXT_SIZE];
    ksettle__text_format(selector, sizeof selector, "metadata.name=" KSETTLE__HELM_RECORD_NAME,
                         self->name, self->revision);
    ksettle_error *error = NULL;
    const ksettle_request_opts *opts = KSETTLE_OPTS(
        ksettle_request_opts, .verb = KSETTLE_LIST_PAGE,
        .resource = self->in_config_maps ? "configmaps.v1." : "secrets.v1.", .ns = self->ns,
        .params = KSETTLE_LIST("fieldSelector", selector), .on_reply = on_reply, .arg = self);
    if (ksettle_request_start(self->cluster->client, opts, &self->request, &error) == 0)
        return;
    try_again(self, error);
    ksettle_error_free(error);
}

uint64_t ksettle__helm_records_work(ksettle__cluster *cluster)
{
    const ksettle__vector *all = &cluster->helm_records;
    uint64_t next_ms = 0;
    size_t reading = 0;
    for (size_t i = 0; i < all->count; i++)
        reading += ((const records *)all->items[i])->request != NULL;
    for (size_t i = 0; i < all->count && reading < MOST_READS_AT_ONCE; i++) {
        records *self = all->items[i];
        if (self->revision && !self->request && self->retry_ms <= ksettle__cluster_now(cluster)) {
            send_read(self);
            reading++;
        }
        if (self->revision && !self->request && (!next_ms || self->retry_ms < next_ms))
            next_ms = self->retry_ms;
    }
    return next_ms;
}
