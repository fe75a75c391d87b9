/* A program with no libuv loop: one descriptor, blocking waits, and reads from other threads. */
#include "support/allocations.h"
#include "support/operator.h"
#include "support/scratch.h"
#include "support/widgets.h"

#include <poll.h>
#include <stdatomic.h>

#define DEPLOYMENTS "/apis/apps/v1/~/deployments"

static ksettle_loop *loop;

static ksettle_client *open_loop(const char *kubeconfig)
{
    ck_assert_int_eq(
        ksettle_loop_new(KSETTLE_OPTS(ksettle_client_opts, .kubeconfig = kubeconfig), &loop, NULL),
        0);
    return ksettle_loop_client(loop);
}

/* A host's loop. Only the descriptor makes it step. */
#define poll_until(condition)                                                                      \
    for (const uint64_t since_ms = now_ms(); !(condition);)                                        \
    poll_once(since_ms)

static void poll_once(uint64_t since_ms)
{
    struct pollfd due = {.fd = ksettle_loop_fd(loop), .events = POLLIN};
    ck_assert_uint_lt(now_ms() - since_ms, PATIENCE_MS);
    ck_assert_int_eq(poll(&due, 1, PATIENCE_MS), 1);
    ksettle_loop_step(loop);
}

static bool is_set(void *flag)
{
    return *(const bool *)flag;
}

static void set_flag(void *flag)
{
    *(bool *)flag = true;
}

static void note_due(uv_timer_t *timer)
{
    set_flag(timer->data);
    uv_close((uv_handle_t *)timer, NULL);
}

static void count_down(uv_timer_t *timer)
{
    if (--*(int *)timer->data == 0)
        uv_close((uv_handle_t *)timer, NULL);
}

START_TEST(the_descriptor_follows_io_and_timers_and_then_rests)
{
    ksettle_client *client = open_loop(cluster_kubeconfig());
    ksettle_informer *informer;
    ck_assert_int_eq(ksettle_informer_start(client,
                                            KSETTLE_OPTS(ksettle_informer_opts, .resource = "cm"),
                                            &informer, NULL),
                     0);
    poll_until(ksettle_informer_fresh(informer));
    put_subject("one", "a");
    poll_until(ksettle_informer_get(informer, NULL, "one"));

    /* With only the step that comes once a second, these would outlast the test's time-out. */
    int ticks = 200;
    uv_timer_t ticker = {.data = &ticks};
    uv_timer_init(ksettle_client_loop(client), &ticker);
    uv_timer_start(&ticker, count_down, 1, 1);
    poll_until(ticks == 0);

    bool due = false;
    uv_timer_t timer = {.data = &due};
    uv_timer_init(ksettle_client_loop(client), &timer);
    uv_timer_start(&timer, note_due, 300, 0);
    size_t steps = 0;
    poll_until(due || ++steps == 100);
    ck_assert_msg(due, "the descriptor stays readable with nothing to do");
    ksettle_loop_close(loop);
}
END_TEST

static void count_event(ksettle_gate *gate, const ksettle_event *event, void *count)
{
    (void)gate, (void)event;
    ++*(size_t *)count;
}

START_TEST(a_blocking_wait_ends_by_its_verdict_or_its_time_out)
{
    apply_deployment("web", 1, "web");
    apply_deployment("stuck", 1, "held");
    open_loop(cluster_kubeconfig());
    size_t events = 0;
    ksettle_gate_opts *opts = KSETTLE_OPTS(ksettle_gate_opts, .targets = KSETTLE_LIST("deploy/web"),
                                           .on_event = count_event, .arg = &events);
    ksettle_gate *gate;
    ck_assert_int_eq(ksettle_loop_wait_gate(loop, opts, &gate, NULL), 0);
    ck_assert_int_eq(ksettle_gate_outcome(gate), KSETTLE_OUTCOME_READY);
    ck_assert_uint_gt(events, 0);
    ksettle_gate_close(gate);

    opts->targets = KSETTLE_LIST("deploy/stuck");
    opts->timeout_ms = 300;
    ck_assert_int_eq(ksettle_loop_wait_gate(loop, opts, &gate, NULL), 0);
    ck_assert_int_ne(ksettle_gate_outcome(gate), KSETTLE_OUTCOME_READY);
    ck_assert_int_ne(ksettle_gate_outcome(gate), KSETTLE_OUTCOME_PENDING);

    const uint64_t began_ms = now_ms();
    ck_assert(!ksettle_loop_wait(loop, NULL, NULL, 100));
    ck_assert_uint_ge(now_ms() - began_ms, 99);

    const ksettle_gate_context *context =
        KSETTLE_OPTS(ksettle_gate_context, .name = "eu", .client = ksettle_loop_client(loop));
    opts->contexts = (const ksettle_gate_context *const[]){context, NULL};
    ck_assert_int_eq(ksettle_loop_wait_gate(loop, opts, &gate, NULL), KSETTLE_EINVAL);
    opts->contexts = NULL;
    opts->mode = KSETTLE_GATE_WATCH;
    ck_assert_int_eq(ksettle_loop_wait_gate(loop, opts, &gate, NULL), KSETTLE_EINVAL);
    ksettle_loop_close(loop);
}
END_TEST

static void close_on_done(ksettle_gate *gate, ksettle_outcome outcome, void *whole_loop)
{
    (void)gate, (void)outcome;
    ksettle_loop_step(loop); /* does nothing here */
    if (*(const bool *)whole_loop)
        ksettle_loop_close(loop);
    else
        ksettle_client_close(ksettle_loop_client(loop));
}

START_TEST(a_callback_may_close_the_client_or_the_loop)
{
    bool whole_loop = _i;
    open_loop(cluster_kubeconfig());
    const ksettle_gate_opts *opts =
        KSETTLE_OPTS(ksettle_gate_opts, .targets = KSETTLE_LIST("cm/none"),
                     .mode = KSETTLE_GATE_ONCE, .on_done = close_on_done, .arg = &whole_loop);
    ksettle_gate *gate;
    ck_assert_int_eq(ksettle_loop_wait_gate(loop, opts, &gate, NULL), KSETTLE_ECANCELED);
    ck_assert_ptr_null(gate);
    if (!whole_loop) {
        ck_assert_ptr_null(ksettle_loop_client(loop));
        ksettle_loop_close(loop);
    }
}
END_TEST

static ksettle_view *view;

static const char *verdict_on(const char *name)
{
    ksettle_verdict verdict;
    ksettle_view_verdict(view, "Deployment", NULL, name, &verdict);
    return textf("%s %s", ksettle_state_name(verdict.state), verdict.reason);
}

static void open_view(const char *kubeconfig)
{
    ck_assert_int_eq(ksettle_view_new(open_loop(kubeconfig),
                                      KSETTLE_OPTS(ksettle_gate_opts, .no_causes = true,
                                                   .targets = KSETTLE_LIST("deployments")),
                                      &view, NULL),
                     0);
}

static atomic_int waited; /* 1 for an open gate, -1 for one that is not */

static void wait_for_view(void *arg)
{
    (void)arg;
    waited = ksettle_view_wait(view, KSETTLE_NEVER) ? 1 : -1;
}

START_TEST(another_thread_waits_for_a_view)
{
    apply_deployment("web", 1, "held");
    open_view(cluster_kubeconfig());
    ck_assert_str_eq(verdict_on("web"), "unknown Stale");
    uv_thread_t thread;
    ck_assert_int_eq(uv_thread_create(&thread, wait_for_view, NULL), 0);
    poll_until(strstr(verdict_on("web"), "progressing"));
    ck_assert_str_eq(verdict_on("other"), "unknown NotWatched");
    ck_assert(!ksettle_view_wait(view, 10));
    ck_assert_int_eq(waited, 0);

    wait_until(*field_of(cluster_request("GET", NULL, "/api/v1/~/pods"), "items.0"));
    release_pods("web");
    poll_until(waited);
    uv_thread_join(&thread);
    ck_assert_int_eq(waited, 1);
    poll_until(strstr(verdict_on("web"), "ready"));

    cluster_request("DELETE", NULL, DEPLOYMENTS "/web");
    poll_until(strcmp(verdict_on("web"), "unknown NotWatched") == 0);
    ck_assert_int_eq(uv_thread_create(&thread, wait_for_view, NULL), 0);
    ksettle_loop_close(loop);
    uv_thread_join(&thread);
    ck_assert_int_eq(waited, -1);
    ksettle_view_free(view);
}
END_TEST

static void note_ready(ksettle_gate *gate, const ksettle_event *event, void *seen)
{
    (void)gate;
    ksettle_verdict verdict;
    if (!ksettle_event_item(event))
        return;
    ksettle_item_verdict(ksettle_event_item(event), &verdict);
    if (verdict.state == KSETTLE_STATE_READY)
        set_flag(seen);
}

static const char *verdict_on_widget(void)
{
    ksettle_verdict verdict;
    ksettle_view_verdict(view, "Widget", NULL, "w", &verdict);
    return verdict.state == KSETTLE_STATE_READY ? "ready" : textf("%s", verdict.reason);
}

static const char *in_twin_group(const char *yaml)
{
    return shell("sed 's/%s/twin.&/g' '%s'", widget_group(), scratch_write("twin", yaml));
}

START_TEST(a_ready_object_does_not_hide_its_namesake_in_another_group)
{
    const char *twins = textf("widgets.twin.%s", widget_group());
    kubectl_apply("%s", in_twin_group(widget_definition("Namespaced", "v1")));
    define_widgets("Namespaced", "v1");
    bool one_is_ready = false;
    const ksettle_gate_opts *opts =
        KSETTLE_OPTS(ksettle_gate_opts, .on_event = note_ready, .arg = &one_is_ready,
                     .until = KSETTLE_LIST("create"),
                     .targets = KSETTLE_LIST(textf("%s/w", widgets()), textf("%s/w", twins)));
    ck_assert_int_eq(ksettle_view_new(open_loop(cluster_kubeconfig()), opts, &view, NULL), 0);
    poll_until(strcmp(verdict_on_widget(), "NotFound") == 0);
    kubectl_apply("%s", widget_manifest("v1"));
    poll_until(one_is_ready);
    ck_assert_str_ne(verdict_on_widget(), "ready");
    kubectl_apply("%s", in_twin_group(widget_manifest("v1")));
    poll_until(strcmp(verdict_on_widget(), "ready") == 0);
    ksettle_view_free(view);
    ksettle_loop_close(loop);
    undefine_widgets();
    cluster_request("DELETE", NULL, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/%s",
                    twins);
}
END_TEST

static void assert_stale(const char *cause)
{
    char why[512];
    ck_assert(!ksettle_view_is_open(view, why, sizeof why));
    assert_contains(why, cause);
    ck_assert_str_eq(verdict_on("web"), "unknown Stale");
}

START_TEST(a_view_is_never_silently_stale)
{
    apply_deployment("web", 0, "web");
    proxy *faults = proxy_start(PROXY_HTTPS);
    open_view(proxy_kubeconfig(faults));
    poll_until(ksettle_view_is_open(view, NULL, 0));

    wait_until(!ksettle_view_is_open(view, NULL, 0));
    assert_stale("loop is not being run");
    ksettle_loop_step(loop);
    assert_stale("loop is not being run");
    poll_until(ksettle_view_is_open(view, NULL, 0));

    proxy_set_down(faults, true);
    poll_until(!ksettle_view_is_open(view, NULL, 0));
    ck_assert_str_eq(verdict_on("web"), "unknown Stale");
    proxy_set_down(faults, false);
    poll_until(ksettle_view_is_open(view, NULL, 0));

    ksettle_loop_close(loop);
    assert_stale("closed");
    ksettle_view_free(view);
    proxy_stop(faults);
}
END_TEST

static atomic_int reader_stage;

static void read_leadership(void *election)
{
    while (!ksettle_election_leading(election))
        uv_sleep(5);
    reader_stage = 1;
    while (ksettle_election_leading(election))
        uv_sleep(5);
    reader_stage = 2;
}

START_TEST(another_thread_sees_leadership_end_though_the_loop_is_blocked)
{
    ksettle_election *election;
    ck_assert_int_eq(ksettle_election_start(open_loop(cluster_kubeconfig()),
                                            KSETTLE_OPTS(ksettle_election_opts, .name = "lead",
                                                         .renew_ms = 3000, .retry_ms = 500),
                                            &election, NULL),
                     0);
    uv_thread_t thread;
    ck_assert_int_eq(uv_thread_create(&thread, read_leadership, election), 0);
    poll_until(reader_stage > 0);
    wait_until(reader_stage == 2);
    uv_thread_join(&thread);

    bool stopped = false;
    ksettle_election_stop(election, 0, set_flag, &stopped);
    ck_assert(ksettle_loop_wait(loop, is_set, &stopped, PATIENCE_MS));
    ksettle_loop_close(loop);
}
END_TEST

START_TEST(a_failed_start_leaves_nothing_behind)
{
    ksettle_error *error = NULL;
    ck_assert_int_eq(ksettle_loop_new(KSETTLE_OPTS(ksettle_client_opts, .kubeconfig = "/no/such"),
                                      &loop, &error),
                     KSETTLE_ECONFIG);
    assert_contains(ksettle_error_message(error), "/no/such");
    ksettle_error_free(error);

    ksettle_client *client = open_loop(cluster_kubeconfig());
    ck_assert_int_eq(ksettle_view_new(client, NULL, &view, NULL), KSETTLE_EINVAL);
    const ksettle_gate_context *const contexts[] = {
        KSETTLE_OPTS(ksettle_gate_context, .name = "east", .client = client), NULL};
    const ksettle_gate_opts *fleet = KSETTLE_OPTS(
        ksettle_gate_opts, .targets = KSETTLE_LIST("deploy/web"), .contexts = contexts);
    ck_assert_int_eq(ksettle_view_new(client, fleet, &view, NULL), KSETTLE_EINVAL);
    ksettle_rules *rules;
    ck_assert_int_eq(ksettle_rules_new(&rules, NULL), 0);
    const ksettle_gate_opts *opts =
        KSETTLE_OPTS(ksettle_gate_opts, .targets = KSETTLE_LIST("deploy/web"), .rules = rules);
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        const int rc = ksettle_view_new(client, opts, &view, NULL);
        ck_assert(rc == 0 || rc == KSETTLE_ENOMEM);
        ksettle_view_free(view);
    }
    ksettle_rules_unref(rules);
    ksettle_loop_close(loop);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_descriptor_follows_io_and_timers_and_then_rests);
    tcase_add_test(tests, a_blocking_wait_ends_by_its_verdict_or_its_time_out);
    tcase_add_loop_test(tests, a_callback_may_close_the_client_or_the_loop, 0, 2);
    tcase_add_test(tests, another_thread_waits_for_a_view);
    tcase_add_test(tests, a_ready_object_does_not_hide_its_namesake_in_another_group);
    tcase_add_test(tests, a_view_is_never_silently_stale);
    tcase_add_test(tests, another_thread_sees_leadership_end_though_the_loop_is_blocked);
    tcase_add_test(tests, a_failed_start_leaves_nothing_behind);
}
