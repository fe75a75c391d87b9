#include "client/core/mirror.h"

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
    mirror->input_failed = false;
    mirror->state = KSETTLE__MIRROR_IDLE;
}

void ksettle__mirror_free(ksettle__mirror *mirror)
{
    end_attempt(mirror);
    ksettle__confirmation_free(&mirror->confirmation);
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
        mirror->gap_unreported = false;
    } else if (!*attempt->continue_token) {
        mirror->stats.lists++;
        mirror->gap_unreported = mirror->synced_list > 0;
        ksettle__confirmation_list_began(&mirror->confirmation);
        ksettle__store_begin_list(&mirror->store);
    }
    return attempt;
}

int ksettle__mirror_opened(ksettle__mirror *mirror, uint64_t now_ms, ksettle__decoder *decoder,
                           bool protobuf, ksettle_error **error)
{
    ksettle__reflector_opened(&mirror->reflector, now_ms);
    ksettle__confirmation_progress(&mirror->confirmation, now_ms);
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
    ksettle__confirmation_progress(&mirror->confirmation, now_ms);
    const int rc = ksettle__reader_feed(mirror->reader, data, size, ends_message, error);
    mirror->input_failed |= rc != 0;
    return rc;
}

static bool awaits_confirmation(const ksettle__mirror *mirror)
{
    return mirror->confirmation.confirmed < mirror->confirmation.requested;
}

/* Takes the error. */
static void fail(ksettle__mirror *mirror, uint64_t now_ms, ksettle_error *error)
{
    /* Where watches go unanswered, only a list can make the cache fresh for a confirmation. */
    const bool needs_list = awaits_confirmation(mirror) && !is_listing(mirror) &&
                            !mirror->reflector.opened && error->code == KSETTLE_ETIMEDOUT;
    end_attempt(mirror);
    if (!ksettle__reflector_failed(&mirror->reflector, now_ms, error)) {
        ksettle_error_free(error);
        return;
    }
    if (mirror->lost_track || needs_list)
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

uint64_t ksettle__mirror_confirm(ksettle__mirror *mirror)
{
    return ++mirror->confirmation.requested;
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
    const bool after_gap = mirror->gap_unreported;
    mirror->gap_unreported = false;
    return (ksettle__step){.type = KSETTLE__STEP_CHANGE, .change = change, .after_gap = after_gap};
}

static ksettle__change sweep(ksettle__mirror *mirror)
{
    const ksettle__change change = ksettle__store_sweep(&mirror->store);
    mirror->digest -= ksettle__fingerprint_of(change.before);
    return change;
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
        const ksettle_object *object = arrival->object;
        if (arrival->deleted) {
            /* The change holds the last state, which has another version than the cached one. */
            mirror->digest -= ksettle__fingerprint_of(ksettle__store_get(
                &mirror->store, ksettle_object_namespace(object), ksettle_object_name(object)));
            *change = ksettle__store_delete(&mirror->store, object);
        } else {
            result = ksettle__store_put(&mirror->store, object, change);
            mirror->digest +=
                ksettle__fingerprint_of(change->after) - ksettle__fingerprint_of(change->before);
        }
        if (result == KSETTLE__PUT_NO_MEMORY)
            return false;
        if (result == KSETTLE__PUT_DONE)
            ksettle__inbox_pop(&mirror->inbox);
    }
    return true;
}

/* Whether a confirmation is wanted, and the cache is in a state that it can be given for. */
static bool is_confirming(const ksettle__mirror *mirror)
{
    return awaits_confirmation(mirror) && mirror->fresh && !is_listing(mirror) &&
           !mirror->relist_wanted && !mirror->lost_track && !mirror->input_failed &&
           (mirror->state == KSETTLE__MIRROR_IDLE || mirror->state == KSETTLE__MIRROR_RECEIVING);
}

static uint64_t watched_revision(const ksettle__mirror *mirror)
{
    return ksettle__revision_of(ksettle__buffer_text(&mirror->reflector.version));
}

/* The store has every change up to this revision. A busy watch may never leave the inbox empty. */
static uint64_t applied_revision(const ksettle__mirror *mirror)
{
    const ksettle__arrival *next = ksettle__inbox_first(&mirror->inbox);
    if (!next)
        return watched_revision(mirror);
    const uint64_t revision = ksettle__revision_of(ksettle_object_resource_version(next->object));
    return revision > 0 ? revision - 1 : 0;
}

/* A watch whose events are waiting here is not at fault. */
static bool confirmation_has_turn(const ksettle__mirror *mirror)
{
    const ksettle__confirmation_state state = mirror->confirmation.state;
    if (state != KSETTLE__CONFIRMATION_AWAITING_WATCH &&
        state != KSETTLE__CONFIRMATION_AWAITING_REPLAY)
        return true;
    return mirror->inbox.count == 0;
}

/* KSETTLE__STEP_WAIT if the confirmation has nothing to do now. */
static ksettle__step step_confirmation(ksettle__mirror *mirror, uint64_t now_ms)
{
    ksettle__confirmation *confirmation = &mirror->confirmation;
    if (ksettle__confirmation_meet(confirmation, applied_revision(mirror), mirror->digest))
        return simple(KSETTLE__STEP_CONFIRMED);
    if (!confirmation_has_turn(mirror))
        return wait_until(UINT64_MAX);
    switch (ksettle__confirmation_next(confirmation, now_ms, watched_revision(mirror))) {
    case KSETTLE__NEED_PAGE:
        return simple(KSETTLE__STEP_READ);
    case KSETTLE__NEED_REPLAY:
        if (mirror->state != KSETTLE__MIRROR_RECEIVING || !mirror->reflector.opened)
            break; /* the watch that is being opened will do */
        end_attempt(mirror);
        return (ksettle__step){.type = KSETTLE__STEP_ABANDON, .timed_out = true};
    case KSETTLE__NEED_LIST:
        ksettle__mirror_relist(mirror);
        break;
    case KSETTLE__NEED_NOTHING:
        break;
    }
    return wait_until(ksettle__confirmation_wake_ms(confirmation));
}

static ksettle__step time_out(ksettle__mirror *mirror, uint64_t now_ms)
{
    fail(mirror, now_ms,
         ksettle__error_new(KSETTLE_ETIMEDOUT, "the server was last heard from %u s ago",
                            (unsigned)((now_ms - mirror->reflector.last_contact_ms) / 1000)));
    return (ksettle__step){.type = KSETTLE__STEP_ABANDON, .timed_out = true};
}

static ksettle__step step_while_receiving(ksettle__mirror *mirror, uint64_t now_ms)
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
    const uint64_t move_ms =
        mirror->input_failed ? UINT64_MAX : ksettle__reflector_move_ms(&mirror->reflector);
    if (now_ms < KSETTLE__MIN(deadline_ms, move_ms))
        return wait_until(KSETTLE__MIN(deadline_ms, move_ms));
    if (now_ms < deadline_ms) {
        ksettle__reflector_move(&mirror->reflector);
        end_attempt(mirror);
        return simple(KSETTLE__STEP_ABANDON);
    }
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
    const uint64_t stale_ms = ksettle__reflector_stale_ms(&mirror->reflector);
    if (now_ms >= stale_ms) {
        /* A list that is slow but alive goes on, with the cache stale. */
        if (mirror->state == KSETTLE__MIRROR_RECEIVING &&
            stale_ms >= ksettle__reflector_deadline_ms(&mirror->reflector))
            return time_out(mirror, now_ms);
        ksettle__reflector_age(&mirror->reflector, now_ms);
    }

    /* Bad news goes ahead of the changes still waiting, and good news behind them. */
    if (mirror->fresh && !mirror->reflector.fresh)
        return report_freshness(mirror);
    if (mirror->emptying && mirror->store.objects.count > 0)
        return report_change(mirror, sweep(mirror));
    mirror->emptying = false;
    if (mirror->error_unreported) {
        mirror->error_unreported = false;
        return simple(KSETTLE__STEP_ERROR);
    }

    ksettle__step confirming = wait_until(UINT64_MAX);
    if (is_confirming(mirror))
        confirming = step_confirmation(mirror, now_ms);
    if (confirming.type != KSETTLE__STEP_WAIT)
        return confirming;

    ksettle__change change;
    const bool had_arrivals = mirror->inbox.count > 0;
    if (!apply_arrivals(mirror, &change)) {
        ksettle__inbox_free(&mirror->inbox);
        fail(mirror, now_ms, ksettle__error_nomem());
        return simple(KSETTLE__STEP_ABANDON);
    }
    if (!change.before && !change.after && mirror->state == KSETTLE__MIRROR_SWEEPING)
        change = sweep(mirror);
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
    /* Arrivals that changed nothing may still have met the confirmation. */
    if (had_arrivals && is_confirming(mirror))
        return ksettle__mirror_step(mirror, now_ms);

    ksettle__step step = mirror->state == KSETTLE__MIRROR_RECEIVING
                             ? step_while_receiving(mirror, now_ms)
                             : step_while_idle(mirror, now_ms);
    if (step.type == KSETTLE__STEP_WAIT) {
        step.wake_ms = KSETTLE__MIN(step.wake_ms, confirming.wake_ms);
        step.wake_ms = KSETTLE__MIN(step.wake_ms, ksettle__reflector_stale_ms(&mirror->reflector));
    }
    return step;
}
