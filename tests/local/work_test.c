#include "base/work.h"
#include "support/loop.h"
#include "support/suite.h"

typedef struct job {
    ksettle__work work;
    uv_thread_t ran_on;
    int runs;
} job;

static void run(ksettle__work *work)
{
    job *self = work->data;
    self->ran_on = uv_thread_self();
    self->runs++;
}

static void on_done(ksettle__work *work)
{
    const job *self = work->data;
    const uv_thread_t loop_thread = uv_thread_self();
    ck_assert(!uv_thread_equal(&self->ran_on, &loop_thread));
    if (self->runs < 3)
        ksettle__work_start(test_loop(), work, run, on_done);
}

START_TEST(a_job_runs_off_the_loop_and_keeps_it_alive)
{
    job self = {.work.data = &self};
    ksettle__work_start(test_loop(), &self.work, run, on_done);
    loop_close();
    ck_assert_int_eq(self.runs, 3);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_job_runs_off_the_loop_and_keeps_it_alive);
}
