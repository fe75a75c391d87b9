/* Finds the resources that a gate's kinds stand for, and keeps asking for those not served yet. */
#include "base/backoff.h"
#include "base/error.h"
#include "base/text.h"
#include "gate/gate.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_RETRY_MS = 250,
    LAST_RETRY_MS = 2000,
    LAST_WATCH_RETRY_MS = 10000,
    REMOVAL_MS = 1500,
};

/* The kind that already stands for the resource, in whatever version, or NULL. */
static ksettle__target_kind *find_twin(const ksettle__ledger *ledger,
                                       const ksettle_resource *resource)
{
    for (size_t i = 0; i < ledger->kinds.count; i++) {
        ksettle__target_kind *kind = ledger->kinds.items[i];
        if (kind->plural && strcmp(kind->plural, ksettle_resource_plural(resource)) == 0 &&
            strcmp(kind->group, ksettle_resource_group(resource)) == 0)
            return kind;
    }
    return NULL;
}

/* The kind that now has the items, or NULL without memory. */
static ksettle__target_kind *resolve(ksettle__ledger *ledger, ksettle__target_kind *kind,
                                     const ksettle_resource *resource)
{
    ksettle__target_kind *resolved = find_twin(ledger, resource);
    if (!resolved) {
        if (!ksettle__target_kind_describe(kind, ksettle_resource_api_version(resource),
                                           ksettle_resource_kind(resource)) ||
            !ksettle__text_copy(&kind->plural, ksettle_resource_plural(resource)))
            return NULL;
        kind->resource = resource;
        kind->namespaced = ksettle_resource_namespaced(resource);
        kind->detail = ksettle__target_kind_detail(kind, &ledger->settings, !ledger->selects);
        resolved = kind;
    }
    kind->resolved = true;
    kind->absent = kind->removable = false;
    kind->missed_since_ms = 0;
    ksettle__ledger_adopt(ledger, kind, resolved);
    return resolved;
}

bool ksettle__sources_miss(const ksettle_gate *gate, ksettle__target_kind *kind)
{
    const uint64_t now_ms = ksettle__gate_now(gate);
    if (!kind->missed_since_ms)
        kind->missed_since_ms = now_ms;
    return now_ms - kind->missed_since_ms >= REMOVAL_MS;
}

void ksettle__sources_mark_absent(ksettle_gate *gate, ksettle__target_kind *kind,
                                  const ksettle_error *error)
{
    if (!kind->absence && !ksettle__text_copy(&kind->absence, error->message)) {
        gate->ledger.out_of_memory = true;
        return;
    }
    kind->absent = true;
    for (ksettle_item *item = NULL; (item = ksettle__ledger_next(&gate->ledger, item));)
        if (item->kind == kind)
            ksettle__ledger_see_missing(&gate->ledger, item, ksettle__gate_now(gate));
}

static void take_resource(ksettle_gate *gate, ksettle__target_kind *kind,
                          const ksettle_resource *resource)
{
    ksettle_error *error = NULL;
    ksettle__target_kind *resolved = resolve(&gate->ledger, kind, resource);
    if (!resolved)
        gate->ledger.out_of_memory = true;
    else if (gate->phase == KSETTLE__PHASE_RUNNING &&
             ksettle__sources_cover(gate, resolved, &error))
        ksettle__gate_fail(gate, error);
}

static void take_failure(ksettle_gate *gate, ksettle__target_kind *kind, const ksettle_error *error)
{
    ksettle__sources *sources = &gate->sources;
    const ksettle__gate_settings *settings = &gate->ledger.settings;
    const bool watches = settings->mode == KSETTLE_GATE_WATCH;
    const bool absent = error->code == KSETTLE_ENOKIND;
    if (sources->retry_ms == KSETTLE__NO_TIME)
        sources->retry_ms =
            ksettle__gate_now(gate) +
            ksettle__backoff_ms(FIRST_RETRY_MS, watches ? LAST_WATCH_RETRY_MS : LAST_RETRY_MS,
                                sources->lookup_rounds++);
    if (!absent) {
        sources->lookup_error = ksettle_error_copy(error);
        kind->missed_since_ms = 0;
    }
    /* It is no use waiting for a kind to come, only to see its objects go. */
    const bool to_go = absent && settings->until_deleted;
    if (to_go && kind->removable && !ksettle__sources_miss(gate, kind))
        return;
    if (to_go && !kind->removable && settings->mode == KSETTLE_GATE_WAIT)
        ksettle__gate_fail(gate, ksettle_error_copy(error));
    else if (!to_go || !kind->removable)
        ksettle__gate_weigh_error(gate, error, NULL, NULL);
    if (absent)
        ksettle__sources_mark_absent(gate, kind, error);
}

/* All versions of a kind show the same objects, and a manifest may name one that is not served. */
static const ksettle_resource *find_other_version(ksettle_gate *gate,
                                                  const ksettle__target_kind *kind)
{
    const ksettle_resource *other = ksettle_resource_find(gate->client, kind->unversioned);
    if (other)
        ksettle__gate_notice(gate, "the cluster does not serve %s in %s, so it is read as %s",
                             kind->name, kind->api_version, ksettle_resource_api_version(other));
    return other;
}

static void on_resolved(const ksettle_resource *resource, const ksettle_error *error, void *arg)
{
    ksettle__target_kind *kind = arg;
    ksettle_gate *gate = ksettle__gate_of(kind);
    kind->resolving = false;
    if (gate->phase == KSETTLE__PHASE_RUNNING && !resource && error->code == KSETTLE_ENOKIND)
        resource = find_other_version(gate, kind);
    if (gate->phase == KSETTLE__PHASE_RUNNING) {
        ksettle_error_free(gate->sources.lookup_error);
        gate->sources.lookup_error = NULL;
        gate->sources.had_answer |= resource || error->code == KSETTLE_ENOKIND;
        if (resource)
            take_resource(gate, kind, resource);
        else
            take_failure(gate, kind, error);
        ksettle__gate_survey(gate);
    }
    ksettle__gate_release(gate);
}

static int look_up(ksettle_gate *gate, ksettle__target_kind *kind, ksettle_error **error)
{
    if (kind->resolved || kind->resolving)
        return 0;
    const int rc =
        ksettle_resource_resolve(gate->client, kind->spelling, on_resolved, kind, NULL, error);
    if (rc)
        return rc;
    kind->resolving = true;
    gate->holds++;
    return 0;
}

void ksettle__sources_retry(ksettle_gate *gate)
{
    if (ksettle__gate_now(gate) < gate->sources.retry_ms)
        return;
    gate->sources.retry_ms = KSETTLE__NO_TIME;
    for (size_t i = 0; i < gate->ledger.kinds.count; i++) {
        ksettle_error *error = NULL;
        if (look_up(gate, gate->ledger.kinds.items[i], &error))
            ksettle__gate_fail(gate, error);
    }
}

/* An informer checks its options when it starts, and sends nothing if it is closed at once. */
static int check_selection(const ksettle_gate *gate, ksettle_error **error)
{
    const ksettle__ledger *ledger = &gate->ledger;
    ksettle_informer *trial = NULL;
    const int rc = ksettle_informer_start(gate->client,
                                          KSETTLE_OPTS(ksettle_informer_opts, .resource = "pods",
                                                       .namespaces = KSETTLE_LIST(ledger->ns),
                                                       .label_selector = ledger->label_selector,
                                                       .field_selector = ledger->field_selector),
                                          &trial, error);
    ksettle_informer_close(trial);
    return rc;
}

/* Only built-in kinds have revisions, and those are known from the start. */
static int check_revision(const ksettle__ledger *ledger, const char *revision,
                          ksettle_error **error)
{
    if (!revision || strcmp(revision, "0") == 0)
        return 0;
    for (size_t i = 0; i < ledger->kinds.count; i++) {
        const ksettle__target_kind *kind = ledger->kinds.items[i];
        if (ksettle__revision_concerns(revision, kind->workload))
            return 0;
    }
    return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                         "no target can have the revision \"%s\": that of a Deployment or a "
                         "DaemonSet is a number, and that of a StatefulSet its updateRevision",
                         revision);
}

int ksettle__sources_start(ksettle_gate *gate, const ksettle_gate_opts *opts, ksettle_error **error)
{
    ksettle__sources *sources = &gate->sources;
    const ksettle__vector *kinds = &gate->ledger.kinds;
    sources->retry_ms = KSETTLE__NO_TIME;
    /* All spellings are resolved first, so that those of one kind share their watches. */
    for (size_t i = 0; i < kinds->count; i++) {
        ksettle__target_kind *kind = kinds->items[i];
        const ksettle_resource *resource = ksettle_resource_find(gate->client, kind->spelling);
        if (resource && !resolve(&gate->ledger, kind, resource))
            return KSETTLE__NOMEM(error);
    }
    int rc = check_revision(&gate->ledger, opts->revision, error);
    if (!rc && gate->ledger.selects)
        rc = check_selection(gate, error);
    for (size_t i = 0; !rc && i < kinds->count; i++) {
        ksettle__target_kind *kind = kinds->items[i];
        rc =
            kind->resource ? ksettle__sources_cover(gate, kind, error) : look_up(gate, kind, error);
    }
    return rc;
}
