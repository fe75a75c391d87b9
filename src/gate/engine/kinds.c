/*
 * The kinds of a context. One kind stands for one resource, however many ways it is spelt. Most
 * are known without asking the server, and so are resolved before they have any item. Each other
 * spelling has a kind of its own until it is looked up, so that its names can be shown as missing.
 */
#include "base/error.h"
#include "base/text.h"
#include "client/kube/catalog.h"
#include "gate/engine/internal.h"
#include "gate/sources/parent.h"
#include "rules/judge.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const ksettle__catalog built_in;

static const ksettle__resource *find_resource(const ksettle__context *context, const char *spelling)
{
    if (!context->cluster)
        return ksettle__catalog_find(&built_in, spelling);
    return context->cluster->ops->find_resource(context->cluster, spelling);
}

/* Sets the names, and what follows from them. `plural` may be NULL. False without memory. */
static bool describe(ksettle__gate_kind *kind, const char *api_version, const char *name,
                     const char *plural)
{
    const char *slash = strchr(api_version, '/');
    char *group = strndup(api_version, slash ? (size_t)(slash - api_version) : 0);
    char *unversioned =
        group ? ksettle__text_new("%s%s%s", name, *api_version ? "." : "", group) : NULL;
    const char **strings =
        ksettle__list_copy(KSETTLE_LIST(api_version, group, name, unversioned, plural));
    const bool complete = strings && unversioned;
    free(group);
    free(unversioned);
    free(complete ? kind->strings : strings);
    if (!complete)
        return false;
    kind->strings = strings;
    kind->api_version = strings[0];
    kind->group = strings[1];
    kind->name = strings[2];
    kind->unversioned = strings[3];
    kind->plural = strings[4];
    kind->link_kind = ksettle__link_kind_of(kind->group, kind->name);
    kind->is_parent = kind->link_kind && kind->link_kind->role != KSETTLE__DELIVERS;
    ksettle__classify_kind(kind->group, kind->name,
                           !ksettle__catalog_find(&built_in, kind->unversioned), &kind->workload,
                           &kind->role);
    return true;
}

/* The kind that already stands for the resource, in whatever version, or NULL. */
static ksettle__gate_kind *find_resolved(const ksettle__context *context,
                                         const ksettle__resource *resource)
{
    for (size_t i = 0; i < context->resolved_kinds.count; i++) {
        ksettle__gate_kind *kind = context->resolved_kinds.items[i];
        if (strcmp(kind->plural, resource->plural) == 0 &&
            strcmp(kind->group, resource->group) == 0)
            return kind;
    }
    return NULL;
}

ksettle__gate_kind *ksettle__kind_resolve(ksettle__gate_kind *kind,
                                          const ksettle__resource *resource)
{
    assert(!kind->resource);
    ksettle__gate_kind *resolved = find_resolved(kind->context, resource);
    if (resolved)
        return kind->spelling->kind = resolved;
    if (!describe(kind, resource->api_version, resource->kind, resource->plural) ||
        !ksettle__vector_push(&kind->context->resolved_kinds, kind))
        return NULL;
    kind->resource = resource;
    kind->namespaced = resource->namespaced;
    kind->removable = false;
    return kind;
}

static void free_kind(ksettle__gate_kind *kind)
{
    free(kind->strings);
    free(kind->absence);
    free(kind);
}

static ksettle__gate_kind *add_kind(ksettle__context *context, ksettle__spelling *spelling,
                                    const char *api_version, const char *name)
{
    ksettle__gate_kind *kind = malloc(sizeof *kind);
    if (!kind)
        return NULL;
    *kind = (ksettle__gate_kind){.settings = &context->engine->settings,
                                 .context = context,
                                 .spelling = spelling,
                                 .number = context->engine->kind_count++,
                                 .removable = name && strchr(api_version, '.')};
    ksettle__ring_init(&kind->link);
    ksettle__ring_init(&kind->unwatched);
    if (!describe(kind, api_version, name ? name : spelling->text, NULL) ||
        !ksettle__vector_push(&context->kinds, kind)) {
        free_kind(kind);
        return NULL;
    }
    context->kinds_in[KSETTLE__KIND_KNOWN]++;
    return kind;
}

static bool has_text(const void *spelling, const void *text)
{
    return strcasecmp(((const ksettle__spelling *)spelling)->text, text) == 0;
}

static uint32_t hash_in_lower_case(const char *text)
{
    char lower[2 * KSETTLE__NAME_SIZE];
    size_t size = 0;
    for (; text[size] && size < sizeof lower; size++)
        lower[size] = (char)tolower((unsigned char)text[size]);
    return ksettle__hash(lower, size, 0);
}

const ksettle__spelling *ksettle__kinds_spell(ksettle__context *context, const char *text,
                                              const char *api_version, const char *name)
{
    const uint32_t hash = hash_in_lower_case(text);
    const ksettle__slot *slot = ksettle__table_find(&context->spellings, hash, has_text, text);
    if (slot)
        return slot->item;

    ksettle__spelling *spelling = malloc(sizeof *spelling + strlen(text) + 1);
    if (!spelling)
        return NULL;
    memcpy(spelling->text, text, strlen(text) + 1);
    const ksettle__resource *resource = context->cluster ? find_resource(context, text) : NULL;
    spelling->kind = resource ? find_resolved(context, resource) : NULL;
    if (!spelling->kind) {
        spelling->kind = add_kind(context, spelling, api_version, name);
        if (spelling->kind && resource)
            spelling->kind = ksettle__kind_resolve(spelling->kind, resource);
    }
    if (spelling->kind && ksettle__table_add(&context->spellings, hash, spelling))
        return spelling;
    context->engine->out_of_memory = true; /* so nothing reads a kind that points to it */
    free(spelling);
    return NULL;
}

void ksettle__kind_changed(ksettle__gate_kind *kind)
{
    if (ksettle__ring_empty(&kind->link))
        ksettle__ring_append(&kind->context->engine->changed_kinds, &kind->link);
}

void ksettle__kinds_free(ksettle__context *context)
{
    const ksettle__slot *slot;
    for (size_t cursor = 0; (slot = ksettle__table_next(&context->spellings, &cursor));)
        free(slot->item);
    ksettle__table_free(&context->spellings);
    for (size_t i = 0; i < context->kinds.count; i++)
        free_kind(context->kinds.items[i]);
    ksettle__vector_free(&context->kinds);
    ksettle__vector_free(&context->resolved_kinds);
}

int ksettle__kind_check_rules(const ksettle__gate_kind *kind, ksettle_error **error)
{
    const ksettle_rules *rules = kind->settings->rules;
    char plural[KSETTLE__NAME_SIZE + 1];
    ksettle__text_format(plural, sizeof plural, "%s%s", kind->plural ? kind->plural : kind->name,
                         kind->plural ? "" : "s");
    if (ksettle__rules_were_added(rules, kind->group, kind->name) ||
        !ksettle__rules_were_added(rules, kind->group, plural))
        return 0;
    return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                         "a rule names the resource %s, and so is never used: its kind is %s",
                         plural, kind->name);
}

/* Any custom resource may; the groups of Kubernetes itself have no dot, or end in .k8s.io. */
static bool may_have_pod_template(const ksettle__gate_kind *kind)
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

bool ksettle__kind_is_linked(const ksettle__gate_kind *kind)
{
    const ksettle__gate_settings *settings = kind->settings;
    return kind->link_kind && !settings->offline &&
           (settings->follows_children || settings->commit ||
            (kind->link_kind->always && settings->until_ready && !settings->shard_count));
}

ksettle_detail ksettle__kind_detail(const ksettle__gate_kind *kind)
{
    const ksettle__gate_settings *settings = kind->settings;
    const bool named = !kind->selected || settings->follows_children;
    ksettle_detail detail = KSETTLE_DETAIL_METADATA;
    if (settings->reads_status)
        detail = ksettle_rules_detail(settings->rules, kind->group, kind->name);
    const bool pinned = settings->pins && detail != KSETTLE_DETAIL_METADATA;
    /* Who wrote what, and when, tells a stale status or another release. */
    if (kind->has_manifests || (kind->role == KSETTLE__OTHER_OWNER && !kind->is_parent &&
                                settings->mode != KSETTLE_GATE_WATCH &&
                                (pinned || (named && detail != KSETTLE_DETAIL_METADATA))))
        return KSETTLE__DETAIL_MANAGED;
    if (kind->is_parent && ksettle__kind_is_linked(kind) && settings->follows_children)
        return KSETTLE__DETAIL_MANAGED;
    if ((pinned || settings->matcher_count) && may_have_pod_template(kind))
        return KSETTLE_DETAIL_WHOLE;
    if (ksettle__kind_is_linked(kind))
        return KSETTLE_DETAIL_WHOLE;
    /* A workload's selector narrows the watch of its pods, and finds those that have no owner. */
    if ((kind->workload && named && (settings->finds_causes || settings->min_uptime_ms)) ||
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

void ksettle__pattern_read(ksettle__pattern *pattern, const char *text)
{
    ksettle__text_format(pattern->kind, sizeof pattern->kind, "%s", text);
    char *first = strchr(pattern->kind, '/');
    char *last = strrchr(pattern->kind, '/');
    pattern->ns = pattern->name = NULL;
    pattern->last_kind = NULL;
    if (!first || !last)
        return;
    if (first != last)
        pattern->ns = first + 1;
    pattern->name = last + 1;
    *first = *last = '\0';
}

/* "service" is the built-in kind, and no other of that name. */
static bool is_spelt(const ksettle__gate_kind *kind, const char *spelling)
{
    const ksettle__resource *wanted = find_resource(kind->context, spelling);
    if (wanted && *kind->api_version)
        return strcmp(wanted->kind, kind->name) == 0 && strcmp(wanted->group, kind->group) == 0;
    if (wanted && wanted == find_resource(kind->context, kind->unversioned))
        return true;
    return strcasecmp(spelling, kind->name) == 0 || strcasecmp(spelling, kind->unversioned) == 0 ||
           strcasecmp(spelling, kind->spelling->text) == 0 ||
           (kind->plural && strcasecmp(spelling, kind->plural) == 0);
}

bool ksettle__pattern_matches(ksettle__pattern *pattern, const ksettle__gate_kind *kind,
                              const char *ns, const char *name)
{
    if ((pattern->name && (!name || strcmp(pattern->name, name) != 0)) ||
        (pattern->ns && strcmp(pattern->ns, ns) != 0))
        return false;
    if (!kind->resource)
        return is_spelt(kind, pattern->kind);
    if (pattern->last_kind != kind)
        pattern->last_matched = is_spelt(kind, pattern->kind);
    pattern->last_kind = kind;
    return pattern->last_matched;
}
