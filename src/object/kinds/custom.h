/*
 * What is kept of a custom resource, for rules/conventions.c to judge. A record does not keep a
 * free-form status, so the fields by which operators commonly report are summarized when decoding.
 */
#ifndef KSETTLE_KINDS_CUSTOM_H
#define KSETTLE_KINDS_CUSTOM_H

#include "object/kinds/kind.h"

/* What a field shows, from the best to the worst. */
typedef enum ksettle__reported_health {
    KSETTLE__REPORTED_NONE,
    KSETTLE__REPORTED_APPLIED, /* ready, unless there are replicas to wait for */
    KSETTLE__REPORTED_READY,
    KSETTLE__REPORTED_UNCLEAR, /* a phase in a word that is not known */
    KSETTLE__REPORTED_PROGRESSING,
    KSETTLE__REPORTED_PAUSED,
    KSETTLE__REPORTED_DEGRADED,
    KSETTLE__REPORTED_FAILED,
} ksettle__reported_health;

/* The worst health that several fields show, and a sentence that cites it. */
typedef struct ksettle__finding {
    const char *text;
    ksettle__reported_health health;
} ksettle__finding;

/* An absent string is NULL in a draft, and "" in a record. */
typedef struct ksettle__status_summary {
    ksettle__finding whole; /* of the fields that speak for the object, such as `phase` */
    ksettle__finding parts; /* of the others; never better than PROGRESSING, unless NONE */
    const char *message;    /* status.message */
    const char *contents;   /* the fields by name, and the values of those that hold a state */
    const char *test;       /* an expression that holds now and may mean ready, fit for a shell */
    bool has_fields;
} ksettle__status_summary;

/* Whether a shell and an expression both take the text as it is, inside their quotes. */
bool ksettle__is_plain_name(const char *text);

typedef struct ksettle__custom_body {
    ksettle__body body;
    int32_t replicas;
    int32_t updated_replicas;
    int32_t ready_replicas;
    int32_t available_replicas;
    int32_t wanted_replicas; /* the spec's, or else the status's */
    bool suspend;
    ksettle__status_summary summary;
    ksettle__span status; /* not kept */
} ksettle__custom_body;

#endif
