#include "operator/lease.h"

#include "base/backoff.h"
#include "base/json.h"
#include "base/macros.h"
#include "base/time.h"
#include "operator/run/compare.h"

#include <assert.h>
#include <string.h>

enum {
    PROMPT_CONFLICTS = 2 /* how many in a row are followed up without a pause */
};

static void plan(ksettle__lease *lease, ksettle__lease_action action, uint64_t at_ms)
{
    lease->pending = KSETTLE__LEASE_WAIT;
    lease->planned = action;
    lease->planned_ms = at_ms;
}

ksettle__lease_action ksettle__lease_next(ksettle__lease *lease, uint64_t now_ms)
{
    if (lease->finished || lease->pending != KSETTLE__LEASE_WAIT)
        return KSETTLE__LEASE_WAIT;
    ksettle__lease_action action = lease->planned;
    if (action == KSETTLE__LEASE_WAIT)
        action = KSETTLE__LEASE_READ;
    if (lease->resigning) {
        lease->finished = lease->seen.holder != KSETTLE__HOLDER_SELF;
        if (lease->finished)
            return KSETTLE__LEASE_WAIT;
        if (action == KSETTLE__LEASE_CLAIM)
            action = KSETTLE__LEASE_RELEASE;
    } else if (now_ms < lease->planned_ms) {
        return KSETTLE__LEASE_WAIT;
    }
    lease->sent_ms = now_ms;
    lease->pending = action;
    return action;
}

static void observe(ksettle__lease *lease, const ksettle__lease_record *record, uint64_t now_ms)
{
    /* Deleting the record does not end its holder's term, which may just have been renewed. */
    ksettle__lease_record missing = {0};
    if (lease->seen.holder == KSETTLE__HOLDER_OTHER)
        missing = (ksettle__lease_record){KSETTLE__HOLDER_OTHER, 0, lease->seen.duration_ms};
    if (!record)
        record = &missing;
    if (record->digest != lease->seen.digest || record->holder != lease->seen.holder)
        lease->seen_since_ms = now_ms;
    lease->seen = *record;
}

void ksettle__lease_read(ksettle__lease *lease, const ksettle__lease_record *record,
                         uint64_t now_ms)
{
    assert(lease->pending == KSETTLE__LEASE_READ);
    observe(lease, record, now_ms);
    uint64_t free_ms = now_ms;
    if (lease->seen.holder == KSETTLE__HOLDER_OTHER) {
        lease->lead_until_ms = 0;
        lease->conflicts = 0;
        free_ms = lease->seen_since_ms + lease->seen.duration_ms;
    }
    if (free_ms <= now_ms) {
        plan(lease, KSETTLE__LEASE_CLAIM, now_ms);
        return;
    }
    const uint64_t poll_ms = now_ms + ksettle__jitter_ms(lease->retry_ms, &lease->random);
    plan(lease, KSETTLE__LEASE_READ, KSETTLE__MIN(poll_ms, free_ms));
}

void ksettle__lease_written(ksettle__lease *lease, uint64_t now_ms)
{
    assert(lease->pending == KSETTLE__LEASE_CLAIM || lease->pending == KSETTLE__LEASE_RELEASE);
    lease->seen = (ksettle__lease_record){.holder = KSETTLE__HOLDER_NONE};
    if (lease->pending == KSETTLE__LEASE_CLAIM)
        lease->seen.holder = KSETTLE__HOLDER_SELF;
    lease->conflicts = 0;
    if (!lease->resigning) {
        /* A term that ran out is over, even if nobody else took the lease meanwhile. */
        lease->term += now_ms >= lease->lead_until_ms;
        lease->lead_until_ms = lease->sent_ms + lease->renew_ms;
    }
    plan(lease, KSETTLE__LEASE_CLAIM, lease->sent_ms + lease->retry_ms);
}

void ksettle__lease_failed(ksettle__lease *lease, bool conflict, uint64_t now_ms)
{
    assert(lease->pending != KSETTLE__LEASE_WAIT);
    if (conflict && ++lease->conflicts <= PROMPT_CONFLICTS) {
        plan(lease, KSETTLE__LEASE_READ, now_ms);
        return;
    }
    if (lease->resigning)
        lease->finished = true;
    plan(lease, KSETTLE__LEASE_READ, lease->sent_ms + lease->retry_ms);
}

void ksettle__lease_resign(ksettle__lease *lease, bool release)
{
    lease->resigning = true;
    lease->lead_until_ms = 0;
    /* A mere candidate has no reason to wait for its read. */
    if (!release ||
        (lease->pending == KSETTLE__LEASE_READ && lease->seen.holder != KSETTLE__HOLDER_SELF))
        lease->finished = true;
}

uint64_t ksettle__lease_term(const ksettle__lease *lease, uint64_t now_ms)
{
    if (now_ms >= lease->lead_until_ms)
        return 0;
    return lease->term;
}

uint64_t ksettle__lease_wake_ms(const ksettle__lease *lease, uint64_t now_ms)
{
    uint64_t wake_ms = UINT64_MAX;
    if (!lease->finished && lease->pending == KSETTLE__LEASE_WAIT)
        wake_ms = lease->resigning ? now_ms : lease->planned_ms;
    if (now_ms < lease->lead_until_ms)
        wake_ms = KSETTLE__MIN(wake_ms, lease->lead_until_ms);
    return wake_ms;
}

ksettle__lease_record ksettle__lease_record_of(const json_t *lease, const char *identity,
                                               uint32_t default_ms)
{
    ksettle__lease_record record = {.digest = ksettle__digest(json_object_get(lease, "spec")),
                                    .duration_ms = default_ms};
    const json_int_t seconds =
        json_integer_value(ksettle__json_at(lease, "spec.leaseDurationSeconds"));
    if (seconds > 0 && seconds <= INT32_MAX)
        record.duration_ms = (uint64_t)seconds * 1000;
    const char *holder = ksettle__json_text_at(lease, "spec.holderIdentity");
    if (!*holder)
        record.holder = KSETTLE__HOLDER_NONE;
    else if (strcmp(holder, identity) == 0)
        record.holder = KSETTLE__HOLDER_SELF;
    else
        record.holder = KSETTLE__HOLDER_OTHER;
    return record;
}

json_t *ksettle__lease_claimed(const json_t *lease, const char *name, const char *identity,
                               uint32_t duration_ms)
{
    char now[KSETTLE__TIMESTAMP_SIZE];
    ksettle__timestamp_format_us(now, ksettle__timestamp_now_us());
    const bool renewing =
        strcmp(ksettle__json_text_at(lease, "spec.holderIdentity"), identity) == 0;
    json_int_t transitions = json_integer_value(ksettle__json_at(lease, "spec.leaseTransitions"));
    if (lease && *identity && !renewing && transitions < INT32_MAX)
        transitions++;

    json_t *claimed;
    if (lease)
        claimed = json_deep_copy(lease);
    else
        claimed = json_pack("{s:s, s:s, s:{s:s}}", "apiVersion", "coordination.k8s.io/v1", "kind",
                            "Lease", "metadata", "name", name);
    json_t *spec = ksettle__member_object(claimed, "spec");
    return ksettle__json_finish(
        claimed, ksettle__json_put(spec, "holderIdentity", json_string(identity)) &&
                     ksettle__json_put_number(spec, "leaseDurationSeconds",
                                              ((int64_t)duration_ms + 999) / 1000) &&
                     ksettle__json_put_text(spec, "renewTime", now) &&
                     (renewing || ksettle__json_put_text(spec, "acquireTime", now)) &&
                     ksettle__json_put_number(spec, "leaseTransitions", transitions));
}
