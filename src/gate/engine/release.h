/* Which release an object's spec is: the one asked for, and the one first seen. */
#ifndef KSETTLE_GATE_ENGINE_RELEASE_H
#define KSETTLE_GATE_ENGINE_RELEASE_H

#include "gate/engine/kind.h"

#include <ksettle/gate.h>

enum {
    KSETTLE__MAX_MARKS = 32
};

/* One thing by which the release is known. */
typedef struct ksettle__mark {
    enum {
        KSETTLE__MARK_IMAGE,
        KSETTLE__MARK_REVISION,
        KSETTLE__MARK_ANNOTATION,
    } type;
    char *text;
} ksettle__mark;

typedef struct ksettle__release {
    ksettle__mark marks[KSETTLE__MAX_MARKS];
    unsigned count;
} ksettle__release;

typedef struct ksettle__release_match {
    uint32_t carried;             /* a bit for each mark that the object has */
    const ksettle__mark *awaited; /* one that concerns it and that it lacks, or NULL */
    char found[256];              /* what it has in that one's place, or "" */
    bool overtaken;               /* its revision is a later one */
    bool undecided;               /* its controller has yet to say which revision it is */
} ksettle__release_match;

int ksettle__release_read(ksettle__release *release, const ksettle_gate_opts *opts,
                          ksettle_error **error);
void ksettle__release_free(ksettle__release *release);

/* "image", "revision" or "annotation". */
const char *ksettle__mark_noun(const ksettle__mark *mark);

/* With `follows`, a later revision will do. False without memory. */
bool ksettle__release_compare(const ksettle__release *release, bool follows,
                              const ksettle__target_kind *kind, const ksettle_object *object,
                              ksettle__release_match *match);

/* Compares the pod templates of two whole objects. False without memory. */
bool ksettle__same_template(const ksettle_object *a, const ksettle_object *b, bool *same);

bool ksettle__revision_concerns(const char *revision, ksettle__workload workload);

#endif
