#include "core/mirror.h"

#include "base/error.h"
#include "base/macros.h"

void ksettle__mirror_init(ksettle__mirror *mirror, const ksettle__mirror_opts *opts)
{
    *mirror = (ksettle__mirror){
        .sieve = opts->sieve, .shard = opts->shard, .shard_count = opts->shard_count};
    ksettle__reflector_init(&mirror->reflector, &opts->reflector);
}

static void end_attempt(ksettle__mirror *mirror)
{
    if (mirror->reader)
        ksettle__reader_free(mirror->reader);
    mirror->reader = NULL;
    mirror->state = KSETTLE__MIRROR_IDLE;
}

void ksettle__mirror_free(ksettle__mirror *mirror)
{
    end_attempt(mirror);
    ksettle_object_unref(mirror->reported);
    ksettle_error_free(mirror->last_error);
    ksettle__inbox_free(&mirror->inbox);
    ksettle__store_free(&mirror->store);
    ksettle__reflector_free(&mirror->reflector);
}

static bool is_listing(const ksettle__mirror *mirror)
{
    return mirror->reflector.phase == KSETTLE__PHASE_LIST;
}

bool ksettle__mirror_covers(const ksettle__mirror *mirror, const char *ns, const char *name)
{
    return mirror->shard_count <= 1 ||
           ksettle_shard_of(ns, name, mirror->shard_count) == mirror->shard;
}

/* The store is up to date here, as no attempt begins until the inbox is empty. */
static bool is_known(const ksettle__identity *identity, void *arg)
{
    ksettle__mirror *mirror = arg;
    return !ksettle__mirror_covers(mirror, identity->ns, identity->name) ||
           ksettle__store_confirm(&mirror->store, identity);
}

static bool on_object(ksettle__event_type type, const ksettle_object *object, void *arg)
{
    ksettle__mirror *mirror = arg;
    const char *name = ksettle_object_name(object);
    bool wanted = type != KSETTLE__EVENT_BOOKMARK;
    bool ok = true;
    if (!is_listing(mirror)) {
        mirror->stats.events += wanted;
        mirror->lost_track |= wanted && !*name;
        wanted &= !mirror->lost_track;
        ok =
            ksettle__reflector_advance(&mirror->reflector, ksettle_object_resource_version(object));
    }
    wanted = ok && wanted && ksettle__mirror_covers(mirror, ksettle_object_namespace(object), name);
    /* A list deletes what it does not show, and a watch must say so. */
    const bool refused =
        wanted && mirror->sieve.keeps && !mirror->sieve.keeps(object, mirror->sieve.arg);
    if (wanted && !(refused && is_listing(mirror))) {
        if (ksettle__inbox_push(
                &mirror->inbox,
                (ksettle__arrival){object, refused || type == KSETTLE__EVENT_DELETED}))
            return true;
        ok = false;
    }
    ksettle_object_unref(object);
    return ok;
}

const ksettle__attempt *ksettle__mirror_begin(ksettle__mirror *mirror, uint64_t now_ms,
                                              bool can_upgrade)
{
    const ksettle__attempt *attempt =
        ksettle__reflector_begin(&mirror->reflector, now_ms, can_upgrade);
    mirror->state = KSETTLE__MIRROR_RECEIVING;
    mirror->lost_track = false;
    if (attempt->phase != KSETTLE__PHASE_LIST) {
        mirror->stats.watches++;
    } else if (!*attempt->continue_token) {
        mirror->stats.lists++;
        ksettle__store_begin_list(&mirror->store);
    }
    return attempt;
}

int ksettle__mirror_opened(ksettle__mirror *mirror, uint64_t now_ms, ksettle__decoder *decoder,
                           bool protobuf, ksettle_error **error)
{
    ksettle__reflector_opened(&mirror->reflector, now_ms);
    const bool may_skip = mirror->store.objects.count > 0 && mirror->stats.lists > 1;
    mirror->reader = ksettle__reader_new(&(ksettle__reader_opts){
        .decoder = decoder,
        .shape = is_listing(mirror)                    ? KSETTLE__SHAPE_LIST
                 : mirror->reflector.attempt.websocket ? KSETTLE__SHAPE_MESSAGES
                                                       : KSETTLE__SHAPE_STREAM,
        .protobuf = protobuf,
        .is_known = may_skip || mirror->shard_count > 1 ? is_known : NULL,
        .on_object = on_object,
        .arg = mirror,
    });
    return mirror->reader ? 0 : KSETTLE__NOMEM(error);
}

void ksettle__mirror_heard(ksettle__mirror *mirror, uint64_t now_ms)
{
    ksettle__reflector_heard(&mirror->reflector, now_ms, 0);
}

int ksettle__mirror_received(ksettle__mirror *mirror, uint64_t now_ms, const char *data,
                             size_t size, bool ends_message, ksettle_error **error)
{
    ksettle__reflector_heard(&mirror->reflector, now_ms, size);
    return ksettle__reader_feed(mirror->reader, data, size, ends_message, error);
}

/* Takes the error. */
static void fail(ksettle__mirror *mirror, uint64_t now_ms, ksettle_error *error)
{
    end_attempt(mirror);
    if (!ksettle__reflector_failed(&mirror->reflector, now_ms, error)) {
        ksettle_error_free(error);
        return;
    }
    if (mirror->lost_track)
        ksettle__reflector_relist(&mirror->reflector, now_ms);
    ksettle_error_free(mirror->last_error);
    mirror->last_error = error;
    mirror->error_unreported = true;
    mirror->stats.errors++;
}

static ksettle_error *lost_track_error(void)
{
    return ksettle__error_new(KSETTLE_EPROTO, "the watch gave an object with no name");
}

/* NULL if the reply was whole and in order. */
static ksettle_error *conclude(ksettle__mirror *mirror, uint64_t now_ms)
{
    ksettle_error *error = NULL;
    if (mirror->lost_track)
        return lost_track_error();
    if (ksettle__reader_finish(mirror->reader, &error))
        return error;
    if (is_listing(mirror))
        ksettle__reflector_page_ended(&mirror->reflector, now_ms,
                                      ksettle__reader_list_version(mirror->reader),
                                      ksettle__reader_continue_token(mirror->reader), &error);
    else
        ksettle__reflector_watch_ended(&mirror->reflector, now_ms, &error);
    return error;
}

void ksettle__mirror_ended(ksettle__mirror *mirror, uint64_t now_ms, const ksettle_error *error)
{
    const bool was_listing = is_listing(mirror);
    ksettle_error *failure = error ? ksettle_error_copy(error) : conclude(mirror, now_ms);
    if (failure) {
        fail(mirror, now_ms, failure);
        return;
    }
    end_attempt(mirror);
    if (was_listing && !is_listing(mirror))
        mirror->state = KSETTLE__MIRROR_SWEEPING;
}

void ksettle__mirror_empty(ksettle__mirror *mirror)
{
    ksettle__store_begin_list(&mirror->store);
    mirror->emptying = true;
}

uint64_t ksettle__mirror_relist(ksettle__mirror *mirror)
{
    mirror->relist_wanted = true;
    return mirror->stats.lists + 1;
}

static ksettle__step simple(ksettle__step_type type)
{
    return (ksettle__step){.type = type};
}

static ksettle__step wait_until(uint64_t wake_ms)
{
    return (ksettle__step){.type = KSETTLE__STEP_WAIT, .wake_ms = wake_ms};
}

static ksettle__step report_change(ksettle__mirror *mirror, ksettle__change change)
{
    mirror->reported = change.before;
    return (ksettle__step){.type = KSETTLE__STEP_CHANGE, .change = change};
}

static ksettle__step report_freshness(ksettle__mirror *mirror)
{
    mirror->fresh = mirror->reflector.fresh;
    if (mirror->fresh) {
        ksettle_error_free(mirror->last_error);
        mirror->last_error = NULL;
    }
    return simple(KSETTLE__STEP_FRESHNESS);
}

/* Moves arrivals into the store until one changes it. False without memory. */
static bool apply_arrivals(ksettle__mirror *mirror, ksettle__change *change)
{
    const ksettle__arrival *arrival;
    *change = (ksettle__change){0};
    while (!change->before && !change->after && (arrival = ksettle__inbox_first(&mirror->inbox))) {
        ksettle__put_result result = KSETTLE__PUT_DONE;
        if (arrival->deleted)
            *change = ksettle__store_delete(&mirror->store, arrival->object);
        else
            result = ksettle__store_put(&mirror->store, arrival->object, change);
        if (result == KSETTLE__PUT_NO_MEMORY)
            return false;
        if (result == KSETTLE__PUT_DONE)
            ksettle__inbox_pop(&mirror->inbox);
    }
    return true;
}

static ksettle__step step_while_receiving(ksettle__mirror *mirror, uint64_t now_ms,
                                          uint64_t stale_ms)
{
    if (mirror->lost_track) {
        fail(mirror, now_ms, lost_track_error());
        return simple(KSETTLE__STEP_ABANDON);
    }
    if (mirror->relist_wanted && !is_listing(mirror)) {
        end_attempt(mirror);
        return simple(KSETTLE__STEP_ABANDON);
    }
    const uint64_t deadline_ms = ksettle__reflector_deadline_ms(&mirror->reflector);
    if (now_ms < deadline_ms)
        return wait_until(KSETTLE__MIN(deadline_ms, stale_ms));
    fail(mirror, now_ms, ksettle__error_new(KSETTLE_ETIMEDOUT, "the server has stopped answering"));
    return (ksettle__step){.type = KSETTLE__STEP_ABANDON, .timed_out = true};
}

static ksettle__step step_while_idle(ksettle__mirror *mirror, uint64_t now_ms)
{
    /* A list is let finish first, or repeated wishes could keep any from finishing. */
    if (mirror->relist_wanted && mirror->reflector.continue_token.size == 0) {
        mirror->relist_wanted = false;
        ksettle__reflector_relist(&mirror->reflector, now_ms);
    }
    return now_ms < mirror->reflector.due_ms ? wait_until(mirror->reflector.due_ms)
                                             : simple(KSETTLE__STEP_BEGIN);
}

bool ksettle__mirror_has_bad_news(const ksettle__mirror *mirror)
{
    return (mirror->fresh && !mirror->reflector.fresh) ||
           (mirror->error_unreported && !mirror->emptying);
}

ksettle__step ksettle__mirror_step(ksettle__mirror *mirror, uint64_t now_ms)
{
    ksettle_object_unref(mirror->reported);
    mirror->reported = NULL;
    const bool watching = mirror->state == KSETTLE__MIRROR_RECEIVING && !is_listing(mirror);
    const uint64_t stale_ms =
        watching ? UINT64_MAX : ksettle__reflector_age(&mirror->reflector, now_ms);

    /* Bad news goes ahead of the changes still waiting, and good news behind them. */
    if (mirror->fresh && !mirror->reflector.fresh)
        return report_freshness(mirror);
    if (mirror->emptying && mirror->store.objects.count > 0)
        return report_change(mirror, ksettle__store_sweep(&mirror->store));
    mirror->emptying = false;
    if (mirror->error_unreported) {
        mirror->error_unreported = false;
        return simple(KSETTLE__STEP_ERROR);
    }

    ksettle__change change;
    if (!apply_arrivals(mirror, &change)) {
        ksettle__inbox_free(&mirror->inbox);
        fail(mirror, now_ms, ksettle__error_nomem());
        return simple(KSETTLE__STEP_ABANDON);
    }
    if (!change.before && !change.after && mirror->state == KSETTLE__MIRROR_SWEEPING)
        change = ksettle__store_sweep(&mirror->store);
    if (change.before || change.after)
        return report_change(mirror, change);

    if (mirror->state == KSETTLE__MIRROR_SWEEPING)
        mirror->state = KSETTLE__MIRROR_ANNOUNCING;
    if (mirror->fresh != mirror->reflector.fresh)
        return report_freshness(mirror);
    if (mirror->state == KSETTLE__MIRROR_ANNOUNCING) {
        mirror->state = KSETTLE__MIRROR_IDLE;
        mirror->synced_list = mirror->stats.lists;
        return simple(KSETTLE__STEP_SYNCED);
    }
    return mirror->state == KSETTLE__MIRROR_RECEIVING
               ? step_while_receiving(mirror, now_ms, stale_ms)
               : step_while_idle(mirror, now_ms);
}
