/* The command beside the real kubectl: its arguments, and its verdicts on generated workloads. */
#include "base/macros.h"
#include "base/random.h"
#include "cli/arguments.h"
#include "support/cluster.h"
#include "support/process.h"
#include "support/records.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdlib.h>

static process *kubectl_start(const char *arguments)
{
    return process_start("%s --kubeconfig %s --cache-dir %s %s", cluster_file("bin/kubectl"),
                         cluster_kubeconfig(), cluster_file("cache"), arguments);
}

START_TEST(every_flag_of_kubectl_is_known)
{
    const char *help = textf("%s\n%s\n%s\n", kubectl("wait --help"),
                             kubectl("rollout status --help"), kubectl("options"));
    char *flags = scratch_keep(strdup(shell(
        "sed -nE 's/^    (-(.), )?--([a-z-]+)=.*:$/\\3=\\2/p' %s", scratch_write("h", help))));
    ck_assert_uint_ge(count_occurrences(flags, "\n"), 40);
    for (const char *line; (line = strsep(&flags, "\n"));) {
        const size_t length = strcspn(line, "=");
        const ksettle__flag *flag = ksettle__flag_named(cli_flags, line, length).flag;
        ck_assert_msg(flag && cli_flag_fits(flag, CLI_WAIT), "unknown: %s", line);
        ck_assert_msg(!line[length + 1] || *flag->letter == line[length + 1], "letter: %s", line);
    }
}
END_TEST

START_TEST(the_arguments_of_kubectl_work_for_both)
{
    static const char *const lines[][2] = {
        {"rollout status", "deployment/web --timeout=90s --revision=1 -w"},
        {"rollout status", "deploy -lapp=web --watch=false --request-timeout=1m -v=0"},
        {"wait", "--for=condition=available --timeout 1m30s deployments.apps --all"},
        {"wait", "--for=condition=Ready=true pod -l app=web"},
        {"wait", "--for=jsonpath='{.status.phase}'=Running pod --all"},
        {"wait",
         "--for='jsonpath={.status.conditions[?(@.type==\"Ready\")].status}=True' po --all"},
        {"wait", "--for=jsonpath='{.status.readyReplicas}' deploy/web -o name"},
        {"wait", "--for=create deploy/web --timeout=-1s"},
        {"wait", "--for=delete deploy/none"},
    };
    apply_deployment("web", 1, "app:1");
    for (size_t i = 0; i < KSETTLE__COUNT(lines); i++) {
        process *theirs = kubectl_start(textf("%s %s", lines[i][0], lines[i][1]));
        assert_exit(command_start("wait %s", lines[i][1]), 0);
        assert_exit(theirs, 0);
    }
}
END_TEST

typedef enum kind {
    DEPLOYMENT,
    STATEFUL_SET,
    DAEMON_SET,
    KINDS,
} kind;

static const char *const kind_names[] = {"Deployment", "StatefulSet", "DaemonSet"};
static const char *const plurals[] = {"deployments", "statefulsets", "daemonsets"};

typedef struct workload {
    kind kind;
    int desired, current, updated, ready, available;
    int partition; /* -1 for none */
    bool unobserved, on_delete, revisions_differ, overdue, paused, deleted;
} workload;

enum {
    TWISTS = 12,
    CASES = KINDS * TWISTS * 3,
};

static void twist(workload *w, uint32_t which)
{
    bool *const switches[] = {&w->unobserved, &w->on_delete, &w->revisions_differ,
                              &w->overdue,    &w->paused,    &w->deleted};
    if (which < KSETTLE__COUNT(switches)) {
        *switches[which] = true;
        return;
    }
    /* To desired, current, updated, ready, available and partition. */
    static const int steps[][6] = {{-1, 0, 0, 0, 0, 0}, {0, 1, 0, 0, 0, 0},  {0, 0, -1, 0, 0, 0},
                                   {0, 0, 0, -1, 0, 0}, {0, 0, 0, 0, -1, 0}, {0, 0, -1, 0, 0, 2}};
    int *const counts[] = {&w->desired, &w->current,   &w->updated,
                           &w->ready,   &w->available, &w->partition};
    for (size_t i = 0; i < KSETTLE__COUNT(counts); i++) {
        const int step = steps[which - KSETTLE__COUNT(switches)][i];
        *counts[i] += *counts[i] + step >= 0 ? step : 0;
    }
    w->available = KSETTLE__MIN(w->available, w->ready);
}

/* A finished rollout with each twist in turn, and in later rounds with random ones as well. */
static workload generate(uint32_t index, ksettle__random *random)
{
    const uint32_t round = index / (KINDS * TWISTS);
    const int size = round == 0 ? 3 : (int)ksettle__random_below(random, 5);
    workload w = {index % KINDS, size, size, size, size, size, .partition = -1};
    if (round > 0 && ksettle__random_below(random, 2))
        w.partition = 0;
    twist(&w, index / KINDS % TWISTS);
    for (uint32_t i = 0; i < round; i++)
        twist(&w, ksettle__random_below(random, TWISTS));
    return w;
}

static const char *spec_of(const workload *w)
{
    const char *type = w->on_delete ? "OnDelete" : "RollingUpdate";
    if (w->kind == DEPLOYMENT)
        return textf("replicas: %d, paused: %s", w->desired, w->paused ? "true" : "false");
    if (w->kind == DAEMON_SET)
        return textf("updateStrategy: {type: %s}", type);
    const bool parted = w->partition >= 0 && !w->on_delete;
    return textf("replicas: %d, updateStrategy: {type: %s%s}", w->desired, type,
                 parted ? textf(", rollingUpdate: {partition: %d}", w->partition) : "");
}

static const char *status_of(const workload *w)
{
    if (w->kind == DAEMON_SET)
        return textf("\"desiredNumberScheduled\":%d,\"currentNumberScheduled\":%d,"
                     "\"updatedNumberScheduled\":%d,\"numberReady\":%d,\"numberAvailable\":%d",
                     w->desired, w->current, w->updated, w->ready, w->available);
    const char *more =
        w->kind == STATEFUL_SET
            ? textf("\"currentRevision\":\"a\",\"updateRevision\":\"%c\",\"currentReplicas\":%d",
                    w->revisions_differ ? 'b' : 'a',
                    w->revisions_differ ? w->current - w->updated : w->updated)
            : textf(
                  "\"conditions\":[{\"type\":\"Progressing\",\"status\":\"%s\",\"reason\":\"%s\"}]",
                  w->overdue ? "False" : "True",
                  w->overdue ? "ProgressDeadlineExceeded" : "ReplicaSetUpdated");
    return textf("\"replicas\":%d,\"updatedReplicas\":%d,\"readyReplicas\":%d,"
                 "\"availableReplicas\":%d,%s",
                 w->current, w->updated, w->ready, w->available, more);
}

static void store(const workload *w, const char *name)
{
    const char *path = textf("/apis/apps/v1/~/%s/%s", plurals[w->kind], name);
    cluster_request("APPLY",
                    textf("---\n{apiVersion: apps/v1, kind: %s, metadata: {name: %s, finalizers: "
                          "[example.com/keep]}, spec: {%s, selector: {matchLabels: {app: a}}, "
                          "template: {metadata: {labels: {app: a}}, "
                          "spec: {containers: [{name: main, image: app}]}}}}",
                          kind_names[w->kind], name, spec_of(w)),
                    "%s", path);
    if (w->deleted) /* which also raises the generation */
        cluster_request("DELETE", NULL, "%s", path);
    cluster_request("PATCH",
                    textf("{\"status\":{\"observedGeneration\":%d,%s}}",
                          1 + w->deleted - w->unobserved, status_of(w)),
                    "%s/status", path);
}

/* Each is a row of the last table in docs/gate-reference.md. */
static const char *why_we_wait_longer(const workload *w)
{
    if (w->deleted)
        return "Being deleted";
    if (w->kind != DAEMON_SET && w->current > w->desired)
        return "Scaling down";
    if (w->kind == STATEFUL_SET && w->available < w->desired)
        return "Ready but not yet available";
    if (w->kind == STATEFUL_SET && (w->partition < 0 || !w->revisions_differ) &&
        w->updated < w->desired)
        return "Equal revisions with old pods";
    return NULL;
}

static const char *why_we_pass_sooner(const workload *w)
{
    if (w->unobserved || w->deleted || w->updated < w->desired || w->available < w->desired)
        return NULL;
    if (w->kind != DEPLOYMENT && w->on_delete)
        return "OnDelete";
    if (w->kind == STATEFUL_SET && w->partition < 0 && w->revisions_differ)
        return "Revisions not yet equal";
    return w->kind == DEPLOYMENT && w->overdue ? "Progress deadline on a finished rollout" : NULL;
}

static bool kubectl_passes(const workload *w, const char *name)
{
    process *child = kubectl_start(textf("rollout status %s/%s -w=false", plurals[w->kind], name));
    if (process_wait(child) != 0) {
        assert_contains(process_stderr(child),
                        w->kind == DEPLOYMENT ? "deadline" : "RollingUpdate");
        return false;
    }
    const char *said = process_stdout(child);
    return strstr(said, "successfully rolled out") || strstr(said, "roll out complete") ||
           strstr(said, "rolling update complete");
}

START_TEST(each_disagreement_with_kubectl_is_a_documented_one)
{
    cluster_start_private("--no-controllers");
    ksettle__random random = {1};
    workload workloads[CASES];
    const char *targets = "";
    for (uint32_t i = 0; i < CASES; i++) {
        workloads[i] = generate(i, &random);
        store(&workloads[i], textf("w%u", i));
        targets = textf("%s %s/w%u", targets, plurals[workloads[i].kind], i);
    }
    process *status = command_start("status -o json --no-causes %s", targets);
    process_wait(status);
    const json_t *records = records_of(process_stdout(status));
    ck_assert_msg(json_array_size(records) == CASES, "%s", process_stderr(status));

    const char *seen = "";
    size_t agreed[2] = {0};
    for (uint32_t i = 0; i < CASES; i++) {
        const workload *w = &workloads[i];
        const json_t *record = json_array_get(records, i);
        const bool ours = strcmp(record_text(record, "state"), "ready") == 0;
        if (ours == kubectl_passes(w, record_text(record, "name"))) {
            agreed[ours]++;
            continue;
        }
        const char *why = ours ? why_we_pass_sooner(w) : why_we_wait_longer(w);
        ck_assert_msg(why, "kubectl disagrees about {%s}: %s", spec_of(w), json_dumps(record, 0));
        seen = textf("%s%s\n", seen, why);
    }
    ck_assert_str_eq(
        shell("sort -u %s", scratch_write("seen", seen)),
        shell("sed -n '/^Given the same workload/,/^#/p' '%s/docs/gate-reference.md' | "
              "awk -F ' *[|] *' '/^[|]/ && n++ > 1 { print $2 }' | sort",
              TEST_SOURCE_DIR));
    ck_assert_uint_ge(agreed[false], CASES / 8);
    ck_assert_uint_ge(agreed[true], CASES / 8);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_flag_of_kubectl_is_known);
    tcase_add_test(tests, the_arguments_of_kubectl_work_for_both);
    tcase_add_test(tests, each_disagreement_with_kubectl_is_a_documented_one);
}
