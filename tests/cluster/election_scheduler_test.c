/* A lease contested with client-go, in a real kube-scheduler that has no pods to place. */
#include "support/operator.h"

#include <signal.h>

#define LEASES "/apis/coordination.k8s.io/v1/~/leases"

enum {
    LEASE_MS = 6000
};

static ksettle_election *election;
static proxy *of_scheduler;

static process *start_scheduler(void)
{
    const char *config = scratch_write(
        "scheduler.yaml",
        textf("apiVersion: kubescheduler.config.k8s.io/v1\n"
              "kind: KubeSchedulerConfiguration\n"
              "clientConnection: {kubeconfig: '%s'}\n"
              "profiles: [{schedulerName: unused}]\n"
              "delayCacheUntilActive: true\n"
              "leaderElection: {leaderElect: true, resourceNamespace: %s, resourceName: lock,\n"
              "                 leaseDuration: %dms, renewDeadline: 5s, retryPeriod: 500ms}\n",
              proxy_kubeconfig(of_scheduler), cluster_namespace(), LEASE_MS));
    return process_start("'%s' --config '%s' --secure-port=0", cluster_file("bin/kube-scheduler"),
                         config);
}

static bool has_said(process *scheduler, const char *text)
{
    ck_assert_msg(process_running(scheduler), "%s", process_stderr(scheduler));
    return strcasestr(process_stderr(scheduler), text) != NULL;
}

static void stand(void)
{
    ck_assert_int_eq(ksettle_election_start(tested.client,
                                            KSETTLE_OPTS(ksettle_election_opts, .name = "lock",
                                                         .identity = "ours", .lease_ms = LEASE_MS,
                                                         .renew_ms = 5000, .retry_ms = 500),
                                            &election, NULL),
                     0);
}

static void await_reads(proxy *of_candidate, size_t more)
{
    const size_t reads = proxy_count(of_candidate, "GET *leases");
    run_until(proxy_count(of_candidate, "GET *leases") >= reads + more);
}

/*
 * Time is the stimulus: a candidate that missed the renewals would find the lease expired. Its next
 * read would then lead to a claim, and not to another read.
 */
static void watch_for_longer_than_a_lease(proxy *of_candidate)
{
    await_reads(of_candidate, 2);
    const uint64_t expiry_ms = now_ms() + LEASE_MS;
    run_until(now_ms() > expiry_ms);
    await_reads(of_candidate, 2);
}

START_TEST(each_waits_for_the_other_and_takes_over)
{
    operator_connect();
    stand();
    run_until(ksettle_election_leading(election));
    of_scheduler = proxy_start(PROXY_HTTPS);
    process *scheduler = start_scheduler();
    run_until(has_said(scheduler, "attempting to acquire"));
    watch_for_longer_than_a_lease(of_scheduler);
    ck_assert(!has_said(scheduler, "successfully acquired"));

    ksettle_election_close(election);
    run_until(has_said(scheduler, "successfully acquired"));
    assert_field(LEASES, "lock", "spec.leaseTransitions", "1");
    stand();
    watch_for_longer_than_a_lease(tested.proxy);
    assert_field(LEASES, "lock", "spec.leaseTransitions", "1");
    ck_assert_str_ne(fetch_field(LEASES, "lock", "spec.holderIdentity"), "ours");
    ck_assert(!ksettle_election_leading(election));

    process_signal(scheduler, SIGKILL);
    process_wait(scheduler);
    run_until(ksettle_election_leading(election));
    assert_field(LEASES, "lock", "spec.leaseTransitions", "2");
    operator_end();
    proxy_stop(of_scheduler);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_waits_for_the_other_and_takes_over);
}
