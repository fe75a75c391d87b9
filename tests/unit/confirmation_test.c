/*
 * A seeded simulation of confirmations against a model server whose watches lag, fall silent, or
 * come from a replica that has stopped, while a read of several pages runs beside them.
 */
#include "base/error.h"
#include "client/core/mirror.h"
#include "support/allocations.h"
#include "support/suite.h"

#include <stdlib.h>

enum {
    NAMES = 6,
    PAGE = 4,
    TICK_MS = 100,
    LONGEST_HISTORY = 2048,
};

typedef enum fault {
    HEALTHY,
    LAGGING,         /* every watch is seconds behind */
    SILENT,          /* one connection delivers nothing; a new one works */
    STOPPED_REPLICA, /* no watch delivers anything, though all answer pings */
    UNANSWERED,      /* no new watch opens */
    FAULTS,
    NO_ETCD, /* as STOPPED_REPLICA, and no list is answered either */
} fault;

typedef struct event {
    int name;
    bool deleted;
    uint64_t at_ms;
} event;

typedef struct world {
    ksettle__random random;
    uint64_t now;
    fault fault;
    uint32_t changes_per_100_ticks;
    bool reads_fail;
    bool may_go_stale;

    event history[LONGEST_HISTORY]; /* the version of each is its index */
    int version;

    ksettle__decoder *decoder;
    ksettle__mirror mirror;
    ksettle__buffer text;
    bool watching;
    bool silenced;
    int sent; /* by the watch */

    int seen[NAMES]; /* the version that was last reported; 0 for no object */
    unsigned gaps;
    bool gap_in_this_list;
    int asked_at; /* the server's version at the request; 0 once it is confirmed */
} world;

static bool chance(world *w, uint32_t percent)
{
    return ksettle__random_below(&w->random, 100) < percent;
}

static int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

static int state_at(const world *w, int name, int version)
{
    while (version > 1 && w->history[version].name != name)
        version--;
    return version > 1 && !w->history[version].deleted ? version : 0;
}

static void change(world *w)
{
    const int name = (int)ksettle__random_below(&w->random, NAMES);
    const bool deleted = state_at(w, name, w->version) && chance(w, 20);
    ck_assert_int_lt(++w->version, LONGEST_HISTORY);
    w->history[w->version] = (event){name, deleted, w->now};
}

static void print_object(world *w, int name, int version)
{
    ksettle__buffer_printf(
        &w->text, "{\"metadata\":{\"name\":\"%d\",\"uid\":\"%d\",\"resourceVersion\":\"%d\"}}",
        name, name, version);
}

/* A continue token is the list's version and the next name in one number. */
static void print_page(world *w, const char *continue_token)
{
    const int token = *continue_token ? number(continue_token) : w->version * NAMES;
    const int version = token / NAMES;
    const int end = token % NAMES + PAGE < NAMES ? token % NAMES + PAGE : NAMES;
    const char *comma = "";
    ksettle__buffer_clear(&w->text);
    ksettle__buffer_puts(&w->text, "{\"kind\":\"ConfigMapList\",\"items\":[");
    for (int name = token % NAMES; name < end; name++) {
        if (state_at(w, name, version)) {
            ksettle__buffer_puts(&w->text, comma);
            print_object(w, name, state_at(w, name, version));
            comma = ",";
        }
    }
    ksettle__buffer_printf(&w->text,
                           "],\"metadata\":{\"resourceVersion\":\"%d\",\"continue\":\"%.0d\"}}",
                           version, end < NAMES ? version * NAMES + end : 0);
}

static void send_text(world *w)
{
    ck_assert_int_eq(
        ksettle__mirror_received(&w->mirror, w->now, w->text.data, w->text.size, true, NULL), 0);
}

static void fail_attempt(world *w, int code)
{
    ksettle_error *error = ksettle__error_new(code, "no answer");
    ksettle__mirror_ended(&w->mirror, w->now, error);
    ksettle_error_free(error);
}

static void serve_attempt(world *w)
{
    const ksettle__attempt *attempt = ksettle__mirror_begin(&w->mirror, w->now, true);
    if (w->fault == UNANSWERED && attempt->phase != KSETTLE__PHASE_LIST)
        return;
    if (w->fault == NO_ETCD && attempt->phase == KSETTLE__PHASE_LIST) {
        fail_attempt(w, KSETTLE_ESERVER);
        return;
    }
    ck_assert_int_eq(ksettle__mirror_opened(&w->mirror, w->now, w->decoder, false, NULL), 0);
    w->watching = attempt->phase != KSETTLE__PHASE_LIST;
    if (w->watching || !*attempt->continue_token)
        w->gap_in_this_list = false;
    if (w->watching) {
        w->sent = number(attempt->version);
        return;
    }
    print_page(w, attempt->continue_token);
    send_text(w);
    ksettle__mirror_ended(&w->mirror, w->now, NULL);
}

static void serve_read(world *w)
{
    ksettle__mirror *mirror = &w->mirror;
    if (w->fault == NO_ETCD)
        return;
    if (w->reads_fail && chance(w, 30)) {
        ksettle__mirror_read_ended(mirror, w->now, &(ksettle_error){.code = KSETTLE_EBUSY});
        return;
    }
    print_page(w, ksettle__buffer_text(&mirror->confirmation.continue_token));
    ck_assert_int_eq(ksettle__mirror_read_opened(mirror, w->decoder, false, NULL), 0);
    ck_assert_int_eq(ksettle__mirror_read_received(mirror, w->text.data, w->text.size, NULL), 0);
    ksettle__mirror_read_ended(mirror, w->now, NULL);
}

static void serve_events(world *w)
{
    ksettle__mirror_heard(&w->mirror, w->now);
    if (w->silenced || w->fault == STOPPED_REPLICA || w->fault == NO_ETCD)
        return;
    const uint64_t lag_ms = w->fault == LAGGING ? 2500 : 0;
    while (w->sent < w->version && w->history[w->sent + 1].at_ms + lag_ms <= w->now) {
        const event *next = &w->history[++w->sent];
        ksettle__buffer_clear(&w->text);
        ksettle__buffer_printf(
            &w->text, "{\"type\":\"%s\",\"object\":", next->deleted ? "DELETED" : "MODIFIED");
        print_object(w, next->name, w->sent);
        ksettle__buffer_putc(&w->text, '}');
        send_text(w);
    }
}

/* Only a gap excuses a version that does not follow straight from the one before. */
static void see(world *w, const ksettle__step *step)
{
    const ksettle_object *object = step->change.after ? step->change.after : step->change.before;
    const int name = number(ksettle_object_name(object));
    const int version = number(ksettle_object_resource_version(object));
    w->gaps += step->after_gap;
    w->gap_in_this_list |= step->after_gap;
    if (!w->gap_in_this_list && w->mirror.synced_list > 0)
        ck_assert(w->watching && w->seen[name] == state_at(w, name, version - 1));
    w->seen[name] = step->change.after ? version : 0;
}

/* What has been reported is the server as it was at some time since the request. */
static void check_confirmed(world *w)
{
    ck_assert(w->asked_at != 0 && w->mirror.fresh);
    for (int version = w->asked_at; version <= w->version; version++) {
        int name = 0;
        while (name < NAMES && w->seen[name] == state_at(w, name, version))
            name++;
        if (name == NAMES) {
            w->asked_at = 0;
            return;
        }
    }
    ck_abort_msg("confirmed with a cache that is older than the request");
}

static void tick(world *w)
{
    w->now += TICK_MS;
    if (chance(w, w->changes_per_100_ticks))
        change(w);
    if (w->watching)
        serve_events(w);
    if (w->mirror.confirmation.state == KSETTLE__CONFIRMATION_READING && chance(w, 50))
        serve_read(w);
    ksettle__step step;
    while ((step = ksettle__mirror_step(&w->mirror, w->now)).type != KSETTLE__STEP_WAIT) {
        if (step.type == KSETTLE__STEP_BEGIN)
            serve_attempt(w);
        else if (step.type == KSETTLE__STEP_ABANDON)
            w->watching = w->silenced = false;
        else if (step.type == KSETTLE__STEP_CHANGE)
            see(w, &step);
        else if (step.type == KSETTLE__STEP_CONFIRMED && !w->mirror.bounds_lag)
            check_confirmed(w);
        else if (step.type == KSETTLE__STEP_FRESHNESS)
            ck_assert_msg(w->mirror.fresh || w->may_go_stale,
                          "a confirmation made the cache stale");
    }
    ck_assert_uint_gt(step.wake_ms, w->now);
}

static world *world_new(uint64_t seed)
{
    world *w = calloc(1, sizeof *w);
    ck_assert_ptr_nonnull(w);
    *w = (world){.random = {seed}, .now = 1, .version = 1};
    w->decoder = ksettle__decoder_new("v1", "ConfigMap", KSETTLE_DETAIL_STATUS);
    ksettle__mirror_init(&w->mirror,
                         &(ksettle__mirror_opts){.reflector = {KSETTLE_TRANSPORT_WEBSOCKET, 30000,
                                                               KSETTLE__SILENCE_MS, seed}});
    for (int i = 0; i < NAMES; i++)
        change(w);
    while (!w->watching)
        tick(w);
    return w;
}

static void world_free(world *w)
{
    ksettle__mirror_free(&w->mirror);
    ksettle__decoder_release(w->decoder);
    ksettle__buffer_free(&w->text);
    free(w);
}

static void confirm(world *w)
{
    const uint64_t asked_ms = w->now;
    w->asked_at = w->version;
    ksettle__mirror_confirm(&w->mirror);
    while (w->asked_at != 0) {
        tick(w);
        ck_assert_uint_lt(w->now, asked_ms + 20000);
    }
}

START_TEST(a_confirmation_ends_and_holds_whatever_the_watch_does)
{
    static const uint32_t rates[] = {0, 5, 100};
    unsigned gaps = 0;
    for (uint64_t seed = 0; seed < 60; seed++) {
        world *w = world_new(seed);
        w->fault = (fault)_i;
        w->changes_per_100_ticks = rates[seed % 3];
        w->reads_fail = seed % 4 == 0;
        w->may_go_stale = w->fault == UNANSWERED;
        for (int round = 0; round < 5; round++) {
            w->silenced = w->fault == SILENT || w->fault == UNANSWERED;
            while (chance(w, 60))
                change(w);
            while (chance(w, 80))
                tick(w);
            confirm(w);
        }
        if (w->fault < STOPPED_REPLICA && !w->reads_fail)
            ck_assert(w->gaps == 0 && w->mirror.stats.lists == 1);
        if (w->fault == HEALTHY && !w->reads_fail)
            ck_assert_uint_eq(w->mirror.stats.watches, 1);
        gaps += w->gaps;
        world_free(w);
    }
    ck_assert(_i < STOPPED_REPLICA || gaps > 100);
}
END_TEST

START_TEST(a_cache_that_is_stale_for_want_of_a_watch_is_listed_again)
{
    world *w = world_new(1);
    w->fault = UNANSWERED;
    w->may_go_stale = true;
    w->watching = false;
    fail_attempt(w, KSETTLE_ECONNECT);
    change(w);
    while (w->mirror.stats.watches == 1)
        tick(w);
    ck_assert(!w->mirror.fresh);

    w->asked_at = w->version;
    ksettle__mirror_confirm(&w->mirror);
    for (int ticks = 0; w->asked_at != 0; ticks++) {
        ck_assert_int_lt(ticks, 100);
        if (w->mirror.state == KSETTLE__MIRROR_RECEIVING)
            fail_attempt(w, KSETTLE_ETIMEDOUT);
        tick(w);
    }
    ck_assert(w->gaps == 1 && w->mirror.stats.lists == 2);
    world_free(w);
}
END_TEST

static void pass(world *w, uint64_t duration_ms)
{
    for (const uint64_t until_ms = w->now + duration_ms; w->now < until_ms;)
        tick(w);
}

START_TEST(a_bounded_cache_is_stale_or_right_within_45_seconds)
{
    for (uint64_t seed = 0; seed < 30; seed++) {
        world *w = world_new(seed);
        w->mirror.bounds_lag = true;
        pass(w, 100000 + seed * 1000);
        ck_assert_uint_le(w->mirror.confirmation.requested, 4);
        ck_assert(w->mirror.stats.lists == 1 && w->mirror.stats.watches == 1);

        w->fault = seed % 2 ? NO_ETCD : STOPPED_REPLICA;
        w->may_go_stale = w->fault == NO_ETCD;
        change(w);
        ck_assert(!ksettle__mirror_is_fresh(&w->mirror, w->now + 45000));
        pass(w, 45000);
        if (w->fault == NO_ETCD) {
            ck_assert(!w->mirror.fresh);
            assert_contains(ksettle_error_message(w->mirror.last_error), "etcd");
            w->fault = HEALTHY;
            pass(w, 5000);
        }
        ck_assert(w->mirror.fresh);
        for (int name = 0; name < NAMES; name++)
            ck_assert_int_eq(w->seen[name], state_at(w, name, w->version));
        world_free(w);
    }
}
END_TEST

START_TEST(a_server_that_went_back_is_listed_again)
{
    world *w = world_new(1);
    w->version = 3;
    confirm(w);
    ck_assert(w->gaps == 1 && w->mirror.stats.lists == 2);
    world_free(w);
}
END_TEST

/* The failure ends the watch from a later task, and steps may come before that. */
START_TEST(an_event_that_was_lost_confirms_nothing)
{
    for (size_t n = 0; n == 0 || allocations_failed(); n++) {
        allocations_suspend(true);
        world *w = world_new(1);
        w->history[++w->version] = (event){.name = 1};
        ksettle__mirror_confirm(&w->mirror);
        ksettle__mirror_step(&w->mirror, w->now);
        serve_read(w);
        ck_assert_uint_eq(w->mirror.inbox.count, 0);
        ksettle__buffer_free(&w->mirror.inbox.arrivals); /* so that it has to grow */
        ksettle__buffer_clear(&w->text);
        ksettle__buffer_puts(&w->text, "{\"type\":\"ADDED\",\"object\":");
        print_object(w, 1, w->version);
        ksettle__buffer_putc(&w->text, '}');

        allocations_suspend(false);
        allocations_fail_nth(n);
        const int rc =
            ksettle__mirror_received(&w->mirror, w->now, w->text.data, w->text.size, true, NULL);
        allocations_suspend(true);
        while (ksettle__mirror_step(&w->mirror, w->now).type != KSETTLE__STEP_WAIT)
            continue;
        ck_assert_uint_eq(w->mirror.confirmation.confirmed, rc == 0);
        world_free(w);
    }
}
END_TEST

static bool is_even(const ksettle_object *object, void *arg)
{
    (void)arg;
    return number(ksettle_object_name(object)) % 2 == 0;
}

START_TEST(what_a_filter_refuses_is_not_missed)
{
    world *w = world_new(1);
    w->mirror.opts.filter.keeps = is_even;
    ksettle__mirror_relist(&w->mirror);
    tick(w);
    tick(w);
    w->fault = STOPPED_REPLICA;
    w->history[++w->version] = (event){.name = 1};
    ksettle__mirror_confirm(&w->mirror);
    ksettle__mirror_step(&w->mirror, w->now);
    serve_read(w);
    ksettle__mirror_step(&w->mirror, w->now);
    serve_read(w);
    ck_assert_int_eq(ksettle__mirror_step(&w->mirror, w->now).type, KSETTLE__STEP_CONFIRMED);
    world_free(w);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_confirmation_ends_and_holds_whatever_the_watch_does, 0, FAULTS);
    tcase_add_test(tests, a_cache_that_is_stale_for_want_of_a_watch_is_listed_again);
    tcase_add_test(tests, a_bounded_cache_is_stale_or_right_within_45_seconds);
    tcase_add_test(tests, a_server_that_went_back_is_listed_again);
    tcase_add_test(tests, an_event_that_was_lost_confirms_nothing);
    tcase_add_test(tests, what_a_filter_refuses_is_not_missed);
}
