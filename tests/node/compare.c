/*
 * Runs the catalogue of releases against each tool, for bench/gates. It is not a test: it prints a
 * line of "result TOOL RELEASE broken|healthy passed|refused explained|-" for each wait.
 */
#include "base/macros.h"
#include "support/cluster.h"
#include "support/loop.h"
#include "support/process.h"
#include "support/releases.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>

#define TIMEOUT "--timeout 90s"

enum {
    START_INTERVAL_MS = 1500, /* so that a small machine's kubelet keeps up */
};

typedef struct tool {
    const char *name;
    void (*install_earlier)(const release_copy *copy);
    process *(*release_and_wait)(const release_copy *copy);
} tool;

typedef struct release_run {
    release_copy copy;
    process *wait;
} release_run;

static void apply_earlier(const release_copy *copy)
{
    release_apply(copy, true);
}

static process *start_ksettle(const release_copy *copy)
{
    const char *command = getenv("KSETTLE_BENCH_COMMAND");
    release_apply(copy, false);
    return process_start("'%s' wait -n %s %s " TIMEOUT,
                         command ? command : TEST_BINARY_DIR "/ksettle", copy->ns,
                         release_target(copy->release));
}

static process *start_kubectl(const release_copy *copy)
{
    const char *verb = "rollout status";
    if (copy->release->kind == RELEASE_JOB)
        verb = "wait --for=condition=Complete";
    else if (copy->release->kind == RELEASE_POD)
        verb = "wait --for=condition=Ready";
    release_apply(copy, false);
    return process_start("'%s' %s -n %s %s " TIMEOUT, cluster_file("bin/kubectl"), verb, copy->ns,
                         release_target(copy->release));
}

static process *upgrade_chart(const release_copy *copy, bool earlier, const char *flags)
{
    scratch_write(textf("%s/Chart.yaml", copy->ns), "apiVersion: v2\nname: app\nversion: 1.0.0\n");
    scratch_write(textf("%s/templates/app.yaml", copy->ns),
                  release_manifest(copy->release, earlier));
    return process_start("'%s' upgrade --install app '%s' -n %s %s", cluster_file("bin/helm"),
                         scratch_path(copy->ns), copy->ns, flags);
}

static void install_earlier_chart(const release_copy *copy)
{
    assert_exit(upgrade_chart(copy, true, ""), 0);
}

static process *start_helm(const release_copy *copy)
{
    return upgrade_chart(copy, false, "--wait --wait-for-jobs " TIMEOUT);
}

static const tool tools[] = {
    {"ksettle", apply_earlier, start_ksettle},
    {"kubectl", apply_earlier, start_kubectl},
    {"helm", install_earlier_chart, start_helm},
};

static void report(const tool *used, const release_run *ended)
{
    const release *sample = ended->copy.release;
    const bool is_broken = sample->end != RELEASE_PASSES;
    const bool passed = process_wait(ended->wait) == 0;
    const char *output = textf("%s%s", process_stdout(ended->wait), process_stderr(ended->wait));
    printf("result %s %s %s %s %s\n", used->name, sample->name, is_broken ? "broken" : "healthy",
           passed ? "passed" : "refused",
           is_broken && !passed && release_is_explained(sample, output) ? "explained" : "-");
    fflush(stdout);
    fprintf(stderr, "=== %s, %s\n%s", used->name, sample->name, output);
}

/* Gives the number of waits that still run. */
static size_t collect(const tool *used, release_run *runs)
{
    size_t running = 0;
    for (release_run *self = runs; self < runs + release_count; self++) {
        if (!self->wait)
            continue;
        release_tend(&self->copy);
        if (process_running(self->wait)) {
            running++;
            continue;
        }
        report(used, self);
        release_remove(&self->copy);
        self->wait = NULL;
    }
    return running;
}

START_TEST(compare)
{
    const tool *used = &tools[_i];
    release_run *runs = scratch_keep(calloc(release_count, sizeof *runs));
    for (size_t i = 0; i < release_count; i++) {
        runs[i].copy = release_prepare(&releases[i], used->name);
        if (releases[i].earlier_pod) {
            used->install_earlier(&runs[i].copy);
            wait_until(release_has_ready_pod(&runs[i].copy));
        }
        runs[i].wait = used->release_and_wait(&runs[i].copy);
        uv_sleep(START_INTERVAL_MS);
        collect(used, runs);
    }
    while (collect(used, runs))
        uv_sleep(START_INTERVAL_MS);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, compare, 0, KSETTLE__COUNT(tools));
}
