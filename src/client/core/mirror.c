#include "client/core/mirror.h"

#include "base/error.h"
#include "base/macros.h"

#include <assert.h>

enum {
    CONFIRM_EVERY_MS = 30000,
    LONGEST_LAG_MS = CONFIRM_EVERY_MS + KSETTLE__SILENCE_MS,
};

/* Takes the reference, unless it returns false for lack of memory. */
static bool inbox_push(ksettle__inbox *inbox, ksettle__arrival arrival)
{
    inbox->arrivals.failed = false;
    if (!ksettle__buffer_append(&inbox->arrivals, &arrival, sizeof arrival))
        return false;
    inbox->count++;
    return true;
}

/* NULL if it is empty. */
static const ksettle__arrival *inbox_first(const ksettle__inbox *inbox)
{
    if (inbox->count == 0)
        return NULL;
    const ksettle__arrival *end = (void *)(inbox->arrivals.data + inbox->arrivals.size);
    return end - inbox->count;
}

/* Drops the first arrival and its reference. The rest move up once they fill only half. */
static void inbox_pop(ksettle__inbox *inbox)
{
    ksettle_object_unref(inbox_first(inbox)->object);
    const size_t waiting = --inbox->count * sizeof(ksettle__arrival);
    if (waiting <= inbox->arrivals.size / 2)
        ksettle__buffer_consume(&inbox->arrivals, inbox->arrivals.size - waiting);
}

/* Leaves an empty inbox. */
static void inbox_free(ksettle__inbox *inbox)
{
    while (inbox->count > 0)
        inbox_pop(inbox);
    ksettle__buffer_free(&inbox->arrivals);
}

void ksettle__mirror_init(ksettle__mirror *mirror, const ksettle__mirror_opts *opts)
{
    *mirror = (ksettle__mirror){.opts = *opts};
    ksettle__reflector_init(&mirror->reflector, &opts->reflector);
}

static void end_attempt(ksettle__mirror *mirror)
{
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
    inbox_free(&mirror->inbox);
    ksettle__store_free(&mirror->store);
    ksettle__reflector_free(&mirror->reflector);
}

static bool is_listing(const ksettle__mirror *mirror)
{
    return mirror->reflector.phase == KSETTLE__PHASE_LIST;
}

/* Whether an object belongs to this mirror's shard. */
static bool is_in_shard(const ksettle__mirror *mirror, const char *ns, const char *name)
{
    return mirror->opts.shard_count <= 1 ||
           ksettle_shard_of(ns, name, mirror->opts.shard_count) == mirror->opts.shard;
}

/* The store is up to date here, as no attempt begins until the inbox is empty. */
static bool is_known(const ksettle__identity *identity, void *arg)
{
    ksettle__mirror *mirror = arg;
    return !is_in_shard(mirror, identity->ns, identity->name) ||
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
        mirror->nameless_event |= wanted && !*name;
        wanted &= !mirror->nameless_event;
        ok =
            ksettle__reflector_advance(&mirror->reflector, ksettle_object_resource_version(object));
    }
    wanted = ok && wanted && is_in_shard(mirror, ksettle_object_namespace(object), name);
    /* What the filter refuses is left out of a list. From a watch, it counts as a deletion. */
    const bool refused = wanted && mirror->opts.filter.keeps &&
                         !mirror->opts.filter.keeps(object, mirror->opts.filter.arg);
    if (wanted && !(refused && is_listing(mirror))) {
        if (inbox_push(&mirror->inbox,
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
    assert(mirror->state == KSETTLE__MIRROR_IDLE && mirror->inbox.count == 0);
    const ksettle__attempt *attempt =
        ksettle__reflector_begin(&mirror->reflector, now_ms, can_upgrade);
    mirror->state = KSETTLE__MIRROR_RECEIVING;
    mirror->nameless_event = false;
    if (attempt->phase != KSETTLE__PHASE_LIST) {
        mirror->stats.watches++;
        mirror->gap_unreported = false;
    } else if (!*attempt->continue_token) {
        mirror->stats.lists++;
        /* Without versions each list is all changes, so a gap would void every confirmation. */
        mirror->gap_unreported = mirror->synced_list > 0 && !mirror->reflector.opts.polls;
        ksettle__confirmation_list_began(&mirror->confirmation);
        ksettle__store_begin_list(&mirror->store);
    }
    return attempt;
}

int ksettle__mirror_opened(ksettle__mirror *mirror, uint64_t now_ms, ksettle__decoder *decoder,
                           bool protobuf, ksettle_error **error)
{
    assert(mirror->state == KSETTLE__MIRROR_RECEIVING && !mirror->reader);
    ksettle__reflector_opened(&mirror->reflector, now_ms);
    ksettle__confirmation_progress(&mirror->confirmation, now_ms);
    const bool may_skip = mirror->store.objects.count > 0 && mirror->stats.lists > 1;
    ksettle__reader_opts opts = {.decoder = decoder,
                                 .shape = KSETTLE__SHAPE_STREAM,
                                 .protobuf = protobuf,
                                 .on_object = on_object,
                                 .arg = mirror};
    if (is_listing(mirror))
        opts.shape = KSETTLE__SHAPE_LIST;
    else if (mirror->reflector.attempt.websocket)
        opts.shape = KSETTLE__SHAPE_MESSAGES;
    if (may_skip || mirror->opts.shard_count > 1)
        opts.is_known = is_known;
    mirror->reader = ksettle__reader_new(&opts);
    if (!mirror->reader)
        return KSETTLE__NOMEM(error);
    return 0;
}

void ksettle__mirror_heard(ksettle__mirror *mirror, uint64_t now_ms)
{
    ksettle__reflector_heard(&mirror->reflector, now_ms, 0);
}

int ksettle__mirror_received(ksettle__mirror *mirror, uint64_t now_ms, const char *data,
                             size_t size, bool ends_message, ksettle_error **error)
{
    assert(mirror->state == KSETTLE__MIRROR_RECEIVING && mirror->reader);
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
static void note_error(ksettle__mirror *mirror, ksettle_error *error)
{
    ksettle_error_free(mirror->last_error);
    mirror->last_error = error;
    mirror->error_unreported = true;
    mirror->stats.errors++;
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
    if (mirror->nameless_event || needs_list)
        ksettle__reflector_relist(&mirror->reflector, now_ms);
    note_error(mirror, error);
}

static ksettle_error *nameless_event_error(void)
{
    return ksettle__error_new(KSETTLE_EPROTO, "the watch gave an object with no name");
}

/* NULL if the reply was whole and in order. */
static ksettle_error *finish_reply(ksettle__mirror *mirror, uint64_t now_ms)
{
    ksettle_error *error = NULL;
    if (mirror->nameless_event)
        return nameless_event_error();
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
    assert(mirror->state == KSETTLE__MIRROR_RECEIVING);
    const bool was_listing = is_listing(mirror);
    ksettle_error *failure;
    if (error)
        failure = ksettle_error_copy(error);
    else
        failure = finish_reply(mirror, now_ms);
    if (failure) {
        fail(mirror, now_ms, failure);
        return;
    }
    end_attempt(mirror);
    if (was_listing && !is_listing(mirror)) {
        mirror->state = KSETTLE__MIRROR_SWEEPING;
        mirror->proven_ms = mirror->reflector.list_began_ms;
    }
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

static ksettle__step simple(ksettle__mirror_step_type type)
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

/* What the next report of freshness would say. */
static bool is_fresh(const ksettle__mirror *mirror)
{
    return mirror->reflector.fresh && !mirror->lagging;
}

bool ksettle__mirror_is_fresh(const ksettle__mirror *mirror, uint64_t now_ms)
{
    return is_fresh(mirror) && now_ms < ksettle__reflector_stale_ms(&mirror->reflector) &&
           (!mirror->bounds_lag || now_ms < mirror->proven_ms + LONGEST_LAG_MS);
}

/* Asks for a confirmation if one is due, and returns when to be called again. */
static uint64_t bound_lag(ksettle__mirror *mirror, uint64_t now_ms)
{
    if (!mirror->bounds_lag)
        return UINT64_MAX;
    const uint64_t due_ms = mirror->proven_ms + CONFIRM_EVERY_MS;
    const uint64_t overdue_ms = mirror->proven_ms + LONGEST_LAG_MS;
    mirror->lagging = now_ms >= overdue_ms;
    if (!mirror->reflector.fresh)
        return UINT64_MAX;
    if (now_ms < due_ms)
        return due_ms;
    if (!awaits_confirmation(mirror))
        ksettle__mirror_confirm(mirror);
    if (!mirror->lagging)
        return overdue_ms;
    if (!mirror->last_error)
        note_error(mirror, ksettle__error_new(KSETTLE_ETIMEDOUT,
                                              "the server has not confirmed for %d s that the "
                                              "watch is up to date; it may have lost etcd",
                                              LONGEST_LAG_MS / 1000));
    return UINT64_MAX;
}

static ksettle__step report_freshness(ksettle__mirror *mirror)
{
    mirror->fresh = is_fresh(mirror);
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
    while (!change->before && !change->after && (arrival = inbox_first(&mirror->inbox))) {
        ksettle__put_result result = KSETTLE__PUT_DONE;
        if (arrival->deleted)
            *change = ksettle__store_delete(&mirror->store, arrival->object);
        else
            result = ksettle__store_put(&mirror->store, arrival->object, change);
        if (result == KSETTLE__PUT_NO_MEMORY)
            return false;
        if (result == KSETTLE__PUT_DONE)
            inbox_pop(&mirror->inbox);
    }
    return true;
}

/* Whether a confirmation is wanted, and the cache is in a state that it can be given for. */
static bool is_confirming(const ksettle__mirror *mirror)
{
    const bool follows = mirror->fresh || (mirror->lagging && mirror->reflector.fresh);
    return awaits_confirmation(mirror) && follows && !is_listing(mirror) &&
           !mirror->relist_wanted && !mirror->nameless_event && !mirror->input_failed &&
           (mirror->state == KSETTLE__MIRROR_IDLE || mirror->state == KSETTLE__MIRROR_RECEIVING);
}

static uint64_t watched_revision(const ksettle__mirror *mirror)
{
    return ksettle__revision_of(ksettle__buffer_text(&mirror->reflector.version));
}

/* The store has every change up to this revision. A busy watch may never leave the inbox empty. */
static uint64_t applied_revision(const ksettle__mirror *mirror)
{
    const ksettle__arrival *next = inbox_first(&mirror->inbox);
    if (!next)
        return watched_revision(mirror);
    const uint64_t revision = ksettle__revision_of(ksettle_object_resource_version(next->object));
    if (revision == 0)
        return 0;
    return revision - 1;
}

/* A watch is not behind while its events wait in the inbox, so its time-outs do not run then. */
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
    if (ksettle__confirmation_meet(confirmation, applied_revision(mirror), mirror->store.digest)) {
        mirror->proven_ms = KSETTLE__MAX(mirror->proven_ms, confirmation->began_ms);
        return simple(KSETTLE__STEP_CONFIRMED);
    }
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

static ksettle__step step_while_receiving(ksettle__mirror *mirror, uint64_t now_ms)
{
    if (mirror->nameless_event) {
        fail(mirror, now_ms, nameless_event_error());
        return simple(KSETTLE__STEP_ABANDON);
    }
    if (mirror->relist_wanted && !is_listing(mirror)) {
        end_attempt(mirror);
        return simple(KSETTLE__STEP_ABANDON);
    }
    const uint64_t deadline_ms = ksettle__reflector_deadline_ms(&mirror->reflector);
    uint64_t move_ms = UINT64_MAX;
    if (!mirror->input_failed)
        move_ms = ksettle__reflector_move_ms(&mirror->reflector);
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
    /* The list under way finishes first, or repeated requests could keep any from finishing. */
    if (mirror->relist_wanted && mirror->reflector.continue_token.size == 0) {
        mirror->relist_wanted = false;
        ksettle__reflector_relist(&mirror->reflector, now_ms);
    }
    if (now_ms < mirror->reflector.due_ms)
        return wait_until(mirror->reflector.due_ms);
    return simple(KSETTLE__STEP_BEGIN);
}

bool ksettle__mirror_has_failure(const ksettle__mirror *mirror)
{
    return (mirror->fresh && !is_fresh(mirror)) || (mirror->error_unreported && !mirror->emptying);
}

ksettle__step ksettle__mirror_step(ksettle__mirror *mirror, uint64_t now_ms)
{
    ksettle_object_unref(mirror->reported);
    mirror->reported = NULL;
    const uint64_t stale_ms = ksettle__reflector_stale_ms(&mirror->reflector);
    if (now_ms >= stale_ms) {
        /* A list that is slow but alive goes on, with the cache stale. */
        if (mirror->state == KSETTLE__MIRROR_RECEIVING &&
            stale_ms >= ksettle__reflector_deadline_ms(&mirror->reflector)) {
            const unsigned silent_s =
                (unsigned)((now_ms - mirror->reflector.last_contact_ms) / 1000);
            fail(mirror, now_ms,
                 ksettle__error_new(KSETTLE_ETIMEDOUT, "the server was last heard from %u s ago",
                                    silent_s));
            return (ksettle__step){.type = KSETTLE__STEP_ABANDON, .timed_out = true};
        }
        ksettle__reflector_age(&mirror->reflector, now_ms);
    }

    const uint64_t bound_ms = bound_lag(mirror, now_ms);

    /* Staleness and errors are reported before the changes that wait, and freshness after them. */
    if (mirror->fresh && !is_fresh(mirror))
        return report_freshness(mirror);
    if (mirror->emptying && mirror->store.objects.count > 0)
        return report_change(mirror, ksettle__store_sweep(&mirror->store));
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
        inbox_free(&mirror->inbox);
        fail(mirror, now_ms, ksettle__error_nomem());
        return simple(KSETTLE__STEP_ABANDON);
    }
    if (!change.before && !change.after && mirror->state == KSETTLE__MIRROR_SWEEPING)
        change = ksettle__store_sweep(&mirror->store);
    if (change.before || change.after)
        return report_change(mirror, change);

    if (mirror->state == KSETTLE__MIRROR_SWEEPING)
        mirror->state = KSETTLE__MIRROR_ANNOUNCING;
    if (mirror->fresh != is_fresh(mirror))
        return report_freshness(mirror);
    if (mirror->state == KSETTLE__MIRROR_ANNOUNCING) {
        mirror->state = KSETTLE__MIRROR_IDLE;
        mirror->synced_list = mirror->stats.lists;
        return simple(KSETTLE__STEP_SYNCED);
    }
    /* Arrivals that changed nothing may still have met the confirmation. */
    if (had_arrivals && is_confirming(mirror))
        return ksettle__mirror_step(mirror, now_ms);

    ksettle__step step;
    if (mirror->state == KSETTLE__MIRROR_RECEIVING)
        step = step_while_receiving(mirror, now_ms);
    else
        step = step_while_idle(mirror, now_ms);
    if (step.type == KSETTLE__STEP_WAIT) {
        step.wake_ms = KSETTLE__MIN(step.wake_ms, confirming.wake_ms);
        step.wake_ms = KSETTLE__MIN(step.wake_ms, bound_ms);
        step.wake_ms = KSETTLE__MIN(step.wake_ms, ksettle__reflector_stale_ms(&mirror->reflector));
    }
    return step;
}

/* The rest takes in the pages of a confirmation's read. They leave the store as it is. */

/* Only a filter needs to see more of an object than its identity, and only of a new version. */
static bool read_identity(const ksettle__identity *identity, void *arg)
{
    ksettle__mirror *mirror = arg;
    if (!is_in_shard(mirror, identity->ns, identity->name))
        return true;
    if (mirror->opts.filter.keeps && !ksettle__store_confirm(&mirror->store, identity))
        return false;
    mirror->confirmation.digest += ksettle__fingerprint(identity->uid, identity->resource_version);
    /* With no version, nothing shows that it is unchanged. */
    mirror->confirmation.digest += !*identity->resource_version;
    return true;
}

static bool read_object(ksettle__event_type type, const ksettle_object *object, void *arg)
{
    ksettle__mirror *mirror = arg;
    (void)type;
    if (mirror->opts.filter.keeps(object, mirror->opts.filter.arg))
        mirror->confirmation.digest += ksettle__fingerprint_of(object);
    ksettle_object_unref(object);
    return true;
}

int ksettle__mirror_read_opened(ksettle__mirror *mirror, ksettle__decoder *decoder, bool protobuf,
                                ksettle_error **error)
{
    assert(!mirror->confirmation.reader);
    mirror->confirmation.reader = ksettle__reader_new(&(ksettle__reader_opts){
        .decoder = decoder,
        .shape = KSETTLE__SHAPE_LIST,
        .protobuf = protobuf,
        .is_known = read_identity,
        .on_object = read_object,
        .arg = mirror,
    });
    if (!mirror->confirmation.reader)
        return KSETTLE__NOMEM(error);
    return 0;
}

int ksettle__mirror_read_received(ksettle__mirror *mirror, const char *data, size_t size,
                                  ksettle_error **error)
{
    return ksettle__reader_feed(mirror->confirmation.reader, data, size, false, error);
}

void ksettle__mirror_read_ended(ksettle__mirror *mirror, uint64_t now_ms,
                                const ksettle_error *error)
{
    ksettle__reader *reader = mirror->confirmation.reader;
    ksettle_error *malformed = NULL;
    if (!error && ksettle__reader_finish(reader, &malformed))
        error = malformed;
    if (error)
        ksettle__confirmation_page_failed(&mirror->confirmation, now_ms, error,
                                          &mirror->reflector.random);
    else
        ksettle__confirmation_page_ended(&mirror->confirmation, now_ms,
                                         ksettle__reader_list_version(reader),
                                         ksettle__reader_continue_token(reader));
    ksettle_error_free(malformed);
}
