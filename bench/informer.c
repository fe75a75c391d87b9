/*
 * The ksettle side of the informer benchmarks; peers/informer is the other. It follows every
 * Deployment of the cluster in KUBECONFIG, and prints a "name value" line for each figure.
 *
 *   -o COUNT   how many Deployments the server has
 *   -e COUNT   measure this many events, whose resourceVersions are the times they were sent
 *   -t         measure the longest turn of the loop in each phase, a relist among them
 *   -w         whole objects, and not their status alone
 *   -r NAME    another resource than Deployments
 *   -j, -h     JSON and not protobuf; an HTTP watch and not a WebSocket
 */
#include "usage.h"

#include <ksettle.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SETTLE_MS = 200 /* after the sync, long enough for the watch to open */
};

typedef enum phase {
    CONNECTING,
    LISTING,
    WATCHING,
    RELISTING,
    CLOSING,
    PHASES
} phase;

static struct {
    const char *resource;
    ksettle_detail detail;
    size_t objects;
    size_t events;
    bool times_turns;

    ksettle_client *client;
    ksettle_informer *informer;
    uv_timer_t timer;
    phase phase;
    double started_ms;
    double full_heap_bytes;
    size_t available;

    double first_event_cpu_ms;
    double *delays_us;
    size_t delay_count;
} bench = {.resource = "deployments", .detail = KSETTLE_DETAIL_STATUS};

static _Noreturn void die(const char *message)
{
    fprintf(stderr, "bench-informer: %s\n", message);
    exit(1);
}

static int compare(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

static void close_all(void)
{
    bench.phase = CLOSING;
    ksettle_client_close(bench.client);
    uv_close((uv_handle_t *)&bench.timer, NULL);
}

static void inspect(const ksettle_object *deployment)
{
    const ksettle_counts *counts = ksettle_object_counts(deployment);
    bench.available += counts->available == counts->desired;
}

static void on_added(ksettle_informer *informer, const ksettle_object *object, void *arg)
{
    (void)informer;
    (void)arg;
    bench.phase = LISTING;
    inspect(object);
}

static void report_events(void)
{
    const double cpu_ms = clock_ms(CLOCK_PROCESS_CPUTIME_ID) - bench.first_event_cpu_ms;
    qsort(bench.delays_us, bench.events, sizeof *bench.delays_us, compare);
    printf("event_cpu_us %.3f\np50_us %.0f\np99_us %.0f\n",
           cpu_ms * 1e3 / (double)(bench.events - 1), bench.delays_us[bench.events / 2],
           bench.delays_us[bench.events * 99 / 100]);
}

static void on_modified(ksettle_informer *informer, const ksettle_object *before,
                        const ksettle_object *after, void *arg)
{
    (void)informer;
    (void)before;
    (void)arg;
    if (bench.delay_count == bench.events)
        die("a Deployment changed that should not have");
    inspect(after);
    const long long sent_us = strtoll(ksettle_object_resource_version(after), NULL, 10);
    bench.delays_us[bench.delay_count++] = clock_ms(CLOCK_REALTIME) * 1e3 - (double)sent_us;
    if (bench.delay_count == 1) {
        bench.first_event_cpu_ms = clock_ms(CLOCK_PROCESS_CPUTIME_ID);
    } else if (bench.delay_count == bench.events) {
        report_events();
        close_all();
    }
}

static void on_cache_freed(uv_timer_t *timer)
{
    (void)timer;
    printf("object_bytes %.1f\n",
           (bench.full_heap_bytes - live_heap_bytes()) / (double)bench.objects);
    close_all();
}

static void on_settled(uv_timer_t *timer)
{
    if (ksettle_informer_get_stats(bench.informer)->watches != 1)
        die("the watch has not opened");
    if (bench.times_turns) {
        bench.phase = RELISTING;
        ksettle_informer_relist(bench.informer);
        return;
    }
    printf("cpu_ms %.3f\n", clock_ms(CLOCK_PROCESS_CPUTIME_ID));
    printf("peak_mib %.3f\n", peak_resident_mib());
    bench.full_heap_bytes = live_heap_bytes();
    ksettle_informer_close(bench.informer);
    uv_timer_start(timer, on_cache_freed, SETTLE_MS, 0);
}

static void on_synced(ksettle_informer *informer, void *arg)
{
    (void)arg;
    if (ksettle_informer_count(informer) != bench.objects || bench.available != bench.objects)
        die("the cache does not hold what the server was given");
    if (bench.phase == RELISTING) {
        printf("relist_peak_mib %.3f\n", peak_resident_mib());
        close_all();
    } else if (bench.events == 0) {
        bench.phase = WATCHING;
        printf("wall_ms %.3f\n", clock_ms(CLOCK_MONOTONIC) - bench.started_ms);
        uv_timer_start(&bench.timer, on_settled, SETTLE_MS, 0);
    }
}

static void on_error(ksettle_informer *informer, const ksettle_error *error, void *arg)
{
    (void)informer;
    (void)arg;
    die(ksettle_error_message(error));
}

/* In CPU time: by the clock, a turn would include the time that the server held the core. */
static void run_timing_turns(uv_loop_t *loop)
{
    static const char *const names[PHASES] = {"connect", "list", "watch", "relist", "close"};
    double longest_ms[PHASES] = {0};
    for (bool alive = true; alive;) {
        const double before_ms = clock_ms(CLOCK_THREAD_CPUTIME_ID);
        alive = uv_run(loop, UV_RUN_ONCE);
        const double turn_ms = clock_ms(CLOCK_THREAD_CPUTIME_ID) - before_ms;
        if (turn_ms > longest_ms[bench.phase])
            longest_ms[bench.phase] = turn_ms;
    }
    for (size_t i = 0; i < PHASES; i++)
        printf("%s_turn_ms %.3f\n", names[i], longest_ms[i]);
}

static void read_arguments(int argc, char **argv, ksettle_client_opts *opts)
{
    for (int option; (option = getopt(argc, argv, "o:e:r:twjh")) != -1;) {
        if (option == 'o')
            bench.objects = strtoul(optarg, NULL, 10);
        else if (option == 'e')
            bench.events = strtoul(optarg, NULL, 10);
        else if (option == 't')
            bench.times_turns = true;
        else if (option == 'r')
            bench.resource = optarg;
        else if (option == 'w')
            bench.detail = KSETTLE_DETAIL_WHOLE;
        else if (option == 'j')
            opts->json_only = true;
        else if (option == 'h')
            opts->watch_transport = KSETTLE_TRANSPORT_HTTP;
        else
            die("usage: bench-informer -o COUNT [-e COUNT | -t] [-w] [-r NAME] [-j] [-h]");
    }
}

int main(int argc, char **argv)
{
    bench.started_ms = clock_ms(CLOCK_MONOTONIC);
    ksettle_client_opts client_opts = {.size = sizeof client_opts};
    read_arguments(argc, argv, &client_opts);
    if (!(bench.delays_us = calloc(bench.events + 1, sizeof *bench.delays_us)))
        die("out of memory");

    const ksettle_informer_opts *opts =
        KSETTLE_OPTS(ksettle_informer_opts, .resource = bench.resource, .detail = bench.detail,
                     .namespaces = KSETTLE_LIST(KSETTLE_ALL_NAMESPACES), .on_added = on_added,
                     .on_modified = on_modified, .on_synced = on_synced, .on_error = on_error);
    uv_loop_t *loop = uv_default_loop();
    ksettle_error *error = NULL;
    uv_timer_init(loop, &bench.timer);
    if (ksettle_client_new(loop, &client_opts, &bench.client, &error) ||
        ksettle_informer_start(bench.client, opts, &bench.informer, &error))
        die(ksettle_error_message(error));
    if (bench.times_turns)
        run_timing_turns(loop);
    else
        uv_run(loop, UV_RUN_DEFAULT);
    free(bench.delays_us);
    return 0;
}
