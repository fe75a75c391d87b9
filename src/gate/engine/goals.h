/* Judges an object that is there by what the gate waits for, and says what that takes. */
#ifndef KSETTLE_GATE_ENGINE_GOALS_H
#define KSETTLE_GATE_ENGINE_GOALS_H

#include "gate/engine/item.h"

/* What the engine must know of a verdict besides its words. */
typedef struct ksettle__judgement {
    bool rolled_out;   /* the object itself meets the goals, so the rest is up to its report */
    bool held;         /* nothing is wrong, but its pods have not been seen to run long enough */
    bool history;      /* it has failed, and what came after it counts in its place */
    bool failed_run;   /* and it is of a CronJob's run */
    bool lacks_status; /* which its kind may not have */
    bool too_long;     /* it is unknown, as a rule or an expression searched past its limit */
    bool out_of_memory;
} ksettle__judgement;

ksettle__judgement ksettle__judge_goals(const ksettle_item *item, ksettle_verdict *verdict);

/* Whether it is a selected pod or Job that has failed, and that its controller may have replaced.
 */
bool ksettle__may_be_history(const ksettle_item *item);

/* How many available pods are enough; 0 if the workload must be whole. */
int32_t ksettle__pods_needed(const ksettle_item *item);

/* Whether a report could change the item's verdict or explain it. */
bool ksettle__item_needs_report(const ksettle_item *item);

/* Whether its readiness turns on the report, which then cannot be left for later. */
bool ksettle__item_report_decides(const ksettle_item *item);

#endif
