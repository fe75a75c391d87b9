/* Which key runs when, as traces on a virtual clock. */
#include "client/kube/catalog.h"
#include "operator/schedule/schedule.h"
#include "support/scratch.h"
#include "support/suite.h"

static ksettle__schedule schedule;
static ksettle__vector caches;
static ksettle__cache *cache;
static const ksettle_object *cached; /* the one object of the cache, or NULL */
static size_t lags_expired;

static void count_expiry(ksettle__schedule *self, const ksettle__key *key)
{
    (void)self, (void)key;
    lags_expired++;
}

static void begin(uint32_t resync_ms)
{
    static const ksettle__catalog built_in;
    cache = ksettle__caches_add(&caches, NULL, KSETTLE_OPTS(ksettle_watch_opts, .resource = "cm"));
    cache->resource = ksettle__catalog_find(&built_in, "cm");
    ksettle__schedule_init(&schedule,
                           KSETTLE_OPTS(ksettle_controller_opts, .max_runs = 1,
                                        .resync_ms = resync_ms, .cache_wait_ms = 100,
                                        .retry_first_ms = 5000, .retry_max_ms = 5000),
                           0);
    schedule.primary = caches.items[0];
    schedule.open = true;
    schedule.on_lag_expired = count_expiry;
}

static void end(void)
{
    ksettle__schedule_free(&schedule);
    ksettle__caches_free(&caches);
    ksettle_object_unref(cached);
}

static void cache_version(const char *version)
{
    const char *json = textf("{\"apiVersion\":\"v1\",\"kind\":\"ConfigMap\",\"metadata\":{\"name\":"
                             "\"a\",\"namespace\":\"ns\",\"resourceVersion\":\"%s\"}}",
                             version);
    ksettle_object_unref(cached);
    ck_assert_int_eq(ksettle_object_parse(json, strlen(json), &cached, NULL), 0);
    ksettle__change change;
    ck_assert_int_eq(ksettle__store_put(&cache->store, cached, &change), KSETTLE__PUT_DONE);
    ksettle_object_unref(change.before);
    ksettle__schedule_note_change(&schedule);
}

static void add(const char *name, ksettle__add_reason reason, uint64_t now_ms)
{
    ksettle__schedule_add(&schedule, "ns", name, reason, now_ms);
}

/* Runs the next key at once, and gives its name or "". */
static const char *run_next(ksettle__outcome outcome, uint64_t now_ms)
{
    uint64_t waited_ms;
    ksettle__schedule_advance(&schedule, now_ms);
    ksettle__key *key = ksettle__schedule_take(&schedule, now_ms, &waited_ms);
    if (!key)
        return "";
    const char *name = textf("%s", key->work.name);
    ksettle__schedule_finish(&schedule, key, outcome, KSETTLE__NEVER, now_ms);
    return name;
}

#define assert_next(name, now_ms) ck_assert_str_eq(run_next(KSETTLE__SUCCEEDED, now_ms), name)

START_TEST(a_change_goes_before_a_long_first_list)
{
    begin(0);
    for (int i = 0; i < 10000; i++)
        add(textf("old-%d", i), KSETTLE__LISTED, 1);
    assert_next("old-0", 2);
    add("new", KSETTLE__CHANGED, 3);
    add("new", KSETTLE__LISTED, 4);
    assert_next("new", 5);
    add("old-9999", KSETTLE__CHANGED, 6);
    assert_next("old-9999", 7);
    assert_next("old-1", 8);
    ck_assert_uint_eq(schedule.added, 10001);
    end();
}
END_TEST

START_TEST(changes_do_not_starve_the_list)
{
    begin(0);
    for (int i = 0; i < 5; i++)
        add(textf("old-%d", i), KSETTLE__LISTED, 1);
    for (uint64_t turn = 1; turn <= 50; turn++) {
        add("busy", KSETTLE__CHANGED, turn);
        assert_next(turn % 10 ? "busy" : textf("old-%d", (int)turn / 10 - 1), turn);
    }
    end();
}
END_TEST

START_TEST(a_resync_gives_way_and_spares_the_back_off)
{
    begin(1000);
    cache_version("5");
    assert_next("", 999);
    ck_assert_uint_eq(ksettle__schedule_advance(&schedule, 1000), 2000);
    add("new", KSETTLE__CHANGED, 1001);
    assert_next("new", 1002);
    ck_assert_str_eq(run_next(KSETTLE__FAILED, 1003), "a");
    assert_next("", 3000);
    assert_next("a", 6003);
    end();
}
END_TEST

START_TEST(a_key_lags_until_the_cache_shows_its_write_or_time_is_up)
{
    begin(0);
    cache_version("5");
    add("a", KSETTLE__CHANGED, 1);
    uint64_t waited_ms;
    ksettle__key *key = ksettle__schedule_take(&schedule, 1, &waited_ms);
    const ksettle__effect effect = {cache->resource, "ns", "a", "", "7", cached};
    ksettle__key_await(key, &caches, &effect);
    ksettle__schedule_finish(&schedule, key, KSETTLE__SUCCEEDED, 0, 10);
    cache_version("6");
    assert_next("", 20);
    ck_assert_uint_eq(ksettle__schedule_advance(&schedule, 20), 110);
    if (_i == 0)
        cache_version("7");
    assert_next("a", _i == 0 ? 21 : 110);
    ck_assert_uint_eq(lags_expired, (size_t)_i);
    end();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_change_goes_before_a_long_first_list);
    tcase_add_test(tests, changes_do_not_starve_the_list);
    tcase_add_test(tests, a_resync_gives_way_and_spares_the_back_off);
    tcase_add_loop_test(tests, a_key_lags_until_the_cache_shows_its_write_or_time_is_up, 0, 2);
}
