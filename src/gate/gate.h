/* The gate's handle, which joins the ledger to a client and a loop. */
#ifndef KSETTLE_GATE_GATE_H
#define KSETTLE_GATE_GATE_H

#include "gate/inquiry.h"
#include "gate/ledger.h"
#include "gate/sources.h"
#include "runtime/child.h"

typedef enum ksettle__phase {
    KSETTLE__PHASE_RUNNING,
    KSETTLE__PHASE_GATHERING, /* it has ended badly, and waits for the last causes */
    KSETTLE__PHASE_READING,   /* and then for logs */
    KSETTLE__PHASE_DONE,
    KSETTLE__PHASE_CLOSED,
} ksettle__phase;

struct ksettle_gate {
    ksettle__ledger ledger;
    ksettle__sources sources;
    ksettle__inquiry inquiry;
    ksettle__vector log_reads;
    ksettle__table notices; /* the text of those given */

    ksettle_client *client; /* NULL for ksettle_gate_judge() */
    ksettle__child child;
    uv_timer_t timer;
    uint64_t wake_ms;
    uint64_t linger_until_ms; /* how long the end may wait for causes and logs */
    unsigned holds;           /* the timer, and each callback that is still owed to the gate */

    void (*on_event)(ksettle_gate *gate, const ksettle_event *event, void *arg);
    void (*on_done)(ksettle_gate *gate, ksettle_outcome outcome, void *arg);
    void *arg;

    ksettle__phase phase;
    bool surveyed; /* everything that is served has been listed once */
    bool synced;
    bool fresh;
    ksettle_error *error;
    char *missing_rule;
};

static inline ksettle_gate *ksettle__gate_of(const ksettle__target_kind *kind)
{
    return KSETTLE__CONTAINER(kind->ledger, ksettle_gate, ledger);
}

uint64_t ksettle__gate_now(const ksettle_gate *gate);

/*
 * Each callback from the loop ends with one of these. The second is for when a cache's health may
 * have changed, and takes a walk over all caches.
 */
void ksettle__gate_advance(ksettle_gate *gate);
void ksettle__gate_survey(ksettle_gate *gate);

/* Ends the gate with KSETTLE_OUTCOME_ERROR, unless it has ended. Takes `error`. */
void ksettle__gate_fail(ksettle_gate *gate, ksettle_error *error);

/* Drops a hold. The gate is freed with the last. */
void ksettle__gate_release(ksettle_gate *gate);

/* Telling people (notices.c). A notice is given once, however often it is asked for. */
void ksettle__gate_notice(ksettle_gate *gate, const char *format, ...) KSETTLE_PRINTF(2, 3);
void ksettle__gate_free_notices(ksettle_gate *gate);

/* What a request needed. `ns` is NULL for the whole cluster. */
typedef struct ksettle__permission {
    const char *group;
    const char *resource;
    const char *ns;
    const char *verbs;                /* as items of a YAML list */
    const ksettle__target_kind *kind; /* if set, its named items in `ns` would be enough */
} ksettle__permission;

/* Says what could not be told without a permission, and how to grant it. */
void ksettle__gate_notice_denial(ksettle_gate *gate, const ksettle__permission *permission,
                                 const char *loss);

/*
 * Takes the failure of something that the gate cannot do without: ends the gate, or lets it be
 * tried again. `refusals` counts those in a row, and is NULL if it has never worked. `permission`
 * may be NULL.
 */
void ksettle__gate_weigh_error(ksettle_gate *gate, const ksettle_error *error, unsigned *refusals,
                               const ksettle__permission *permission);

/* Whether the error says that a resource is not served. */
bool ksettle__error_is_absence(const ksettle_error *error);

/* Reading the logs of crashed containers (logs.c). `log_reads` is empty once all have answered. */
void ksettle__logs_start(ksettle_gate *gate);
void ksettle__logs_cancel(ksettle_gate *gate);

#endif
