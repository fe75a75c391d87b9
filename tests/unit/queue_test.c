#include "base/macros.h"
#include "base/random.h"
#include "operator/schedule/queue.h"
#include "support/allocations.h"
#include "support/suite.h"

#include <stdio.h>

enum {
    KEYS = 24
};

/* A key, and what a correct queue owes it. */
typedef struct model {
    ksettle__queue_item work;
    uint64_t owed_by_ms; /* the earliest request since the last run began */
    char name[12];
    bool known;
    bool running;
    bool held;
    bool owed_a_retry;
} model;

static ksettle__queue queue;
static model keys[KEYS];

static void begin(uint32_t max_running, size_t known)
{
    queue = (ksettle__queue){.max_running = max_running,
                             .retry_first_ms = 5,
                             .retry_max_ms = 1000,
                             .retries = {.per_second = 10, .burst = 12}};
    for (size_t i = 0; i < KEYS; i++) {
        keys[i] = (model){.work = {.ns = i % 2 ? "a" : "b", .name = keys[i].name},
                          .owed_by_ms = KSETTLE__NEVER};
        snprintf(keys[i].name, sizeof keys[i].name, "k%zu", i / 2);
        keys[i].known = i < known && ksettle__queue_insert(&queue, &keys[i].work);
    }
}

static ksettle__queue_item *take(uint64_t now_ms)
{
    uint64_t waited_ms;
    return ksettle__queue_take(&queue, now_ms, &waited_ms);
}

START_TEST(changes_fold_into_one_run_and_one_more)
{
    begin(4, 1);
    ksettle__queue_item *work = &keys[0].work;
    for (int run = 0; run < 2; run++) {
        ksettle__queue_add(&queue, work, 10);
        ksettle__queue_add(&queue, work, 10);
        ck_assert_ptr_eq(take(10), run == 0 ? work : NULL);
    }
    ksettle__queue_finish(&queue, work, KSETTLE__SUCCEEDED, 11);
    ck_assert_ptr_eq(take(11), work);
    ksettle__queue_finish(&queue, work, KSETTLE__SUCCEEDED, 12);
    ck_assert(ksettle__queue_item_idle(work));
    ck_assert_uint_eq(ksettle__queue_next_ms(&queue), KSETTLE__NEVER);
    ksettle__queue_free(&queue);
}
END_TEST

START_TEST(keys_run_in_order_and_within_the_limit)
{
    begin(3, KEYS);
    for (size_t i = KEYS; i-- > 0;)
        ksettle__queue_add(&queue, &keys[i].work, 0);
    for (size_t i = KEYS; i-- > 0;) {
        if (i + 3 < KEYS) {
            ck_assert_ptr_null(take(0));
            ksettle__queue_finish(&queue, &keys[i + 3].work, KSETTLE__SUCCEEDED, 0);
        }
        ck_assert_ptr_eq(take(0), &keys[i].work);
    }
    ksettle__queue_free(&queue);
}
END_TEST

START_TEST(retries_back_off_until_a_success)
{
    static const uint64_t delays[] = {5, 10, 20, 40, 80, 160, 320, 640, 1000, 1000};
    begin(1, 1);
    ksettle__queue_item *work = &keys[0].work;
    uint64_t now_ms = 0;
    ksettle__queue_add(&queue, work, now_ms);
    for (size_t i = 0; i < KSETTLE__COUNT(delays); i++) {
        ck_assert_ptr_eq(take(now_ms), work);
        ksettle__queue_finish(&queue, work, KSETTLE__FAILED, now_ms);
        ck_assert_uint_eq(ksettle__queue_next_ms(&queue), now_ms += delays[i]);
    }
    ksettle__queue_add(&queue, work, now_ms -= 999);
    ck_assert_ptr_eq(take(now_ms), work);
    ksettle__queue_finish(&queue, work, KSETTLE__SUCCEEDED, now_ms);
    ck_assert_uint_eq(work->failures, 0);
    ck_assert(ksettle__queue_item_idle(work));
    ksettle__queue_free(&queue);
}
END_TEST

START_TEST(all_retries_share_one_limit)
{
    begin(KEYS, KEYS);
    for (size_t i = 0; i < KEYS; i++) {
        ksettle__queue_add(&queue, &keys[i].work, 0);
        ksettle__queue_finish(&queue, take(0), KSETTLE__FAILED, 0);
    }
    ck_assert_uint_eq(ksettle__queue_count_due(&queue, 5), 12);
    ck_assert_uint_eq(ksettle__queue_count_due(&queue, 500), 17);
    ksettle__queue_free(&queue);
}
END_TEST

START_TEST(giving_up_waits_for_a_change)
{
    begin(1, 1);
    ksettle__queue_add(&queue, &keys[0].work, 0);
    ksettle__queue_finish(&queue, take(0), KSETTLE__GAVE_UP, 0);
    ck_assert_uint_eq(ksettle__queue_next_ms(&queue), KSETTLE__NEVER);
    ksettle__queue_add(&queue, &keys[0].work, 7);
    ck_assert_ptr_eq(take(7), &keys[0].work);
    ksettle__queue_free(&queue);
}
END_TEST

START_TEST(only_inserting_allocates)
{
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        begin(KEYS, KEYS);
        const size_t before = allocations_count();
        const size_t refused = allocations_failed();
        size_t known = 0;
        for (size_t i = 0; i < KEYS; i++) {
            ksettle__queue_item *work = ksettle__queue_find(&queue, keys[i].work.ns, keys[i].name);
            if (work)
                ksettle__queue_add(&queue, work, known++);
        }
        ck_assert_uint_eq(allocations_count(), before);
        ck_assert_uint_eq(known, KEYS - refused);
        ck_assert_uint_eq(ksettle__queue_count_due(&queue, KEYS), known);
        ksettle__queue_free(&queue);
    }
}
END_TEST

static void disturb(model *key, ksettle__random *random, uint64_t now_ms)
{
    const uint32_t choice = ksettle__random_below(random, 12);
    if (!key->known) {
        key->known = ksettle__queue_insert(&queue, &key->work);
    } else if (choice < 4) {
        const uint64_t due_ms = now_ms + (choice == 0 ? ksettle__random_below(random, 300) : 0);
        ksettle__queue_add(&queue, &key->work, due_ms);
        key->owed_by_ms = KSETTLE__MIN(key->owed_by_ms, due_ms);
    } else if (choice == 4) {
        key->held = !key->held;
        ksettle__queue_hold(&queue, &key->work, key->held);
    } else if (key->running) {
        const ksettle__outcome outcome = ksettle__random_below(random, 3);
        ksettle__queue_finish(&queue, &key->work, outcome, now_ms);
        key->running = false;
        key->owed_a_retry = outcome == KSETTLE__FAILED;
    } else if (choice == 5) {
        ksettle__queue_remove(&queue, &key->work);
        key->known = key->held = key->owed_a_retry = false;
        key->owed_by_ms = KSETTLE__NEVER;
    }
}

/* Starts all that the queue will, and checks that this is all that it should, and no more. */
static void drain(uint64_t now_ms)
{
    for (ksettle__queue_item *work; (work = take(now_ms));) {
        model *key = KSETTLE__CONTAINER(work, model, work);
        if (key->running || key->held || !(key->owed_by_ms <= now_ms || key->owed_a_retry))
            ck_abort_msg("%s ran when it should not, at %ju", key->name, (uintmax_t)now_ms);
        key->running = true;
        key->owed_by_ms = KSETTLE__NEVER;
        key->owed_a_retry = false;
    }
    uint32_t running = 0;
    uint64_t owed_ms = KSETTLE__NEVER;
    for (size_t i = 0; i < KEYS; i++) {
        running += keys[i].running;
        if (!keys[i].running && !keys[i].held)
            owed_ms = KSETTLE__MIN(owed_ms, keys[i].owed_by_ms);
    }
    if (running > queue.max_running)
        ck_abort_msg("%u runs at once", running);
    if (running < queue.max_running && ksettle__queue_next_ms(&queue) > owed_ms)
        ck_abort_msg("a wake-up was lost at %ju", (uintmax_t)now_ms);
}

static void wind_down(uint64_t now_ms)
{
    while (now_ms != KSETTLE__NEVER) {
        drain(now_ms);
        for (model *key = keys; key < keys + KEYS; key++) {
            if (key->running)
                ksettle__queue_finish(&queue, &key->work, KSETTLE__SUCCEEDED, now_ms);
            if (key->held)
                ksettle__queue_hold(&queue, &key->work, false);
            key->running = key->held = false;
        }
        now_ms = KSETTLE__MAX(now_ms, ksettle__queue_next_ms(&queue));
    }
}

START_TEST(no_schedule_loses_a_wake_up_or_overlaps_runs)
{
    for (uint64_t seed = 0; seed < 100; seed++) {
        ksettle__random random = {seed};
        begin(1 + ksettle__random_below(&random, KEYS), 0);
        uint64_t now_ms = 0;
        for (int step = 0; step < 1000; step++) {
            disturb(&keys[ksettle__random_below(&random, KEYS)], &random, now_ms);
            if (ksettle__random_below(&random, 3) == 0)
                drain(now_ms += ksettle__random_below(&random, 20));
        }
        wind_down(now_ms);
        for (size_t i = 0; i < KEYS; i++)
            if (keys[i].owed_a_retry || keys[i].owed_by_ms != KSETTLE__NEVER)
                ck_abort_msg("seed %ju: %s never ran", (uintmax_t)seed, keys[i].name);
        ksettle__queue_free(&queue);
    }
}
END_TEST

START_TEST(a_retry_that_a_change_overtook_holds_up_no_other)
{
    begin(1, 1);
    ksettle__queue_item *work = &keys[0].work;
    for (int i = 0; i < 1000; i++) {
        ksettle__queue_add(&queue, work, 0);
        ksettle__queue_finish(&queue, take(0), KSETTLE__FAILED, 0);
        ck_assert_uint_eq(ksettle__queue_next_ms(&queue), 5);
        ksettle__queue_add(&queue, work, 0);
        ksettle__queue_finish(&queue, take(0), KSETTLE__SUCCEEDED, 0);
    }
    ksettle__queue_free(&queue);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, changes_fold_into_one_run_and_one_more);
    tcase_add_test(tests, keys_run_in_order_and_within_the_limit);
    tcase_add_test(tests, retries_back_off_until_a_success);
    tcase_add_test(tests, all_retries_share_one_limit);
    tcase_add_test(tests, giving_up_waits_for_a_change);
    tcase_add_test(tests, only_inserting_allocates);
    tcase_add_test(tests, no_schedule_loses_a_wake_up_or_overlaps_runs);
    tcase_add_test(tests, a_retry_that_a_change_overtook_holds_up_no_other);
}
