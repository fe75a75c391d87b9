/* A gate's options, checked and parsed. */
#ifndef KSETTLE_GATE_ENGINE_SETTINGS_H
#define KSETTLE_GATE_ENGINE_SETTINGS_H

#include "base/vector.h"
#include "gate/engine/pattern.h"
#include "gate/engine/release.h"

#include <ksettle/gate.h>

typedef struct ksettle__gate_settings {
    ksettle_gate_mode mode;
    ksettle_rules *rules;
    ksettle__release release;
    ksettle__vector until;   /* of ksettle__expression */
    ksettle__vector fail_on; /* likewise */

    const char **exclude;         /* NULL, or as given */
    ksettle__pattern *exclusions; /* one for each of those */

    bool until_ready;
    bool until_updated;
    bool until_drained;
    bool until_serving;
    bool until_available;
    bool until_deleted;
    bool reads_status;    /* more than existence matters */
    bool expects_failure; /* an expression waits for a failure, so one does not end the wait */

    bool follows;
    bool follows_children;
    bool matches_images;
    bool pins;
    bool finds_causes;
    bool streams_logs;
    bool ignores_progress_deadline;
    ksettle_on_paused on_paused;

    uint32_t min_available; /* 0 if all are needed */
    bool min_available_is_percent;
    uint32_t min_objects; /* 0 where there may be none */

    uint32_t timeout_ms; /* 0 is none */
    uint32_t stable_for_ms;
    uint32_t min_uptime_ms; /* 0 is none */
    uint32_t fail_after_ms; /* 0 is never */

    uint32_t shard;
    uint32_t shard_count; /* 0 unless there are several */
} ksettle__gate_settings;

/* Whether readiness itself is read from other watches than the targets', which then must be fresh.
 */
static inline bool ksettle__settings_need_reports(const ksettle__gate_settings *settings)
{
    return settings->until_drained || settings->until_serving;
}

/* `settings` starts zeroed, and must be freed even if this fails. */
int ksettle__gate_settings_read(ksettle__gate_settings *settings, const ksettle_gate_opts *opts,
                                ksettle_error **error);
void ksettle__gate_settings_free(ksettle__gate_settings *settings);

#endif
