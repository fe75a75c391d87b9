/*
 * The engine's state, which only this folder sees. Its files are listed below from the bottom up:
 * each calls only those before it. What a watch or a request brings goes up through its channel.
 */
#ifndef KSETTLE_GATE_ENGINE_INTERNAL_H
#define KSETTLE_GATE_ENGINE_INTERNAL_H

#include "base/display.h"
#include "base/table.h"
#include "client/kube/catalog.h"
#include "gate/checks/check.h"
#include "gate/engine/engine.h"
#include "gate/private.h"
#include "gate/sources/parent.h"

enum {
    KSETTLE__SENTENCE_SIZE = 1400,
    KSETTLE__QUESTION_SIZE = 96,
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
    bool reports_stale;   /* some come from a cache that is not fresh */
    bool evidence_lacks;  /* a watch that a verdict rests on has yet to answer, or to recover */
} ksettle__health;

struct ksettle__log_source;
typedef struct ksettle__pod_watch ksettle__pod_watch;

typedef struct ksettle__tracker {
    /* Each tracked item is on one of these. */
    ksettle__ring due;
    ksettle__ring queued;
    ksettle__ring resting;
    size_t count;

    const ksettle_item *current; /* the one whose report is being handed over */
    uint64_t rest_until_ms;
    bool urgent; /* an item that is ready may have had a break, which the next change could hide */
    uint64_t recheck_ms;   /* when time next changes some report */
    uint64_t next_turn_ms; /* for those in the queue */
} ksettle__tracker;

/* One cluster's share of a gate. Each has the same targets, and must meet them by itself. */
typedef struct ksettle__context {
    ksettle__engine *engine;
    ksettle__cluster *cluster;
    char *name;
    char *ns;          /* for targets that name none */
    char *selected_ns; /* where kinds are selected; may be KSETTLE_ALL_NAMESPACES */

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
        uint64_t due_ms;
        ksettle__channel request;
        const ksettle__gate_kind *asked; /* for whose group and version */
    } schemas;

    ksettle__ring watches;
    size_t target_watch_count;
    ksettle__health health;
    bool health_known;
    bool reports_unsure; /* a cache is stale, or what it missed has yet to be weighed */
    bool covered;        /* all that it needs is known just now */
    uint64_t trusted_ms; /* the time for checks, which stands still while it is not */
    uint64_t outage_ms;  /* when the server was last away or overloaded; 0 if never */
    char *missing_rule;  /* for the latest 403 */

    ksettle__vector helm_releases;
    uint64_t helm_due_ms;
    bool watches_put_off; /* while Helm's records are read, so that their objects share a few */

    ksettle__chain chain;
    char moved_on[600];                   /* what a later commit has done to the release; or "" */
    const ksettle_item *troubled;         /* the last to be degraded or fail a check, or NULL */
    char trouble[KSETTLE__SENTENCE_SIZE]; /* and how */
    struct {
        ksettle__channel request;
        ksettle__channel git;
        char asked[KSETTLE__QUESTION_SIZE];
        json_t *answers;
        uint64_t retry_ms;
    } questions;

    struct {
        ksettle__vector all;
        uint32_t namespaced_types; /* a bit for each type that may not span namespaces */
        uint64_t due_ms;

        /* The tracker's. One object of a watch changed; or, with NULL, any may have. */
        void (*on_change)(const ksettle__pod_watch *watch, const ksettle_object *object);
    } pod_watches;

    ksettle__tracker tracker;
    size_t kubelets_asked;

    struct {
        ksettle__vector followed;
        ksettle__vector of_causes;
        size_t bytes;
        bool due;
    } logs;

    /* Totals of its items, but for those that are left out. */
    size_t count;
    size_t awaiting_release;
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
    KSETTLE__GATHERING, /* it has ended badly, and waits for the last causes */
    KSETTLE__READING,   /* and then for logs */
    KSETTLE__CLOSING,   /* and for the ends of those that were too long */
    KSETTLE__DONE,
} ksettle__gate_phase;

struct ksettle__engine {
    ksettle__gate_settings settings;
    struct ksettle__pattern *exclusions; /* one for each of the settings' */
    ksettle__emit_fn emit;
    void *arg;
    ksettle__table notices; /* the hashes of those given */
    ksettle__vector notes;  /* the first of them, for the result */
    size_t notes_emitted;   /* those from before the first step wait for it */

    uint64_t now_ms;
    uint64_t started_ms;
    uint64_t wake_ms;

    ksettle__ring items;
    ksettle__ring left_out;
    ksettle__table index;        /* of both */
    ksettle__vector timers;      /* a heap of items */
    const ksettle_item *leaving; /* its KSETTLE_EVENT_DELETED is being emitted */
    ksettle__vector releases;    /* the inventories of Helm releases that are targets */
    uint32_t kind_count;
    bool stepping;
    bool out_of_memory;

    /* Work for the end of the step. */
    ksettle__ring changed_kinds;
    bool manifests_changed;
    bool sweep_due;       /* an inventory may have ceased to lead to some item */
    bool chain_due;       /* a link may have changed */
    bool histories_dated; /* see chain.c */

    /* Totals of the items. */
    size_t count;
    size_t left_out_count;
    size_t in_state[KSETTLE__STATE_COUNT];
    size_t failed_in_release;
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
    for (ksettle_item *each = NULL; (each = ksettle__engine_next((engine), each));)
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

    bool stays;   /* it outlives its object */
    bool listed;  /* it has no target, but some inventory has named it */
    bool reached; /* during a sweep */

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

static inline ksettle__context *ksettle__context_of(const ksettle_item *item)
{
    return item->subject.kind->context;
}

static inline ksettle__engine *ksettle__engine_of(const ksettle_item *item)
{
    return item->subject.kind->context->engine;
}

/* output.c: events, notices, errors and the outcome. */

/* What a request needed. */
typedef struct ksettle__permission {
    const char *group;
    const char *resource;
    const char *ns;           /* NULL for the whole cluster */
    const char *verbs;        /* as items of a YAML list */
    const char *const *names; /* NULL, or the objects in `ns` that would be enough */
} ksettle__permission;

void ksettle__emit(ksettle__engine *engine, const ksettle_event *event);

/* A notice is given once, however often it is asked for. The second names the context. */
void ksettle__notice(ksettle__engine *engine, const char *format, ...) KSETTLE_PRINTF(2, 3);
void ksettle__context_notice(const ksettle__context *context, const char *format, ...)
    KSETTLE_PRINTF(2, 3);

/* Keeps a line for the result, while there is room. */
void ksettle__keep_note(ksettle__engine *engine, const char *line);
void ksettle__emit_early_notices(ksettle__engine *engine);

/* Says what could not be told without a permission, and how to grant it. */
void ksettle__notice_denial(const ksettle__context *context, const ksettle__permission *permission,
                            const char *loss);

/* These do nothing if the gate has ended. The second takes `error`. */
void ksettle__end(ksettle__engine *engine, ksettle_outcome outcome, const char *format, ...)
    KSETTLE_PRINTF(3, 4);
void ksettle__end_in_error(const ksettle__context *context, ksettle_error *error);

/*
 * Takes the failure of something that the gate cannot do without: ends the gate, or lets it be
 * tried again. `refusals` counts those in a row, and is NULL if it has never worked. `permission`
 * may be NULL.
 */
void ksettle__handle_error(ksettle__context *context, const ksettle_error *error,
                           unsigned *refusals, const ksettle__permission *permission);

/* Whether a refusal may only be that of an API server that has yet to read its roles again. */
bool ksettle__may_be_starting(ksettle__context *context, const ksettle_error *error);

/* Ends a look-up, a request or a log, if it is under way. */
void ksettle__cancel(ksettle__channel *channel);

/* Whether the error says that a resource is not served. */
bool ksettle__error_is_absence(const ksettle_error *error);

/* kinds.c: the kinds of a context, by each way in which they are spelt. */

typedef struct ksettle__spelling {
    ksettle__gate_kind *kind;
    char text[]; /* as the client takes it */
} ksettle__spelling;

/* KIND, KIND/NAME or KIND/NAMESPACE/NAME. */
typedef struct ksettle__pattern {
    char kind[3 * KSETTLE__NAME_SIZE];
    const char *ns; /* these two lie in `kind`, and are NULL where any will do */
    const char *name;

    /* The kind that was last asked about, and whether it matched. */
    const ksettle__gate_kind *last_kind;
    bool last_matched;
} ksettle__pattern;

/* Finds or adds one. `name` is NULL unless a manifest gives the kind. NULL without memory. */
const ksettle__spelling *ksettle__kinds_spell(ksettle__context *context, const char *text,
                                              const char *api_version, const char *name);

/* The kind that stands for a resource from now on, which may be another. NULL without memory. */
ksettle__gate_kind *ksettle__kind_resolve(ksettle__gate_kind *kind,
                                          const ksettle__resource *resource);

/* Has the end of the step see to its look-up, its schema and its watches. */
void ksettle__kind_changed(ksettle__gate_kind *kind);

/* Whether its items are links of the chain, under these settings. */
bool ksettle__kind_is_linked(const ksettle__gate_kind *kind);

/* Fails if a user's rule names the kind by its plural, and so would never be used. */
int ksettle__kind_check_rules(const ksettle__gate_kind *kind, ksettle_error **error);

/* The least that the settings need of its objects. */
ksettle_detail ksettle__kind_detail(const ksettle__gate_kind *kind);

void ksettle__kinds_free(ksettle__context *context);

void ksettle__pattern_read(ksettle__pattern *pattern, const char *text);

/* With a NULL `name`, whether it matches every object of the kind. */
bool ksettle__pattern_matches(ksettle__pattern *pattern, const ksettle__gate_kind *kind,
                              const char *ns, const char *name);

/* item.c: finding items, and reading them. */

/* It also finds those that are left out. */
ksettle_item *ksettle__item_find(const ksettle__gate_kind *kind, const char *ns, const char *name);

/* Each item of that name, of whatever kind, in turn; then NULL. Start `cursor` at 0. */
ksettle_item *ksettle__items_named(const ksettle__context *context, const char *ns,
                                   const char *name, size_t *cursor);

/* The first is false without memory, which it never is just after the second. */
bool ksettle__item_index(ksettle_item *item);
void ksettle__item_unindex(const ksettle_item *item);

/* An item is taken out of the totals before it changes, and put back afterwards. */
void ksettle__item_tally(const ksettle_item *item, bool up);

/* Such as "Deployment shop/web", or that and " in context eu". Returns `out`. */
const char *ksettle__item_label(const ksettle_item *item, char out[KSETTLE__LABEL_SIZE]);

void ksettle__item_judge(const ksettle_item *item, ksettle__judgement *judgement);

void ksettle__checks_of(const ksettle_item *item, const ksettle__judgement *judgement,
                        ksettle__item_checks *checks);

/* Whether the object itself meets the goals, so that the rest is up to its report. */
bool ksettle__item_is_rolled_out(const ksettle_item *item);

/* Whether its state is one that causes could explain. */
bool ksettle__item_is_unfinished(const ksettle_item *item);

/* timers.c: when each item must be judged again. */

/* To be called whenever an item has been judged. */
void ksettle__timers_set(ksettle_item *item);
void ksettle__timers_stop(ksettle_item *item);

/* Something may have been missed, so what must stay ready for a time starts again. */
void ksettle__timers_restart_settling(ksettle__engine *engine);

/* The time that the item has been degraded so far no longer counts. */
void ksettle__timers_reset_degraded(ksettle_item *item);

/* The next item to judge again, or NULL once none is due; `wake_ms` then says when one will be. */
ksettle_item *ksettle__timers_take(ksettle__engine *engine, uint64_t *wake_ms);

/* watch.c: what all of a gate's watches have in common. */

typedef struct ksettle__gate_watch ksettle__gate_watch;

typedef struct ksettle__watch_handler {
    /* One of the two is NULL if the object was added or deleted. */
    void (*on_change)(ksettle__gate_watch *watch, const ksettle_object *before,
                      const ksettle_object *after);

    /* A list is in, or the watch is fresh again. */
    void (*on_current)(ksettle__gate_watch *watch, bool first);

    /* It should end by calling ksettle__watch_handle_error(), unless it frees the watch. */
    void (*on_error)(ksettle__gate_watch *watch, const ksettle_error *error);

    ksettle__keep_fn keeps; /* may be NULL */
} ksettle__watch_handler;

/* The first member of each kind of watch. */
struct ksettle__gate_watch {
    ksettle__channel channel; /* has no handle once it is stopped, or given up as forbidden */
    ksettle__ring link;

    /* Its owner sets these before it starts. */
    ksettle__context *context;
    const ksettle__watch_handler *handler;
    const char *group; /* these two name the permission that it needs */
    const char *plural;
    const char *loss; /* what goes unreported without it, or ""; NULL if it is a must */
    const ksettle__gate_kind *kind; /* if it watches targets */
    bool is_evidence;               /* it lies beneath the targets */
    bool only_explains;             /* no verdict waits for it */
    bool is_optional;               /* and the gate is fresh without it */
    size_t users;                   /* of evidence */

    char *ns; /* "" for a kind that has none; may be KSETTLE_ALL_NAMESPACES */
    unsigned refusals;
    bool synced;
    bool answered; /* it has synced or failed, so there is no point in waiting for it */
    bool unconfirmed;
};

/* `watch` came from malloc(). Even if this fails, it must be freed by ksettle__watch_free(). */
int ksettle__watch_start(ksettle__gate_watch *watch, const char *ns, ksettle_informer_opts opts,
                         ksettle_error **error);
void ksettle__watch_stop(ksettle__gate_watch *watch);
void ksettle__watch_free(ksettle__gate_watch *watch); /* accepts NULL */

bool ksettle__watch_spans_namespaces(const ksettle__gate_watch *watch);

/* Whether its cache can be believed. */
bool ksettle__watch_usable(const ksettle__gate_watch *watch);

/* Lists again. It counts as unanswered until that list is in. */
void ksettle__watch_relist(ksettle__gate_watch *watch);

/* Zero once it is stopped. */
ksettle__watch_health ksettle__watch_get_health(const ksettle__gate_watch *watch);

/* What it holds, as for list_cache in io.h. NULL without memory. */
const ksettle_object **ksettle__watch_objects(ksettle__gate_watch *watch);

/* `names` is as in ksettle__permission. */
void ksettle__watch_handle_error(ksettle__gate_watch *watch, const ksettle_error *error,
                                 const char *const *names);

/* Has each watch that readiness rests on prove that it has told of all. Counts them. */
size_t ksettle__watches_confirm(ksettle__context *context);

/* pod_watches.c: the watches beneath the targets. The tracker uses the rest of it. */

/* An item is new: has those watches list again that may have filtered out something of its. */
void ksettle__pod_watches_recall(ksettle__context *context, const char *ns, const char *name);
void ksettle__pod_watch_add_health(const ksettle__gate_watch *watch, ksettle__health *health);

/* logs.c: the logs that a gate reads, within limits on streams and on bytes. */

/* Copies `source`. Does nothing if that run is known already. */
void ksettle__logs_follow(ksettle__context *context, const struct ksettle__log_source *source);

/* Gives the causes of the worst items their logs. Those that must be asked for come later. */
void ksettle__logs_read_last(ksettle__context *context);

/* Emits a bounded share of the lines that have come, and starts the logs that wait. */
void ksettle__logs_work(ksettle__context *context);

/* Gives up on the logs that were not read to their ends, and asks for their last lines. */
void ksettle__logs_show_ends(ksettle__context *context);

/* Until when a gate that is about to end should wait for lines that are on their way. */
uint64_t ksettle__logs_busy_until_ms(const ksettle__context *context);
void ksettle__logs_stop(ksettle__context *context);
void ksettle__logs_free(ksettle__context *context);

/* kubelet.c: asks a node whether a container still runs. */

struct ksettle__kubelet_check;
struct ksettle__sample;

/* Holds the report until the sample's node has answered. `*check` is NULL at first. */
void ksettle__ask_kubelet(ksettle__context *context, struct ksettle__kubelet_check **check,
                          const struct ksettle__sample *sample, ksettle__pod_report *report);

/* Both accept NULL. */
const char *ksettle__kubelet_check_pod(const struct ksettle__kubelet_check *self);
void ksettle__kubelet_check_free(struct ksettle__kubelet_check *self);

/* tracker.c: makes the pod reports of the items that need one. */

typedef void (*ksettle__report_fn)(ksettle_item *item, ksettle__pod_report *report);

void ksettle__tracker_init(ksettle__context *context);
void ksettle__tracker_stop(ksettle__context *context);
void ksettle__tracker_free(ksettle__context *context);

/* An item has been judged: starts to track it, makes it due, or lets it and its report go. */
void ksettle__tracker_review(ksettle_item *item);
void ksettle__tracker_drop(ksettle_item *item);

/* Makes due, and at once, the items whose reports would change by `until_ms`. */
void ksettle__tracker_recheck(ksettle__context *context, uint64_t until_ms);

/* Does a bounded share of what is due; the second says when there is more. */
void ksettle__tracker_work(ksettle__context *context, ksettle__report_fn take);
uint64_t ksettle__tracker_wake_ms(const ksettle__context *context);

/* targets.c: which objects are items. */

typedef struct ksettle__target_watch {
    ksettle__gate_watch watch;
    ksettle__gate_kind *kind;
    ksettle__ring targets; /* by namespace and name; none if it selects */
    bool selects;
    char description[];
} ksettle__target_watch;

/* Names an object. `manifest` is NULL for a name that came without one. */
int ksettle__target_add(ksettle__gate_kind *kind, const char *ns, const char *name,
                        const json_t *manifest, ksettle__origin origin, ksettle_error **error);

/* Checks that a manifest of the array names an object, and finds or adds its kind. */
int ksettle__manifest_kind(ksettle__context *context, const json_t *manifests, size_t index,
                           const ksettle__spelling **spelling, ksettle_error **error);
const char *ksettle__manifest_namespace(const json_t *manifest, const char *fallback);

/* Has every object of the kind that the selectors match be an item. */
void ksettle__targets_select(ksettle__gate_kind *kind);

/* A new selected item; NULL without memory. */
ksettle_item *ksettle__item_select(ksettle__gate_kind *kind, const ksettle_object *object);

/* Gives the targets of a kind that has just been looked up to `resolved`, which may be itself. */
void ksettle__targets_move(ksettle__gate_kind *kind, ksettle__gate_kind *resolved);

/* Leaves the item out or takes it back, as its annotation comes and goes. True if it is out. */
bool ksettle__item_heed_annotation(ksettle_item *item, const ksettle_object *object);

/* Leaves out the children that a forbidden watch covers, if their parent's word will do. */
bool ksettle__targets_take_on_trust(ksettle__target_watch *watch);

/* The first emits KSETTLE_EVENT_DELETED if the user has heard of it; the second emits nothing. */
void ksettle__item_drop(ksettle_item *item);
void ksettle__item_remove(ksettle_item *item);

/* inventory.c: the lists of names that the cluster keeps. */

typedef enum ksettle__inventory_state {
    KSETTLE__INVENTORY_AWAITED,
    KSETTLE__INVENTORY_READING,
    KSETTLE__INVENTORY_LISTED,
    KSETTLE__INVENTORY_FAILED, /* from here on, only for a Helm release that is a target */
    KSETTLE__INVENTORY_SUPERSEDED,
    KSETTLE__INVENTORY_DELETED,
} ksettle__inventory_state;

struct ksettle__member;

typedef struct ksettle__inventory {
    ksettle__context *context;
    ksettle_item *parent; /* NULL for a Helm release that is a target */
    ksettle__vector members;
    ksettle__vector sources; /* of a parent: members too, but not its children */
    ksettle__inventory_state state;
    char why[600];                     /* "" once it is listed */
    struct ksettle__helm_reader *helm; /* NULL unless it is a Helm record */
} ksettle__inventory;

typedef struct ksettle__helm_reader {
    ksettle__context *context;
    ksettle__inventory *inventory; /* NULL once that has gone, and this is to be freed */
    char ns[KSETTLE__NAME_SIZE];
    char name[KSETTLE__NAME_SIZE];
    uint32_t revision; /* 0 if there is none */

    /* The reading of that revision's record, while the inventory is READING. */
    ksettle__channel request;
    uint32_t requested; /* the revision */
    ksettle_error *error;
    uint64_t retry_ms;
    uint32_t failures;

    /* For a release that is a target. Helm uses Secrets, unless it is told to use ConfigMaps. */
    ksettle__gate_watch *secrets;
    ksettle__gate_watch *config_maps;
    ksettle_error *denial; /* of Secrets, until it is known whether they are needed */
    bool in_config_maps;
    uint32_t record_identity;
    bool record_read;
    bool has_failed;
    bool was_rolled_back; /* by Flux, which does that only to a failed upgrade */

    /* For a parent. */
    bool is_optional; /* the inventory is listed without it */
} ksettle__helm_reader;

/* Added to the engine's releases if it has no parent. NULL without memory. */
ksettle__inventory *ksettle__inventory_new(ksettle__context *context, ksettle_item *parent);

/* Gives it a reader, if it has none, for the records of that release. False without memory. */
bool ksettle__inventory_use_helm(ksettle__inventory *inventory, const char *ns, const char *name);

/* Sets the state, and the sentence that says why it is not listed. */
void ksettle__inventory_set(ksettle__inventory *inventory, ksettle__inventory_state state,
                            const char *format, ...) KSETTLE_PRINTF(3, 4);

/* Replaces its members with these manifests, which may be NULL. `ns` is their default. */
void ksettle__inventory_list(ksettle__inventory *inventory, const json_t *manifests,
                             const char *ns);

/* It cannot be read. That ends the gate, unless the gate never ends. */
void ksettle__inventory_fail(ksettle__inventory *inventory, const ksettle_error *error);

/* Takes what a link lists, or the error in that, if the gate follows its children. */
void ksettle__inventory_see_parent(ksettle_item *parent, const ksettle__children *children,
                                   const ksettle_error *error);

/* NULL if the member has no item, or is left out. */
ksettle_item *ksettle__member_item(const struct ksettle__member *each);

/* If a later commit has been seen, then it has done this to the item, and the release is over. */
void ksettle__inventory_moved_on(const ksettle_item *item, const char *done);

/* Drops the items that no inventory leads to, and names those that one does. */
void ksettle__inventory_sweep(ksettle__engine *engine);

/* In targets.c, which frees it with its parent. Accepts NULL. */
void ksettle__inventory_free(ksettle__inventory *inventory);

/* links.c: the items that are links of the chain from a commit to a workload. */

void ksettle__links_init(ksettle__context *context);
void ksettle__links_retry(ksettle__context *context); /* the questions that had no answer */
void ksettle__links_stop(ksettle__context *context);
void ksettle__links_free(ksettle__context *context);

/* Whether it is an item for any other reason than that a parent lists it. */
bool ksettle__item_is_own_target(const ksettle_item *item);

/* For these the item is out of the totals. The first takes in any item's new object, or its loss.
 */
void ksettle__link_see(ksettle_item *item);
void ksettle__link_update(ksettle_item *item);
void ksettle__link_see_verdict(ksettle_item *item, const ksettle_verdict *verdict);

/* observe.c: takes what is seen into an item, judges it and tells the user. */

void ksettle__observe(ksettle__gate_kind *kind, const ksettle_object *object);
void ksettle__observe_deletion(const ksettle__gate_kind *kind, const ksettle_object *last);
void ksettle__observe_absence(ksettle_item *item);

/* The selectors have begun or ceased to match a named item, which has a watch of its own. */
void ksettle__observe_selection(ksettle_item *item, bool selected);

/* Takes `report`. */
void ksettle__observe_report(ksettle_item *item, ksettle__pod_report *report);

/* Compares again the items whose manifests have been replaced. */
void ksettle__observe_manifests(ksettle__engine *engine);

/* Judges an item again, as time has passed or something about it has been learnt. */
void ksettle__rejudge(ksettle_item *item);

/* The same, but the user is told even if its state stays as it was. */
void ksettle__observe_change(ksettle_item *item);

/* Emits KSETTLE_EVENT_ADDED for the items that were still waiting for it. */
void ksettle__announce_all(ksettle__engine *engine);

/* helm.c: reads Helm's records. */

int ksettle__helm_add(ksettle__context *context, const char *name, ksettle_error **error);

/* Sends the reads that are due. */
void ksettle__helm_work(ksettle__context *context);
bool ksettle__helm_is_listing(const ksettle__context *context);
void ksettle__helm_stop(ksettle__context *context);
void ksettle__helm_free(ksettle__context *context);

/* discovery.c: what the cluster serves, and which kinds have a status. */

/* Counts a kind that has changed, and schedules what it needs. */
void ksettle__discovery_review(ksettle__gate_kind *kind);

/* Sends what is due. */
void ksettle__discovery_work(ksettle__context *context);
void ksettle__discovery_stop(ksettle__context *context);

/*
 * Discovery lacks the kind: whether it has for long enough to prove a removal. An API server that
 * is starting answers discovery before it has read the definitions.
 */
bool ksettle__kind_stays_missing(ksettle__gate_kind *kind);

/* `error` says why the kind is absent, and is NULL once it is served. `removed` if it was. */
void ksettle__kind_set_absence(ksettle__gate_kind *kind, const ksettle_error *error, bool removed);

/* target_watches.c */

/* Watches whatever a kind that has its resource names or selects, and is not watched yet. */
int ksettle__watch_targets(ksettle__gate_kind *kind, ksettle_error **error);

/* arguments.c: turns kubectl's arguments and the manifests into targets. */

int ksettle__read_targets(ksettle__context *context, const ksettle_gate_opts *opts,
                          ksettle_error **error);

/* health.c: how the watches stand. */

/* Works it out again where it may have changed, and emits any change of freshness. */
void ksettle__health_update(ksettle__engine *engine);

/* Why a watch that the gate cannot do without is not fresh, or NULL. */
const ksettle_error *ksettle__context_error(const ksettle__context *context);

/* The same, of a watch that only some verdicts rest on. */
const ksettle_error *ksettle__evidence_error(const ksettle__context *context);
bool ksettle__context_had_contact(const ksettle__context *context);

/* By the clock, before any step has noticed. */
bool ksettle__has_lost_contact(const ksettle__engine *engine);

/* summary.c: what the items add up to, and how to say it. */

/* An item that only has to stay up for longer counts as ready here. */
bool ksettle__all_ready(const ksettle__engine *engine);

/* Whether all has rolled out, and some item has yet to show that it stays up. */
bool ksettle__only_held(const ksettle__engine *engine);

/* Whether the whole of the release that is waited for has arrived. */
bool ksettle__has_release(const ksettle__context *context);

/* Of the Helm releases that are targets, the one that is furthest from being listed; or NULL. */
const ksettle__inventory *ksettle__worst_release(const ksettle__engine *engine);

/* Says what the selectors or the release still lack, whatever the items' states; else false. */
bool ksettle__explain_lack(const ksettle__engine *engine, char out[KSETTLE__SENTENCE_SIZE]);

/*
 * Why the gate is open or closed, or one item is not ready, as a plain line. These return how many
 * bytes at its end are the detail that one item's verdict gives.
 */
size_t ksettle__explain(const ksettle__engine *engine, bool open, char out[KSETTLE__SENTENCE_SIZE]);
size_t ksettle__item_explain(const ksettle_item *item, char out[KSETTLE__SENTENCE_SIZE]);

/* chain.c: how far the release has come down the chain. */

void ksettle__chain_work(ksettle__engine *engine);

/* Ends the gate if a later commit has superseded it, or no target can ever have the commit. */
void ksettle__chain_end_if_hopeless(ksettle__engine *engine);

/*
 * Whether a failed item may end the wait. Its watch may lag behind its parent's, and show the
 * failure that the release has just mended, so the watches must first confirm.
 */
bool ksettle__chain_confirms_failure(ksettle_item *item);

/* decide.c: opens, closes or ends the gate. Returns when to decide again. */

uint64_t ksettle__decide(ksettle__engine *engine);

#endif
