#include "gate/engine/kind.h"

#include "base/macros.h"
#include "base/text.h"
#include "client/kube/catalog.h"
#include "gate/engine/settings.h"
#include "gate/sources/parent.h"
#include "rules/judge.h"

#include <stdlib.h>
#include <string.h>

static void free_description(ksettle__target_kind *kind)
{
    free(kind->unversioned);
    free(kind->api_version);
    free(kind->group);
    free(kind->name);
}

bool ksettle__target_kind_describe(ksettle__target_kind *kind, const char *api_version,
                                   const char *name)
{
    const char *slash = strchr(api_version, '/');
    const int group_size = slash ? (int)(slash - api_version) : 0;
    ksettle__target_kind copy = {
        .unversioned =
            ksettle__text_new("%s%s%.*s", name, *api_version ? "." : "", group_size, api_version),
        .api_version = strdup(api_version),
        .group = strndup(api_version, (size_t)group_size),
        .name = strdup(name),
    };
    if (!copy.unversioned || !copy.api_version || !copy.group || !copy.name) {
        free_description(&copy);
        return false;
    }
    free_description(kind);
    kind->unversioned = copy.unversioned;
    kind->api_version = copy.api_version;
    kind->group = copy.group;
    kind->name = copy.name;
    kind->workload = ksettle__workload_of(kind->group, kind->name);
    kind->is_parent = ksettle__is_parent(kind->api_version, kind->name);
    static const ksettle__catalog built_in;
    kind->role = ksettle__role_of(kind->group, kind->name,
                                  !ksettle__catalog_find(&built_in, kind->unversioned));
    return true;
}

void ksettle__target_kind_free(ksettle__target_kind *kind)
{
    if (!kind)
        return;
    free_description(kind);
    free(kind->spelling);
    free(kind->plural);
    free(kind->absence);
    free(kind);
}

/* Any custom resource may; the groups of Kubernetes itself have no dot, or end in .k8s.io. */
static bool may_have_pod_template(const ksettle__target_kind *kind)
{
    const char *suffix = strstr(kind->group, ".k8s.io");
    if (strchr(kind->group, '.'))
        return !suffix || strcmp(suffix, ".k8s.io") != 0;
    return kind->workload || strcmp(kind->name, "CronJob") == 0 ||
           strcmp(kind->name, "ReplicationController") == 0;
}

static ksettle_detail with_expressions(ksettle_detail detail, const ksettle__vector *expressions)
{
    for (size_t i = 0; i < expressions->count; i++)
        detail = KSETTLE__MAX(detail, ksettle__expression_detail(expressions->items[i]));
    return detail;
}

ksettle_detail ksettle__target_kind_detail(const ksettle__target_kind *kind,
                                           const ksettle__gate_settings *settings)
{
    const bool named = !kind->selected || settings->follows_children;
    ksettle_detail detail = KSETTLE_DETAIL_METADATA;
    if (settings->reads_status)
        detail = ksettle_rules_detail(settings->rules, kind->group, kind->name);
    const bool pinned = settings->pins && detail != KSETTLE_DETAIL_METADATA;
    if ((pinned || settings->release.count) && may_have_pod_template(kind))
        return KSETTLE_DETAIL_WHOLE;
    if (kind->has_images || (kind->is_parent && settings->follows_children))
        return KSETTLE_DETAIL_WHOLE;
    /* A workload's selector narrows the watch of its pods, and finds those that have no owner. */
    if ((kind->workload && named && settings->finds_causes) ||
        (ksettle__workload_has_replicas(kind->workload) && settings->until_drained))
        return KSETTLE_DETAIL_WHOLE;
    const bool pod_is_read = settings->min_uptime_ms || settings->streams_logs;
    if ((pod_is_read && (kind->workload == KSETTLE__POD || kind->workload == KSETTLE__JOB)) ||
        (settings->until_serving && kind->role >= KSETTLE__SERVICE))
        return KSETTLE_DETAIL_WHOLE;
    /* Its conditions say what is left in it. */
    if (settings->until_deleted && !*kind->group && strcmp(kind->name, "Namespace") == 0)
        detail = KSETTLE_DETAIL_STATUS;
    return with_expressions(with_expressions(detail, &settings->until), &settings->fail_on);
}
