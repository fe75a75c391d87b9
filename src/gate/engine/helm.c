/*
 * Reads Helm's records, for a release that is a target or for a Flux HelmRelease.
 *
 * A release that is a target has its records watched as metadata. It is awaited while it is absent
 * or pending, and its newest record is read whole once it is deployed or has failed. A wait pins
 * the first revision that it sees. A HelmRelease says itself which record to read.
 * If it also lists its objects, the record is optional: the gate goes on without it.
 *
 * Records that are due together in one namespace are first asked for in one list, by the labels of
 * their releases. Any that this does not bring is then asked for by name.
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
    MAX_READS_AT_ONCE = 4,
    RECORDS_A_READ = 10, /* each may be a megabyte */
    MAX_EMPTY_READS = 3,
    SELECTOR_SIZE = 2 * KSETTLE__NAME_SIZE,
};

typedef struct record_watch {
    ksettle__gate_watch watch;
    ksettle__inventory *release;
} record_watch;

static const char *label_of(const ksettle__inventory *release, char out[KSETTLE__LABEL_SIZE])
{
    const ksettle__label_parts parts = {.kind = "the Helm release",
                                        .name = release->helm.record.name,
                                        .ns = release->helm.record.ns,
                                        .context = release->context->name};
    return ksettle__label(out, KSETTLE__LABEL_PROSE, &parts);
}

/* The record has been read. */
static void settle(ksettle__inventory *release)
{
    const ksettle__helm_record *record = &release->helm.record;
    char label[KSETTLE__LABEL_SIZE];
    release->state = KSETTLE__INVENTORY_LISTED;
    release->why[0] = '\0';
    if (record->has_failed)
        ksettle__inventory_set(release, KSETTLE__INVENTORY_FAILED, "%s has failed, at revision %u",
                               label_of(release, label), record->revision);
    else if (release->helm.was_rolled_back)
        ksettle__inventory_set(
            release, KSETTLE__INVENTORY_FAILED,
            "%s failed to upgrade, and Flux has rolled back; that is revision %u",
            label_of(release, label), record->revision);
}

/* Where the release to wait for is named, as by an image, the objects that have it are pinned. */
static bool pins_revision(const ksettle__gate_settings *settings)
{
    return settings->mode == KSETTLE_GATE_WAIT && !settings->follows && !settings->matcher_count;
}

/* `record` is NULL if the release has none. */
static void see_newest(ksettle__inventory *release, const ksettle_object *record)
{
    ksettle__helm_reader *helm = &release->helm;
    ksettle__engine *engine = release->context->engine;
    const char *status = "uninstalled";
    if (record)
        status = ksettle__text_or(ksettle_object_label(record, "status"), "unknown");
    const bool gone = ksettle__text_starts_with(status, "uninstall");
    const uint32_t revision = gone ? 0 : ksettle__helm_revision(record);
    const uint32_t identity = gone ? 0 : ksettle__hash_text(ksettle_object_uid(record), 0);
    const bool is_other = revision != helm->record.revision || identity != helm->record_identity;
    char label[KSETTLE__LABEL_SIZE];
    label_of(release, label);

    assert(!release->parent);
    if (release->state >= KSETTLE__INVENTORY_SUPERSEDED)
        return;
    if (is_other && helm->record.revision && pins_revision(&engine->settings)) {
        if (revision > helm->record.revision)
            ksettle__inventory_set(release, KSETTLE__INVENTORY_SUPERSEDED,
                                   "%s was superseded: revision %u has followed %u", label,
                                   revision, helm->record.revision);
        else
            ksettle__inventory_set(release, KSETTLE__INVENTORY_DELETED,
                                   "%s was deleted during the wait", label);
        return;
    }
    helm->record_read &= !is_other;
    helm->record.revision = revision;
    helm->record_identity = identity;
    helm->record.has_failed = strcmp(status, "failed") == 0;

    if (gone) {
        ksettle__inventory_list(release, NULL, "");
        ksettle__inventory_set(release, KSETTLE__INVENTORY_AWAITED, "%s does not exist", label);
    } else if (strcmp(status, "deployed") != 0 && !helm->record.has_failed) {
        ksettle__inventory_set(release, KSETTLE__INVENTORY_AWAITED, "%s is %s, at revision %u",
                               label, status, revision);
    } else if (helm->record_read) {
        settle(release);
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
    ksettle__helm_reader *helm = &((record_watch *)watch)->release->helm;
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
    see_newest(((record_watch *)watch)->release, newest);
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
    ksettle__helm_reader *helm = &((record_watch *)watch)->release->helm;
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

static int watch_records(ksettle__inventory *release, const char *resource, const char *plural,
                         ksettle__gate_watch **out, ksettle_error **error)
{
    static const ksettle__watch_handler handler = {on_change, on_current, on_error, NULL};
    char selector[SELECTOR_SIZE];
    ksettle__text_format(selector, sizeof selector, "owner=helm,name=%s",
                         release->helm.record.name);
    record_watch *self = malloc(sizeof *self);
    if (!self)
        return KSETTLE__NOMEM(error);
    *self = (record_watch){
        .watch = {.context = release->context, .handler = &handler, .group = "", .plural = plural},
        .release = release};
    *out = &self->watch;
    const ksettle_informer_opts opts = {
        .resource = resource, .label_selector = selector, .detail = KSETTLE_DETAIL_METADATA};
    return ksettle__watch_start(&self->watch, release->helm.record.ns, opts, error);
}

int ksettle__helm_add(ksettle__context *context, const char *name, ksettle_error **error)
{
    if (!*name || strlen(name) > MAX_NAME_LENGTH ||
        name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-.")])
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "\"%s\" cannot be the name of a Helm release: it has up to %d "
                             "lower-case letters, digits, dashes and dots",
                             name, MAX_NAME_LENGTH);
    for (size_t i = 0; i < context->helm_releases.count; i++) {
        const ksettle__inventory *known = context->helm_releases.items[i];
        if (strcmp(known->helm.record.name, name) == 0)
            return 0;
    }
    ksettle__inventory *release = calloc(1, sizeof *release);
    if (!release || !ksettle__vector_push(&context->engine->releases, release)) {
        free(release);
        return KSETTLE__NOMEM(error);
    }
    release->context = context;
    if (!ksettle__vector_push(&context->helm_releases, release))
        return KSETTLE__NOMEM(error);

    ksettle__helm_reader *helm = &release->helm;
    char label[KSETTLE__LABEL_SIZE];
    ksettle__text_format(helm->record.ns, sizeof helm->record.ns, "%s", context->ns);
    ksettle__text_format(helm->record.name, sizeof helm->record.name, "%s", name);
    ksettle__inventory_set(release, KSETTLE__INVENTORY_AWAITED, "%s has not been looked for",
                           label_of(release, label));
    const int rc = watch_records(release, "secrets.v1.", "secrets", &helm->secrets, error);
    if (rc)
        return rc;
    return watch_records(release, "configmaps.v1.", "configmaps", &helm->config_maps, error);
}

/* Reading a record. */

static void pause_reading(ksettle__inventory *release)
{
    release->helm.retry_ms =
        release->context->engine->now_ms +
        ksettle__backoff_ms(FIRST_RETRY_MS, LAST_RETRY_MS, release->helm.failures++);
}

static void fail_read(ksettle__inventory *release, const ksettle_error *error)
{
    ksettle__helm_reader *helm = &release->helm;
    const char *plural = helm->in_config_maps ? "configmaps" : "secrets";
    const ksettle__permission permission = {"", plural, helm->record.ns, "\"list\", \"watch\"",
                                            NULL};
    pause_reading(release);
    if (!helm->is_optional) {
        ksettle_error_free(helm->error);
        helm->error = ksettle_error_copy(error);
        ksettle__handle_error(release->context, error, NULL, &permission);
    } else if (error->code == KSETTLE_EFORBIDDEN) {
        ksettle__notice_denial(release->context, &permission,
                               "what Helm adds is not shown until it has finished");
        helm->retry_ms = KSETTLE__NO_TIME;
    }
}

static void take_release(ksettle__inventory *release, const ksettle__helm_release *read)
{
    ksettle__helm_reader *helm = &release->helm;
    char label[KSETTLE__LABEL_SIZE];
    ksettle__inventory_end_read(release);
    ksettle__inventory_list(release, read->objects, ksettle__text_or(read->ns, helm->record.ns));
    helm->record_read = release->state == KSETTLE__INVENTORY_LISTED;
    helm->was_rolled_back = read->is_rollback && read->is_from_flux;
    if (release->parent || !helm->record_read)
        return;
    if (read->is_rollback && !read->is_from_flux)
        ksettle__notice(release->context->engine, "revision %u of %s is a rollback",
                        helm->record.revision, label_of(release, label));
    settle(release);
}

/* `record` may be NULL. */
static void read_record(ksettle__inventory *release, const json_t *record)
{
    ksettle__helm_reader *helm = &release->helm;
    ksettle__helm_release read = {0};
    ksettle_error *error = NULL;
    if (record)
        ksettle__helm_read(record, !helm->in_config_maps, &read, &error);
    else
        error = ksettle__error_new(KSETTLE_EPROTO,
                                   "revision %u of the Helm release %s/%s has no record",
                                   helm->record.revision, helm->record.ns, helm->record.name);
    if (!error) {
        take_release(release, &read);
    } else if (helm->is_optional) {
        helm->failures++;
        helm->retry_ms = KSETTLE__NO_TIME;
    } else {
        ksettle__inventory_fail(release, error);
    }
    if (release->parent)
        ksettle__rejudge(release->parent, false);
    json_decref(read.objects);
    ksettle_error_free(error);
}

static bool is_reading(const ksettle__inventory *release)
{
    if (release->helm.is_optional)
        return !release->helm.record_read;
    return release->state == KSETTLE__INVENTORY_READING;
}

static bool take_reply(ksettle__channel *channel, const ksettle__input *input)
{
    ksettle__inventory *release = KSETTLE__CONTAINER(channel, ksettle__inventory, helm.request);
    const json_t *record = json_array_get(json_object_get(input->body, "items"), 0);
    assert(is_reading(release));
    if (input->error)
        fail_read(release, input->error);
    else if (!record && (release->helm.is_optional || release->helm.failures < MAX_EMPTY_READS))
        pause_reading(release); /* it is yet to be made, or has just been removed */
    else
        read_record(release, record);
    return true;
}

static const char *record_name(const ksettle__inventory *release, char out[SELECTOR_SIZE])
{
    ksettle__text_format(out, SELECTOR_SIZE, "sh.helm.release.v1.%s.v%u", release->helm.record.name,
                         release->helm.record.revision);
    return out;
}

static bool take_list(ksettle__channel *channel, const ksettle__input *input)
{
    const ksettle__inventory *first = KSETTLE__CONTAINER(channel, ksettle__inventory, helm.request);
    ksettle__context *context = first->context;
    const json_t *records = json_object_get(input->body, "items");
    for (size_t i = 0; i < context->helm_releases.count; i++) {
        ksettle__inventory *release = context->helm_releases.items[i];
        char name[SELECTOR_SIZE];
        if (release->helm.list != first->helm.list || !is_reading(release))
            continue;
        release->helm.retry_ms = 0;
        record_name(release, name);
        for (size_t j = 0; j < json_array_size(records); j++)
            if (ksettle__json_text_is(json_array_get(records, j), "metadata.name", name))
                read_record(release, json_array_get(records, j));
    }
    return true;
}

static bool may_join_list(const ksettle__inventory *release, const char *ns)
{
    const ksettle__helm_reader *helm = &release->helm;
    return release->parent && release->state == KSETTLE__INVENTORY_READING && !helm->list &&
           !helm->failures && !helm->request.handle && strcmp(helm->record.ns, ns) == 0;
}

/* False unless it has asked for the record together with others. */
static bool send_list(ksettle__inventory *first)
{
    ksettle__context *context = first->context;
    const char *ns = first->helm.record.ns;
    ksettle__buffer selector = {0};
    size_t count = 0;
    if (!may_join_list(first, ns))
        return false;
    context->helm_lists++;
    ksettle__buffer_puts(&selector, "owner=helm,status!=superseded,name in ");
    for (size_t i = 0; i < context->helm_releases.count && count < RECORDS_A_READ; i++) {
        ksettle__inventory *release = context->helm_releases.items[i];
        if (!may_join_list(release, ns))
            continue;
        ksettle__buffer_printf(&selector, "%c%s", count++ ? ',' : '(', release->helm.record.name);
        release->helm.list = context->helm_lists;
        release->helm.retry_ms = context->engine->now_ms + LAST_RETRY_MS; /* if it is cancelled */
    }
    first->helm.request = (ksettle__channel){.cluster = context->cluster, .take = take_list};
    if (count > 1 && ksettle__buffer_putc(&selector, ')'))
        context->cluster->ops->request(
            &first->helm.request,
            KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_LIST_PAGE, .resource = "secrets.v1.",
                         .ns = ns, .params = KSETTLE_LIST("labelSelector", selector.data)),
            NULL);
    ksettle__buffer_free(&selector);
    return first->helm.request.handle != NULL;
}

static void send_read(ksettle__inventory *release)
{
    ksettle__helm_reader *helm = &release->helm;
    char name[SELECTOR_SIZE];
    ksettle_error *error = NULL;
    if (send_list(release))
        return;
    helm->request = (ksettle__channel){.cluster = release->context->cluster, .take = take_reply};
    if (ksettle__request_config(&helm->request, !helm->in_config_maps, helm->record.ns,
                                record_name(release, name), &error))
        fail_read(release, error);
    ksettle_error_free(error);
}

bool ksettle__helm_is_listing(const ksettle__context *context)
{
    for (size_t i = 0; i < context->helm_releases.count; i++) {
        const ksettle__inventory *release = context->helm_releases.items[i];
        if (release->state == KSETTLE__INVENTORY_READING && !release->helm.error)
            return true;
    }
    return false;
}

uint64_t ksettle__helm_work(ksettle__context *context)
{
    const ksettle__engine *engine = context->engine;
    const ksettle__vector *all = &context->helm_releases;
    size_t reading = 0;
    for (size_t i = 0; i < all->count; i++)
        reading += ((const ksettle__inventory *)all->items[i])->helm.request.handle != NULL;

    uint64_t due_ms = KSETTLE__NO_TIME;
    for (size_t i = 0; i < all->count && reading < MAX_READS_AT_ONCE; i++) {
        ksettle__inventory *release = all->items[i];
        const ksettle__helm_reader *helm = &release->helm;
        if (!is_reading(release) || helm->request.handle || engine->phase != KSETTLE__RUNNING)
            continue;
        if (helm->retry_ms <= engine->now_ms) {
            send_read(release);
            reading++;
        }
        if (!helm->request.handle)
            due_ms = KSETTLE__MIN(due_ms, helm->retry_ms);
    }
    return due_ms;
}
