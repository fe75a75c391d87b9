#include "base/backoff.h"
#include "base/buffer.h"
#include "base/error.h"
#include "base/macros.h"
#include "base/table.h"
#include "base/text.h"
#include "base/time.h"
#include "support/allocations.h"
#include "support/suite.h"

#include <stdlib.h>

static bool same_pointer(const void *item, const void *key)
{
    return item == key;
}

START_TEST(table_agrees_with_an_array)
{
    enum {
        KEYS = 200
    };
    ksettle__random random = {(uint64_t)_i};
    ksettle__table table = {0};
    bool held[KEYS] = {0};
    size_t count = 0;
    for (int step = 0; step < 3000; step++) {
        const uint32_t key = ksettle__random_below(&random, KEYS);
        const uint32_t crowded_hash = UINT32_MAX - key % 23;
        ksettle__slot *slot = ksettle__table_find(&table, crowded_hash, same_pointer, &held[key]);
        ck_assert((slot != NULL) == held[key]);
        if (slot)
            ksettle__table_remove(&table, slot);
        else
            ksettle__table_add(&table, crowded_hash, &held[key]);
        count = slot ? count - 1 : count + 1;
        held[key] = !slot;
    }
    ck_assert_uint_eq(table.count, count);
    for (size_t cursor = 0; ksettle__table_next(&table, &cursor);)
        count--;
    ck_assert_uint_eq(count, 0);
    ksettle__table_free(&table);
}
END_TEST

START_TEST(buffer_remembers_a_failure)
{
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        ksettle__buffer buffer = {0};
        ksettle__buffer_puts(&buffer, "a");
        ksettle__buffer_printf(&buffer, "%300d", 7);
        ksettle__buffer_putc(&buffer, 'z');
        char *text = ksettle__buffer_take(&buffer);
        ck_assert(allocations_failed() ? !text : strlen(text) == 302 && text[300] == '7');
        free(text);
    }
}
END_TEST

START_TEST(errors_are_one_plain_line)
{
    ksettle_error *error = ksettle__error_new(KSETTLE_EINVAL, "a\nb\033[2J\xc2\x9b\xff \xc3\xa9");
    ksettle__error_prefix(&error, "file:%d", 3);
    ck_assert_str_eq(ksettle_error_message(error), "file:3: a b?[2J?? \xc3\xa9");
    ck_assert_int_eq(ksettle_error_code(error), KSETTLE_EINVAL);
    ksettle_error_free(error);
}
END_TEST

START_TEST(long_text_is_cut_between_characters)
{
    char out[8];
    ksettle__text_format(out, sizeof out, "abc\xc3\xa9\xc3\xa9\xc3\xa9");
    ck_assert_str_eq(out, "abc...");
}
END_TEST

START_TEST(the_distance_counts_edits)
{
    ck_assert_uint_eq(ksettle__text_distance("Depolyment", "deployment"), 1);
    ck_assert_uint_eq(ksettle__text_distance("deplymnt", "deployment"), 2);
    ck_assert_uint_eq(ksettle__text_distance("widget", "deployment"), SIZE_MAX);
}
END_TEST

START_TEST(timestamps_round_trip)
{
    ksettle__random random = {1};
    char text[KSETTLE__TIMESTAMP_SIZE];
    int64_t parsed;
    for (int i = 0; i < 2000; i++) {
        const int64_t seconds =
            (int64_t)(ksettle__random_next(&random) % 315537897600) - 62135596800;
        ksettle__timestamp_format_us(text, seconds * 1000000 + i);
        ck_assert(ksettle__timestamp_parse(text, strlen(text), &parsed) && parsed == seconds);
    }
    ck_assert(ksettle__timestamp_parse("1970-01-01T01:00:01+01:00", 25, &parsed) && parsed == 1);
    ck_assert(!ksettle__timestamp_parse("2023-02-29T00:00:00Z", 20, &parsed));
    ck_assert(!ksettle__timestamp_parse("2023-02-28T00:00:00.Z", 21, &parsed));
}
END_TEST

START_TEST(backoff_doubles_up_to_its_cap)
{
    ck_assert_uint_eq(ksettle__backoff_ms(800, 30000, 0), 800);
    ck_assert_uint_eq(ksettle__backoff_ms(800, 30000, 3), 6400);
    ck_assert_uint_eq(ksettle__backoff_ms(800, 30000, UINT32_MAX), 30000);
}
END_TEST

START_TEST(bucket_allows_a_burst_and_then_its_rate)
{
    ksettle__bucket bucket = {.per_second = 10, .burst = 2};
    ck_assert_uint_eq(ksettle__bucket_take_ms(&bucket, 0), 0);
    ck_assert_uint_eq(ksettle__bucket_take_ms(&bucket, 0), 0);
    ck_assert_uint_eq(ksettle__bucket_take_ms(&bucket, 0), 100);
    ck_assert_uint_eq(ksettle__bucket_take_ms(&bucket, 0), 200);
    ck_assert_uint_eq(ksettle__bucket_take_ms(&bucket, 5000), 0);
}
END_TEST

START_TEST(options_of_another_size_are_refused)
{
    size_t ours[3];
    size_t theirs[] = {sizeof ours, 8, 9, 0};
    ck_assert_int_eq(ksettle__options_read(ours, sizeof ours, theirs, NULL), 0);
    ck_assert(ours[1] == 8 && ours[2] == 9);
    const size_t wrong[] = {0, sizeof(size_t *), sizeof(size_t[2]), sizeof theirs};
    for (size_t i = 0; i < KSETTLE__COUNT(wrong); i++) {
        theirs[0] = wrong[i];
        ck_assert_int_eq(ksettle__options_read(ours, sizeof ours, theirs, NULL), KSETTLE_EINVAL);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, table_agrees_with_an_array, 0, 4);
    tcase_add_test(tests, buffer_remembers_a_failure);
    tcase_add_test(tests, errors_are_one_plain_line);
    tcase_add_test(tests, long_text_is_cut_between_characters);
    tcase_add_test(tests, the_distance_counts_edits);
    tcase_add_test(tests, timestamps_round_trip);
    tcase_add_test(tests, backoff_doubles_up_to_its_cap);
    tcase_add_test(tests, bucket_allows_a_burst_and_then_its_rate);
    tcase_add_test(tests, options_of_another_size_are_refused);
}
