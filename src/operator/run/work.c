/*
 * A run's blocking work. It waits in line as a write does, so it is dropped if an earlier write
 * fails. It then holds the run, and gets a thread of its own: in a pool it could wait until the
 * lease was long lost, and the pool would keep the process from ending.
 */
#include "base/work.h"
#include "base/error.h"
#include "base/misread.h"
#include "operator/run/write.h"

#include <stdlib.h>

enum {
    STACK_SIZE = 8 * 1024 * 1024 /* as other people's code expects of a thread */
};

typedef struct run_job {
    ksettle__work thread;
    ksettle_run *run;
    void (*work)(const ksettle_run *run, void *arg);
    void (*on_done)(ksettle_run *run, void *arg);
    void *arg;
    bool started;
    ksettle_error *mistake; /* a getter's, which is noted for each thread */
} run_job;

static void do_work(ksettle__work *thread)
{
    run_job *job = thread->data;
    job->started = ksettle_run_active(job->run);
    if (!job->started)
        return;
    ksettle__misread_clear();
    job->work(job->run, job->arg);
    const char *misread = ksettle__misread_take();
    if (misread)
        job->mistake = ksettle__error_new(KSETTLE_EINVAL, "%s", misread);
}

/* False if it fails the run, even one that had failed already. */
static bool call_on_done(const run_job *job)
{
    ksettle_run *run = job->run;
    ksettle_error *earlier = run->error;
    run->error = NULL;
    ksettle__misread_clear();
    if (job->on_done)
        job->on_done(run, job->arg);
    ksettle__run_report_misread(run);
    const bool succeeded = !run->error;
    if (earlier) {
        ksettle_error_free(run->error);
        run->error = earlier;
    }
    return succeeded;
}

static bool has_waiting_request(const ksettle_run *run)
{
    KSETTLE__RING_EACH (node, &run->waiting)
        if (KSETTLE__CONTAINER(node, ksettle__write, link)->type->stage == KSETTLE__STAGE_REQUEST)
            return true;
    return false;
}

static void on_worked(ksettle__work *thread)
{
    const run_job *job = thread->data;
    ksettle_run *run = job->run;
    run->working--;
    if (!thread->has_thread)
        ksettle__run_seal(run,
                          ksettle__error_new(KSETTLE_ELIMIT, "cannot start a thread for the work"));
    if (job->mistake)
        ksettle__run_seal(run, job->mistake);
    /* The status and Events wait for the work only behind a request, and then share its fate. */
    const bool awaited = has_waiting_request(run);
    ksettle__writes_mark(run);
    const bool done = job->started && ksettle_run_active(run) && call_on_done(job);
    if (awaited && !done)
        ksettle__writes_drop_marked(run);
    ksettle_run_release(run);
}

static int start(ksettle_run *run, ksettle__write *write, ksettle_error **error)
{
    run_job *job = write->arg;
    write->skipped = true;
    if (!run->context->loop)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "blocking work needs a loop: give ksettle_test_new() one");
    ksettle_run_hold(run);
    run->working++;
    job->thread = (ksettle__work){.data = job, .stack_size = STACK_SIZE, .needs_thread = true};
    ksettle__work_start(run->context->loop, &job->thread, do_work, on_worked);
    return 0;
}

void ksettle_run_work(ksettle_run *run, void (*work)(const ksettle_run *run, void *arg),
                      void (*on_done)(ksettle_run *run, void *arg), void *arg)
{
    static const ksettle__write_type type = {.prepare = start, .sends_nothing = true};
    run_job *job = malloc(sizeof *job);
    if (!job) {
        ksettle__run_seal(run, ksettle__error_nomem());
        return;
    }
    *job = (run_job){.run = run, .work = work, .on_done = on_done, .arg = arg};
    if (!ksettle_run_defer(run, free, job))
        return;
    if (work)
        ksettle__write_set_callback(ksettle__write_add(run, &type, NULL), NULL, job);
    else
        ksettle__run_seal(run, ksettle__error_new(KSETTLE_EINVAL, "there is no work to do"));
}
