/* The gate's handle. It and the files beside it are all that see engine, pods and cluster. */
#ifndef KSETTLE_GATE_GATE_H
#define KSETTLE_GATE_GATE_H

#include "gate/wiring.h"

/* A gate goes through these in order, and may skip any. */
typedef enum ksettle__phase {
    KSETTLE__PHASE_RUNNING,
    KSETTLE__PHASE_GATHERING, /* it has ended badly, and waits for the last causes */
    KSETTLE__PHASE_READING,   /* and then for logs */
    KSETTLE__PHASE_DONE,
    KSETTLE__PHASE_CLOSED, /* it is freed once its timer has closed */
} ksettle__phase;

struct ksettle_gate {
    ksettle__engine engine;

    uv_timer_t timer;
    uint64_t wake_ms;
    uint64_t linger_until_ms; /* how long the end may wait for causes and logs */

    void (*on_event)(ksettle_gate *gate, const ksettle_event *event, void *arg);
    void (*on_done)(ksettle_gate *gate, ksettle_outcome outcome, void *arg);
    void *arg;

    ksettle__phase phase;
    bool listed; /* everything that is served has been listed once */
    bool synced;
    bool fresh;

    size_t cluster_count; /* 0 for ksettle_gate_judge() */
    ksettle__wiring clusters[];
};

#endif
