/* Two replicas of examples/site-operator with the default lease, each behind a proxy of its own. */
#include "base/time.h"
#include "support/operator.h"

#include <signal.h>

#define LEASES "/apis/coordination.k8s.io/v1/~/leases"

static struct replica {
    proxy *proxy;
    process *process;
} leader, standby;

static void await_generation(const char *generation)
{
    await_field(SITES, "shop", "status.conditions.0.observedGeneration", generation);
    await_field(SITES, "shop", "status.conditions.0.status", "True");
}

static void start_both(void)
{
    leader.proxy = proxy_start(PROXY_HTTPS);
    standby.proxy = proxy_start(PROXY_HTTPS);
    leader.process = site_operator_start(leader.proxy, "--leader-elect");
    process_expect(leader.process, "acquired");
    standby.process = site_operator_start(standby.proxy, "--leader-elect");
    wait_until(proxy_count(standby.proxy, "GET *leases") > 0);
    put_site("shop", "web:1", 0);
    await_generation("1");
    ck_assert_uint_eq(count_writes(standby.proxy), 0);
}

static void stop_both(void)
{
    process_signal(standby.process, SIGTERM);
    assert_exit(standby.process, 0);
    assert_field(LEASES, "site-operator", "spec.holderIdentity", "");
    proxy_stop(leader.proxy);
    proxy_stop(standby.proxy);
}

static int64_t lease_time(const char *path)
{
    const char *text = fetch_field(LEASES, "site-operator", path);
    int64_t seconds = 0;
    ck_assert(ksettle__timestamp_parse(text, strlen(text), &seconds));
    return seconds;
}

/* Until then, the standby must not write, and `renewed` receives the leader's last renewal. */
static bool has_changed_hands(int64_t *renewed)
{
    const size_t writes = count_writes(standby.proxy);
    const int64_t time = lease_time("spec.renewTime");
    if (strcmp(fetch_field(LEASES, "site-operator", "spec.leaseTransitions"), "0") != 0)
        return true;
    ck_assert_uint_eq(writes, 0);
    *renewed = time;
    return false;
}

START_TEST(a_silenced_leader_is_replaced_and_never_writes_again)
{
    const int silencer = _i ? SIGSTOP : SIGKILL;
    start_both();
    process_signal(leader.process, silencer);
    const int64_t silenced = ksettle__timestamp_now_us() / 1000000;
    put_site("shop", "web:2", 0);
    int64_t renewed = 0;
    wait_until(has_changed_hands(&renewed));
    const size_t old_writes = count_writes(leader.proxy);
    ck_assert_int_gt(renewed, 0);

    process_expect(standby.process, "acquired");
    ck_assert_int_ge(lease_time("spec.acquireTime") - renewed, 15);
    ck_assert_int_le(lease_time("spec.acquireTime") - silenced, 20);
    await_generation("2");
    if (silencer == SIGSTOP)
        process_signal(leader.process, SIGCONT);
    assert_exit(leader.process, silencer == SIGSTOP ? 1 : -SIGKILL);
    ck_assert_uint_eq(count_writes(leader.proxy), old_writes);
    stop_both();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_silenced_leader_is_replaced_and_never_writes_again, 0, 2);
}
