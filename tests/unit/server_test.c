/* Listening addresses and Prometheus's text, with no server. */
#include "base/macros.h"
#include "base/metrics.h"
#include "server/address.h"
#include "support/suite.h"

#include <math.h>

static const struct {
    const char *text;
    const char *meaning; /* NULL if it is refused */
} addresses[] = {
    {"127.0.0.1:80", "127.0.0.1:80"},
    {"localhost:0", "127.0.0.1:0"},
    {":65535", "[::]:65535"},
    {"[0:0::1]:9440", "[::1]:9440"},
    {""},
    {"80"},
    {":"},
    {":65536"},
    {":-1"},
    {":80x"},
    {":4294967376"},
    {"::1:80"},
    {"[::1]"},
    {"[]:80"},
    {"[:80"},
    {"[127.0.0.1]:80"},
    {"127.1:80"},
    {"example.com:80"},
    {"http://127.0.0.1:80"},
};

START_TEST(an_address_is_numeric_and_has_a_port)
{
    ksettle__address address;
    char text[KSETTLE__HOST_PORT_SIZE];
    const bool parsed = ksettle__address_parse(addresses[_i].text, &address);
    ck_assert_int_eq(parsed, addresses[_i].meaning != NULL);
    if (parsed) {
        ksettle__address_format(&address, text);
        ck_assert_str_eq(text, addresses[_i].meaning);
    }
}
END_TEST

START_TEST(labels_and_help_hold_any_bytes)
{
    static const char text[] = "a\"} 1\n\\ \033[2J é \xff \xc2\x9b";
    ksettle__buffer out = {0};
    ksettle__metric_put_head(&out, &(ksettle__metric_family){"m", KSETTLE_METRIC_GAUGE, text});
    ksettle__metric_put(&out, "m", KSETTLE_LIST("name", text, "ci", "##[a"), -1);
    ck_assert_str_eq(out.data, "# HELP m a\"} 1\\n\\\\ ?[2J é ? ?\n# TYPE m gauge\n"
                               "m{name=\"a\\\"} 1\\n\\\\ ?[2J é ? ?\",ci=\"##\\\\[a\"} -1\n");
    ksettle__buffer_free(&out);
}
END_TEST

START_TEST(numbers_are_written_as_prometheus_reads_them)
{
    static const double values[] = {0,  12.345, 3600, 0.05, 10.5,     1e-4,
                                    -2, 1e12,   1e15, NAN,  INFINITY, -INFINITY};
    ksettle__buffer out = {0};
    for (size_t i = 0; i < KSETTLE__COUNT(values); i++)
        ksettle__metric_put(&out, "m", NULL, values[i]);
    ck_assert_str_eq(out.data, "m 0\nm 12.345\nm 3600\nm 0.05\nm 10.5\nm 0.0001\nm -2\n"
                               "m 1000000000000\nm 1e+15\nm NaN\nm +Inf\nm -Inf\n");
    ksettle__buffer_free(&out);
}
END_TEST

START_TEST(a_bucket_counts_all_up_to_its_bound)
{
    ksettle_histogram histogram = {.bounds = (const double[]){0.005, 1}, .bound_count = 2};
    ksettle__histogram_observe(&histogram, 0.005);
    ksettle__histogram_observe(&histogram, 0.5);
    ksettle__histogram_observe(&histogram, 2);
    ksettle__buffer out = {0};
    ksettle__metric_put_histogram(&out, "m", NULL, &histogram);
    ck_assert_str_eq(out.data, "m_bucket{le=\"0.005\"} 1\nm_bucket{le=\"1\"} 2\n"
                               "m_bucket{le=\"+Inf\"} 3\nm_sum 2.505\nm_count 3\n");
    ksettle__buffer_free(&out);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_address_is_numeric_and_has_a_port, 0, KSETTLE__COUNT(addresses));
    tcase_add_test(tests, labels_and_help_hold_any_bytes);
    tcase_add_test(tests, numbers_are_written_as_prometheus_reads_them);
    tcase_add_test(tests, a_bucket_counts_all_up_to_its_bound);
}
