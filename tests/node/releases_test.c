/*
 * No broken release of the catalogue passes, each is explained, and no healthy one is refused. All
 * run at once, as they mostly wait. KSETTLE_TEST_RELEASE keeps those whose name holds its value,
 * and shows what the gate printed.
 */
#include "support/cluster.h"
#include "support/loop.h"
#include "support/process.h"
#include "support/releases.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    EXIT_FAILED = 1,
    EXIT_TIMED_OUT = 3,
    LIMIT_MS = 300 * 1000,
    LONGEST_TIMEOUT_SECONDS = 32,
};

typedef struct release_run {
    release_copy copy;
    process *gate;
    process *short_gate; /* see follow_stuck() */
    unsigned timeout_seconds;
    bool is_over;
} release_run;

static size_t wrong_count;

/* The flags only spare the test the two minutes that are given to what may heal. */
static void start(release_run *self)
{
    const release *sample = self->copy.release;
    const char *flags = "--fail-after 2s";
    if (sample->end == RELEASE_PASSES || sample->is_hopeless)
        flags = "";
    else if (sample->kind == RELEASE_JOB)
        flags = "--fail-after never";
    release_apply(&self->copy, false);
    self->gate = command_start("wait -n %s %s %s", self->copy.ns, release_target(sample), flags);
}

static void finish(release_run *self, process *gate, const char *fault)
{
    if (fault || getenv("KSETTLE_TEST_RELEASE"))
        fprintf(stderr, "=== %s: %s\n%s--- stderr:\n%s", self->copy.release->name,
                fault ? fault : "as it should be", process_stdout(gate), process_stderr(gate));
    wrong_count += fault != NULL;
    if (process_running(self->gate))
        process_signal(self->gate, SIGKILL);
    release_remove(&self->copy);
    self->is_over = true;
}

/* What is wrong with how the gate ended, or NULL. Its last lines are those on standard error. */
static const char *fault_of(const release *sample, process *gate, int wanted_code)
{
    const int code = process_wait(gate);
    const char *last_lines = process_stderr(gate);
    if (code != wanted_code)
        return textf("exit %d, not %d", code, wanted_code);
    if (sample->end == RELEASE_PASSES)
        return NULL;
    if (sample->is_hopeless && !strstr(last_lines, "only a new release can mend it"))
        return "not known to be hopeless";
    if (!release_is_explained(sample, last_lines))
        return "not explained";
    if (sample->reason && !strstr(last_lines, textf("%s: ", sample->reason)))
        return textf("the cause is not %s", sample->reason);
    if (!strstr(last_lines, "FailedCreate") && !strstr(last_lines, "pod app") &&
        !strstr(last_lines, "pods app"))
        return "no pod is named";
    return NULL;
}

/*
 * No deadline suits every machine. So the first gate has none to speak of, and shows that the
 * release does not pass. Once it has found the cause, others time out, each later than the one
 * before.
 */
static void follow_stuck(release_run *self)
{
    const release *sample = self->copy.release;
    if (self->short_gate) {
        if (process_running(self->short_gate))
            return;
        const char *fault = fault_of(sample, self->short_gate, EXIT_TIMED_OUT);
        if (!fault || self->timeout_seconds == LONGEST_TIMEOUT_SECONDS ||
            process_wait(self->short_gate) == 0) {
            finish(self, self->short_gate, fault);
            return;
        }
    } else if (!strstr(process_stdout(self->gate), textf("%s: ", sample->reason))) {
        return;
    }
    self->timeout_seconds = self->timeout_seconds ? self->timeout_seconds * 2 : 4;
    self->short_gate = command_start("wait -n %s %s --timeout %us", self->copy.ns,
                                     release_target(sample), self->timeout_seconds);
}

static void advance(release_run *self)
{
    static const int codes[] = {
        [RELEASE_PASSES] = 0, [RELEASE_FAILS] = EXIT_FAILED, [RELEASE_TIMES_OUT] = EXIT_TIMED_OUT};
    const release *sample = self->copy.release;
    release_tend(&self->copy);
    if (!self->gate) {
        if (!sample->earlier_pod || release_has_ready_pod(&self->copy))
            start(self);
    } else if (!process_running(self->gate)) {
        finish(self, self->gate, fault_of(sample, self->gate, codes[sample->end]));
    } else if (sample->end == RELEASE_TIMES_OUT) {
        follow_stuck(self);
    }
}

START_TEST(each_release_ends_as_it_should)
{
    const char *only = getenv("KSETTLE_TEST_RELEASE");
    release_run *runs = scratch_keep(calloc(release_count, sizeof *runs));
    size_t count = 0;
    for (const release *sample = releases; sample < releases + release_count; sample++) {
        if (only && !strstr(sample->name, only))
            continue;
        release_run *self = &runs[count++];
        self->copy = release_prepare(sample, "gate");
        if (sample->earlier_pod)
            release_apply(&self->copy, true);
        advance(self);
    }
    ck_assert_uint_gt(count, 0);

    const uint64_t since_ms = now_ms();
    for (size_t left = count; left; uv_sleep(250)) {
        const bool is_late = now_ms() - since_ms > LIMIT_MS;
        for (release_run *self = runs; self < runs + count; self++) {
            if (self->is_over)
                continue;
            ck_assert_msg(self->gate || !is_late, "%s did not start", self->copy.release->name);
            if (is_late)
                finish(self, self->gate, "still waiting");
            else
                advance(self);
            left -= self->is_over;
        }
    }
    ck_assert_msg(wrong_count == 0, "%zu of %zu releases ended wrongly", wrong_count, count);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_release_ends_as_it_should);
}
