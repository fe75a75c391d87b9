/*
 * Churn, with cuts, freezes and restarts. After each round the caches must equal a new list, and
 * memory and descriptors must not have grown. KSETTLE_SOAK_SECONDS makes it last, and
 * KSETTLE_SOAK_SEED chooses other faults.
 *
 * The informers run in a process of their own, so that what is measured is theirs alone.
 */
#include "base/random.h"
#include "support/allocations.h"
#include "support/cluster.h"
#include "support/loop.h"
#include "support/observer.h"
#include "support/proxy.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <dirent.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    NAMES = 24,
    ROUTES = 2,
    WATCHERS = 2 * ROUTES,
    LEAST_ROUNDS = 6,
    STEPS_A_ROUND = 12,
    ROUNDS_A_RESTART = 8,

    /* Pools hold more connections at one time than at another, and each has its buffers. */
    SPARE_DESCRIPTORS = 2 * WATCHERS,
    SPARE_BYTES = 1024 * 1024,
};

typedef struct usage {
    size_t bytes;
    size_t descriptors;
} usage;

/* Memory that the two processes share. */
typedef struct mailbox {
    char kubeconfigs[ROUTES][4096];
    atomic_bool may_start;
    atomic_bool must_stop;
    atomic_bool wants_report; /* cleared once the caches equal `list` */
    char list[64 * 1024];
    usage used;
    unsigned stales;
} mailbox;

static uint64_t setting(const char *name, uint64_t fallback)
{
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : fallback;
}

static usage measure(void)
{
    usage used = {.bytes = allocations_bytes_in_use()};
    DIR *descriptors = opendir("/proc/self/fd");
    while (readdir(descriptors))
        used.descriptors++;
    closedir(descriptors);
    return used;
}

static void report_if_equal(mailbox *box, observer *const *seen)
{
    box->stales = 0;
    for (size_t i = 0; i < WATCHERS; i++) {
        if (!observer_equals(seen[i], box->list))
            return;
        box->stales += seen[i]->stales;
    }
    box->used = measure();
    box->wants_report = false;
}

static _Noreturn void watch(mailbox *box)
{
    wait_until(box->may_start);
    observer *seen[WATCHERS];
    for (size_t i = 0; i < WATCHERS; i++)
        seen[i] = observer_start(&(observer_opts){
            box->kubeconfigs[i / 2], .json_only = i == 1 || i == 2,
            .transport = i % 2 ? KSETTLE_TRANSPORT_HTTP : KSETTLE_TRANSPORT_WEBSOCKET});
    while (!box->must_stop) {
        run_for(50); /* how often the mailbox is polled */
        if (box->wants_report)
            report_if_equal(box, seen);
    }
    for (size_t i = 0; i < WATCHERS; i++)
        observer_stop(seen[i]);
    loop_close();
    exit(EXIT_SUCCESS);
}

static void churn(ksettle__random *random)
{
    static bool exists[NAMES];
    for (int i = 0; i < 4; i++) {
        const uint32_t index = ksettle__random_below(random, NAMES);
        const bool deletes = exists[index] && ksettle__random_below(random, 3) == 0;
        (deletes ? delete_config_map : touch_config_map)(textf("c%u", index));
        exists[index] = !deletes;
    }
}

static void heal(proxy *faults)
{
    proxy_clear(faults);
    proxy_freeze(faults, false);
    proxy_set_down(faults, false);
}

static void disturb(proxy *faults, ksettle__random *random)
{
    static const int statuses[] = {410, 429, 500, 503};
    heal(faults);
    switch (ksettle__random_below(random, 5)) {
    case 0:
        proxy_freeze(faults, true);
        return;
    case 1:
        proxy_set_down(faults, true);
        return;
    case 2:
        proxy_add(faults,
                  (proxy_rule){.action = PROXY_CUT, .bytes = ksettle__random_below(random, 4000)});
        break;
    case 3:
        proxy_add(faults,
                  (proxy_rule){.status = statuses[ksettle__random_below(random, 4)], .times = 3});
        break;
    default:
        break;
    }
    proxy_cut(faults);
}

static void play_round(proxy *const *faults, ksettle__random *random, unsigned round)
{
    for (int step = 0; step < STEPS_A_ROUND; step++) {
        disturb(faults[step % ROUTES], random);
        churn(random);
        uv_sleep(ksettle__random_below(random, 150)); /* the stimulus: faults at random times */
    }
    if (round % ROUNDS_A_RESTART == 3)
        cluster_control("restart-apiserver");
    for (size_t i = 0; i < ROUTES; i++)
        heal(faults[i]);
    /* Noticing this takes half a minute, so a short run ends before it. */
    if (round % ROUNDS_A_RESTART == LEAST_ROUNDS)
        proxy_abandon(faults[ksettle__random_below(random, ROUTES)]);
    churn(random);
}

static usage await_report(mailbox *box, pid_t watcher)
{
    const int size =
        snprintf(box->list, sizeof box->list, "%s", cluster_request("GET", NULL, CONFIG_MAPS));
    ck_assert_uint_lt(size, sizeof box->list);
    box->wants_report = true;
    wait_until(!box->wants_report || waitpid(watcher, NULL, WNOHANG));
    if (box->wants_report)
        _Exit(EXIT_FAILURE); /* its message stands */
    return box->used;
}

START_TEST(caches_stay_right_and_nothing_grows)
{
    cluster_start_private("--no-controllers");
    mailbox *box =
        mmap(NULL, sizeof *box, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const pid_t watcher = fork();
    if (watcher == 0)
        watch(box);

    proxy *faults[ROUTES] = {proxy_start(PROXY_HTTPS), proxy_start(PROXY_TCP)};
    for (size_t i = 0; i < ROUTES; i++)
        snprintf(box->kubeconfigs[i], sizeof box->kubeconfigs[i], "%s",
                 proxy_kubeconfig(faults[i]));
    box->may_start = true;

    ksettle__random random = {setting("KSETTLE_SOAK_SEED", 1)};
    const uint64_t end_ms = now_ms() + 1000 * setting("KSETTLE_SOAK_SECONDS", 0);
    await_report(box, watcher);
    play_round(faults, &random, 0);
    const usage first = await_report(box, watcher);
    for (unsigned round = 1; round < LEAST_ROUNDS || now_ms() < end_ms; round++) {
        play_round(faults, &random, round);
        const usage used = await_report(box, watcher);
        printf("round %u: %zu KiB, %zu descriptors, %u breaks\n", round, used.bytes / 1024,
               used.descriptors, box->stales);
        fflush(stdout);
        ck_assert_uint_le(used.bytes, first.bytes + SPARE_BYTES);
        ck_assert_uint_le(used.descriptors, first.descriptors + SPARE_DESCRIPTORS);
    }
    ck_assert_uint_ge(box->stales, LEAST_ROUNDS);

    box->must_stop = true;
    int status;
    ck_assert_int_eq(waitpid(watcher, &status, 0), watcher);
    ck_assert_int_eq(status, 0);
    for (size_t i = 0; i < ROUTES; i++)
        proxy_stop(faults[i]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_set_timeout(tests, 300 + (double)setting("KSETTLE_SOAK_SECONDS", 0));
    tcase_add_test(tests, caches_stay_right_and_nothing_grows);
}
