/* Candidates and one stored record on a virtual clock, with slow and lossy requests. */
#include "operator/lease.h"
#include "support/suite.h"

enum {
    CANDIDATES = 3,
    LEASE_MS = 15000,
    RENEW_MS = 10000,
    RETRY_MS = 2000,
    TICK_MS = 50,
    NOBODY = -1,
};

typedef struct candidate {
    ksettle__lease lease;
    uint64_t clock_offset_ms;
    uint64_t frozen_until_ms;
    uint64_t version; /* last seen; 0 for no record */

    ksettle__lease_action action; /* under way */
    uint64_t arrives_ms;
    uint64_t returns_ms;
    bool conflict;
    uint64_t reply_version;
    int reply_holder;
} candidate;

static struct {
    candidate candidates[CANDIDATES];
    ksettle__random random;
    uint64_t now_ms;
    uint32_t max_delay_ms;
    uint32_t loss_percent;
    uint64_t versions;
    uint64_t version;
    int holder;
} world;

static void begin(uint64_t seed)
{
    memset(&world, 0, sizeof world);
    world.random.state = seed;
    world.holder = NOBODY;
    for (int i = 0; i < CANDIDATES; i++)
        world.candidates[i] = (candidate){
            .lease = {.renew_ms = RENEW_MS, .retry_ms = RETRY_MS, .random = {seed + (uint64_t)i}},
            .clock_offset_ms = ksettle__random_below(&world.random, 1000000)};
}

static bool is_lost(void)
{
    return ksettle__random_below(&world.random, 100) < world.loss_percent;
}

static void serve(candidate *self, int index)
{
    self->arrives_ms = UINT64_MAX;
    self->conflict = self->action != KSETTLE__LEASE_READ && self->version != world.version;
    if (self->action != KSETTLE__LEASE_READ && !self->conflict) {
        world.version = ++world.versions;
        world.holder = self->action == KSETTLE__LEASE_CLAIM ? index : NOBODY;
    }
    self->reply_version = world.version;
    self->reply_holder = world.holder;
}

static void receive(candidate *self, int index, uint64_t now_ms)
{
    const bool lost = self->arrives_ms != UINT64_MAX || is_lost();
    const ksettle__lease_action action = self->action;
    self->action = KSETTLE__LEASE_WAIT;
    if (lost || self->conflict) {
        ksettle__lease_failed(&self->lease, !lost, now_ms);
        return;
    }
    self->version = self->reply_version;
    ksettle__lease_record record = {KSETTLE__HOLDER_NONE, self->version, LEASE_MS};
    if (self->reply_holder != NOBODY)
        record.holder = self->reply_holder == index ? KSETTLE__HOLDER_SELF : KSETTLE__HOLDER_OTHER;
    if (action == KSETTLE__LEASE_READ)
        ksettle__lease_read(&self->lease, self->version ? &record : NULL, now_ms);
    else
        ksettle__lease_written(&self->lease, now_ms);
}

/* A candidate is woken only by an answer or at the time that it asked for. */
static void move(candidate *self, int index)
{
    const uint64_t now_ms = world.now_ms + self->clock_offset_ms;
    if (self->action && world.now_ms >= self->arrives_ms)
        serve(self, index);
    if (world.now_ms < self->frozen_until_ms)
        return;
    if (self->action && world.now_ms >= self->returns_ms)
        receive(self, index, now_ms);
    if (self->action || ksettle__lease_wake_ms(&self->lease, now_ms) > now_ms)
        return;
    self->action = ksettle__lease_next(&self->lease, now_ms);
    self->arrives_ms = world.now_ms + ksettle__random_below(&world.random, world.max_delay_ms);
    self->returns_ms = self->arrives_ms + ksettle__random_below(&world.random, world.max_delay_ms);
    if (is_lost())
        self->arrives_ms = UINT64_MAX - 1;
}

/* Gives the leader. A frozen one counts, as it would act if it were continued. */
static int tick(void)
{
    int leader = NOBODY;
    world.now_ms += TICK_MS;
    for (int i = 0; i < CANDIDATES; i++)
        move(&world.candidates[i], i);
    for (int i = 0; i < CANDIDATES; i++) {
        const candidate *self = &world.candidates[i];
        if (!ksettle__lease_term(&self->lease, world.now_ms + self->clock_offset_ms))
            continue;
        if (leader != NOBODY)
            ck_abort_msg("%d and %d both lead at %ju", leader, i, (uintmax_t)world.now_ms);
        leader = i;
    }
    return leader;
}

static int run_for_ms(uint64_t duration_ms)
{
    int leader = NOBODY;
    for (const uint64_t end_ms = world.now_ms + duration_ms; world.now_ms < end_ms;)
        leader = tick();
    return leader;
}

static uint64_t ms_until_another_leads(int old)
{
    const uint64_t start_ms = world.now_ms;
    for (int leader; (leader = tick()) == old || leader == NOBODY;)
        if (world.now_ms > start_ms + 60000)
            ck_abort_msg("nobody took over");
    return world.now_ms - start_ms;
}

START_TEST(no_schedule_gives_two_leaders)
{
    uint64_t terms = 0;
    for (uint64_t seed = 0; seed < 40; seed++) {
        begin(seed);
        for (int round = 0; round < 12; round++) {
            world.max_delay_ms = ksettle__random_below(&world.random, round % 3 ? 2000 : 20000);
            world.loss_percent = ksettle__random_below(&world.random, 40);
            world.candidates[ksettle__random_below(&world.random, CANDIDATES)].frozen_until_ms =
                world.now_ms + ksettle__random_below(&world.random, 40000);
            run_for_ms(ksettle__random_below(&world.random, 30000));
        }
        world.max_delay_ms = world.loss_percent = 0;
        ck_assert_int_ne(run_for_ms(80000), NOBODY);
        for (int i = 0; i < CANDIDATES; i++)
            terms += world.candidates[i].lease.term;
    }
    ck_assert_uint_gt(terms, 120);
}
END_TEST

START_TEST(a_dead_leader_is_replaced_in_18_seconds)
{
    for (uint64_t seed = 0; seed < 30; seed++) {
        begin(seed);
        const int leader = run_for_ms(30000 + seed * 100);
        ck_assert_uint_eq(world.candidates[leader].lease.term, 1);
        world.candidates[leader].frozen_until_ms = UINT64_MAX;
        const uint64_t taken_ms = ms_until_another_leads(leader);
        ck_assert(taken_ms >= LEASE_MS - RETRY_MS && taken_ms <= 18000);
    }
}
END_TEST

START_TEST(a_released_lease_is_taken_at_once)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        begin(seed);
        world.max_delay_ms = 100;
        const int leader = run_for_ms(5000 + seed * TICK_MS);
        world.version += seed % 2 ? 1000 : 0; /* someone has put a label on it */
        ksettle__lease_resign(&world.candidates[leader].lease, true);
        ck_assert_uint_le(ms_until_another_leads(leader), RETRY_MS + 1500);
        run_for_ms(500);
        ck_assert(world.candidates[leader].lease.finished);
    }
}
END_TEST

START_TEST(deleting_the_record_does_not_depose_its_holder)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        begin(seed);
        const int leader = run_for_ms(5000 + seed * 100);
        world.version = 0;
        ck_assert_int_eq(run_for_ms(30000), leader);
        ck_assert_uint_eq(world.candidates[leader].lease.term, 1);
    }
}
END_TEST

START_TEST(a_late_renewal_begins_a_new_term)
{
    ksettle__lease lease = {.renew_ms = RENEW_MS, .retry_ms = RETRY_MS};
    ck_assert_int_eq(ksettle__lease_next(&lease, 0), KSETTLE__LEASE_READ);
    ksettle__lease_read(&lease, NULL, 100);
    ck_assert_int_eq(ksettle__lease_next(&lease, 100), KSETTLE__LEASE_CLAIM);
    ksettle__lease_written(&lease, 900);
    ck_assert_int_eq(ksettle__lease_next(&lease, 2099), KSETTLE__LEASE_WAIT);
    ck_assert_int_eq(ksettle__lease_next(&lease, 2100), KSETTLE__LEASE_CLAIM);
    ck_assert_uint_eq(ksettle__lease_wake_ms(&lease, 2100), 10100);
    ck_assert_uint_eq(ksettle__lease_term(&lease, 10099), 1);
    ck_assert_uint_eq(ksettle__lease_term(&lease, 10100), 0);
    ksettle__lease_written(&lease, 11000);
    ck_assert_uint_eq(ksettle__lease_term(&lease, 11000), 2);
    ck_assert_uint_eq(ksettle__lease_term(&lease, 12100), 0);
}
END_TEST

static json_int_t spec_number(const json_t *lease, const char *key)
{
    return json_integer_value(json_object_get(json_object_get(lease, "spec"), key));
}

START_TEST(the_record_counts_transitions_and_keeps_other_fields)
{
    json_t *theirs = json_loads("{\"spec\":{\"holderIdentity\":\"b\",\"leaseTransitions\":4,"
                                "\"leaseDurationSeconds\":60,\"strategy\":\"x\"}}",
                                0, NULL);
    ck_assert_uint_eq(ksettle__lease_record_of(theirs, "a", 1).duration_ms, 60000);
    json_t *taken = ksettle__lease_claimed(theirs, "lock", "a", 1500);
    json_t *renewed = ksettle__lease_claimed(taken, "lock", "a", 1500);
    json_t *released = ksettle__lease_claimed(renewed, "lock", "", 1000);
    ck_assert_int_eq(spec_number(taken, "leaseDurationSeconds"), 2);
    ck_assert_int_eq(spec_number(released, "leaseTransitions"), 5);
    ck_assert_ptr_nonnull(json_object_get(json_object_get(released, "spec"), "strategy"));
    ck_assert_int_eq(ksettle__lease_record_of(renewed, "a", 1).holder, KSETTLE__HOLDER_SELF);
    ck_assert_int_eq(ksettle__lease_record_of(released, "a", 1).holder, KSETTLE__HOLDER_NONE);
    json_decref(theirs);
    json_decref(taken);
    json_decref(renewed);
    json_decref(released);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, no_schedule_gives_two_leaders);
    tcase_add_test(tests, a_dead_leader_is_replaced_in_18_seconds);
    tcase_add_test(tests, a_released_lease_is_taken_at_once);
    tcase_add_test(tests, deleting_the_record_does_not_depose_its_holder);
    tcase_add_test(tests, a_late_renewal_begins_a_new_term);
    tcase_add_test(tests, the_record_counts_transitions_and_keeps_other_fields);
}
