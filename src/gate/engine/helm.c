/*
 * Reads Helm's records, for a release that is a target or for a Flux HelmRelease.
 *
 * A release that is a target has its records watched as metadata. It is awaited while it is absent
 * or pending, and its newest record is read whole once it is deployed or has failed. A wait pins
 * the first revision that it sees. A HelmRelease says itself which record to read.
 * If it also lists its objects, the record is optional: the gate goes on without it.
 */
#include "gate/sources/helm.h"

#include "base/backoff.h"
#include "base/error.h"
#include "base/text.h"
#include "gate/engine/internal.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NAME_LENGTH = 53,
    FIRST_RETRY_MS = 250,
    LAST_RETRY_MS = 5000,
    MAX_READS_AT_ONCE = 4, /* each may be a megabyte */
    MAX_EMPTY_READS = 3,
    SELECTOR_SIZE = 2 * KSETTLE__NAME_SIZE,
};

typedef ksettle__helm_reader reader;

typedef struct record_watch {
    ksettle__gate_watch watch;
    reader *helm;
} record_watch;

static const char *label_of(const reader *helm, char out[KSETTLE__LABEL_SIZE])
{
    const ksettle__label_parts parts = {.kind = "the Helm release",
                                        .name = helm->name,
                                        .ns = helm->ns,
                                        .context = helm->context->name};
    return ksettle__label(out, KSETTLE__LABEL_PROSE, &parts);
}

/* The record has been read. */
static void settle(const reader *helm)
{
    ksettle__inventory *inventory = helm->inventory;
    char label[KSETTLE__LABEL_SIZE];
    inventory->state = KSETTLE__INVENTORY_LISTED;
    inventory->why[0] = '\0';
    if (helm->has_failed)
        ksettle__inventory_set(inventory, KSETTLE__INVENTORY_FAILED,
                               "%s has failed, at revision %u", label_of(helm, label),
                               helm->revision);
    else if (helm->was_rolled_back)
        ksettle__inventory_set(
            inventory, KSETTLE__INVENTORY_FAILED,
            "%s failed to upgrade, and Flux has rolled back; that is revision %u",
            label_of(helm, label), helm->revision);
}

/* Where the release to wait for is named, as by an image, the objects that have it are pinned. */
static bool pins_revision(const ksettle__gate_settings *settings)
{
    return settings->mode == KSETTLE_GATE_WAIT && !settings->follows && !settings->matcher_count;
}

/* `record` is NULL if the release has none. */
static void see_newest(reader *helm, const ksettle_object *record)
{
    ksettle__inventory *release = helm->inventory;
    ksettle__engine *engine = helm->context->engine;
    ksettle__helm_status status = KSETTLE__HELM_UNINSTALLED;
    uint32_t revision = 0;
    uint32_t identity = 0;
    if (record)
        status = ksettle__helm_status_of(record);
    const bool gone = status == KSETTLE__HELM_UNINSTALLING || status == KSETTLE__HELM_UNINSTALLED;
    if (!gone) {
        revision = ksettle__helm_revision(record);
        identity = ksettle__hash_text(ksettle_object_uid(record), 0);
    }
    const bool is_other = revision != helm->revision || identity != helm->record_identity;
    char label[KSETTLE__LABEL_SIZE];
    label_of(helm, label);

    assert(!release->parent);
    if (release->state >= KSETTLE__INVENTORY_SUPERSEDED)
        return;
    if (is_other && helm->revision && pins_revision(&engine->settings)) {
        if (revision > helm->revision)
            ksettle__inventory_set(release, KSETTLE__INVENTORY_SUPERSEDED,
                                   "%s was superseded: revision %u has followed %u", label,
                                   revision, helm->revision);
        else
            ksettle__inventory_set(release, KSETTLE__INVENTORY_DELETED,
                                   "%s was deleted during the wait", label);
        return;
    }
    helm->record_read &= !is_other;
    helm->revision = revision;
    helm->record_identity = identity;
    helm->has_failed = status == KSETTLE__HELM_FAILED;

    if (gone) {
        ksettle__inventory_list(release, NULL, "");
        ksettle__inventory_set(release, KSETTLE__INVENTORY_AWAITED, "%s does not exist", label);
    } else if (status != KSETTLE__HELM_DEPLOYED && status != KSETTLE__HELM_FAILED) {
        ksettle__inventory_set(release, KSETTLE__INVENTORY_AWAITED, "%s is %s, at revision %u",
                               label, ksettle__helm_status_name(status), revision);
    } else if (helm->record_read) {
        settle(helm);
    } else if (is_other || release->state != KSETTLE__INVENTORY_READING) {
        ksettle__inventory_set(release, KSETTLE__INVENTORY_READING, "%s has not been read", label);
    }
    if (release->state == KSETTLE__INVENTORY_AWAITED && engine->settings.mode != KSETTLE_GATE_ONCE)
        ksettle__notice(engine, "%s%s", release->why, gone ? " yet" : "");
}

static const ksettle_object *find_newest(ksettle__gate_watch *watch)
{
    const ksettle_object *newest = NULL;
    uint32_t revision = 0;
    if (!watch->channel.handle || !watch->synced)
        return NULL;
    const ksettle_object **records = ksettle__watch_objects(watch);
    for (size_t i = 0; records && records[i]; i++) {
        if (ksettle__helm_revision(records[i]) > revision) {
            newest = records[i];
            revision = ksettle__helm_revision(newest);
        }
    }
    free(records);
    return newest;
}

/* Whichever of the two watches first shows a record is the one that Helm uses. */
static void on_current(ksettle__gate_watch *watch, bool first)
{
    reader *helm = ((record_watch *)watch)->helm;
    ksettle__gate_watch *secrets = helm->secrets;
    ksettle__gate_watch *config_maps = helm->config_maps;
    const ksettle_object *newest = find_newest(secrets);
    (void)first;
    if (newest) {
        ksettle__watch_stop(config_maps);
    } else if ((secrets->channel.handle && !secrets->answered) ||
               (config_maps->channel.handle && !config_maps->synced)) {
        return;
    } else if ((newest = find_newest(config_maps))) {
        helm->in_config_maps = true;
        ksettle__watch_stop(secrets);
    } else if (secrets->channel.handle && !secrets->synced) {
        if (helm->denial)
            ksettle__watch_handle_error(secrets, helm->denial, NULL);
        return;
    }
    see_newest(helm, newest);
}

static void on_change(ksettle__gate_watch *watch, const ksettle_object *before,
                      const ksettle_object *after)
{
    (void)before;
    (void)after;
    if (watch->synced)
        on_current(watch, false);
}

static void on_error(ksettle__gate_watch *watch, const ksettle_error *error)
{
    reader *helm = ((record_watch *)watch)->helm;
    if (error->code != KSETTLE_EFORBIDDEN || watch->synced) {
        ksettle__watch_handle_error(watch, error, NULL);
        return;
    }
    if (watch == helm->config_maps) {
        ksettle__watch_stop(watch);
    } else {
        ksettle_error_free(helm->denial);
        helm->denial = ksettle_error_copy(error);
    }
    on_current(watch, false);
}

static int watch_records(reader *helm, const char *resource, const char *plural,
                         ksettle__gate_watch **out, ksettle_error **error)
{
    static const ksettle__watch_handler handler = {on_change, on_current, on_error, NULL};
    char selector[SELECTOR_SIZE];
    ksettle__text_format(selector, sizeof selector, KSETTLE__HELM_SELECTOR, helm->name);
    record_watch *self = malloc(sizeof *self);
    if (!self)
        return KSETTLE__NOMEM(error);
    *self = (record_watch){
        .watch = {.context = helm->context, .handler = &handler, .group = "", .plural = plural},
        .helm = helm};
    *out = &self->watch;
    const ksettle_informer_opts opts = {
        .resource = resource, .label_selector = selector, .detail = KSETTLE_DETAIL_METADATA};
    return ksettle__watch_start(&self->watch, helm->ns, opts, error);
}

int ksettle__helm_add(ksettle__context *context, const char *name, ksettle_error **error)
{
    if (!*name || strlen(name) > MAX_NAME_LENGTH ||
        name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-.")])
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "\"%s\" cannot be the name of a Helm release: it has up to %d "
                             "lower-case letters, digits, dashes and dots",
                             name, MAX_NAME_LENGTH);
    for (size_t i = 0; i < context->helm_releases.count; i++)
        if (strcmp(((const reader *)context->helm_releases.items[i])->name, name) == 0)
            return 0;

    ksettle__inventory *release = ksettle__inventory_new(context, NULL);
    if (!release || !ksettle__inventory_use_helm(release, context->ns, name))
        return KSETTLE__NOMEM(error);
    reader *helm = release->helm;
    char label[KSETTLE__LABEL_SIZE];
    ksettle__inventory_set(release, KSETTLE__INVENTORY_AWAITED, "%s has not been looked for",
                           label_of(helm, label));
    const int rc = watch_records(helm, "secrets.v1.", "secrets", &helm->secrets, error);
    if (rc)
        return rc;
    return watch_records(helm, "configmaps.v1.", "configmaps", &helm->config_maps, error);
}

static void end_read(reader *helm)
{
    ksettle__cancel(&helm->request);
    ksettle_error_free(helm->error);
    helm->error = NULL;
    helm->failures = 0;
    helm->retry_ms = 0;
    helm->context->health_known = false;
}

static void pause_reading(reader *helm)
{
    helm->retry_ms = helm->context->engine->now_ms +
                     ksettle__backoff_ms(FIRST_RETRY_MS, LAST_RETRY_MS, helm->failures++);
}

static void fail_read(reader *helm, const ksettle_error *error)
{
    const ksettle__permission permission = {.group = "",
                                            .resource =
                                                helm->in_config_maps ? "configmaps" : "secrets",
                                            .ns = helm->ns,
                                            .verbs = "\"list\", \"watch\""};
    pause_reading(helm);
    if (helm->is_optional && error->code == KSETTLE_EFORBIDDEN) {
        ksettle__notice_denial(helm->context, &permission,
                               "what Helm adds is not shown until it has finished");
        helm->retry_ms = KSETTLE__NO_TIME;
    }
    if (helm->is_optional)
        return;
    ksettle_error_free(helm->error);
    helm->error = ksettle_error_copy(error);
    ksettle__handle_error(helm->context, error, NULL, &permission);
}

/* `record` is an item of a list, which does not name its kind; or NULL. */
static void read_record(reader *helm, json_t *record)
{
    ksettle__inventory *inventory = helm->inventory;
    ksettle__helm_release release = {0};
    ksettle_error *error = NULL;
    if (!record)
        error = ksettle__error_new(KSETTLE_EPROTO,
                                   "revision %u of the Helm release %s/%s has no record",
                                   helm->revision, helm->ns, helm->name);
    else if (helm->in_config_maps && json_object_set_new(record, "kind", json_string("ConfigMap")))
        error = ksettle__error_nomem();
    else
        ksettle__helm_read(record, &release, &error);

    end_read(helm);
    if (error && helm->is_optional) {
        pause_reading(helm);
        helm->retry_ms = KSETTLE__NO_TIME;
        ksettle_error_free(error);
        return;
    }
    if (error)
        ksettle__inventory_fail(inventory, error);
    else
        ksettle__inventory_list(inventory, release.objects, *release.ns ? release.ns : helm->ns);
    helm->record_read = inventory->state == KSETTLE__INVENTORY_LISTED;
    helm->was_rolled_back = release.is_rollback && release.is_from_flux;
    if (inventory->parent) {
        ksettle__rejudge(inventory->parent);
    } else if (helm->record_read) {
        char label[KSETTLE__LABEL_SIZE];
        if (release.is_rollback && !release.is_from_flux)
            ksettle__notice(helm->context->engine, "revision %u of %s is a rollback",
                            helm->revision, label_of(helm, label));
        settle(helm);
    }
    json_decref(release.objects);
    ksettle_error_free(error);
}

static bool is_reading(const reader *helm)
{
    if (helm->inventory && helm->is_optional)
        return helm->revision && !helm->record_read;
    return helm->inventory && helm->inventory->state == KSETTLE__INVENTORY_READING;
}

static bool take_reply(ksettle__channel *channel, const ksettle__input *input)
{
    reader *helm = KSETTLE__CONTAINER(channel, reader, request);
    json_t *record = json_array_get(json_object_get(input->body, "items"), 0);
    helm->context->helm_due_ms = 0; /* another may have waited for its turn */
    helm->context->health_known = false;
    if (!is_reading(helm) || !helm->requested)
        return true;
    if (input->error)
        fail_read(helm, input->error);
    else if (!record && (helm->is_optional || helm->failures < MAX_EMPTY_READS))
        pause_reading(helm); /* it is yet to be made, or has just been removed */
    else
        read_record(helm, record);
    return true;
}

/* It is a list of one, so that the permission to watch the records is enough. */
static void send_read(reader *helm)
{
    char selector[SELECTOR_SIZE];
    ksettle__text_format(selector, sizeof selector, "metadata.name=" KSETTLE__HELM_RECORD_NAME,
                         helm->name, helm->revision);
    const ksettle_request_opts *opts =
        KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_LIST_PAGE,
                     .resource = helm->in_config_maps ? "configmaps.v1." : "secrets.v1.",
                     .ns = helm->ns, .params = KSETTLE_LIST("fieldSelector", selector));
    ksettle__cluster *cluster = helm->context->cluster;
    ksettle_error *error = NULL;
    helm->request = (ksettle__channel){.cluster = cluster, .take = take_reply};
    helm->requested = helm->revision;
    if (cluster->ops->request(&helm->request, opts, &error))
        fail_read(helm, error);
    ksettle_error_free(error);
}

static void free_reader(reader *helm)
{
    end_read(helm);
    ksettle_error_free(helm->denial);
    free(helm);
}

bool ksettle__helm_is_listing(const ksettle__context *context)
{
    for (size_t i = 0; i < context->helm_releases.count; i++) {
        const reader *helm = context->helm_releases.items[i];
        if (helm->inventory && helm->inventory->state == KSETTLE__INVENTORY_READING && !helm->error)
            return true;
    }
    return false;
}

void ksettle__helm_work(ksettle__context *context)
{
    const ksettle__engine *engine = context->engine;
    ksettle__vector *all = &context->helm_releases;
    size_t kept = 0;
    size_t reading = 0;
    for (size_t i = 0; i < all->count; i++) {
        reader *helm = all->items[i];
        if (!helm->inventory) {
            free_reader(helm);
            continue;
        }
        if (!is_reading(helm) || !helm->requested)
            end_read(helm);
        reading += helm->request.handle != NULL;
        all->items[kept++] = helm;
    }
    all->count = kept;

    context->helm_due_ms = KSETTLE__NO_TIME;
    for (size_t i = 0; i < all->count && reading < MAX_READS_AT_ONCE; i++) {
        reader *helm = all->items[i];
        if (!is_reading(helm) || helm->request.handle || engine->phase != KSETTLE__RUNNING)
            continue;
        if (helm->retry_ms <= engine->now_ms) {
            send_read(helm);
            reading++;
        }
        if (!helm->request.handle)
            context->helm_due_ms = KSETTLE__MIN(context->helm_due_ms, helm->retry_ms);
    }
}

void ksettle__helm_stop(ksettle__context *context)
{
    for (size_t i = 0; i < context->helm_releases.count; i++)
        end_read(context->helm_releases.items[i]);
}

void ksettle__helm_free(ksettle__context *context)
{
    for (size_t i = 0; i < context->helm_releases.count; i++)
        free_reader(context->helm_releases.items[i]);
    ksettle__vector_free(&context->helm_releases);
}
