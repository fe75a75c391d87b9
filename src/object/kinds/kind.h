/*
 * How a kind is read and judged. To add a kind, write its tables and its ksettle__kind in the
 * file for its topic (storage.c has short ones), declare it here, and add a line to kinds.c.
 */
#ifndef KSETTLE_KINDS_KIND_H
#define KSETTLE_KINDS_KIND_H

#include "object/codec/fields.h"
#include "object/object.h"

#include <ksettle/object.h>

/* How each kind's own struct, its body, begins. The public status structs do too. */
typedef struct ksettle__body {
    uint64_t present;
    int64_t observed_generation;
} ksettle__body;

/* KSETTLE_HAS, for a struct whose first member is `ksettle__body body`. */
#define KSETTLE__BODY_HAS(whole, member)                                                           \
    ((((whole)->body.present >> ((const char *)&(whole)->member - (const char *)(whole)) / 4) &    \
      1) != 0)

enum {
    KSETTLE__BODY_SIZE = 160
};

/*
 * An object while it is decoded, with its strings and lists in an arena. It starts with the body,
 * so a kind's tables may use offsets into either.
 */
typedef struct ksettle__draft {
    uint64_t present;
    int64_t observed_generation;
    char rest_of_body[KSETTLE__BODY_SIZE - sizeof(ksettle__body)];

    int64_t deletion_time; /* this far up, it has a presence bit */

    /* Set by a kind's tables, or by its `finish`. */
    int32_t replicas; /* in the spec */
    bool paused;
    ksettle_condition *conditions;
    ksettle_counts counts;
    bool has_counts;
    bool counts_show_rollout; /* ksettle_judge_updated() may believe them */
    bool awaits_first_status; /* for a kind that need not report a generation */
    const char *problem;

    ksettle__arena *arena;
    const char *api_version;
    const char *kind;
    const char *ns;
    const char *name;
    const char *uid;
    const char *resource_version;
    int64_t generation;
    int64_t creation_time;
    ksettle__pair *labels;
    ksettle__pair *annotations;
    const char **finalizers;
    ksettle_owner *owners;
    size_t label_count; /* after sorting, which drops repeated keys */
    size_t annotation_count;
} ksettle__draft;

#define KSETTLE__DRAFT(member) offsetof(ksettle__draft, member)

typedef struct ksettle__kind {
    const ksettle__field *spec; /* either may be NULL */
    const ksettle__field *status;
    const ksettle__field *in_place_of_status; /* if set, what the decoder reads instead */
    bool json_only;                           /* the tables have no field numbers */
    bool lenient;                             /* spec and status are free-form */
    bool exists_is_ready;                     /* metadata is enough for a verdict */
    bool always_observed; /* without observedGeneration, it has not been observed yet */

    /* How much of the body a record keeps, and the offsets of its strings and string lists. */
    uint16_t kept_size;
    uint16_t texts[7];
    uint16_t text_lists[3];

    /* May be NULL. Derives what the tables cannot. Absent strings are NULL here, and "" later. */
    void (*finish)(ksettle__draft *draft);

    /* Called once the rules for every kind have passed. NULL for custom resources: see rules/. */
    void (*judge)(const ksettle_object *object, ksettle_verdict *verdict);

    /* May be NULL. While the status is behind, it may replace the verdict with current trouble. */
    void (*judge_behind)(const ksettle_object *object, ksettle_verdict *verdict);
} ksettle__kind;

/* Never NULL. `*protobuf`, if asked for, is whether the field numbers hold for that version. */
const ksettle__kind *ksettle__kind_find(ksettle__span group, const char *version, const char *name,
                                        bool *protobuf);

/* The object's body, if it is of that kind and has a status; else NULL. */
const void *ksettle__object_body(const ksettle_object *object, const ksettle__kind *kind);
bool ksettle__object_paused(const ksettle_object *object);

/* Whether all of these paths were kept. If not, that is noted as a getter's mistake. */
bool ksettle__object_requires(const ksettle_object *object, const char *const *paths);

/* The value of a draft's annotation, or NULL. */
const char *ksettle__draft_annotation(const ksettle__draft *draft, const char *key);

/* spec.replicas, or 1 if it is absent. */
int32_t ksettle__draft_replicas(const ksettle__draft *draft);

/* Gives the draft counts that show a rollout. */
void ksettle__draft_count(ksettle__draft *draft, ksettle_counts counts);

extern const ksettle__kind ksettle__api_service;
extern const ksettle__kind ksettle__autoscaler_v1;
extern const ksettle__kind ksettle__autoscaler_v2;
extern const ksettle__kind ksettle__by_conditions;
extern const ksettle__kind ksettle__certificate_request;
extern const ksettle__kind ksettle__component_status;
extern const ksettle__kind ksettle__crd;
extern const ksettle__kind ksettle__custom;
extern const ksettle__kind ksettle__daemon_set;
extern const ksettle__kind ksettle__deployment;
extern const ksettle__kind ksettle__disruption_budget;
extern const ksettle__kind ksettle__ingress;
extern const ksettle__kind ksettle__job;
extern const ksettle__kind ksettle__node;
extern const ksettle__kind ksettle__persistent_volume;
extern const ksettle__kind ksettle__persistent_volume_claim;
extern const ksettle__kind ksettle__plain;
extern const ksettle__kind ksettle__pod;
extern const ksettle__kind ksettle__replica_set;
extern const ksettle__kind ksettle__resource_claim;
extern const ksettle__kind ksettle__service;
extern const ksettle__kind ksettle__stateful_set;
extern const ksettle__kind ksettle__volume_attachment;

/* Ready if `to_update` are updated, the number is right and all are available; else progressing. */
void ksettle__judge_replicas(const ksettle_counts *counts, int32_t to_update,
                             ksettle_verdict *verdict);

#endif
