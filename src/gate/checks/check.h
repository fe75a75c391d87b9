/*
 * An item is ready when each check that applies to it is met.
 *
 * A check is a function with no I/O. The evidence and the time go in. If it is met, it leaves the
 * verdict ready. If not, it sets the verdict to say why, and may name a time to be asked again.
 * The checks run in the order below, and the first that is not met has the last word.
 */
#ifndef KSETTLE_GATE_CHECKS_CHECK_H
#define KSETTLE_GATE_CHECKS_CHECK_H

#include "gate/kind.h"
#include "gate/pods/report.h"
#include "object/object.h"

typedef enum ksettle__check_id {
    KSETTLE__CHECK_EXISTS,
    KSETTLE__CHECK_RELEASE,
    KSETTLE__CHECK_CURRENT,
    KSETTLE__CHECK_DELETED,
    KSETTLE__CHECK_ROLLED_OUT,
    KSETTLE__CHECK_OBSERVED,
    KSETTLE__CHECK_APPLIED,
    KSETTLE__CHECK_DRAINED,
    KSETTLE__CHECK_SERVING,
    KSETTLE__CHECK_STAYS_UP,
    KSETTLE__CHECK_COUNT,
} ksettle__check_id;

/* Who named an object. Of two, the first here counts. */
typedef enum ksettle__origin {
    KSETTLE__FROM_ARGUMENT,
    KSETTLE__FROM_MANIFEST,
    KSETTLE__FROM_HELM,   /* a Helm release that is a target */
    KSETTLE__FROM_PARENT, /* whose list the gate follows, so nothing of it is pinned */
    KSETTLE__FROM_LINK,   /* which only reads it, so it is never judged */
} ksettle__origin;

/* What a target says of the object that it names. */
typedef struct ksettle__gate_target {
    char *ns;
    char *name;
    ksettle__origin origin;
    char *uid; /* NULL, or that of which no generation below `generation` counts */
    int64_t generation;
    char *manifest;      /* NULL, or what is compared of it, as JSON */
    const char *ignored; /* NULL, or why its manifest has it left out; a constant */
    bool may_be_gone;    /* it is removed once it has run */

    /* The rest is the engine's alone. */
    ksettle_item *item;
    bool manifest_is_new; /* and has yet to be compared */
    ksettle__ring link;   /* in its watch, or among its kind's that have none */
    struct ksettle__target_watch *watch;
} ksettle__gate_target;

typedef enum ksettle__presence {
    KSETTLE__NOT_LISTED,
    KSETTLE__NOT_FOUND,
    KSETTLE__PRESENT,
    KSETTLE__GONE,
} ksettle__presence;

typedef enum ksettle__release_state {
    KSETTLE__RELEASE_CURRENT, /* its spec is the release, or the release does not concern it */
    KSETTLE__RELEASE_AWAITED,
    KSETTLE__RELEASE_SUPERSEDED,
} ksettle__release_state;

/* The evidence about one item. */
typedef struct ksettle__subject {
    ksettle__gate_kind *kind;
    ksettle__gate_target *target; /* NULL if it was selected, and then it always has an object */
    const ksettle_object *object; /* kept once it is gone */
    const ksettle_object *pin;    /* the latest version known to be the pinned release */
    ksettle__pod_report *report;
    char *release_why; /* while the release is awaited or superseded */
    const char *release_weaker;
    const char *proof_weaker;     /* NULL, or the lesser evidence by which it was proven */
    const char *children_why;     /* of a parent: why its children are not known, or "" */
    struct ksettle__link *link;   /* if it is a link of the chain, and is there */
    uint64_t doubt_until_ms;      /* its ProgressDeadlineExceeded may be an earlier rollout's */
    uint64_t unobserved_until_ms; /* its spec was written after its status */
    uint64_t rolled_out_ms;       /* since when it has been, with no break; or 0 */
    uint32_t matched;             /* a bit for each release matcher that it meets */
    uint8_t presence;             /* a ksettle__presence */
    uint8_t release;              /* a ksettle__release_state */
    uint8_t above;                /* a ksettle__link_state: that of the worst link above it */
    bool selected;                /* the selectors match it, whether or not it is named too */
    bool only_explains; /* its parent: the gate can do without it, and it fails nothing at once */
    bool seen_alive;    /* this object was seen before its deletion began */
    bool proven;        /* in a watch: it has stayed up, and has been ready ever since */
    bool overdue;       /* it has been degraded for too long */
} ksettle__subject;

/* Why a pod or Job that has failed, or is not there, counts as ready. */
typedef enum ksettle__excuse {
    KSETTLE__NO_EXCUSE,
    KSETTLE__WAS_REPLACED,
    KSETTLE__WAS_OLD_RUN, /* of a CronJob */
    KSETTLE__WAS_REMOVED, /* before the gate looked, as a Job is once it has run */
} ksettle__excuse;

typedef struct ksettle__judgement {
    ksettle_verdict verdict;
    ksettle_state own_state; /* what the kind's verdict says, whatever the gate waits for */
    ksettle__check_id unmet; /* the first; KSETTLE__CHECK_COUNT if all are met */
    const char *weaker[KSETTLE__CHECK_COUNT]; /* NULL, or the lesser evidence that each went by */
    uint64_t now_ms;
    uint64_t again_ms; /* when time alone will change it, or KSETTLE__NO_TIME */
    size_t cause_at;   /* where in the message a cause begins; 0 if it has none */
    ksettle__excuse excuse;
    bool too_soon;             /* nothing is wrong, but it has not been so for long enough */
    bool by_progress_deadline; /* that is what failed it */
    bool wants_schema;         /* it shows no status, and its kind may have none */
    int error;                 /* KSETTLE_ENOMEM; or another, if the options cannot judge it */
} ksettle__judgement;

typedef struct ksettle__check {
    const char *name; /* in records */
    bool (*applies)(const ksettle__subject *subject);
    void (*run)(const ksettle__subject *subject, ksettle__judgement *judgement);
} ksettle__check;

extern const ksettle__check ksettle__check_exists;
extern const ksettle__check ksettle__check_release;
extern const ksettle__check ksettle__check_current;
extern const ksettle__check ksettle__check_deleted;
extern const ksettle__check ksettle__check_rolled_out;
extern const ksettle__check ksettle__check_observed;
extern const ksettle__check ksettle__check_applied;
extern const ksettle__check ksettle__check_drained;
extern const ksettle__check ksettle__check_serving;
extern const ksettle__check ksettle__check_stays_up;

extern const ksettle__check *const ksettle__checks[KSETTLE__CHECK_COUNT];

/* Runs the checks, and then weighs the causes and --fail-on (judge.c). */
void ksettle__judge_subject(const ksettle__subject *subject, uint64_t now_ms,
                            ksettle__judgement *judgement);

/* The first says in a link's own words why it is not ready. The second discounts trouble that may
 * be an earlier release's (applied.c). */
void ksettle__explain_link(const ksettle__subject *subject, ksettle__judgement *judgement);
void ksettle__weigh_chain(const ksettle__subject *subject, ksettle__judgement *judgement);

/*
 * Of a custom resource whose status names no generation: the Unix time at which its spec was
 * written, if that was after its status. Otherwise 0 (observed.c).
 */
int64_t ksettle__unobserved_since(const ksettle__subject *subject);

/* Questions that several checks ask (subject.c). */

/* The object to judge, or NULL. */
const ksettle_object *ksettle__subject_object(const ksettle__subject *subject);

/* Its pod report, if that is about that object's generation. */
const ksettle__pod_report *ksettle__subject_report(const ksettle__subject *subject);

/* Whether it is a Job that a wait saw through to its end, whatever has become of it since. */
bool ksettle__subject_is_finished_job(const ksettle__subject *subject);

/* Whether it is a selected pod or Job that has failed, and may have been replaced. */
bool ksettle__subject_may_be_replaced(const ksettle__subject *subject);

bool ksettle__subject_may_have_pods(const ksettle__subject *subject);

/* How many available pods are enough; 0 if the workload must be whole. */
int32_t ksettle__subject_pods_needed(const ksettle__subject *subject);

/* A Deployment's Progressing condition, if that is ProgressDeadlineExceeded; else NULL. */
const ksettle_condition *ksettle__subject_passed_deadline(const ksettle__subject *subject);

#endif
