/*
 * What all of a gate's watches have in common.
 *
 * A watch has first not answered, and is then synced or failing. It is usable while it is synced
 * and fresh. One that the gate can do without is given up once it is forbidden.
 *
 * The client shares a cache among informers, and it may be behind what the user wrote just now. So
 * the first list of a watch of targets counts only once the server has confirmed it. For a new
 * cache that takes no request.
 */
#include "base/error.h"
#include "base/text.h"
#include "gate/engine/internal.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static void take_list(ksettle__gate_watch *watch)
{
    const bool first = !watch->synced;
    watch->synced = watch->answered = true;
    watch->handler->on_current(watch, first);
}

/* The watch has skipped states, so nothing is known to have been ready until now. */
static void take_gap(const ksettle__gate_watch *watch)
{
    ksettle__engine *engine = watch->context->engine;
    if (!watch->synced || (watch->is_optional && !watch->unconfirmed))
        return;
    engine->needs_confirmation = engine->had_gap = true;
    engine->ready_since_ms = KSETTLE__NO_TIME;
    engine->confirmation = KSETTLE__UNCONFIRMED;
    if (engine->coverage != KSETTLE__COVERAGE_NONE || engine->too_soon)
        ksettle__timers_restart_settling(engine);
}

static bool take(ksettle__channel *channel, const ksettle__input *input)
{
    ksettle__gate_watch *watch = KSETTLE__CONTAINER(channel, ksettle__gate_watch, channel);
    assert(channel->handle);
    if (input->type == KSETTLE__INPUT_CHANGE) {
        watch->handler->on_change(watch, input->before, input->after);
        return watch->synced;
    }
    switch (input->type) {
    case KSETTLE__INPUT_LISTED:
        if (watch->synced || !watch->unconfirmed)
            take_list(watch);
        break;
    case KSETTLE__INPUT_CONFIRMED:
        watch->unconfirmed = false;
        if (!watch->synced)
            take_list(watch);
        break;
    case KSETTLE__INPUT_FRESH:
        if (watch->synced) {
            watch->refusals = 0;
            watch->handler->on_current(watch, false);
        }
        break;
    case KSETTLE__INPUT_GAP:
        take_gap(watch);
        return false; /* the change that it found comes next */
    case KSETTLE__INPUT_ERROR:
        if (input->error->code == KSETTLE_EOBJECT) /* its verdict tells of it */
            return false;
        watch->answered = true;
        watch->handler->on_error(watch, input->error);
        break;
    default:
        assert(input->type == KSETTLE__INPUT_STALE);
        break;
    }
    return true;
}

static void confirm(ksettle__gate_watch *watch)
{
    watch->unconfirmed = true;
    watch->channel.cluster->ops->confirm(&watch->channel);
}

int ksettle__watch_start(ksettle__gate_watch *watch, const char *ns, ksettle_informer_opts opts,
                         ksettle_error **error)
{
    ksettle__context *context = watch->context;
    watch->channel = (ksettle__channel){
        .cluster = context->cluster, .filters_by_name = watch->kind != NULL, .take = take};
    ksettle__ring_append(&context->watches, &watch->link);
    context->target_watch_count += watch->kind != NULL;
    if (!ksettle__text_copy(&watch->ns, ns))
        return KSETTLE__NOMEM(error);
    if (context->engine->phase == KSETTLE__DONE)
        return 0;

    /* Only a wait can make up for a cache that is behind, by confirming it before it passes. */
    watch->channel.is_shared = context->cluster->shares_watches && watch->is_evidence && *ns &&
                               context->engine->settings.mode == KSETTLE_GATE_WAIT;
    context->engine->needs_confirmation |= watch->channel.is_shared;
    /* A gate that ends confirms what it relies on before it passes. */
    watch->channel.bounds_lag =
        context->engine->settings.mode == KSETTLE_GATE_WATCH && !watch->is_optional;

    const char *const namespaces[] = {ns, NULL};
    opts.size = sizeof opts;
    opts.namespaces = *ns ? namespaces : NULL;
    const int rc =
        context->cluster->ops->watch(&watch->channel, &opts, watch->handler->keeps, error);
    if (!rc && !watch->is_evidence)
        confirm(watch);
    return rc;
}

void ksettle__watch_stop(ksettle__gate_watch *watch)
{
    ksettle__cancel(&watch->channel);
    watch->unconfirmed = false;
}

void ksettle__watch_clear_backlog(ksettle__gate_watch *watch)
{
    for (size_t i = 0; i < watch->backlog.count; i++)
        ksettle_object_unref(watch->backlog.items[i]);
    ksettle__vector_free(&watch->backlog);
    watch->taken = 0;
}

void ksettle__watch_free(ksettle__gate_watch *watch)
{
    if (!watch)
        return;
    ksettle__watch_stop(watch);
    ksettle__watch_clear_backlog(watch);
    ksettle__ring_remove(&watch->link);
    watch->context->target_watch_count -= watch->kind != NULL;
    free(watch->ns);
    free(watch);
}

bool ksettle__watch_spans_namespaces(const ksettle__gate_watch *watch)
{
    return strcmp(watch->ns, KSETTLE_ALL_NAMESPACES) == 0;
}

ksettle__watch_health ksettle__watch_get_health(const ksettle__gate_watch *watch)
{
    if (!watch->channel.handle)
        return (ksettle__watch_health){0};
    return watch->channel.cluster->ops->health(&watch->channel);
}

bool ksettle__watch_usable(const ksettle__gate_watch *watch)
{
    return watch->synced && ksettle__watch_get_health(watch).fresh;
}

const ksettle_object **ksettle__watch_objects(ksettle__gate_watch *watch)
{
    const ksettle_object **objects = NULL;
    ksettle_error *error = NULL;
    assert(watch->channel.handle);
    if (watch->channel.cluster->ops->list_cache(&watch->channel, &objects, &error))
        ksettle__end_in_error(watch->context, error);
    return objects;
}

void ksettle__watch_handle_error(ksettle__gate_watch *watch, const ksettle_error *error,
                                 const char *const *names)
{
    ksettle__permission permission = {.group = watch->group,
                                      .resource = watch->plural,
                                      .verbs = "\"list\", \"watch\"",
                                      .names = names};
    if (*watch->ns && !ksettle__watch_spans_namespaces(watch))
        permission.ns = watch->ns;

    if (!watch->loss || error->code == KSETTLE_ENOMEM) {
        ksettle__handle_error(watch->context, error, watch->synced ? &watch->refusals : NULL,
                              &permission);
    } else if (ksettle__may_be_starting(watch->context, error)) {
        return;
    } else if (error->code == KSETTLE_EFORBIDDEN &&
               (!watch->synced || ++watch->refusals > KSETTLE__MAX_REFUSALS)) {
        ksettle__watch_stop(watch);
        if (*watch->loss)
            ksettle__notice_denial(watch->context, &permission, watch->loss);
    } else if (!watch->synced) {
        if (ksettle__error_is_absence(error)) /* some servers have custom resources and no pods */
            ksettle__watch_stop(watch);
        if (*watch->loss)
            ksettle__context_notice(watch->context, "cannot read %s, so %s: %s", watch->plural,
                                    watch->loss, error->message);
    }
}

size_t ksettle__watches_confirm(ksettle__context *context)
{
    size_t count = 0;
    KSETTLE__RING_EACH (link, &context->watches) {
        ksettle__gate_watch *watch = ksettle__watch_of(link);
        if (!watch->channel.handle || !watch->synced || watch->only_explains ||
            (watch->is_evidence && !watch->users))
            continue;
        if (!watch->is_optional || ksettle__watch_usable(watch)) {
            confirm(watch);
            count++;
        }
    }
    return count;
}
