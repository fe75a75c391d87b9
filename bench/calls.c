/*
 * Times library calls, and prints a line for each with its CPU time in microseconds.
 *
 *   bench-calls rules COUNT    on objects whose status lists COUNT parts
 *   bench-calls view COUNT     on the Deployments app-1 to app-COUNT of the cluster in KUBECONFIG
 */
#include "usage.h"

#include <ksettle.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MEASURE_MS = 200,
    SYNC_TIMEOUT_MS = 120 * 1000,
};

static struct {
    int count;
    int turn;
    char *text;
    const ksettle_object *object;
    ksettle_rules *rules;
    ksettle_loop *loop;
    ksettle_view *view;
} bench;

static void require(bool condition, const char *failure)
{
    if (condition)
        return;
    fprintf(stderr, "bench-calls: %s\n", failure);
    exit(EXIT_FAILURE);
}

/* The batches double, so that reading the clock weighs nothing. */
static void report(const char *name, void (*call)(void))
{
    call();
    const double began_ms = clock_ms(CLOCK_THREAD_CPUTIME_ID);
    double spent_ms = 0;
    size_t calls = 0;
    for (size_t batch = 1; spent_ms < MEASURE_MS; batch *= 2) {
        for (size_t i = 0; i < batch; i++, calls++)
            call();
        spent_ms = clock_ms(CLOCK_THREAD_CPUTIME_ID) - began_ms;
    }
    printf("%-52s %12.2f us\n", name, spent_ms * 1000 / (double)calls);
}

static void parse(void)
{
    ksettle_object_unref(bench.object);
    require(!ksettle_object_parse(bench.text, strlen(bench.text), &bench.object, NULL),
            "cannot parse the object");
}

static void judge(void)
{
    ksettle_verdict verdict;
    ksettle_rules_judge(bench.rules, bench.object, &verdict);
    require(verdict.state == KSETTLE_STATE_READY, verdict.message);
}

/* A healthy object in the shape of an Argo CD Application. */
static void make_object(const char *api_version, const char *kind)
{
    json_t *parts = json_array();
    for (int i = 0; i < bench.count; i++)
        json_array_append_new(parts,
                              json_pack("{ss ss so ss}", "kind", "Deployment", "namespace", "shop",
                                        "name", json_sprintf("app-%d", i), "status", "Synced"));
    json_t *spec = json_pack("{s{ss ss} s{ss}}", "source", "repoURL", "https://git.example/shop",
                             "path", "deploy", "destination", "namespace", "shop");
    json_t *status =
        json_pack("{s[{ss ss}] s{ss} s{ss sO} sO s{ss s{so}}}", "conditions", "type", "Ready",
                  "status", "True", "health", "status", "Healthy", "sync", "status", "Synced",
                  "comparedTo", spec, "resources", parts, "operationState", "phase", "Succeeded",
                  "syncResult", "resources", parts);
    json_t *object =
        json_pack("{ss ss s{ss si} so so}", "apiVersion", api_version, "kind", kind, "metadata",
                  "name", "shop", "generation", 1, "spec", spec, "status", status);
    free(bench.text);
    bench.text = json_dumps(object, JSON_COMPACT);
    json_decref(object);
    require(bench.text, "out of memory");
    parse();
}

static void time_rules(void)
{
    require(!ksettle_rules_new(&bench.rules, NULL), "out of memory");
    make_object("example.com/v1", "Widget");
    report("ksettle_object_parse", parse);
    report("ksettle_rules_judge, by convention", judge);
    make_object("argoproj.io/v1alpha1", "Application");
    report("ksettle_rules_judge, by Argo CD's rule", judge);
    ksettle_object_unref(bench.object);
    ksettle_rules_unref(bench.rules);
    free(bench.text);
}

static bool is_open(void *arg)
{
    (void)arg;
    return ksettle_view_is_open(bench.view, NULL, 0);
}

static void ask_if_open(void)
{
    char why[256];
    require(ksettle_view_is_open(bench.view, why, sizeof why), why);
}

static void ask_for_verdict(void)
{
    char name[32];
    ksettle_verdict verdict;
    bench.turn = bench.turn % bench.count + 1;
    snprintf(name, sizeof name, "app-%d", bench.turn);
    ksettle_view_verdict(bench.view, "Deployment", NULL, name, &verdict);
    require(verdict.state == KSETTLE_STATE_READY, verdict.message);
}

static void step(void)
{
    ksettle_loop_step(bench.loop);
}

static void time_view(void)
{
    const double began_ms = clock_ms(CLOCK_THREAD_CPUTIME_ID);
    ksettle_error *error = NULL;
    if (ksettle_loop_new(NULL, &bench.loop, &error) ||
        ksettle_view_new(ksettle_loop_client(bench.loop),
                         KSETTLE_OPTS(ksettle_gate_opts, .targets = KSETTLE_LIST("deploy"),
                                      .min_objects = (uint32_t)bench.count),
                         &bench.view, &error))
        require(false, ksettle_error_message(error));
    require(ksettle_loop_wait(bench.loop, is_open, NULL, SYNC_TIMEOUT_MS), "the view did not open");
    printf("%-52s %12.2f us\n", "ksettle_view_new, until it is open",
           (clock_ms(CLOCK_THREAD_CPUTIME_ID) - began_ms) * 1000);
    report("ksettle_loop_step, idle", step);
    report("ksettle_view_is_open", ask_if_open);
    step();
    report("ksettle_view_verdict", ask_for_verdict);
    ksettle_view_free(bench.view);
    ksettle_loop_close(bench.loop);
}

int main(int argc, char **argv)
{
    require(argc == 3, "give `rules` or `view`, and a count");
    bench.count = (int)strtol(argv[2], NULL, 10);
    require(bench.count > 0, "the count must be positive");
    if (strcmp(argv[1], "rules") == 0)
        time_rules();
    else
        time_view();
    return 0;
}
