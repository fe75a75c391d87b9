/*
 * The deciding half of a gate: its items, their clocks and the outcome. It does no I/O, is given
 * the time, and does a constant amount of work for each change.
 */
#ifndef KSETTLE_GATE_LEDGER_H
#define KSETTLE_GATE_LEDGER_H

#include "base/table.h"
#include "gate/item.h"
#include "gate/settings.h"

enum {
    KSETTLE__STATE_COUNT = KSETTLE_STATE_MISSING + 1,
    KSETTLE__DOUBT_MS = 30 * 1000,
    KSETTLE__SENTENCE_SIZE = 1400,
};

#define KSETTLE__NO_TIME UINT64_MAX

/* How well the targets can be seen. */
typedef enum ksettle__sight {
    KSETTLE__SIGHT_NONE,    /* some cache is unsynced or stale, or some kind is being looked up */
    KSETTLE__SIGHT_PARTIAL, /* all is fresh, but for kinds that are not served */
    KSETTLE__SIGHT_FULL,
} ksettle__sight;

typedef struct ksettle__ledger {
    ksettle__gate_settings settings;

    /* Told of items, and of opening and closing. It must not change the ledger. May be NULL. */
    void (*tell)(struct ksettle__ledger *ledger, const ksettle_event *event);

    ksettle__vector kinds;
    ksettle__ring items;
    ksettle__table index;
    ksettle__ring clocks[KSETTLE__CLOCK_COUNT]; /* of items, soonest first */
    bool selects;                               /* the targets are kinds, and not names */

    /* For such targets. */
    char *ns;
    char *label_selector;
    char *field_selector;

    size_t in_state[KSETTLE__STATE_COUNT];
    size_t carriers[KSETTLE__MAX_MARKS]; /* how many items have each mark of the release */
    size_t awaiting;
    size_t failed_carriers;
    ksettle_item *lost; /* the first to be superseded, or deleted while pinned */
    bool out_of_memory;

    /* The owner keeps these two up to date. */
    bool findings_pending; /* some are about to change */
    bool findings_stale;   /* some come from a cache that is not fresh */

    ksettle__sight sight;
    uint64_t deadline_ms;
    uint64_t held_since_ms; /* since when all has held; KSETTLE__NO_TIME if it does not */
    enum {
        KSETTLE__UNCONFIRMED,
        KSETTLE__CONFIRMING,
        KSETTLE__CONFIRMED,
    } confirmation;
    bool open;

    bool ended;
    ksettle_outcome outcome;
    char message[KSETTLE__SENTENCE_SIZE];
} ksettle__ledger;

/* Setting up (ledger.c). `ledger` starts zeroed, and must be freed even if this fails. */
int ksettle__ledger_init(ksettle__ledger *ledger, const ksettle_gate_opts *opts, uint64_t now_ms,
                         ksettle_error **error);
void ksettle__ledger_free(ksettle__ledger *ledger);

/* Adds the kinds and the named items of the options (targets.c). `ns` is the default. */
int ksettle__ledger_add_targets(ksettle__ledger *ledger, const ksettle_gate_opts *opts,
                                const char *ns, ksettle_error **error);

/* Adds the manifests themselves, as objects (targets.c). */
int ksettle__ledger_add_objects(ksettle__ledger *ledger, const ksettle_gate_opts *opts,
                                ksettle_error **error);

/* Takes `target`, and folds it into an item of that name if there is one. False without memory. */
bool ksettle__ledger_name(ksettle__ledger *ledger, ksettle__target_kind *kind,
                          ksettle__target *target);

/*
 * Once `kind` is resolved, its items move to `resolved`, which may be itself. Those of another
 * shard are dropped, and those that are named twice are folded.
 */
void ksettle__ledger_adopt(ksettle__ledger *ledger, const ksettle__target_kind *kind,
                           ksettle__target_kind *resolved);

ksettle_item *ksettle__ledger_find(const ksettle__ledger *ledger, const ksettle__target_kind *kind,
                                   const char *ns, const char *name);
ksettle_item *ksettle__ledger_next(const ksettle__ledger *ledger, const ksettle_item *item);

/* For observe.c. A new selected item is NULL without memory. */
ksettle_item *ksettle__ledger_select(ksettle__ledger *ledger, ksettle__target_kind *kind,
                                     const ksettle_object *object);
void ksettle__ledger_remove(ksettle__ledger *ledger, ksettle_item *item);
void ksettle__ledger_tell(ksettle__ledger *ledger, ksettle_event_type type, ksettle_item *item,
                          const char *message);

/* What is seen (observe.c). Without memory these set `out_of_memory`. */
void ksettle__ledger_see(ksettle__ledger *ledger, ksettle__target_kind *kind,
                         const ksettle_object *object, uint64_t now_ms);
void ksettle__ledger_see_deleted(ksettle__ledger *ledger, const ksettle__target_kind *kind,
                                 const ksettle_object *last, uint64_t now_ms);
void ksettle__ledger_see_missing(ksettle__ledger *ledger, ksettle_item *item, uint64_t now_ms);

/* Takes `findings`, which may be NULL. */
void ksettle__ledger_see_findings(ksettle__ledger *ledger, ksettle_item *item,
                                  ksettle__findings *findings, uint64_t now_ms);

/* Judges an item again, after one of its clocks has run out. */
void ksettle__ledger_revisit(ksettle__ledger *ledger, ksettle_item *item, uint64_t now_ms);

/* The items' clocks (clocks.c). The first is called whenever an item has been judged. */
void ksettle__clocks_set(ksettle__ledger *ledger, ksettle_item *item, uint64_t now_ms);
void ksettle__clocks_restart_settling(ksettle__ledger *ledger, uint64_t now_ms);

/* The time that the item has been degraded so far no longer counts. */
void ksettle__clocks_forgive(ksettle_item *item);

/* Acts on those that have run out, and returns when the next will. */
uint64_t ksettle__clocks_run(ksettle__ledger *ledger, uint64_t now_ms);

/* Deciding (decide.c). */
void ksettle__ledger_set_sight(ksettle__ledger *ledger, ksettle__sight sight, uint64_t now_ms);

typedef struct ksettle__decision {
    uint64_t wake_ms; /* decide again by then */
    bool relist;      /* list everything again, and then call ksettle__ledger_confirm() */
} ksettle__decision;

/* To be called after each change. It may set `ended`. */
ksettle__decision ksettle__ledger_decide(ksettle__ledger *ledger, uint64_t now_ms);
void ksettle__ledger_confirm(ksettle__ledger *ledger);

/* False as soon as a change breaks the hold, even before the next decision. */
bool ksettle__ledger_is_open(const ksettle__ledger *ledger);

/* Replaces any earlier ending. */
void ksettle__ledger_end(ksettle__ledger *ledger, ksettle_outcome outcome, const char *format, ...)
    KSETTLE_PRINTF(3, 4);

/* Says what the selectors or the release still lack, whatever the items' states; else false. */
bool ksettle__ledger_lacks(const ksettle__ledger *ledger, char *out, size_t size);

/* Why the gate is open or closed, or one item is not ready, as a plain line. */
void ksettle__ledger_explain(const ksettle__ledger *ledger, char *out, size_t size);
void ksettle__item_explain(const ksettle_item *item, char *out, size_t size);

#endif
