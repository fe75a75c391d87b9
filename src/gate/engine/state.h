/* The engine's state, which only this folder sees: its contexts, its items and their totals. */
#ifndef KSETTLE_GATE_ENGINE_STATE_H
#define KSETTLE_GATE_ENGINE_STATE_H

#include "base/display.h"
#include "base/table.h"
#include "client/kube/catalog.h"
#include "gate/checks/check.h"
#include "gate/engine/engine.h"
#include "gate/private.h"
#include "gate/sources/parent.h"

enum {
    KSETTLE__SENTENCE_SIZE = 1400,
    KSETTLE__QUESTION_SIZE = 128,
    KSETTLE__EVENTS_MS = 10 * 1000, /* what a list of events is given */
    KSETTLE__MAX_REFUSALS = 2,      /* of what has worked, before it is given up */
};

/* How well the watches cover the targets. */
typedef enum ksettle__coverage {
    KSETTLE__COVERAGE_NONE,    /* some cache is unsynced or stale, or a kind is being looked up */
    KSETTLE__COVERAGE_PARTIAL, /* all is fresh, but for kinds that are not served */
    KSETTLE__COVERAGE_FULL,
} ksettle__coverage;

typedef struct ksettle__health {
    size_t watch_count;   /* of targets */
    bool starting;        /* a look-up, a watch or a read has yet to answer */
    bool blind;           /* one has failed, or a watch that readiness rests on is not fresh */
    bool partial;         /* a kind is not served */
    bool unconfirmed;     /* a watch has yet to confirm */
    bool reports_pending; /* some are about to change, or wait for a watch or a schema to answer */
    bool reports_due;     /* the first of those: it takes no more than a moment */
    bool events_awaited;  /* the second of those, where the watch is of events */
    bool reports_stale;   /* some come from a cache that is not fresh */
    bool evidence_lacks;  /* a watch that a verdict rests on has yet to answer, or to recover */

    bool covered; /* of all contexts together: at least one is */

    /* Of one context, and good only for the step. */
    bool had_contact;
    const ksettle_error *error;          /* why what the gate cannot do without is not fresh */
    const ksettle_error *evidence_error; /* the same, of what only some verdicts rest on */
} ksettle__health;

struct ksettle__log_source;
typedef struct ksettle__pod_watch ksettle__pod_watch;

typedef void (*ksettle__report_fn)(ksettle_item *item, ksettle__pod_report *report);

typedef struct ksettle__tracker {
    ksettle__report_fn take; /* is handed each report */

    /* Each tracked item is on one of these. */
    ksettle__ring due;
    ksettle__ring queued;
    ksettle__ring resting;
    size_t count;

    const ksettle_item *current; /* the one whose report is being handed over */
    uint64_t rest_until_ms;
    bool urgent; /* an item that is ready may have had a break, which the next change could hide */
    uint64_t next_turn_ms; /* for those in the queue */
} ksettle__tracker;

/* One cluster's share of a gate. Each has the same targets, and must meet them by itself. */
typedef struct ksettle__context {
    ksettle__engine *engine;
    ksettle__cluster *cluster;
    char *name;
    char *ns;                /* for targets that name none */
    const char *selected_ns; /* where kinds are selected: that, or KSETTLE_ALL_NAMESPACES */

    ksettle__table spellings;
    ksettle__vector kinds;
    ksettle__vector resolved_kinds; /* one for each resource */
    size_t kinds_in[KSETTLE__KIND_STANDINGS];

    struct {
        uint64_t due_ms; /* when the next round begins */
        size_t next;     /* where in `kinds` a round goes on */
        uint32_t rounds;
        ksettle_error *error; /* of the latest look-up, unless it found a kind or its absence */
        bool had_answer;
    } discovery;

    struct {
        ksettle__vector wanted; /* of kinds */
        ksettle__channel request;
        const ksettle__gate_kind *asked; /* for whose group and version */
    } schemas;

    ksettle__ring watches;
    size_t target_watch_count;
    bool is_behind; /* some have a backlog */
    ksettle__health health;
    bool reports_unsure; /* a cache is stale, or what it missed has yet to be weighed */
    bool covered;        /* all that it needs is known just now */
    uint64_t trusted_ms; /* the time for checks, which stands still while it is not */
    uint64_t outage_ms;  /* when the server was last away or overloaded; 0 if never */
    char *missing_rule;  /* for the latest 403 */

    ksettle__vector helm_releases; /* the inventories that come from a record */
    uint32_t helm_lists;
    bool watches_put_off; /* while Helm's records are read, so that their objects share a few */

    ksettle__chain chain;
    struct {
        uint32_t number;
        const ksettle_item *holdup; /* the topmost applier that is not current; or NULL */
        const char *weaker;
    } climb; /* from the link that is being updated, through all that applies it or what it reads */
    char moved_on[600];                   /* what a later commit has done to the release; or "" */
    const ksettle_item *troubled;         /* the last to be degraded or fail a check, or NULL */
    char trouble[KSETTLE__SENTENCE_SIZE]; /* and how */
    struct {
        ksettle__channel channel; /* to the server or to Git */
        char asked[KSETTLE__QUESTION_SIZE];
        json_t *answers;
    } questions;

    struct {
        ksettle__vector all;
        uint32_t namespaced_types; /* a bit for each type that may not span namespaces */
        uint64_t due_ms;

        /* The tracker's. */
        void (*on_change)(const ksettle__pod_watch *watch, const ksettle_object *before,
                          const ksettle_object *after);
    } pod_watches;

    ksettle__tracker tracker;
    size_t kubelets_asked;

    struct {
        ksettle__vector all;
        size_t bytes;
        bool due;
    } logs;

    /* Totals of its items, but for those that are left out. */
    size_t count;
    size_t awaiting_release;
    size_t failed;
    size_t failed_in_release;
    size_t removed;                        /* Jobs of manifests that are taken to have run */
    size_t selected;                       /* and have not been replaced */
    size_t matched[KSETTLE__MAX_MATCHERS]; /* how many meet each */
    bool had_items;
    bool left_out_any;
    char elsewhere[KSETTLE__LABEL_SIZE]; /* "", or a named target that is another shard's */
} ksettle__context;

/* A gate goes through these in order, and may skip any. */
typedef enum ksettle__gate_phase {
    KSETTLE__RUNNING,
    KSETTLE__ENDED,     /* it has an outcome; this lasts only to the end of the step */
    KSETTLE__LISTING,   /* it has failed in time, and waits for events that it had done without */
    KSETTLE__GATHERING, /* and then for the last causes */
    KSETTLE__READING,   /* and then for logs */
    KSETTLE__CLOSING,   /* and for the ends of those that were too long */
    KSETTLE__DONE,
} ksettle__gate_phase;

struct ksettle_gate {
    ksettle__gate_settings settings;
    struct ksettle__pattern *exclusions;
    size_t exclusion_count;
    ksettle__emit_fn emit;
    void *arg;
    ksettle__table notices; /* the hashes of those given */
    ksettle__vector notes;  /* the first of them, for the result */
    bool has_stepped;       /* until then, notes are only kept */

    uint64_t now_ms;
    uint64_t started_ms;
    uint64_t deadline_ms; /* or KSETTLE__NO_TIME */
    uint64_t wake_ms;

    ksettle__ring items; /* also those that are left out, which EACH_ITEM passes over */
    ksettle__table index;
    ksettle__vector timers;      /* a heap of items */
    const ksettle_item *leaving; /* its KSETTLE_EVENT_DELETED is being emitted */
    ksettle__vector releases;    /* the inventories of Helm releases that are targets */
    uint32_t kind_count;
    bool stepping;
    bool out_of_memory;

    /* Work for the end of the step. */
    ksettle__ring changed_kinds;
    bool manifests_changed;
    bool had_gap;         /* in which a proven item may have crashed and come back */
    bool sweep_due;       /* an inventory may have ceased to lead to some item */
    bool chain_due;       /* a link may have changed */
    bool histories_dated; /* see chain.c */

    /* Totals of the items. */
    size_t count;
    size_t left_out_count;
    size_t in_state[KSETTLE__STATE_COUNT];
    size_t old_runs;
    size_t too_soon;
    size_t held; /* those, and any that has rolled out and must outlast a restart */
    size_t unannounced;
    ksettle_item *lost; /* the first to be superseded, or deleted while pinned */

    ksettle__health health; /* of all contexts */
    ksettle__coverage coverage;
    bool listed; /* everything that is served has been listed once */
    bool synced;
    bool fresh;

    uint64_t ready_since_ms; /* since when all has been ready; KSETTLE__NO_TIME if it is not */
    enum {
        KSETTLE__UNCONFIRMED,
        KSETTLE__CONFIRMING,
        KSETTLE__CONFIRMED,
    } confirmation;
    bool needs_confirmation; /* even with one watch, what was seen may never have been so */
    bool open;
    bool is_held;
    uint64_t held_ms; /* when uptime last held a wait that was otherwise ready */

    ksettle__gate_phase phase;
    ksettle_outcome outcome;
    uint64_t phase_ends_ms;
    ksettle_error *error; /* the cause of KSETTLE_OUTCOME_ERROR */
    char message[KSETTLE__SENTENCE_SIZE];
    size_t detail_size; /* of the end of the message that is one item's own */

    ksettle__context *contexts;
    size_t context_count;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): these declare their first argument */
#define EACH_CONTEXT(each, engine)                                                                 \
    for (ksettle__context *each = (engine)->contexts;                                              \
         each < (engine)->contexts + (engine)->context_count; each++)
#define EACH_ITEM(each, engine)                                                                    \
    for (ksettle_item *each = NULL; (each = ksettle_gate_next((engine), each));)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef enum ksettle__left_out {
    KSETTLE__NOT_LEFT_OUT,
    KSETTLE__LEFT_OUT_FOR_NOW, /* by an annotation of its object */
    KSETTLE__LEFT_OUT_FOR_GOOD,
} ksettle__left_out;

/* Which spell of an item is being timed. */
typedef enum ksettle__spell {
    KSETTLE__NO_SPELL,
    KSETTLE__SETTLING, /* it is ready, but not yet for stable_for_ms */
    KSETTLE__DEGRADED,
} ksettle__spell;

/* How much the user has heard of an item's object. */
typedef enum ksettle__told {
    KSETTLE__TOLD_ALL,
    KSETTLE__TOLD_NOTHING, /* its KSETTLE_EVENT_ADDED waits for the first look at its pods */
    KSETTLE__TOLD_WARNING, /* also its verdict's warning, which is not repeated */
} ksettle__told;

/* How an item's spec has changed while the gate waited for a commit. */
typedef struct ksettle__spec_history {
    uint32_t first; /* these are hashes; 0 until it is seen */
    uint32_t latest;
    uint8_t first_seen; /* the state of the links above it then */
    uint8_t change;
} ksettle__spec_history;

enum {
    KSETTLE__SPEC_UNCHANGED,
    KSETTLE__SPEC_RELEASED,
    KSETTLE__SPEC_MOVED_ON,
    KSETTLE__SPEC_TAKEN_BACK,
};

/* A gate may hold 100,000 of these, so they store only what cannot be worked out. */
struct ksettle_item {
    ksettle__ring link;
    ksettle__subject subject;
    struct ksettle__inventory *inventory; /* of a parent */
    struct ksettle__tracked_item *tracked;
    void *data;

    /* From its latest judgement. */
    uint64_t unsettled_since_ms;
    uint64_t again_ms;
    uint8_t state;
    uint8_t previous_state;
    uint8_t unmet;
    uint8_t excuse;
    bool too_soon;

    uint8_t left_out;
    uint8_t told;
    uint8_t spell;
    uint64_t spell_ends_ms;
    uint64_t troubled_ms;     /* the first sign since its last progress; 0 if there has been none */
    uint32_t troubled_for_ms; /* from then to the end of its latest spell */
    int32_t degraded_progress; /* the furthest that it has come while degraded */
    uint32_t timer;            /* its place in the heap, from 1; 0 if it has none */

    bool is_hidden; /* only links read it: it is left out, and the user never hears of it */
    bool stays;     /* it outlives its object */
    bool listed;    /* it has no target, but some inventory has named it */
    bool reached;   /* during a sweep */

    bool pods_may_differ; /* from what its last report found, so a proof does not let them go */

    ksettle__spec_history history;
    uint32_t link_hash; /* these two are used while the chain is worked out */
    uint8_t next_above;
    bool is_input;           /* some link reads it */
    bool failure_confirming; /* the watches have been asked to confirm, since it failed */
};

struct ksettle_event {
    ksettle_event_type type;
    ksettle_item *item;
    const char *message;
    const char *pod; /* these two are for a line of a log */
    const char *container;
};

static inline ksettle__gate_target *ksettle__target_of(ksettle__ring *link)
{
    return KSETTLE__CONTAINER(link, ksettle__gate_target, link);
}

static inline ksettle__context *ksettle__context_of(const ksettle_item *item)
{
    return item->subject.kind->context;
}

static inline ksettle__engine *ksettle__engine_of(const ksettle_item *item)
{
    return item->subject.kind->context->engine;
}

#endif
