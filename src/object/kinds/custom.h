/* Custom resources: custom.c reads them, and conventions.c judges them. */
#ifndef KSETTLE_KINDS_CUSTOM_H
#define KSETTLE_KINDS_CUSTOM_H

#include "object/kinds/survey.h"

typedef struct ksettle__custom_body {
    ksettle__body body;
    int32_t replicas;
    int32_t updated_replicas;
    int32_t ready_replicas;
    int32_t available_replicas;
    int32_t wanted_replicas; /* the spec's, or else the status's */
    bool suspend;
    ksettle__survey survey;
    ksettle__span status; /* not kept */
} ksettle__custom_body;

/* A kind's `judge` and `judge_behind`. */
void ksettle__conventions_judge(const ksettle_object *object, ksettle_verdict *verdict);
void ksettle__conventions_judge_behind(const ksettle_object *object, ksettle_verdict *verdict);

/* Unknown, with what the status holds and how to wait for it. */
void ksettle__conventions_advise(const ksettle_object *object, const ksettle__survey *survey,
                                 ksettle_verdict *verdict);

#endif
