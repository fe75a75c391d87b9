/*
 * What the engine's files offer one another. They are listed from the bottom up: each calls only
 * those before it. What a watch or a request brings goes up through its channel.
 */
#ifndef KSETTLE_GATE_ENGINE_INTERNAL_H
#define KSETTLE_GATE_ENGINE_INTERNAL_H

#include "gate/engine/state.h"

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

/* Ends a watch, a look-up, a request or a log, if it is under way. */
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

/* Has the end of the step see to its look-up and its watches. */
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
    const char *loss;         /* what goes unreported without it, or ""; NULL if it is a must */
    ksettle__gate_kind *kind; /* if it watches targets */
    bool is_evidence;         /* it lies beneath the targets */
    bool only_explains;       /* no verdict waits for it */
    bool is_optional;         /* and the gate is fresh without it */
    size_t users;             /* of evidence */

    char *ns; /* "" for a kind that has none; may be KSETTLE_ALL_NAMESPACES */
    /* Changes that have yet to be taken in, as pairs of references, from `taken` on. */
    ksettle__vector backlog;
    size_t taken;

    unsigned refusals;
    bool synced;
    bool answered; /* it has synced or failed, so there is no point in waiting for it */
    bool unconfirmed;
};

static inline ksettle__gate_watch *ksettle__watch_of(ksettle__ring *link)
{
    return KSETTLE__CONTAINER(link, ksettle__gate_watch, link);
}

/* `watch` came from malloc(). Even if this fails, it must be freed by ksettle__watch_free(). */
int ksettle__watch_start(ksettle__gate_watch *watch, const char *ns, ksettle_informer_opts opts,
                         ksettle_error **error);
void ksettle__watch_stop(ksettle__gate_watch *watch);
void ksettle__watch_clear_backlog(ksettle__gate_watch *watch);
void ksettle__watch_free(ksettle__gate_watch *watch); /* accepts NULL */

bool ksettle__watch_spans_namespaces(const ksettle__gate_watch *watch);

/* Whether its cache can be believed. */
bool ksettle__watch_usable(const ksettle__gate_watch *watch);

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
void ksettle__pod_watches_free(ksettle__context *context);
void ksettle__pod_watch_add_health(const ksettle__gate_watch *watch, bool is_usable,
                                   ksettle__health *health);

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

void ksettle__tracker_init(ksettle__context *context, ksettle__report_fn take);
void ksettle__tracker_stop(ksettle__engine *engine);

/* An item has been judged: starts to track it, makes it due, or lets it and its report go. */
void ksettle__tracker_review(ksettle_item *item);
void ksettle__tracker_drop(ksettle_item *item);

/* Makes due, and at once, the items whose reports time would change. */
void ksettle__tracker_recheck(ksettle__context *context);

/* Does a bounded share of what is due; the second says when there is more. */
void ksettle__tracker_work(ksettle__context *context);
uint64_t ksettle__tracker_wake_ms(const ksettle__context *context);

/* targets.c: which objects are items. */

typedef struct ksettle__target_watch {
    ksettle__gate_watch watch;
    ksettle__ring targets; /* by namespace and name; none if it selects */
    bool selects;
    char description[];
} ksettle__target_watch;

/* Names an object. `manifest` is NULL for a name that came without one. */
int ksettle__target_add(ksettle__gate_kind *kind, const char *ns, const char *name,
                        const json_t *manifest, ksettle__origin origin, ksettle_error **error);

/* Checks that a manifest names an object, and finds or adds its kind. `index` is for errors. */
int ksettle__manifest_kind(ksettle__context *context, const json_t *manifest, size_t index,
                           const ksettle__spelling **spelling, ksettle_error **error);

/* Has every object of the kind that the selectors match be an item. */
void ksettle__targets_select(ksettle__gate_kind *kind);

/* `subject` has a kind, and a target or a selected object. NULL without memory. */
ksettle_item *ksettle__item_add(ksettle__subject subject);

/* Gives the targets of a kind that has just been looked up to `resolved`, which may be itself. */
void ksettle__targets_move(ksettle__gate_kind *kind, ksettle__gate_kind *resolved);

/* Leaves the item out or takes it back, as its annotation comes and goes. True if it is out. */
bool ksettle__item_heed_annotation(ksettle_item *item, const ksettle_object *object);

/*
 * Stops looking for a ring of targets that cannot be read, if all of them are hidden; or,
 * `on_trust`, if their parent's word will do for all.
 */
bool ksettle__targets_do_without(ksettle__ring *targets, bool on_trust);

/* A hidden item has been named or selected, and starts again as any other. */
void ksettle__item_unhide(ksettle_item *item);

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

typedef struct ksettle__helm_reader {
    ksettle__helm_record record;
    bool record_read;
    bool is_optional; /* the inventory is a parent's, and is listed without it */

    ksettle__channel request;
    ksettle_error *error;
    uint64_t retry_ms;
    uint32_t failures;
    uint32_t list; /* the number of the list that it was first asked for in, with others; or 0 */

    /* For a release that is a target. Helm uses Secrets, unless it is told to use ConfigMaps. */
    ksettle__gate_watch *secrets;
    ksettle__gate_watch *config_maps;
    ksettle_error *denial; /* of Secrets, until it is known whether they are needed */
    bool in_config_maps;
    uint32_t record_identity;
    bool was_rolled_back; /* by Flux, which does that only to a failed upgrade */
} ksettle__helm_reader;

typedef struct ksettle__inventory {
    ksettle__context *context;
    ksettle_item *parent; /* NULL for a Helm release that is a target */
    ksettle__vector members;
    ksettle__vector sources; /* of a parent: members too, but not its children */
    ksettle__inventory_state state;
    char why[600]; /* "" once it is listed */
    ksettle__helm_reader helm;
} ksettle__inventory;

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

/* These are in targets.c, which frees an inventory with its parent. The first cancels any read of
 * Helm's record, and forgets how it went. The second accepts NULL. */
void ksettle__inventory_end_read(ksettle__inventory *inventory);
void ksettle__inventory_free(ksettle__inventory *inventory);

/* links.c: the items that are links of the chain from a commit to a workload. */

void ksettle__links_init(ksettle__context *context);
void ksettle__links_retry(ksettle__context *context); /* what only time could change */
void ksettle__links_free(ksettle__context *context);

/* Reads one ConfigMap or Secret, as a list of one, so that the right to watch is enough. */
int ksettle__request_config(ksettle__channel *channel, bool is_secret, const char *ns,
                            const char *name, ksettle_error **error);

/* Whether it is an item for any other reason than that a parent lists it. */
bool ksettle__item_is_own_target(const ksettle_item *item);

/* For these the item is out of the totals. The first takes in any item's new object, or its loss.
 */
void ksettle__link_see(ksettle_item *item);
void ksettle__link_update(ksettle_item *item);
void ksettle__link_see_verdict(ksettle_item *item, const ksettle_verdict *verdict);

/* Keeps the object of an item that is left out, as a link may still read it. NULL if it is gone. */
void ksettle__link_see_left_out(ksettle_item *item, const ksettle_object *object);

/* observe.c: takes what is seen into an item, judges it and tells the user. */

void ksettle__observe(ksettle__gate_kind *kind, const ksettle_object *object);
void ksettle__observe_deletion(ksettle_item *item, const ksettle_object *last);
void ksettle__observe_absence(ksettle_item *item);

/* The selectors have begun or ceased to match a named item, which has a watch of its own. */
void ksettle__observe_selection(ksettle_item *item, bool selected);

/* Takes `report`. */
void ksettle__observe_report(ksettle_item *item, ksettle__pod_report *report);

/* Compares again the items whose manifests have been replaced. */
void ksettle__observe_manifests(ksettle__engine *engine);

/*
 * Judges an item again, as time has passed or something about it has been learnt. With
 * `shows_change`, the user is told even if its state stays as it was.
 */
void ksettle__rejudge(ksettle_item *item, bool shows_change);

/* Emits KSETTLE_EVENT_ADDED for the items that were still waiting for it. */
void ksettle__announce_all(ksettle__engine *engine);

/* helm.c: reads Helm's records. */

int ksettle__helm_add(ksettle__context *context, const char *name, ksettle_error **error);

/* Sends the reads that are due, and returns when the next is. */
uint64_t ksettle__helm_work(ksettle__context *context);
bool ksettle__helm_is_listing(const ksettle__context *context);

/* discovery.c: what the cluster serves, and which kinds have a status. */

/* Counts a kind that has changed, and has it looked up if need be. */
void ksettle__discovery_review(ksettle__gate_kind *kind);

/* Sends what is due, and returns when more is. */
uint64_t ksettle__discovery_work(ksettle__context *context);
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

/* Takes in a bounded share of the lists that have come, and of the changes behind them. */
void ksettle__target_watches_catch_up(ksettle__context *context);

/* arguments.c: turns kubectl's arguments and the manifests into targets. */

int ksettle__read_targets(ksettle__context *context, const ksettle_gate_opts *opts,
                          ksettle_error **error);

/* health.c: how the watches stand. */

/* Works it out again, and emits any change of freshness. */
void ksettle__health_update(ksettle__engine *engine);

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

/*
 * Says what the selectors or the release still lack, whatever the items' states; else false.
 * `of_one` says that the question is about one of this shard's own items.
 */
bool ksettle__explain_lack(const ksettle__engine *engine, bool of_one,
                           char out[KSETTLE__SENTENCE_SIZE]);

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
