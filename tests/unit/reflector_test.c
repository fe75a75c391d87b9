/* Traces of the reflector on a virtual clock. */
#include "base/error.h"
#include "base/macros.h"
#include "client/core/reflector.h"
#include "support/suite.h"

static ksettle__reflector reflector;
static uint64_t now;

static void start(ksettle_transport transport)
{
    now = 1000;
    ksettle__reflector_init(&reflector,
                            &(ksettle__reflector_opts){transport, 30000, KSETTLE__SILENCE_MS, 7});
}

static const ksettle__attempt *begin(ksettle__phase expected)
{
    if (now < reflector.due_ms)
        now = reflector.due_ms;
    const ksettle__attempt *attempt = ksettle__reflector_begin(&reflector, now, true);
    ck_assert_int_eq(attempt->phase, expected);
    return attempt;
}

static const ksettle__attempt *open_next(ksettle__phase expected)
{
    const ksettle__attempt *attempt = begin(expected);
    ksettle__reflector_opened(&reflector, now);
    return attempt;
}

static void list_page(const char *continue_token)
{
    open_next(KSETTLE__PHASE_LIST);
    ck_assert_int_eq(ksettle__reflector_page_ended(&reflector, now, "10", continue_token, NULL), 0);
}

static void start_synced(ksettle_transport transport)
{
    start(transport);
    list_page("");
    ck_assert(reflector.fresh);
}

/* Time passes on a connection that is alive. */
static void pass(uint64_t duration_ms)
{
    for (const uint64_t until_ms = now + duration_ms; now < until_ms; now += 1000)
        ksettle__reflector_heard(&reflector, now, 0);
}

static void end_on_time(void)
{
    pass(reflector.attempt.timeout_seconds * 1000);
    ck_assert_int_eq(ksettle__reflector_watch_ended(&reflector, now, NULL), 0);
}

static bool fail_with(ksettle_code code)
{
    return ksettle__reflector_failed(&reflector, now, &(ksettle_error){.code = code, .cause = ""});
}

START_TEST(a_watch_that_ends_on_time_is_renewed_with_no_gap)
{
    start_synced(KSETTLE_TRANSPORT_AUTO);
    const ksettle__attempt *watch = open_next(KSETTLE__PHASE_WATCH);
    ck_assert(watch->websocket && watch->timeout_seconds >= 300 && watch->timeout_seconds <= 600);
    ck_assert_str_eq(watch->version, "10");
    ksettle__reflector_advance(&reflector, "12");
    pass(watch->timeout_seconds * 1000);
    ck_assert_uint_eq(ksettle__reflector_deadline_ms(&reflector), now + 5000);
    ck_assert_int_eq(ksettle__reflector_watch_ended(&reflector, now, NULL), 0);
    ck_assert(reflector.fresh && reflector.due_ms == now);
    ck_assert_str_eq(begin(KSETTLE__PHASE_WATCH)->version, "12");
    ck_assert_uint_lt(ksettle__reflector_deadline_ms(&reflector), now + 15000);
}
END_TEST

START_TEST(after_a_break_only_an_orderly_end_makes_it_fresh)
{
    start_synced(KSETTLE_TRANSPORT_HTTP);
    ck_assert_uint_le(open_next(KSETTLE__PHASE_WATCH)->idle_timeout_ms, 30000);
    ck_assert(fail_with(KSETTLE_ECONNECT) && !reflector.fresh);

    open_next(KSETTLE__PHASE_CATCH_UP);
    ck_assert(!reflector.fresh);
    ck_assert_int_eq(ksettle__reflector_watch_ended(&reflector, now + 5, NULL), KSETTLE_ECONNECT);
    fail_with(KSETTLE_ECONNECT);

    open_next(KSETTLE__PHASE_CATCH_UP);
    for (int i = 0; i < 5000; i++)
        ksettle__reflector_advance(&reflector, "11");
    end_on_time();
    ck_assert_msg(!reflector.fresh, "the backlog may not be over");

    open_next(KSETTLE__PHASE_CATCH_UP);
    end_on_time();
    ck_assert(reflector.fresh);
    begin(KSETTLE__PHASE_WATCH);
}
END_TEST

START_TEST(a_version_that_cannot_be_resumed_is_listed_again)
{
    static const ksettle_error causes[] = {
        {.code = KSETTLE_EEXPIRED, .cause = ""},
        {.code = KSETTLE_ENOTFOUND, .cause = ""},
        {.code = KSETTLE_EPROTO, .cause = ""},
        {.code = KSETTLE_ESERVER, .cause = "ResourceVersionTooLarge"},
    };
    start_synced(KSETTLE_TRANSPORT_AUTO);
    open_next(KSETTLE__PHASE_WATCH);
    ck_assert(ksettle__reflector_failed(&reflector, now, &causes[_i]));
    ck_assert(!reflector.fresh && reflector.due_ms > now);
    begin(KSETTLE__PHASE_LIST);
}
END_TEST

START_TEST(pauses_double_and_are_forgiven_after_two_minutes)
{
    start(KSETTLE_TRANSPORT_HTTP);
    for (uint64_t full = 800; full < 200000; full *= 2) {
        const uint64_t capped = full < 30000 ? full : 30000;
        begin(KSETTLE__PHASE_LIST);
        fail_with(KSETTLE_ESERVER);
        ck_assert(reflector.due_ms >= now + capped / 2 && reflector.due_ms <= now + capped);
    }
    list_page("");
    open_next(KSETTLE__PHASE_WATCH);
    now += 120000;
    fail_with(KSETTLE_ECONNECT);
    ck_assert_uint_le(reflector.due_ms, now + 800);

    begin(KSETTLE__PHASE_CATCH_UP);
    ksettle__reflector_failed(
        &reflector, now,
        &(ksettle_error){.code = KSETTLE_EBUSY, .cause = "", .retry_after_ms = 45000});
    ksettle__reflector_relist(&reflector, now);
    ck_assert_uint_eq(reflector.due_ms, now + 45000);
}
END_TEST

START_TEST(a_connection_that_is_cut_now_and_then_is_resumed_as_soon_each_time)
{
    start_synced(KSETTLE_TRANSPORT_AUTO);
    for (int cuts = 0; cuts < 10; cuts++) {
        open_next(KSETTLE__PHASE_WATCH);
        pass(100000);
        fail_with(KSETTLE_ECONNECT);
        ck_assert_uint_le(reflector.due_ms, now + 800);
        open_next(KSETTLE__PHASE_CATCH_UP);
        end_on_time();
    }
    open_next(KSETTLE__PHASE_WATCH);
    pass(2000);
    fail_with(KSETTLE_ECONNECT);
    ck_assert_uint_eq(reflector.failures, 2);
}
END_TEST

START_TEST(a_server_that_returns_is_followed_again_within_twelve_seconds)
{
    uint64_t soonest_ms = UINT64_MAX;
    uint64_t latest_ms = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        start_synced(KSETTLE_TRANSPORT_HTTP);
        reflector.random.state = seed;
        const uint64_t back_ms = now + 40000;
        open_next(KSETTLE__PHASE_WATCH);
        for (fail_with(KSETTLE_ECONNECT); reflector.due_ms < back_ms; fail_with(KSETTLE_ECONNECT))
            begin(KSETTLE__PHASE_CATCH_UP);
        begin(KSETTLE__PHASE_CATCH_UP);
        fail_with(KSETTLE_EBUSY); /* its cache is not ready */
        open_next(KSETTLE__PHASE_CATCH_UP);
        fail_with(KSETTLE_EEXPIRED);
        list_page("");
        ck_assert(reflector.fresh);
        soonest_ms = KSETTLE__MIN(soonest_ms, now - back_ms);
        latest_ms = KSETTLE__MAX(latest_ms, now - back_ms);
        ksettle__reflector_free(&reflector);
    }
    ck_assert_uint_le(latest_ms, 11000);
    ck_assert_msg(latest_ms - soonest_ms > 4000, "clients would return all at once");
}
END_TEST

START_TEST(what_waited_in_the_socket_is_no_recent_contact)
{
    start_synced(KSETTLE_TRANSPORT_AUTO);
    open_next(KSETTLE__PHASE_WATCH);
    const uint64_t stopped_ms = now + 2000;
    now = stopped_ms + 10000;
    ksettle__reflector_held_up(&reflector, stopped_ms, now);
    ksettle__reflector_heard(&reflector, now + 5, 100);
    ck_assert_uint_eq(ksettle__reflector_stale_ms(&reflector), stopped_ms + KSETTLE__SILENCE_MS);

    now += 2000;
    ksettle__reflector_heard(&reflector, now, 100);
    ck_assert_uint_eq(ksettle__reflector_stale_ms(&reflector), now + KSETTLE__SILENCE_MS);
}
END_TEST

START_TEST(contact_that_comes_too_late_does_not_mend_a_silence)
{
    start_synced(KSETTLE_TRANSPORT_AUTO);
    open_next(KSETTLE__PHASE_WATCH);
    now += 25000;
    ksettle__reflector_heard(&reflector, now, 100);
    ck_assert_uint_le(ksettle__reflector_deadline_ms(&reflector), now);
    ck_assert_int_eq(ksettle__reflector_watch_ended(&reflector, now, NULL), 0);
    ksettle__reflector_age(&reflector, now);
    ck_assert(!reflector.fresh);
    begin(KSETTLE__PHASE_CATCH_UP);
}
END_TEST

START_TEST(paging_survives_a_busy_server_and_an_expired_token)
{
    start(KSETTLE_TRANSPORT_AUTO);
    list_page("next");
    begin(KSETTLE__PHASE_LIST);
    fail_with(KSETTLE_EBUSY);
    ck_assert_str_eq(begin(KSETTLE__PHASE_LIST)->continue_token, "next");
    ck_assert_int_eq(ksettle__reflector_page_ended(&reflector, now, "10", "next", NULL),
                     KSETTLE_EPROTO);
    fail_with(KSETTLE_EEXPIRED);
    const ksettle__attempt *whole = begin(KSETTLE__PHASE_LIST);
    ck_assert(whole->page_size == 0 && !*whole->continue_token);
    fail_with(KSETTLE_ETIMEDOUT);
    ck_assert_uint_eq(begin(KSETTLE__PHASE_LIST)->head_timeout_ms, 2 * KSETTLE__SILENCE_MS);
}
END_TEST

static void list_page_of(size_t object_bytes, const char *continue_token)
{
    const ksettle__attempt *page = open_next(KSETTLE__PHASE_LIST);
    ksettle__reflector_heard(&reflector, now, page->page_size * object_bytes);
    ck_assert_int_eq(ksettle__reflector_page_ended(&reflector, now, "10", continue_token, NULL), 0);
}

START_TEST(pages_grow_to_suit_their_objects_unless_a_list_has_failed)
{
    start(KSETTLE_TRANSPORT_AUTO);
    list_page_of(4000, "a");
    ck_assert_uint_eq(reflector.attempt.page_size, 500);
    list_page_of(1000000, "b");
    ck_assert_uint_eq(reflector.attempt.page_size, 16 * 1024 * 1024 / 4000);
    list_page_of(100, "c");
    ck_assert_uint_eq(reflector.attempt.page_size, 500);
    ck_assert_uint_eq(begin(KSETTLE__PHASE_LIST)->page_size, 10000);

    fail_with(KSETTLE_ETIMEDOUT);
    list_page_of(100, "a");
    list_page_of(100, "");
    ck_assert_uint_eq(reflector.attempt.page_size, 500);

    ksettle__reflector_relist(&reflector, now);
    list_page_of(100, "a");
    ck_assert_uint_eq(begin(KSETTLE__PHASE_LIST)->page_size, 10000);
}
END_TEST

START_TEST(a_list_that_took_long_is_not_fresh_by_itself)
{
    start(KSETTLE_TRANSPORT_AUTO);
    list_page("next");
    now += 60000;
    list_page("");
    ck_assert(!reflector.fresh);
    open_next(KSETTLE__PHASE_CATCH_UP);
    end_on_time();
    ck_assert(reflector.fresh);
}
END_TEST

START_TEST(http_is_used_only_while_the_upgrade_is_at_fault)
{
    start_synced(KSETTLE_TRANSPORT_AUTO);
    begin(KSETTLE__PHASE_WATCH);
    ck_assert(!fail_with(KSETTLE_EFORBIDDEN));
    ck_assert(!begin(KSETTLE__PHASE_WATCH)->websocket);
    ck_assert_msg(fail_with(KSETTLE_EFORBIDDEN),
                  "the server refuses both, so it is not the upgrade");

    ck_assert(begin(KSETTLE__PHASE_CATCH_UP)->websocket);
    ck_assert(!fail_with(KSETTLE_EREJECTED));
    ck_assert(!open_next(KSETTLE__PHASE_CATCH_UP)->websocket);
    end_on_time();
    ck_assert(!open_next(KSETTLE__PHASE_WATCH)->websocket);
    pass(60000);
    end_on_time();
    ck_assert(begin(KSETTLE__PHASE_WATCH)->websocket);
}
END_TEST

START_TEST(websockets_that_are_dropped_at_once_give_way_to_http)
{
    start_synced(KSETTLE_TRANSPORT_AUTO);
    for (int i = 0; i < 3; i++) {
        ck_assert(open_next(i == 0 ? KSETTLE__PHASE_WATCH : KSETTLE__PHASE_CATCH_UP)->websocket);
        fail_with(KSETTLE_ECONNECT);
    }
    ck_assert(!begin(KSETTLE__PHASE_CATCH_UP)->websocket);
}
END_TEST

/* These are taken for the server's own, but may be a proxy's; and only HTTP shows their cause. */
START_TEST(no_refusal_of_upgrades_keeps_http_from_being_tried)
{
    static const ksettle_error refusals[] = {
        {.code = KSETTLE_EAUTH, .cause = ""},
        {.code = KSETTLE_EBUSY, .cause = ""},
        {.code = KSETTLE_ESERVER, .cause = "", .retry_after_ms = 1000},
    };
    start_synced(KSETTLE_TRANSPORT_AUTO);
    for (int i = 0; i < 3; i++) {
        ck_assert(begin(i == 0 ? KSETTLE__PHASE_WATCH : KSETTLE__PHASE_CATCH_UP)->websocket);
        ck_assert(ksettle__reflector_failed(&reflector, now, &refusals[_i]));
        ck_assert_uint_gt(reflector.due_ms, now + refusals[_i].retry_after_ms / 2);
    }
    ck_assert(!begin(KSETTLE__PHASE_CATCH_UP)->websocket);
    fail_with(refusals[_i].code);
    ck_assert_msg(begin(KSETTLE__PHASE_CATCH_UP)->websocket, "the server refuses both");
}
END_TEST

START_TEST(a_websocket_that_works_forgives_earlier_ones)
{
    start_synced(KSETTLE_TRANSPORT_AUTO);
    for (int i = 0; i < 3; i++) {
        begin(KSETTLE__PHASE_WATCH);
        ck_assert(!fail_with(KSETTLE_ECONNECT));
        open_next(KSETTLE__PHASE_WATCH);
        pass(60000);
        end_on_time();
        ck_assert(open_next(KSETTLE__PHASE_WATCH)->websocket);
        end_on_time();
    }
}
END_TEST

static void hear_events(int count)
{
    for (int i = 0; i < count; i++) {
        ksettle__reflector_heard(&reflector, now, 500);
        ksettle__reflector_advance(&reflector, "11");
    }
}

static void make_busy(void)
{
    ck_assert(open_next(KSETTLE__PHASE_WATCH)->websocket);
    for (int second = 0; second < 30; second++, now += 1000)
        hear_events(10);
    ck_assert(ksettle__reflector_move_ms(&reflector) == UINT64_MAX);
    hear_events(200);
}

START_TEST(a_busy_watch_uses_http_and_still_notices_silence_soon)
{
    start_synced(KSETTLE_TRANSPORT_AUTO);
    make_busy();
    ck_assert_uint_le(ksettle__reflector_move_ms(&reflector), now);
    ksettle__reflector_move(&reflector);
    const ksettle__attempt *watch = open_next(KSETTLE__PHASE_WATCH);
    ck_assert(!watch->websocket && watch->timeout_seconds >= 300);
    ck_assert_str_eq(watch->version, "11");

    const uint64_t silent_ms = now;
    now = ksettle__reflector_move_ms(&reflector);
    ksettle__reflector_move(&reflector);
    ck_assert(begin(KSETTLE__PHASE_WATCH)->websocket && reflector.fresh);
    ck_assert_uint_lt(ksettle__reflector_deadline_ms(&reflector), silent_ms + 15000);
}
END_TEST

START_TEST(a_busy_watch_keeps_its_websocket_where_it_must)
{
    start_synced(_i ? KSETTLE_TRANSPORT_AUTO : KSETTLE_TRANSPORT_WEBSOCKET);
    if (_i) {
        make_busy();
        ksettle__reflector_move(&reflector);
        begin(KSETTLE__PHASE_WATCH);
        ck_assert(!fail_with(KSETTLE_ETIMEDOUT) && reflector.fresh);
    }
    make_busy();
    ck_assert(ksettle__reflector_move_ms(&reflector) == UINT64_MAX);
}
END_TEST

static void free_reflector(void)
{
    ksettle__reflector_free(&reflector);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, free_reflector);
    tcase_add_test(tests, a_watch_that_ends_on_time_is_renewed_with_no_gap);
    tcase_add_test(tests, after_a_break_only_an_orderly_end_makes_it_fresh);
    tcase_add_loop_test(tests, a_version_that_cannot_be_resumed_is_listed_again, 0, 4);
    tcase_add_test(tests, pauses_double_and_are_forgiven_after_two_minutes);
    tcase_add_test(tests, a_connection_that_is_cut_now_and_then_is_resumed_as_soon_each_time);
    tcase_add_test(tests, a_server_that_returns_is_followed_again_within_twelve_seconds);
    tcase_add_test(tests, what_waited_in_the_socket_is_no_recent_contact);
    tcase_add_test(tests, contact_that_comes_too_late_does_not_mend_a_silence);
    tcase_add_test(tests, paging_survives_a_busy_server_and_an_expired_token);
    tcase_add_test(tests, pages_grow_to_suit_their_objects_unless_a_list_has_failed);
    tcase_add_test(tests, a_list_that_took_long_is_not_fresh_by_itself);
    tcase_add_test(tests, http_is_used_only_while_the_upgrade_is_at_fault);
    tcase_add_test(tests, websockets_that_are_dropped_at_once_give_way_to_http);
    tcase_add_loop_test(tests, no_refusal_of_upgrades_keeps_http_from_being_tried, 0, 3);
    tcase_add_test(tests, a_busy_watch_uses_http_and_still_notices_silence_soon);
    tcase_add_loop_test(tests, a_busy_watch_keeps_its_websocket_where_it_must, 0, 2);
    tcase_add_test(tests, a_websocket_that_works_forgives_earlier_ones);
}
