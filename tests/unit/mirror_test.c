/*
 * A seeded simulation of a mirror against a model server that changes objects, splits bytes
 * anywhere, drops connections, goes silent and expires versions.
 */
#include "base/error.h"
#include "base/text.h"
#include "client/core/mirror.h"
#include "support/allocations.h"
#include "support/suite.h"

#include <stdlib.h>

enum {
    NAMES = 12,
    PAGE = 5,
    LONGEST_HISTORY = 4096
};

/* An object is its UID and its version; a UID of 0 is no object. */
typedef struct entry {
    int uid;
    int version;
} entry;

typedef struct event {
    int name;
    entry state;
    bool deleted;
} event;

typedef struct world {
    ksettle__random random;
    uint64_t now;
    bool stormy;

    event history[LONGEST_HISTORY]; /* the version of each is its index */
    int version;
    int compacted;

    ksettle__decoder *decoder;
    ksettle__mirror mirror;
    entry replayed[NAMES];   /* built from the reported changes alone */
    int least_fresh_version; /* what the server had when the present attempt's data was chosen */
} world;

static bool chance(world *w, uint32_t percent)
{
    return w->stormy && ksettle__random_below(&w->random, 100) < percent;
}

static entry state_at(const world *w, int name, int version)
{
    while (version > 1 && w->history[version].name != name)
        version--;
    return version > 1 && !w->history[version].deleted ? w->history[version].state : (entry){0};
}

static void churn(world *w)
{
    while (w->version < LONGEST_HISTORY - 1 && chance(w, 60)) {
        const int name = (int)ksettle__random_below(&w->random, NAMES);
        const entry old = state_at(w, name, w->version++);
        w->history[w->version] =
            (event){name, {old.uid ? old.uid : w->version, w->version}, old.uid && chance(w, 40)};
    }
    if (chance(w, 10))
        w->compacted = w->version;
}

static int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

static void replay(world *w, const ksettle__change *change)
{
    entry *known =
        &w->replayed[number(ksettle_object_name(change->after ? change->after : change->before))];
    ck_assert(known->uid == (change->before ? number(ksettle_object_uid(change->before)) : 0));
    if (!change->after) {
        *known = (entry){0};
        return;
    }
    const entry now = {number(ksettle_object_uid(change->after)),
                       number(ksettle_object_resource_version(change->after))};
    ck_assert((!change->before || now.uid == known->uid) && now.version > known->version);
    *known = now;
}

/* The cache, and the replay of the changes, are the server as it was at `version`. */
static void assert_equal_at(const world *w, int version)
{
    size_t count = 0;
    for (int name = 0; name < NAMES; name++) {
        char text[16];
        ksettle__text_format(text, sizeof text, "%d", name);
        const entry truth = state_at(w, name, version);
        const ksettle_object *cached = ksettle__store_get(&w->mirror.store, "ns", text);
        if (w->replayed[name].uid != truth.uid || w->replayed[name].version != truth.version ||
            (cached ? number(ksettle_object_resource_version(cached)) : 0) != truth.version)
            ck_abort_msg("object %d is not as it was at version %d", name, version);
        count += truth.uid != 0;
    }
    ck_assert_uint_eq(w->mirror.store.objects.count, count);
}

/* Takes steps until one needs the server or the clock. */
static ksettle__step drain(world *w)
{
    for (;;) {
        const ksettle__step step = ksettle__mirror_step(&w->mirror, w->now);
        if (step.type == KSETTLE__STEP_CHANGE)
            replay(w, &step.change);
        else if (step.type == KSETTLE__STEP_SYNCED ||
                 (step.type == KSETTLE__STEP_FRESHNESS && w->mirror.fresh))
            assert_equal_at(w, w->least_fresh_version);
        else if (step.type != KSETTLE__STEP_ERROR && step.type != KSETTLE__STEP_FRESHNESS)
            return step;
    }
}

static void end_with(world *w, ksettle_code code)
{
    ksettle__mirror_ended(&w->mirror, w->now,
                          &(ksettle_error){.code = code, .message = "simulated"});
}

/* Delivers `text` in random pieces, and empties it. False if the attempt ended meanwhile. */
static bool deliver(world *w, ksettle__buffer *text, bool is_message)
{
    bool open = true;
    for (size_t sent = 0; open && sent < text->size;) {
        const size_t size = 1 + ksettle__random_below(&w->random, (uint32_t)(text->size - sent));
        ksettle_error *error = NULL;
        if (chance(w, 1)) {
            end_with(w, KSETTLE_ECONNECT);
            open = false;
        } else if (ksettle__mirror_received(&w->mirror, w->now, text->data + sent, size,
                                            is_message && sent + size == text->size, &error)) {
            ksettle__mirror_ended(&w->mirror, w->now, error);
            ksettle_error_free(error);
            open = false;
        } else if (chance(w, 30)) {
            open = drain(w).type != KSETTLE__STEP_ABANDON;
        }
        sent += size;
    }
    ksettle__buffer_clear(text);
    return open;
}

#define OBJECT                                                                                     \
    "{\"metadata\":{\"namespace\":\"ns\",\"name\":\"%d\",\"uid\":\"%d\",\"resourceVersion\":\"%"   \
    "d\"}}"

/* A continue token is the list's version and the next name in one number. */
static void serve_list(world *w, const ksettle__attempt *attempt, ksettle__buffer *text)
{
    const int token =
        *attempt->continue_token ? number(attempt->continue_token) : w->version * NAMES;
    const int version = token / NAMES;
    const int end =
        attempt->page_size > 0 && token % NAMES + PAGE < NAMES ? token % NAMES + PAGE : NAMES;
    if (version < w->compacted) {
        end_with(w, KSETTLE_EEXPIRED);
        return;
    }
    const char *comma = "";
    ksettle__buffer_puts(text, "{\"kind\":\"ConfigMapList\",\"apiVersion\":\"v1\",\"items\":[");
    for (int name = token % NAMES; name < end; name++) {
        const entry state = state_at(w, name, version);
        if (state.uid) {
            ksettle__buffer_printf(text, "%s" OBJECT, comma, name, state.uid, state.version);
            comma = ",";
        }
    }
    ksettle__buffer_printf(text,
                           "],\"metadata\":{\"resourceVersion\":\"%d\",\"continue\":\"%.0d\"}}",
                           version, end < NAMES ? version * NAMES + end : 0);
    w->least_fresh_version = version;
    if (deliver(w, text, false))
        ksettle__mirror_ended(&w->mirror, w->now, NULL);
}

static void serve_watch(world *w, const ksettle__attempt *attempt, ksettle__buffer *text)
{
    const bool messages = attempt->websocket;
    int sent = number(attempt->version);
    if (sent < w->compacted) {
        ksettle__buffer_puts(
            text, "{\"type\":\"ERROR\",\"object\":{\"kind\":\"Status\",\"code\":410}}\n");
        ck_assert(!deliver(w, text, messages));
        return;
    }
    for (churn(w); sent < w->version;) {
        const event *next = &w->history[++sent];
        ksettle__buffer_printf(text, "{\"type\":\"%s\",\"object\":" OBJECT "}\n",
                               next->deleted ? "DELETED" : "MODIFIED", next->name, next->state.uid,
                               next->state.version);
        if (!deliver(w, text, messages))
            return;
        if (chance(w, 2))
            return; /* silence, which only the mirror's own deadline ends */
    }
    w->least_fresh_version = sent;
    for (uint32_t seconds = chance(w, 10) ? 0 : attempt->timeout_seconds; seconds > 0; seconds--)
        ksettle__mirror_heard(&w->mirror, w->now += 1000);
    ksettle__mirror_ended(&w->mirror, w->now, NULL);
}

static void serve(world *w, ksettle__buffer *text)
{
    const ksettle__attempt *attempt = ksettle__mirror_begin(&w->mirror, w->now, true);
    if (chance(w, 15))
        end_with(w, chance(w, 50) ? KSETTLE_ECONNECT : KSETTLE_EBUSY);
    else if (ksettle__mirror_opened(&w->mirror, w->now, w->decoder, false, NULL))
        end_with(w, KSETTLE_ENOMEM);
    else if (attempt->phase == KSETTLE__PHASE_LIST)
        serve_list(w, attempt, text);
    else
        serve_watch(w, attempt, text);
}

static void run(world *w, int steps, ksettle__buffer *text)
{
    for (int i = 0; i < steps; i++) {
        churn(w);
        if (chance(w, 3))
            ksettle__mirror_relist(&w->mirror);
        const ksettle__step step = drain(w);
        if (step.type == KSETTLE__STEP_WAIT) {
            ck_assert(step.wake_ms > w->now && step.wake_ms != UINT64_MAX);
            w->now = step.wake_ms;
        } else if (step.type == KSETTLE__STEP_BEGIN) {
            serve(w, text);
        }
    }
}

static world *world_new(uint64_t seed, ksettle__buffer *text)
{
    allocations_suspend(true);
    world *w = calloc(1, sizeof *w);
    ck_assert_ptr_nonnull(w);
    w->random.state = seed;
    w->now = 1;
    w->version = 1;
    w->decoder = ksettle__decoder_new("v1", "ConfigMap", KSETTLE_DETAIL_STATUS);
    ksettle__mirror_init(
        &w->mirror,
        &(ksettle__mirror_opts){.reflector = {seed % 3, 30000, KSETTLE__SILENCE_MS, seed}});
    ksettle__buffer_reserve(text, 4096);
    allocations_suspend(false);
    return w;
}

static void world_free(world *w, ksettle__buffer *text)
{
    ksettle__mirror_free(&w->mirror);
    ksettle__decoder_release(w->decoder);
    ksettle__buffer_free(text);
    free(w);
}

static void calm_down(world *w, ksettle__buffer *text)
{
    w->stormy = false;
    run(w, 20, text);
    drain(w);
    ck_assert(w->mirror.fresh && !w->mirror.last_error);
    assert_equal_at(w, w->version);
}

static void simulate(uint64_t seed, int steps)
{
    ksettle__buffer text = {0};
    world *w = world_new(seed, &text);
    w->stormy = true;
    run(w, steps, &text);
    allocations_suspend(true);
    calm_down(w, &text);
    world_free(w, &text);
}

START_TEST(the_cache_and_its_changes_end_equal_to_the_server)
{
    for (uint64_t seed = 0; seed < 60; seed++)
        simulate(seed, 150);
}
END_TEST

START_TEST(they_do_whichever_allocation_fails)
{
    for (size_t n = 0; allocations_fail_nth(n); n++)
        simulate(3, 25);
}
END_TEST

static size_t allocations_of_a_relist(int objects)
{
    ksettle__buffer text = {0};
    world *w = world_new(0, &text);
    for (int name = 0; name < objects; name++) {
        w->version++;
        w->history[w->version] = (event){name, {w->version, w->version}, false};
    }
    calm_down(w, &text);
    const uint64_t list = ksettle__mirror_relist(&w->mirror);
    const size_t before = allocations_count();
    while (w->mirror.synced_list < list)
        run(w, 1, &text);
    const size_t used = allocations_count() - before;
    world_free(w, &text);
    return used;
}

/* That it costs no callback either is asserted by replay(). */
START_TEST(an_unchanged_object_in_a_relist_costs_no_allocation)
{
    ck_assert_uint_lt(allocations_of_a_relist(NAMES), allocations_of_a_relist(1) + NAMES - 1);
}
END_TEST

/* A calm world, whose mirror is fresh and about to renew its watch over HTTP. */
static world *world_at_rest(ksettle__buffer *text)
{
    world *w = world_new(KSETTLE_TRANSPORT_HTTP, text);
    calm_down(w, text);
    return w;
}

static const ksettle__attempt *begin_next(world *w)
{
    ksettle__step step;
    while ((step = drain(w)).type != KSETTLE__STEP_BEGIN) {
        if (step.type == KSETTLE__STEP_WAIT)
            w->now = step.wake_ms;
    }
    return ksettle__mirror_begin(&w->mirror, w->now, true);
}

static const ksettle__attempt *open_next(world *w)
{
    const ksettle__attempt *attempt = begin_next(w);
    ck_assert_int_eq(ksettle__mirror_opened(&w->mirror, w->now, w->decoder, false, NULL), 0);
    return attempt;
}

START_TEST(a_relist_does_not_take_a_quiet_http_watch_for_silence)
{
    ksettle__buffer text = {0};
    world *w = world_at_rest(&text);
    open_next(w);
    const uint64_t heard_ms = w->now;
    w->now += 19000;
    ksettle__mirror_relist(&w->mirror);
    ck_assert_int_eq(begin_next(w)->phase, KSETTLE__PHASE_LIST);
    const ksettle__step step = drain(w);
    ck_assert(step.type == KSETTLE__STEP_WAIT && w->mirror.fresh);

    ck_assert_uint_le(step.wake_ms, heard_ms + 30000);
    w->now = step.wake_ms;
    ck_assert(drain(w).timed_out);
    world_free(w, &text);
}
END_TEST

START_TEST(a_long_relist_turns_the_cache_stale_and_goes_on)
{
    ksettle__buffer text = {0};
    world *w = world_at_rest(&text);
    const uint64_t list = ksettle__mirror_relist(&w->mirror);
    const uint64_t began_ms = w->now;
    const ksettle__attempt *first_page = open_next(w);
    w->now += 10000;
    serve_list(w, first_page, &text);

    const ksettle__attempt *second_page = open_next(w);
    w->now = drain(w).wake_ms;
    ck_assert_uint_lt(w->now, began_ms + 15000);
    ck_assert(drain(w).type == KSETTLE__STEP_WAIT && !w->mirror.fresh);
    serve_list(w, second_page, &text);
    calm_down(w, &text);
    ck_assert(w->mirror.synced_list == list && w->mirror.stats.errors == 0);
    world_free(w, &text);
}
END_TEST

START_TEST(a_list_that_waited_long_for_the_consumer_is_not_fresh)
{
    ksettle__buffer text = {0};
    world *w = world_new(KSETTLE_TRANSPORT_HTTP, &text);
    while (w->mirror.state != KSETTLE__MIRROR_SWEEPING)
        run(w, 1, &text);
    w->now += 60000;
    drain(w);
    ck_assert(w->mirror.synced_list == 1 && !w->mirror.fresh);
    calm_down(w, &text);
    ck_assert(w->mirror.stats.lists == 1 && w->mirror.stats.errors == 0);
    world_free(w, &text);
}
END_TEST

/* A few large objects fill a slow link's second as well as many small ones do. */
START_TEST(a_catch_up_that_filled_the_link_proves_nothing)
{
    ksettle__buffer text = {0};
    world *w = world_at_rest(&text);
    open_next(w);
    end_with(w, KSETTLE_ECONNECT);
    ck_assert_int_eq(open_next(w)->phase, KSETTLE__PHASE_CATCH_UP);
    ksettle__buffer_printf(&text,
                           "{\"type\":\"BOOKMARK\",%*s"
                           "\"object\":{\"metadata\":{\"resourceVersion\":\"1\"}}}",
                           500 * 1000, "");
    deliver(w, &text, false);
    w->now += 1000;
    ksettle__mirror_ended(&w->mirror, w->now, NULL);
    drain(w);
    ck_assert(!w->mirror.fresh);
    calm_down(w, &text);
    world_free(w, &text);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_cache_and_its_changes_end_equal_to_the_server);
    tcase_add_test(tests, they_do_whichever_allocation_fails);
    tcase_add_test(tests, an_unchanged_object_in_a_relist_costs_no_allocation);
    tcase_add_test(tests, a_relist_does_not_take_a_quiet_http_watch_for_silence);
    tcase_add_test(tests, a_long_relist_turns_the_cache_stale_and_goes_on);
    tcase_add_test(tests, a_list_that_waited_long_for_the_consumer_is_not_fresh);
    tcase_add_test(tests, a_catch_up_that_filled_the_link_proves_nothing);
}
