/*
 * The part of a gate that decides. Objects, pod reports, the health of the watches and the time go
 * in; events, needs and an outcome come out. It does no I/O, and a constant amount of work for each
 * change.
 *
 * Each input judges the one item that it concerns, and keeps the totals right. A decision then
 * reads only totals. A wait goes from "not all ready" to "held" once every item is ready on fresh
 * watches, to "confirming" once that has lasted long enough, and ends once it is confirmed. Any
 * break sends it back to the start.
 *
 * Why confirm: each watch lags by its own amount, so items that are ready here may never have been
 * ready together. Say that all were ready at a time T. If each watch then delivers every change up
 * to a read that began after T, and none is a break, each item really was ready at T.
 */
#ifndef KSETTLE_GATE_ENGINE_ENGINE_H
#define KSETTLE_GATE_ENGINE_ENGINE_H

#include "gate/engine/context.h"
#include "gate/engine/item.h"
#include "gate/engine/settings.h"

enum {
    KSETTLE__SENTENCE_SIZE = 1400,
};

#define KSETTLE__NO_TIME UINT64_MAX

/* How well the watches cover the targets. */
typedef enum ksettle__coverage {
    KSETTLE__COVERAGE_NONE,    /* some cache is unsynced or stale, or a kind is being looked up */
    KSETTLE__COVERAGE_PARTIAL, /* all is fresh, but for kinds that are not served */
    KSETTLE__COVERAGE_FULL,
} ksettle__coverage;

typedef struct ksettle__engine {
    ksettle__gate_settings settings;

    /*
     * These get each event, each item that has been judged, and each that is about to be freed.
     * They must not change the engine, and may be NULL.
     */
    void (*emit)(struct ksettle__engine *engine, const ksettle_event *event);
    void (*on_judged)(ksettle_item *item);
    void (*on_removed)(ksettle_item *item);

    ksettle__vector contexts;
    ksettle__vector kinds;    /* of all contexts */
    ksettle__vector releases; /* the inventories of Helm releases that are targets */
    ksettle__ring items;
    ksettle__ring left_out;
    ksettle__table index;                       /* of both */
    ksettle__ring timers[KSETTLE__TIMER_COUNT]; /* of items, soonest first */
    ksettle__table notices;                     /* the text of those given */
    ksettle__vector early_notices;              /* from before there was anyone to tell */
    bool selects;                               /* some targets are kinds, and not names */
    bool offline;                               /* there is no cluster to ask for more */

    /* For such targets. */
    char *label_selector;
    char *field_selector;

    /* What it needs of the clusters. Its owner empties these. */
    ksettle__ring kinds_to_wire;
    ksettle__ring inventories_to_read;

    /* Totals of the items. */
    size_t count;
    size_t left_out_count;
    size_t failed_runs;
    size_t in_state[KSETTLE__STATE_COUNT];
    size_t awaiting;
    size_t held;
    size_t unannounced;
    size_t failed_carriers;
    ksettle_item *lost; /* the first to be superseded, or deleted while pinned */
    bool sweep_due;     /* an inventory may have ceased to lead to some item */
    bool out_of_memory;

    /* The owner keeps these up to date. */
    size_t watch_count;   /* of targets */
    bool reports_pending; /* some are about to change, or wait for a watch to answer */
    bool reports_due;     /* the first of those: it takes no more than a moment */
    bool reports_stale;   /* some come from a cache that is not fresh */

    ksettle__coverage coverage;
    uint64_t started_ms;
    uint64_t deadline_ms;
    uint64_t held_since_ms; /* since when all has held; KSETTLE__NO_TIME if it does not */
    enum {
        KSETTLE__UNCONFIRMED,
        KSETTLE__CONFIRMING,
        KSETTLE__CONFIRMED,
    } confirmation;
    bool needs_confirmation; /* even with one watch, what was seen may never have been so */
    bool uptime_waived;
    bool open;

    bool ended;
    ksettle_outcome outcome;
    ksettle_error *error; /* the cause of KSETTLE_OUTCOME_ERROR */
    char message[KSETTLE__SENTENCE_SIZE];
    size_t brief_length; /* of the start of `message` that gate/brief.h gives */
} ksettle__engine;

static inline const ksettle__gate_settings *ksettle__settings_of(const ksettle_item *item)
{
    return &item->kind->engine->settings;
}

/* `engine` starts zeroed, and must be freed even if this fails. */
int ksettle__engine_init(ksettle__engine *engine, const ksettle_gate_opts *opts, uint64_t now_ms,
                         ksettle_error **error);
void ksettle__engine_free(ksettle__engine *engine);

/* Has its owner see to what a kind needs, or read an inventory. */
void ksettle__engine_rewire(ksettle__target_kind *kind);
void ksettle__engine_reread(ksettle__inventory *inventory);

/* Replaces any earlier ending. */
void ksettle__engine_end(ksettle__engine *engine, ksettle_outcome outcome, const char *format, ...)
    KSETTLE_PRINTF(3, 4);

/* Ends it with KSETTLE_OUTCOME_ERROR, unless it has ended. Takes `error`. */
void ksettle__engine_fail(const ksettle__context *context, ksettle_error *error);

ksettle_item *ksettle__engine_next(const ksettle__engine *engine, const ksettle_item *item);

void ksettle__engine_emit(ksettle__engine *engine, ksettle_event_type type, ksettle_item *item,
                          const char *message);

/* A notice is given once, however often it is asked for. */
void ksettle__engine_notice(ksettle__engine *engine, const char *format, ...) KSETTLE_PRINTF(2, 3);
void ksettle__engine_emit_early_notices(ksettle__engine *engine);

/* Inputs (observe.c). Without memory these set `out_of_memory`. */
void ksettle__engine_see(ksettle__engine *engine, ksettle__target_kind *kind,
                         const ksettle_object *object, uint64_t now_ms);
void ksettle__engine_see_deleted(ksettle__engine *engine, const ksettle__target_kind *kind,
                                 const ksettle_object *last, uint64_t now_ms);
void ksettle__engine_see_missing(ksettle__engine *engine, ksettle_item *item, uint64_t now_ms);

/* `why` says that the cluster lacks the kind, and is NULL once it has it. */
void ksettle__engine_see_absence(ksettle__engine *engine, ksettle__target_kind *kind,
                                 const char *why, bool removable, uint64_t now_ms);

void ksettle__engine_see_schema(ksettle__engine *engine, ksettle__target_kind *kind,
                                bool has_status, uint64_t now_ms);

/* The selectors have begun or ceased to match a named item, which has a watch of its own. */
void ksettle__engine_see_selection(ksettle__engine *engine, ksettle_item *item, bool selected);

/* Takes `report`, which may be NULL. */
void ksettle__engine_see_report(ksettle__engine *engine, ksettle_item *item,
                                ksettle__pod_report *report, uint64_t now_ms);

/* Judges an item again, as time has passed. */
void ksettle__engine_rejudge(ksettle__engine *engine, ksettle_item *item, uint64_t now_ms);

/* Emits KSETTLE_EVENT_ADDED for the items that were still waiting for it. */
void ksettle__engine_announce(ksettle__engine *engine);

/* Deciding (decide.c). */
void ksettle__engine_set_coverage(ksettle__engine *engine, ksettle__coverage coverage,
                                  uint64_t now_ms);

/* A watch has skipped states, so nothing is known to have held until now. */
void ksettle__engine_see_gap(ksettle__engine *engine, uint64_t now_ms);

typedef struct ksettle__decision {
    uint64_t wake_ms; /* decide again by then */
    bool confirm;     /* have every watch confirmed, and then call ksettle__engine_confirm() */
} ksettle__decision;

/* To be called after each change. It may set `ended`. */
ksettle__decision ksettle__engine_decide(ksettle__engine *engine, uint64_t now_ms);
void ksettle__engine_confirm(ksettle__engine *engine);

#endif
