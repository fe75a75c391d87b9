/* Which release an object's spec is: the one asked for, or another. */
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
        KSETTLE__MARK_COMMIT,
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
    bool unapplied; /* it has begun on the commit, so it may fail, but must not pass */
} ksettle__release_match;

int ksettle__release_read(ksettle__release *release, const ksettle_gate_opts *opts,
                          ksettle_error **error);
void ksettle__release_free(ksettle__release *release);

/* "image", "revision", "annotation" or "commit". */
const char *ksettle__mark_noun(const ksettle__mark *mark);

typedef struct ksettle__release_subject {
    const ksettle__target_kind *kind;
    const ksettle_object *object;
    const json_t *json; /* NULL unless the object is whole */
    bool follows;       /* a later revision will do */
    bool takes_commit;  /* a commit concerns it, if it is a parent */
} ksettle__release_subject;

void ksettle__release_compare(const ksettle__release *release,
                              const ksettle__release_subject *subject,
                              ksettle__release_match *match);

/* The first of `wanted` that an object lacks, or NULL. `found` is what it has there, or NULL. */
const char *ksettle__lacked_image(const char *const *wanted, const json_t *object,
                                  const char **found);

bool ksettle__revision_concerns(const char *revision, ksettle__workload workload);

#endif
