/*
 * Asks a cluster about kinds: which resource each stands for, and whether it has a status.
 *
 * Kinds that are not served are asked for again in rounds, with a growing pause. Whether a custom
 * kind has a status is in OpenAPI, which any user may read. A document there covers one version of
 * a group and can have megabytes, so one is read at a time.
 */
#include "base/backoff.h"
#include "base/error.h"
#include "base/text.h"
#include "client/kube/catalog.h"
#include "gate/engine/internal.h"
#include "gate/sources/schema.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_RETRY_MS = 250,
    LAST_RETRY_MS = 2000,
    LAST_WATCH_RETRY_MS = 10 * 1000,
    LAST_SCHEMA_RETRY_MS = 30 * 1000,
    MAX_SCHEMA_TRIES = 12, /* a new definition takes a moment to be published */
    REMOVAL_MS = 1500,
    LOOKUPS_A_STEP = 500,
};

static bool is_wanted(const ksettle__gate_kind *kind)
{
    return kind->selected || kind->named;
}

static ksettle__kind_standing standing_of(const ksettle__gate_kind *kind)
{
    if (!is_wanted(kind))
        return KSETTLE__KIND_KNOWN;
    if (kind->absence && kind->settings->until_deleted && kind->removable)
        return KSETTLE__KIND_REMOVED;
    if (kind->absence)
        return KSETTLE__KIND_NOT_SERVED;
    return kind->resource ? KSETTLE__KIND_KNOWN : KSETTLE__KIND_UNKNOWN;
}

void ksettle__discovery_review(ksettle__gate_kind *kind)
{
    ksettle__context *context = kind->context;
    const ksettle__kind_standing standing = standing_of(kind);
    if (kind->standing == KSETTLE__KIND_KNOWN && standing != kind->standing && !kind->resource)
        context->discovery.due_ms = 0;
    assert(context->kinds_in[kind->standing] > 0);
    context->kinds_in[kind->standing]--;
    context->kinds_in[standing]++;
    kind->standing = standing;
}

bool ksettle__kind_stays_missing(ksettle__gate_kind *kind)
{
    const uint64_t now_ms = kind->context->engine->now_ms;
    if (!kind->missed_since_ms)
        kind->missed_since_ms = now_ms;
    return now_ms - kind->missed_since_ms >= REMOVAL_MS;
}

void ksettle__kind_set_absence(ksettle__gate_kind *kind, const ksettle_error *error, bool removed)
{
    ksettle__engine *engine = kind->context->engine;
    if (!error) {
        if (kind->absence)
            ksettle__kind_changed(kind);
        free(kind->absence);
        kind->absence = NULL;
        kind->removable = false;
        kind->missed_since_ms = 0;
        return;
    }
    if (!kind->absence && !ksettle__text_copy(&kind->absence, error->message)) {
        engine->out_of_memory = true;
        return;
    }
    kind->removable |= removed;
    ksettle__kind_changed(kind);
    if (!kind->resource) {
        KSETTLE__RING_EACH (link, &kind->unwatched)
            ksettle__observe_absence(ksettle__target_of(link)->item);
        return;
    }
    EACH_ITEM (item, engine)
        if (item->subject.kind == kind)
            ksettle__observe_absence(item);
}

static void take_resource(ksettle__gate_kind *kind, const ksettle__resource *resource)
{
    ksettle__kind_set_absence(kind, NULL, false);
    if (*kind->api_version && strcmp(kind->api_version, resource->api_version) != 0)
        ksettle__context_notice(kind->context,
                                "the cluster does not serve %s in %s, so it is read as %s",
                                kind->name, kind->api_version, resource->api_version);
    ksettle__gate_kind *resolved = ksettle__kind_resolve(kind, resource);
    if (resolved)
        ksettle__targets_move(kind, resolved);
    else
        kind->context->engine->out_of_memory = true;
}

/* No resource has a category's name, so its look-up has read all of discovery. */
static void take_category(ksettle__gate_kind *category)
{
    ksettle__context *context = category->context;
    const ksettle__resource *resource;
    category->selected = false;
    ksettle__kind_changed(category);
    for (size_t i = 0; (resource = context->cluster->ops->discovered_at(context->cluster, i));
         i++) {
        const ksettle__spelling *spelling = NULL;
        if (resource->in_all)
            spelling = ksettle__kinds_spell(context, resource->name, "", NULL);
        if (spelling && !spelling->kind->selected)
            ksettle__targets_select(spelling->kind);
    }
}

static void take_failure(ksettle__gate_kind *kind, const ksettle_error *error)
{
    ksettle__context *context = kind->context;
    const ksettle__gate_settings *settings = kind->settings;
    const bool watches = settings->mode == KSETTLE_GATE_WATCH;
    if (context->discovery.due_ms == KSETTLE__NO_TIME)
        context->discovery.due_ms =
            context->engine->now_ms +
            ksettle__backoff_ms(FIRST_RETRY_MS, watches ? LAST_WATCH_RETRY_MS : LAST_RETRY_MS,
                                context->discovery.rounds++);
    if (error->code != KSETTLE_ENOKIND) {
        context->discovery.error = ksettle_error_copy(error);
        kind->missed_since_ms = 0;
        ksettle__handle_error(context, error, NULL, NULL);
        return;
    }
    if (!kind->selected && ksettle__targets_do_without(&kind->unwatched, false))
        return;
    if (settings->until_deleted && kind->removable) {
        if (!ksettle__kind_stays_missing(kind))
            return;
    } else if (settings->until_deleted && settings->mode == KSETTLE_GATE_WAIT) {
        /* It is no use waiting for a kind to come, only to see its objects go. */
        ksettle__end_in_error(context, ksettle_error_copy(error));
    } else if (!kind->absence) {
        ksettle__handle_error(context, error, NULL, NULL);
    }
    ksettle__kind_set_absence(kind, error, false);
}

static bool take_lookup(ksettle__channel *channel, const ksettle__input *input)
{
    ksettle__gate_kind *kind = KSETTLE__CONTAINER(channel, ksettle__gate_kind, lookup);
    ksettle__context *context = kind->context;
    const ksettle__resource *resource = input->resource;
    const bool absent = input->error && input->error->code == KSETTLE_ENOKIND;
    assert(!input->resource != !input->error);
    ksettle_error_free(context->discovery.error);
    context->discovery.error = NULL;
    context->discovery.had_answer |= resource || absent;

    /* All versions of a kind show the same objects, and a manifest may name one that is gone. */
    if (absent)
        resource = channel->cluster->ops->find_resource(channel->cluster, kind->unversioned);
    if (kind->is_category && (absent || resource))
        take_category(kind);
    else if (resource)
        take_resource(kind, resource);
    else
        take_failure(kind, input->error);
    return true;
}

static void look_up_kinds(ksettle__context *context)
{
    ksettle__cluster *cluster = context->cluster;
    ksettle_error *error = NULL;
    const size_t end = KSETTLE__MIN(context->kinds.count, context->discovery.next + LOOKUPS_A_STEP);
    while (!error && context->discovery.next < end) {
        ksettle__gate_kind *kind = context->kinds.items[context->discovery.next++];
        if (kind->resource || kind->lookup.handle || !is_wanted(kind))
            continue;
        kind->lookup = (ksettle__channel){.cluster = cluster, .take = take_lookup};
        if (cluster->ops->look_up(&kind->lookup, kind->spelling->text, &error))
            ksettle__end_in_error(context, error);
    }
    if (context->discovery.next == context->kinds.count) {
        context->discovery.next = 0;
        context->discovery.due_ms = KSETTLE__NO_TIME;
    }
}

static void set_schema(ksettle__gate_kind *kind, ksettle__kind_schema schema)
{
    kind->schema = schema;
    EACH_ITEM (item, kind->context->engine)
        if (item->subject.kind == kind && item->subject.object)
            ksettle__rejudge(item, false);
}

static bool take_schemas(ksettle__channel *channel, const ksettle__input *input)
{
    ksettle__context *context = KSETTLE__CONTAINER(channel, ksettle__context, schemas.request);
    ksettle__vector *wanted = &context->schemas.wanted;
    const bool forbidden = input->error && input->error->code == KSETTLE_EFORBIDDEN;
    for (size_t i = wanted->count; context->engine->phase == KSETTLE__RUNNING && i-- > 0;) {
        ksettle__gate_kind *kind = wanted->items[i];
        if (strcmp(kind->api_version, context->schemas.asked->api_version) != 0)
            continue;
        const ksettle__schema schema = ksettle__schema_of(input->body, kind->resource);
        kind->schema_retry_ms =
            context->engine->now_ms +
            ksettle__backoff_ms(FIRST_RETRY_MS, LAST_SCHEMA_RETRY_MS, kind->schema_tries++);
        if (schema == KSETTLE__SCHEMA_UNKNOWN && kind->schema_tries < MAX_SCHEMA_TRIES &&
            !forbidden)
            continue;
        ksettle__vector_remove(wanted, kind);
        set_schema(kind, schema == KSETTLE__SCHEMA_NO_STATUS ? KSETTLE__KIND_NO_STATUS
                                                             : KSETTLE__KIND_HAS_STATUS);
    }
    return true;
}

/* Returns when the next request is due. */
static uint64_t ask_for_schemas(ksettle__context *context)
{
    const ksettle__vector *wanted = &context->schemas.wanted;
    if (context->schemas.request.handle || !wanted->count)
        return KSETTLE__NO_TIME;
    const ksettle__gate_kind *next = wanted->items[0];
    for (size_t i = 1; i < wanted->count; i++) {
        const ksettle__gate_kind *kind = wanted->items[i];
        if (kind->schema_retry_ms < next->schema_retry_ms)
            next = kind;
    }
    if (next->schema_retry_ms > context->engine->now_ms)
        return next->schema_retry_ms;

    char path[600];
    ksettle_error *error = NULL;
    ksettle__text_format(path, sizeof path, "/openapi/v3/apis/%s", next->api_version);
    context->schemas.asked = next;
    context->schemas.request =
        (ksettle__channel){.cluster = context->cluster, .take = take_schemas};
    if (context->cluster->ops->request(&context->schemas.request,
                                       KSETTLE_OPTS(ksettle_request_opts, .path = path), &error))
        ksettle__end_in_error(context, error);
    return KSETTLE__NO_TIME;
}

uint64_t ksettle__discovery_work(ksettle__context *context)
{
    if (context->engine->now_ms >= context->discovery.due_ms)
        look_up_kinds(context);
    const uint64_t schemas_due_ms = ask_for_schemas(context);
    return KSETTLE__MIN(context->discovery.due_ms, schemas_due_ms);
}

void ksettle__discovery_stop(ksettle__context *context)
{
    for (size_t i = 0; i < context->kinds.count; i++)
        ksettle__cancel(&((ksettle__gate_kind *)context->kinds.items[i])->lookup);
    ksettle__cancel(&context->schemas.request);
    context->schemas.wanted.count = 0;
}
