#include "support/held_run.h"

ksettle_run *held;
size_t runs;

void hold_first(ksettle_run *run, const ksettle_object *object, void *arg)
{
    (void)object, (void)arg;
    if (runs++ == 0) {
        held = run;
        ksettle_run_hold(run);
    }
}

void open_run(ksettle_controller_opts *opts)
{
    ksettle_controller_close(tested.controller);
    runs = 0;
    opts->reconcile = hold_first;
    opts->retry_first_ms = 1000000;
    operator_start_with(opts);
    run_until(runs == 1);
}

bool end_run(void)
{
    const size_t before = tested.ended;
    tested.complaint = NULL;
    ksettle_run_release(held);
    run_until(tested.ended > before);
    return !tested.complaint;
}
