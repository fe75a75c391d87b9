/*
 * The controller's parts. Closing only marks it and cuts off its work; nothing is freed before a
 * later turn, so code that has called the user need only check `closed`.
 */
#ifndef KSETTLE_CONTROLLER_CONTROLLER_H
#define KSETTLE_CONTROLLER_CONTROLLER_H

#include "controller/follower.h"
#include "controller/recorder.h"
#include "core/queue.h"
#include "runtime/child.h"

#include <ksettle/controller.h>

/* One watched resource. The first of a controller is its primary. */
typedef struct ksettle__watch {
    ksettle_controller *controller;
    ksettle_informer *informer;
    ksettle_filter_fn filter;
    void (*map)(ksettle_controller *controller, const ksettle_object *object, void *arg);
    void *arg;
    bool owned;
    bool listing; /* for the first time, or again after an election */
    const char **namespaces;
    uint64_t newest[]; /* the highest resource version reported in each of those */
} ksettle__watch;

/* A write that was made, and what it left. While both are the same, it need not be made again. */
typedef struct ksettle__memo {
    uint64_t subject;
    uint64_t wanted;
    uint64_t found;
    bool unsure; /* it failed, yet may have been carried out; so no cache can be believed */
    bool used;   /* by the present run */
} ksettle__memo;

/* Kept for as long as its object is in the cache, or it has work. */
typedef struct ksettle__key {
    ksettle__work work;
    ksettle__memo *memos;
    size_t memo_count;

    ksettle__vector awaited; /* what the caches have yet to show */
    bool awaits_unknown;     /* and something that there was no memory to note */
    ksettle__ring lag_link;
    uint64_t lag_deadline_ms;

    char text[];
} ksettle__key;

struct ksettle_controller {
    ksettle__child child;
    ksettle_client *client;
    ksettle_controller_opts opts; /* its strings are only valid during the start */
    char *name;
    const char **namespaces;
    size_t references; /* from its two handles, its runs and its Events' requests */

    uv_idle_t idle;
    uv_timer_t timer;
    ksettle__vector watches;
    ksettle__queue queue;
    ksettle__recorder recorder;
    ksettle__ring runs;    /* the open ones, oldest first */
    ksettle__ring awake;   /* those with a step to take */
    ksettle__ring lagging; /* keys that wait for the caches, oldest first */
    ksettle__ring triggers;
    bool caches_changed;
    uint64_t resync_ms;   /* when keys at rest are next run */
    uint64_t recovery_ms; /* when every key is run, as one could not be queued */
    ksettle_controller_stats stats;

    ksettle__follower follower;
    uint64_t term; /* 0 while another leads; always 1 without an election */

    bool stop_asked; /* by the user, rather than by the election */
    bool stopping;
    bool stopped;
    uint64_t stop_deadline_ms;
    ksettle_stopped_cb on_stopped;
    void *stopped_arg;
    bool closed;
};

/* controller.c */
uint64_t ksettle__controller_now_ms(const ksettle_controller *controller);
bool ksettle__controller_may_act(const ksettle_controller *controller);
void ksettle__controller_cut_off(ksettle_controller *controller, const char *why);
void ksettle__controller_unref(ksettle_controller *controller);

/* dispatch.c: there may be something to do on the next turn. */
void ksettle__controller_wake(ksettle_controller *controller);

/* watches.c */
void ksettle__watch_free(ksettle__watch *watch);
bool ksettle__same_resource(const ksettle_resource *a, const ksettle_resource *b);
bool ksettle__watch_covers(const ksettle__watch *watch, const ksettle_resource *resource);
bool ksettle__watches_listed(const ksettle_controller *controller);

/* Where `newest` counts for a namespace, or NULL if that is not watched. */
uint64_t *ksettle__watch_newest(ksettle__watch *watch, const char *ns);

/* keys.c */
void ksettle__keys_enqueue_all(ksettle_controller *controller, bool only_at_rest);
void ksettle__key_drop_if_unused(ksettle_controller *controller, ksettle__key *key);
void ksettle__keys_free(ksettle_controller *controller);

/* Whether a key that was just taken had a namespace that its resource lacks, and was replaced. */
bool ksettle__key_refile(ksettle_controller *controller, ksettle__key *key);

/* NULL if there is none. Without memory a memo is not kept, which only costs a write. */
ksettle__memo *ksettle__memo_find(ksettle__key *key, uint64_t subject);
void ksettle__memo_keep(ksettle__key *key, ksettle__memo memo);
void ksettle__memos_drop_unused(ksettle__key *key);

/* lag.c: reading one's own writes. */
typedef struct ksettle__effect {
    const ksettle_resource *resource;
    const char *ns;
    const char *name;
    const char *uid;
    const char *version;          /* NULL if the object is gone */
    const ksettle_object *object; /* as it now is, if the reply said */
} ksettle__effect;

/* 0 for a version that is not a number. */
uint64_t ksettle__version_number(const char *version);
void ksettle__lag_await(ksettle_controller *controller, ksettle__key *key,
                        const ksettle__effect *effect);

/* As a run ends: holds its key if the caches lag. */
void ksettle__lag_begin(ksettle_controller *controller, ksettle__key *key);

/* Lets go of the keys that need wait no longer, and tells when the next wait runs out. */
uint64_t ksettle__lag_review(ksettle_controller *controller);
void ksettle__lag_forget(ksettle__key *key);

/* trigger.c */
void ksettle__triggers_close(ksettle_controller *controller);

#endif
