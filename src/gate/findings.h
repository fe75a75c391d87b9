/* What was learnt of one item from its pods, ReplicaSets and events. */
#ifndef KSETTLE_GATE_FINDINGS_H
#define KSETTLE_GATE_FINDINGS_H

#include "base/vector.h"

#include <ksettle/gate.h>

enum {
    KSETTLE__MAX_CAUSES = 8,
    KSETTLE__PODS_NAMED = 5,
    KSETTLE__NAME_SIZE = 254,
};

/* One thing that is wrong with one pod, or with the item itself. */
typedef struct ksettle__symptom {
    const char *reason;
    const char *container; /* or NULL */
    const char *pod;       /* or NULL */
    char message[600];
    int32_t exit_code;
    bool harmful;
    bool vague;     /* another message for the same trouble would say more */
    bool sticky;    /* the first message that is not vague stands */
    bool crashed;   /* so the container's log is worth reading */
    bool restarted; /* and that is the log of its previous run */
} ksettle__symptom;

/* Symptoms that are alike. The strings are those that `shown` points to. */
typedef struct ksettle__cause {
    ksettle_cause shown;
    char *reason;
    char *container;
    char *message;
    char *log;
    char *pods[KSETTLE__PODS_NAMED + 1];
    bool vague;
    bool sticky;
    bool crashed;
    bool restarted;
} ksettle__cause;

typedef struct ksettle__findings {
    int64_t generation;     /* of the item; they say nothing of another */
    ksettle__vector causes; /* harmful ones first */
    char *replica_set;      /* a Deployment's current one, if its progress deadline has passed */
    char *leftover;         /* the first pod that is old or terminating */
    uint32_t leftover_count;
    bool pods_counted;
    bool failed; /* memory ran out, and they are incomplete */
} ksettle__findings;

/* NULL without memory. */
ksettle__findings *ksettle__findings_new(int64_t generation);
void ksettle__findings_free(ksettle__findings *findings);

void ksettle__findings_add(ksettle__findings *findings, const ksettle__symptom *symptom);

/* Takes over the messages of `earlier` that stand. It may be NULL. */
void ksettle__findings_recall(ksettle__findings *findings, const ksettle__findings *earlier);

/* Whether they would be shown alike. NULL is like findings in which nothing was found. */
bool ksettle__findings_alike(const ksettle__findings *a, const ksettle__findings *b);

#endif
