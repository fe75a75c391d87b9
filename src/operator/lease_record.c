#include "operator/lease_record.h"

#include "base/timestamp.h"
#include "operator/run/compare.h"

#include <string.h>

static const json_t *spec_field(const json_t *lease, const char *key)
{
    return json_object_get(json_object_get(lease, "spec"), key);
}

const char *ksettle__lease_holder(const json_t *lease)
{
    const char *holder = json_string_value(spec_field(lease, "holderIdentity"));
    return holder ? holder : "";
}

ksettle__lease_record ksettle__lease_record_of(const json_t *lease, const char *identity,
                                               uint32_t default_ms)
{
    const char *holder = ksettle__lease_holder(lease);
    const json_int_t seconds = json_integer_value(spec_field(lease, "leaseDurationSeconds"));
    ksettle__lease_record record = {
        .digest = ksettle__digest(json_object_get(lease, "spec")),
        .duration_ms = seconds > 0 && seconds <= INT32_MAX ? (uint64_t)seconds * 1000 : default_ms,
    };
    if (*holder)
        record.holder = strcmp(holder, identity) ? KSETTLE__HOLDER_OTHER : KSETTLE__HOLDER_SELF;
    return record;
}

static json_t *changes_to_spec(const json_t *lease, const char *identity, uint32_t duration_ms)
{
    char now[KSETTLE__TIMESTAMP_SIZE];
    ksettle__timestamp_format_us(now, ksettle__timestamp_now_us());
    const bool renewing = strcmp(ksettle__lease_holder(lease), identity) == 0;
    json_int_t transitions = json_integer_value(spec_field(lease, "leaseTransitions"));
    if (lease && *identity && !renewing && transitions < INT32_MAX)
        transitions++;
    return json_pack("{s:s, s:I, s:s, s:s*, s:I}", "holderIdentity", identity,
                     "leaseDurationSeconds", ((json_int_t)duration_ms + 999) / 1000, "renewTime",
                     now, "acquireTime", renewing ? NULL : now, "leaseTransitions", transitions);
}

json_t *ksettle__lease_claimed(const json_t *lease, const char *name, const char *identity,
                               uint32_t duration_ms)
{
    json_t *claimed = lease
                          ? json_deep_copy(lease)
                          : json_pack("{s:s, s:s, s:{s:s}}", "apiVersion", "coordination.k8s.io/v1",
                                      "kind", "Lease", "metadata", "name", name);
    if (json_object_update_new(ksettle__member_object(claimed, "spec"),
                               changes_to_spec(lease, identity, duration_ms)) != 0) {
        json_decref(claimed);
        return NULL;
    }
    return claimed;
}
