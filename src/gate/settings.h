/* A gate's options, checked and parsed. */
#ifndef KSETTLE_GATE_SETTINGS_H
#define KSETTLE_GATE_SETTINGS_H

#include "base/vector.h"

#include <ksettle/gate.h>

enum {
    KSETTLE__MAX_MATCHERS = 32,
    KSETTLE__ANNOTATION_KEY_SIZE = 320, /* a prefix of 253 bytes, a slash and a name of 63 */
};

/* One thing by which the release is known. */
typedef struct ksettle__matcher {
    enum ksettle__matcher_type {
        KSETTLE__MATCH_IMAGE,
        KSETTLE__MATCH_REVISION,
        KSETTLE__MATCH_ANNOTATION,
        KSETTLE__MATCH_COMMIT,
    } type;
    const char *noun; /* such as "image" */
    char *text;
} ksettle__matcher;

typedef struct ksettle__gate_settings {
    ksettle_gate_mode mode;
    bool offline; /* there is no cluster: the manifests are the objects */

    /* Which objects. */
    bool selects; /* the targets are kinds, and not names */
    char *label_selector;
    char *field_selector;
    bool follows_children;
    uint32_t min_objects; /* 0 where there may be none */
    uint32_t shard;
    uint32_t shard_count; /* 0 unless there are several */

    /* Which release. */
    ksettle__matcher matchers[KSETTLE__MAX_MATCHERS];
    unsigned matcher_count;
    const char *commit; /* that of a matcher, or NULL */
    char *git;          /* a checkout, or NULL */
    bool compares_manifests;
    bool matches_images;
    bool follows;
    bool pins;
    bool takes_any_release; /* a dependency only has to serve, and may be released again */

    /* What counts as ready. */
    ksettle_rules *rules;
    ksettle__vector until; /* of ksettle__expression */
    bool until_ready;
    bool until_updated;
    bool until_drained;
    bool until_serving;
    bool until_available;
    bool until_deleted;
    bool until_condition;   /* Available or Ready, which stand for readiness */
    bool old_pods_count;    /* they serve as well as new ones */
    bool reads_status;      /* more than existence matters */
    uint32_t min_available; /* 0 if all are needed */
    bool min_available_is_percent;
    uint32_t min_uptime_ms; /* 0 is none */
    bool min_uptime_given;
    bool believes_young; /* a gate that judges once cannot wait for a container to age */
    uint32_t stable_for_ms;

    /* What counts as failed. */
    ksettle__vector fail_on; /* of ksettle__expression */
    bool expects_failure;    /* an expression waits for a failure, so one does not end the wait */
    bool ignores_progress_deadline;
    ksettle_on_paused on_paused;
    uint32_t fail_after_ms; /* 0 is never */
    uint32_t timeout_ms;    /* 0 is none */

    bool finds_causes;
    bool streams_logs;
    bool hides_output; /* causes quote nothing that a container wrote or was given */
} ksettle__gate_settings;

/* Whether readiness is read from pods or endpoints, whose watches must then be fresh too. */
static inline bool ksettle__settings_need_reports(const ksettle__gate_settings *settings)
{
    return settings->until_drained || settings->until_serving;
}

/* `settings` starts zeroed, and must be freed even if this fails. */
int ksettle__gate_settings_read(ksettle__gate_settings *settings, const ksettle_gate_opts *opts,
                                bool offline, ksettle_error **error);
void ksettle__gate_settings_free(ksettle__gate_settings *settings);

#endif
