/*
 * A catalogue of broken and healthy releases for the real node. tests/node/releases_test.c holds
 * ksettle to it, and bench/gates runs it against kubectl and Helm too.
 */
#ifndef TEST_SUPPORT_RELEASES_H
#define TEST_SUPPORT_RELEASES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum release_kind {
    RELEASE_DEPLOYMENT,
    RELEASE_STATEFUL_SET,
    RELEASE_DAEMON_SET,
    RELEASE_JOB,
    RELEASE_POD,
} release_kind;

/* How a wait should end. */
typedef enum release_end {
    RELEASE_PASSES,
    RELEASE_FAILS,
    RELEASE_TIMES_OUT, /* nothing shows that it will not heal */
} release_end;

/* Each has one workload, named "app". The specs are YAML in flow style, without the braces. */
typedef struct release {
    const char *name;
    release_end end;
    release_kind kind;
    const char *pod; /* the pod's spec */

    /* The cause that ksettle gives (NULL if that varies), and the cluster's own words that explain
     * the trouble. */
    const char *reason;
    const char *evidence[2];

    const char *spec;        /* more of the workload's spec */
    const char *earlier_pod; /* that of a healthy release which this one replaces */
    const char *finalizer;   /* of the pods; release_remove() takes it off */

    /* Objects of the core group, in block style, with "kind" as their first key. */
    const char *prepared; /* made first */
    const char *late;     /* made once a pod has had a warning for lack of it */

    /* The Job's deadline is moved to soon after its pod has started, however long that took. */
    bool runs_out;

    bool is_hopeless; /* only a new release can mend it, so it fails within seconds */
} release;

extern const release releases[];
extern const size_t release_count;

/* One release on the cluster, in a namespace of its own. */
typedef struct release_copy {
    const release *release;
    const char *ns;
    uint64_t prepared_ms;
    bool is_tended;
} release_copy;

/* Makes the namespace and the prepared object. `prefix` tells copies of one release apart. */
release_copy release_prepare(const release *self, const char *prefix);

/* The workload's manifest, and its name as kubectl takes it. */
const char *release_manifest(const release *self, bool earlier);
const char *release_target(const release *self);

void release_apply(const release_copy *copy, bool earlier);

/* Whether the earlier release is up. */
bool release_has_ready_pod(const release_copy *copy);

/* Call it often during a wait: makes the late object, or moves the deadline, when that is due. */
void release_tend(release_copy *copy);

/* Whether `output` has all of the release's evidence. */
bool release_is_explained(const release *self, const char *output);

void release_remove(const release_copy *copy);

#endif
