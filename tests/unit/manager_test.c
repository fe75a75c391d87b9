/* The parts of an operator's main() that need no cluster: flags, log lines and its own metrics. */
#include "base/macros.h"
#include "support/allocations.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <ksettle.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *image;
static bool dry_run;

static int parse(const char *line, ksettle_flags **flags, ksettle_error **error)
{
    char *argv[32];
    int argc = 0;
    allocations_suspend(true);
    char *rest = scratch_keep(strdup(textf("bin/operator%s%s", *line ? " " : "", line)));
    allocations_suspend(false);
    while ((argv[argc] = strsep(&rest, " ")))
        argc++;
    return ksettle_flags_parse(
        argc, argv,
        KSETTLE_OPTS_LIST(ksettle_flag_opts,
                          KSETTLE_OPTS(ksettle_flag_opts, .name = "image", .placeholder = "NAME",
                                       .help = "to run", .value = &image),
                          KSETTLE_OPTS(ksettle_flag_opts, .name = "dry-run", .on = &dry_run)),
        flags, error);
}

START_TEST(flags_are_read_in_both_forms)
{
    ksettle_flags *flags;
    ck_assert_int_eq(parse("--kubeconfig /k --context=c -n a,b --namespace=c --listen :80 "
                           "--leader-elect --leader-elect-resource-name l "
                           "--leader-elect-resource-namespace=n --grace-period 1m "
                           "--log-level debug --log-format=json --image=x=y --dry-run",
                           &flags, NULL),
                     0);
    ck_assert_str_eq(textf("%s %s %s %s %s %s %s %s %s", flags->kubeconfig, flags->context,
                           flags->namespaces[0], flags->namespaces[1], flags->namespaces[2],
                           flags->listen, flags->lease_name, flags->lease_ns, image),
                     "/k c a b c :80 l n x=y");
    ck_assert(!flags->namespaces[3] && flags->leader_elect && dry_run && !flags->help);
    ck_assert_uint_eq(flags->grace_ms, 60000);
    ck_assert(flags->log_level == KSETTLE_LOG_DEBUG && flags->log_format == KSETTLE_LOG_JSON);
    ksettle_flags_free(flags);

    ck_assert_int_eq(parse("--leader-elect=false --dry-run=false --grace-period=0", &flags, NULL),
                     0);
    ck_assert(!flags->leader_elect && !dry_run && !flags->namespaces && !flags->listen);
    ck_assert_uint_eq(flags->grace_ms, 1);
    ck_assert(flags->log_level == KSETTLE_LOG_INFO && flags->log_format == KSETTLE_LOG_TEXT);
    ksettle_flags_free(flags);
}
END_TEST

static const char *const bad_flags[][2] = {
    {"--namspace=secret", "unknown flag --namspace; did you mean --namespace?"},
    {"-kubeconfig x", "unknown flag -kubeconfig; did you mean --kubeconfig?"},
    {"-noop", "unknown flag -noop; --help lists them"},
    {"--what", "unknown flag --what; --help lists them"},
    {"--", "unexpected argument \"--\""},
    {"--leader-elect false", "unexpected argument \"false\""},
    {"--leader-elect=no", "--leader-elect cannot be \"no\": it must be true or false"},
    {"--namespace", "--namespace needs a value"},
    {"--namespace=", "--namespace is empty; is a variable unset?"},
    {"--context=", "--context is empty; is a variable unset?"},
    {"--namespace --leader-elect", "--namespace needs a value"},
    {"--namespace a,,b",
     "--namespace cannot be \"a,,b\": it must be names with commas between them"},
    {"-n a,", "--namespace cannot be \"a,\": it must be names with commas between them"},
    {"--image", "--image needs a value"},
    {"--image --dry-run", "--image needs a value"},
    {"--listen 8080", "--listen cannot be \"8080\": it must be an address and a port, such as "
                      "127.0.0.1:9440, [::1]:9440 or :9440"},
    {"--grace-period soon",
     "--grace-period cannot be \"soon\": it must be a duration such as 90s, 5m or 1h30m"},
    {"--log-level 3", "--log-level cannot be \"3\": it must be error, warning, info or debug"},
    {"--log-format xml", "--log-format cannot be \"xml\": it must be text or json"},
};

START_TEST(a_bad_flag_is_named)
{
    ksettle_flags *flags;
    ksettle_error *error = NULL;
    ck_assert_int_eq(parse(bad_flags[_i][0], &flags, &error), KSETTLE_EINVAL);
    ck_assert_ptr_null(flags);
    ck_assert_str_eq(ksettle_error_message(error), bad_flags[_i][1]);
    ksettle_error_free(error);
}
END_TEST

START_TEST(the_help_and_the_manual_have_every_flag)
{
    ksettle_flags *flags;
    ck_assert_int_eq(parse("-h --what", &flags, NULL), 0);
    assert_contains(flags->help, "Usage: operator [FLAG...]");
    assert_contains(flags->help, "--image NAME ");
    const char *manual = file_text(TEST_SOURCE_DIR "/docs/manager.md");
    size_t count = 0;
    for (const char *flag = strstr(flags->help, " --kubeconfig"); flag;
         flag = strstr(flag + 1, " --"), count++)
        assert_contains(manual, textf("`%.*s", (int)strcspn(flag + 1, " \n"), flag + 1));
    ck_assert_uint_eq(count, 12);
    ksettle_flags_free(flags);
}
END_TEST

START_TEST(an_own_flag_takes_an_empty_value_or_one_with_a_dash)
{
    ksettle_flags *flags;
    ck_assert_int_eq(parse(_i ? "--image -x" : "--image=", &flags, NULL), 0);
    ck_assert_str_eq(image, _i ? "-x" : "");
    ksettle_flags_free(flags);
}
END_TEST

START_TEST(an_own_flag_replaces_a_usual_one)
{
    char program[] = "operator", word[] = "--listen=anywhere";
    const char *listen = NULL;
    ksettle_flag_opts *own = KSETTLE_OPTS(ksettle_flag_opts, .name = "listen", .value = &listen);
    ksettle_flags *flags;
    char *const argv[] = {program, word, NULL};
    ck_assert_int_eq(
        ksettle_flags_parse(2, argv, KSETTLE_OPTS_LIST(ksettle_flag_opts, own), &flags, NULL), 0);
    ck_assert_str_eq(listen, "anywhere");
    ck_assert_ptr_null(flags->listen);
    ksettle_flags_free(flags);
    ck_assert_int_eq(
        ksettle_flags_parse(1, argv, KSETTLE_OPTS_LIST(ksettle_flag_opts, own, own), &flags, NULL),
        KSETTLE_EINVAL);
}
END_TEST

static const char *printed(const ksettle_log_record *record, ksettle_log_format format)
{
    ck_assert_ptr_nonnull(freopen(scratch_path("log"), "w", stderr));
    ksettle_log_print(record, format);
    fflush(stderr);
    return file_text(scratch_path("log"));
}

START_TEST(a_log_record_is_one_line_whose_fields_cannot_be_forged)
{
    const ksettle_log_record record = {
        KSETTLE_LOG_WARNING, "a \"b\" c=\\\n##[error]\x1b\xff", "sites", "", "shop", "x level=info",
    };
    const char *text = printed(&record, KSETTLE_LOG_TEXT);
    ck_assert(strncmp(text, "time=2", 6) == 0);
    ck_assert_str_eq(strchr(text, ' '), " level=warning msg=\"a \\\"b\\\" c=\\\\ ##\\[error]??\" "
                                        "controller=sites namespace=shop name=\"x level=info\"\n");

    text = printed(&record, KSETTLE_LOG_JSON);
    assert_lacks(text, "##[");
    json_t *parsed = json_loads(text, 0, NULL);
    ck_assert_uint_eq(json_object_size(parsed), 6);
    ck_assert_str_eq(json_string_value(json_object_get(parsed, "msg")), "a \"b\" c=\\ ##[error]??");
    json_decref(parsed);
}
END_TEST

static ksettle_metrics *metrics;

#define define(...) define_with(KSETTLE_OPTS(ksettle_metric_opts, .help = "Help.", __VA_ARGS__))

static ksettle_metric *define_with(const ksettle_metric_opts *opts)
{
    ksettle_metric *metric;
    if (!metrics)
        ck_assert_int_eq(ksettle_metrics_new(&metrics, NULL), 0);
    ck_assert_int_eq(ksettle_metrics_define(metrics, opts, &metric, NULL), 0);
    return metric;
}

static const char *exported(void)
{
    return scratch_keep(ksettle_metrics_text(metrics));
}

START_TEST(metrics_are_exported_as_they_were_changed)
{
    ksettle_metric *plain = define(.name = "jobs_total");
    ksettle_metric *gauge = define(.name = "depth", .type = KSETTLE_METRIC_GAUGE,
                                   .labels = KSETTLE_LIST("site", "zone"));
    ksettle_metric *times = define(.name = "render_seconds", .type = KSETTLE_METRIC_HISTOGRAM,
                                   .bounds = (const double[]){0.5, 2}, .bound_count = 2);
    assert_contains(exported(), "\njobs_total 0\n");
    ck_assert(ksettle_metric_add(plain, NULL, 1.5));
    ck_assert(ksettle_metric_set(gauge, KSETTLE_LIST("gone", ""), 9));
    ck_assert(ksettle_metric_set(gauge, KSETTLE_LIST("a\"\x01", "z"), 4));
    ck_assert(ksettle_metric_add(gauge, KSETTLE_LIST("a\"\x02", "z"), -1));
    ck_assert(ksettle_metric_remove(gauge, KSETTLE_LIST("gone", "")));
    ck_assert(ksettle_metric_observe(times, NULL, 1));

    ck_assert(!ksettle_metric_remove(gauge, KSETTLE_LIST("gone", "")));
    ck_assert(!ksettle_metric_add(plain, NULL, -1) && !ksettle_metric_add(plain, NULL, NAN));
    ck_assert(!ksettle_metric_set(plain, NULL, 0) && !ksettle_metric_observe(gauge, NULL, 0));
    ck_assert(!ksettle_metric_set(gauge, KSETTLE_LIST("one"), 0));
    ck_assert(!ksettle_metric_add(plain, KSETTLE_LIST("one"), 1));
    ck_assert(!ksettle_metric_add(times, NULL, 1) && !ksettle_metric_add(NULL, NULL, 1));
    ck_assert_str_eq(exported(), "# HELP jobs_total Help.\n"
                                 "# TYPE jobs_total counter\n"
                                 "jobs_total 1.5\n"
                                 "# HELP depth Help.\n"
                                 "# TYPE depth gauge\n"
                                 "depth{site=\"a\\\"?\",zone=\"z\"} 3\n"
                                 "# HELP render_seconds Help.\n"
                                 "# TYPE render_seconds histogram\n"
                                 "render_seconds_bucket{le=\"0.5\"} 0\n"
                                 "render_seconds_bucket{le=\"2\"} 1\n"
                                 "render_seconds_bucket{le=\"+Inf\"} 1\n"
                                 "render_seconds_sum 1\n"
                                 "render_seconds_count 1\n");
    ksettle_metrics_free(metrics);
}
END_TEST

START_TEST(a_metric_that_would_spoil_a_scrape_is_refused)
{
    const ksettle_metric_type gauge = KSETTLE_METRIC_GAUGE, histogram = KSETTLE_METRIC_HISTOGRAM;
    struct {
        const char *complaint;
        ksettle_metric_opts opts;
    } cases[] = {
        {"defined already", {.name = "taken_total"}},
        {"letters", {.name = NULL}},
        {"letters", {.name = "a-b_total"}},
        {"letters", {.name = "1_total"}},
        {"library's", {.name = "ksettle_reconcile_total"}},
        {"ends in _total", {.name = "jobs"}},
        {"ends in _total", {.name = "jobs_total", .type = gauge}},
        {"_count", {.name = "jobs_count", .type = gauge}},
        {"label's name", {.name = "a_total", .labels = KSETTLE_LIST("__name__")}},
        {"twice", {.name = "a_total", .labels = KSETTLE_LIST("x", "x")}},
        {"le and", {.name = "a", .type = histogram, .labels = KSETTLE_LIST("le")}},
        {"rising", {.name = "a", .type = histogram, .bounds = (double[]){1, 1}, .bound_count = 2}},
        {"neither", {.name = "a", .type = histogram, .bounds = (double[]){1}}},
        {"16", {.name = "a", .type = histogram, .bounds = (double[17]){0}, .bound_count = 17}},
    };
    define(.name = "taken_total");
    for (size_t i = 0; i < KSETTLE__COUNT(cases); i++) {
        ksettle_metric *metric;
        ksettle_error *error = NULL;
        cases[i].opts.size = sizeof cases[i].opts;
        cases[i].opts.help = "Help.";
        ck_assert_int_eq(ksettle_metrics_define(metrics, &cases[i].opts, &metric, &error),
                         KSETTLE_EINVAL);
        assert_contains(ksettle_error_message(error), cases[i].complaint);
        ksettle_error_free(error);
    }
    ksettle_metrics_free(metrics);
}
END_TEST

static void count_many(void *metric)
{
    for (int i = 0; i < 2000; i++)
        ksettle_metric_add(metric, KSETTLE_LIST(i % 2 ? "odd" : "even"), 1);
}

START_TEST(threads_lose_no_count)
{
    ksettle_metric *counter = define(.name = "n_total", .labels = KSETTLE_LIST("kind"));
    uv_thread_t threads[4];
    for (size_t i = 0; i < KSETTLE__COUNT(threads); i++)
        ck_assert_int_eq(uv_thread_create(&threads[i], count_many, counter), 0);
    for (size_t i = 0; i < KSETTLE__COUNT(threads); i++)
        uv_thread_join(&threads[i]);
    assert_contains(exported(), "n_total{kind=\"even\"} 4000\nn_total{kind=\"odd\"} 4000\n");
    ksettle_metrics_free(metrics);
}
END_TEST

START_TEST(each_allocation_may_fail)
{
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        ksettle_flags *flags;
        int rc = parse(_i ? "--help" : "-n a,b", &flags, NULL);
        ck_assert(rc == KSETTLE_ENOMEM || (rc == 0 && (flags->help || flags->namespaces[1])));
        ksettle_flags_free(flags);

        ksettle_metric *metric;
        const ksettle_metric_opts *opts = KSETTLE_OPTS(ksettle_metric_opts, .name = "a_total",
                                                       .help = "A.", .labels = KSETTLE_LIST("b"));
        if ((rc = ksettle_metrics_new(&metrics, NULL)) == 0 &&
            (rc = ksettle_metrics_define(metrics, opts, &metric, NULL)) == 0) {
            const bool added = ksettle_metric_add(metric, KSETTLE_LIST("c"), 1);
            char *text = ksettle_metrics_text(metrics);
            ck_assert(!text || added == (strstr(text, "a_total{b=\"c\"} 1\n") != NULL));
            free(text);
        }
        ck_assert(rc == 0 || rc == KSETTLE_ENOMEM);
        ksettle_metrics_free(metrics);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, flags_are_read_in_both_forms);
    tcase_add_loop_test(tests, a_bad_flag_is_named, 0, KSETTLE__COUNT(bad_flags));
    tcase_add_test(tests, the_help_and_the_manual_have_every_flag);
    tcase_add_loop_test(tests, an_own_flag_takes_an_empty_value_or_one_with_a_dash, 0, 2);
    tcase_add_test(tests, an_own_flag_replaces_a_usual_one);
    tcase_add_test(tests, a_log_record_is_one_line_whose_fields_cannot_be_forged);
    tcase_add_test(tests, metrics_are_exported_as_they_were_changed);
    tcase_add_test(tests, a_metric_that_would_spoil_a_scrape_is_refused);
    tcase_add_test(tests, threads_lose_no_count);
    tcase_add_loop_test(tests, each_allocation_may_fail, 0, 2);
}
