/* Items and events. A gate may hold 100,000 items, so they store only what cannot be worked out. */
#ifndef KSETTLE_GATE_ENGINE_ITEM_H
#define KSETTLE_GATE_ENGINE_ITEM_H

#include "base/display.h"
#include "base/ring.h"
#include "gate/engine/kind.h"
#include "gate/name.h"
#include "gate/pods/report.h"

#include <ksettle/gate.h>

/* Who named an object. Of two, the first here counts. */
typedef enum ksettle__origin {
    KSETTLE__FROM_ARGUMENT,
    KSETTLE__FROM_MANIFEST,
    KSETTLE__FROM_RELEASE, /* a Helm release that is a target */
    KSETTLE__FROM_PARENT,  /* whose set the gate follows, so nothing of it is pinned */
} ksettle__origin;

/* What a target says of the object that it names. */
typedef struct ksettle__target {
    ksettle__name id;
    ksettle__ring link; /* among its kind's, until it is watched */
    ksettle_item *item;
    char *uid; /* NULL, or that of which no generation below `generation` counts */
    int64_t generation;
    const char **images; /* NULL, or those of its manifest */
    ksettle__origin origin;
    bool ignored; /* its manifest asks to be left out */
    bool images_noted;
} ksettle__target;

typedef enum ksettle__inventory_state {
    KSETTLE__INVENTORY_AWAITED,
    KSETTLE__INVENTORY_READING,
    KSETTLE__INVENTORY_LISTED,
    KSETTLE__INVENTORY_FAILED, /* from here on, only for a Helm release that is a target */
    KSETTLE__INVENTORY_SUPERSEDED,
    KSETTLE__INVENTORY_DELETED,
} ksettle__inventory_state;

/* See inventory.h. */
typedef struct ksettle__inventory {
    ksettle__ring link; /* among those that are to be read */
    struct ksettle__context *context;
    ksettle_item *parent; /* NULL for a Helm release that is a target */
    ksettle__vector members;
    ksettle__inventory_state state;
    char why[600]; /* unless it is listed */

    /* Where it is a Helm record. */
    char helm_name[KSETTLE__NAME_SIZE];
    char helm_ns[KSETTLE__NAME_SIZE];
    uint32_t revision; /* 0 if there is none */
    uint32_t record_identity;
    bool record_read;
    bool has_failed;
    struct ksettle__helm_records *records; /* not the engine's to use */
} ksettle__inventory;

#define KSETTLE__LEFT_OUT_BY_ANNOTATION "by its annotation ksettle/ignore"

/* What an item is being timed for. */
typedef enum ksettle__timer {
    KSETTLE__TIMER_NONE,
    KSETTLE__TIMER_SETTLING, /* ready, but not yet for stable_for_ms */
    KSETTLE__TIMER_DEGRADED,
    KSETTLE__TIMER_DOUBT, /* its ProgressDeadlineExceeded may be left from an earlier rollout */
    KSETTLE__TIMER_COUNT,
} ksettle__timer;

struct ksettle_item {
    ksettle__ring link;
    ksettle__ring timer_link;
    ksettle__target_kind *kind;
    ksettle__target *target;      /* NULL if it was selected, and then it always has an object */
    const ksettle_object *object; /* kept once it is gone */
    const ksettle_object *pin;    /* the latest version known to be the pinned release */
    ksettle__pod_report *report;
    ksettle__inventory *inventory;         /* of a parent */
    struct ksettle__tracked_item *tracked; /* not the engine's to use */
    void *data;
    uint64_t due_ms; /* when its timer runs out */
    uint64_t unsettled_since_ms;
    uint32_t degraded_ms;      /* spent in earlier spells, with no progress since */
    int32_t degraded_progress; /* the furthest that it has come while degraded */
    uint32_t carried;          /* a bit for each mark of the release that it has */
    uint8_t state;
    uint8_t previous_state;
    uint8_t timer;
    bool stays : 1;     /* it outlives its object */
    bool selected : 1;  /* the selectors match it, whether or not it is named too */
    bool listed : 1;    /* it has no target, but some inventory has named it */
    bool set_aside : 1; /* it is left out, for now */
    bool excluded : 1;  /* and for good */
    bool marked : 1;    /* during a sweep */
    bool looked_for : 1;
    bool gone : 1;
    bool being_deleted : 1; /* its KSETTLE_EVENT_DELETED is being emitted */
    bool seen_alive : 1;    /* this object was seen before its deletion began */
    bool awaiting : 1;      /* its spec is not yet the named release */
    bool unapplied : 1;     /* it has begun on the commit, and has not finished */
    bool failed_before : 1; /* it had failed when it was first seen */
    bool superseded : 1;
    bool overdue : 1; /* degraded for too long */
    bool deadline_believed : 1;
    bool warned : 1;
    bool rolled_out : 1; /* these four are as in ksettle__judgement */
    bool held : 1;
    bool history : 1;
    bool failed_run : 1;
    bool unannounced : 1; /* its KSETTLE_EVENT_ADDED waits for the first look at its pods */
};

struct ksettle_event {
    ksettle_event_type type;
    ksettle_item *item;
    const char *message;
    const char *pod; /* these two are for a line of a log */
    const char *container;
};

/* Such as "Deployment shop/web", or that and " in context eu". Returns `out`. */
const char *ksettle__item_label(const ksettle_item *item, char out[KSETTLE__LABEL_SIZE]);

/* Whether it is a Job that a wait saw through to its end, whatever has become of it since. */
bool ksettle__item_is_finished_job(const ksettle_item *item);

/* Whether its state is one that causes could explain. */
bool ksettle__item_is_unfinished(const ksettle_item *item);

/* The object to judge, or NULL. */
const ksettle_object *ksettle__item_subject(const ksettle_item *item);

/* Its pod report, if that is about that object's generation. */
const ksettle__pod_report *ksettle__item_report(const ksettle_item *item);

/* Whether the value of the annotation ksettle/ignore, which may be NULL, leaves an object out. */
bool ksettle__says_to_ignore(const char *value);

void ksettle__inventory_free(ksettle__inventory *inventory);
void ksettle__target_free(ksettle__target *target);
void ksettle__item_free(ksettle_item *item);

#endif
