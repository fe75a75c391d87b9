/*
 * Flux: its sources, and the Kustomization and HelmRelease that apply their artifacts.
 *
 * A parent is behind until its source is ready and it has taken up that source's artifact, its own
 * spec, and the ConfigMaps and Secrets that it reads. Flux writes conditions first and the rest of
 * a status in a second request, so a parent is current only once both agree.
 */
#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"
#include "base/time.h"
#include "gate/sources/parent.h"
#include "object/kinds/conditions.h"

#include <stdlib.h>
#include <string.h>

#define SOURCE_GROUP "source.toolkit.fluxcd.io"

/* What each object lists. */

/*
 * An ID is NAMESPACE_NAME_GROUP_KIND, and only the name can hold underscores. That of a Role or a
 * binding may hold colons, which an ID spells as two of them.
 */
static bool split_id(char *id, ksettle__object_name *name)
{
    const char **const last_fields[] = {&name->kind, &name->group};
    char *underscore;
    for (size_t i = 0; i < KSETTLE__COUNT(last_fields) && (underscore = strrchr(id, '_')); i++) {
        *underscore = '\0';
        *last_fields[i] = underscore + 1;
    }
    if (!(underscore = strchr(id, '_')))
        return false;
    *underscore = '\0';
    name->ns = id;
    name->name = underscore + 1;
    for (char *pair = underscore + 1; (pair = strstr(pair, "__")); *pair = ':')
        memmove(pair, pair + 1, strlen(pair));
    return true;
}

static void add_entry(const json_t *entry, ksettle__children *children)
{
    char id[8 * KSETTLE__SOURCE_NAME_SIZE];
    ksettle__object_name name = {.version = ksettle__json_text_at(entry, "v")};
    ksettle__text_format(id, sizeof id, "%s", ksettle__json_text_at(entry, "id"));
    if (ksettle__json_text_is(entry, "id", id) && split_id(id, &name))
        ksettle__children_add(children, &name);
    else
        children->error = ksettle__error_new(KSETTLE_EPROTO,
                                             "the id of entry %zu is not NAMESPACE_NAME_GROUP_KIND",
                                             json_array_size(children->objects) + 1);
}

/* Nothing would check children in another cluster, unless the parent waits for them. */
static void list_inventory(const json_t *parent, bool waits, ksettle__children *children)
{
    const json_t *entries = ksettle__json_at(parent, "status.inventory.entries");
    const json_t *remote = ksettle__json_at(parent, "spec.kubeConfig");
    if (json_is_object(ksettle__json_at(parent, "status.inventory")))
        children->place = KSETTLE__CHILDREN_LISTED;
    if (json_is_object(remote)) {
        const char *secret = ksettle__json_text_at(remote, "secretRef.name");
        children->place = KSETTLE__CHILDREN_REMOTE;
        ksettle__text_format(
            children->cluster, sizeof children->cluster, "the cluster of %s/%s",
            *secret ? "secret" : "configmap",
            ksettle__text_or(secret, ksettle__json_text_at(remote, "configMapRef.name")));
    }
    if (entries && !json_is_array(entries) && !json_is_null(entries))
        children->error =
            ksettle__error_new(KSETTLE_EPROTO, "status.inventory.entries is not a list");
    else if (json_is_object(remote) && !waits)
        children->error = ksettle__error_new(
            KSETTLE_EPROTO,
            "they are in %s, and it does not wait for their health; make it wait, "
            "exclude it, or do not follow children",
            children->cluster);
    for (size_t i = 0; !children->error && i < json_array_size(entries); i++)
        add_entry(json_array_get(entries, i), children);
}

static bool is_kind(const ksettle__link *link, const char *kind)
{
    return strcmp(link->kind->kind, kind) == 0;
}

static bool is_source_kind(const char *kind)
{
    for (const ksettle__link_kind *each = ksettle__flux_kinds; each->kind; each++)
        if (each->role == KSETTLE__FETCHES && strcmp(each->kind, kind) == 0)
            return true;
    return false;
}

/* Sets the link's source. For a HelmRelease that may be the HelmChart that Flux makes for it. */
static void list_source(ksettle__link *link, ksettle__children *children)
{
    (void)children;
    const json_t *template = ksettle__json_at(link->json, "spec.chart.spec.sourceRef");
    const json_t *reference = template ? template : ksettle__json_at(link->json, "spec.sourceRef");
    if (!reference)
        reference = ksettle__json_at(link->json, "spec.chartRef");
    ksettle__object_name name = {SOURCE_GROUP, "v1", ksettle__json_text_at(reference, "kind"),
                                 ksettle__json_text_at(reference, "namespace"),
                                 ksettle__json_text_at(reference, "name")};
    if (template) {
        ksettle__text_format(link->chart, sizeof link->chart, "%s-%s",
                             ksettle_object_namespace(link->object),
                             ksettle_object_name(link->object));
        name.kind = "HelmChart";
        name.name = link->chart;
    }

    /* Only a parent may use a chart, and only a chart any other source, so a chain has an end. */
    const bool may_use = link->kind->role == KSETTLE__APPLIES ||
                         (is_kind(link, "HelmChart") && strcmp(name.kind, "HelmChart") != 0);
    if (may_use && *name.name && is_source_kind(name.kind))
        link->source = name;
}

/* The condition, unless it is about an earlier spec. Never NULL. */
static const ksettle_condition *condition_of(const ksettle__link *link, const char *type)
{
    static const ksettle_condition none = {.type = "", .status = "", .reason = "", .message = ""};
    const ksettle_condition *found = ksettle_object_condition(link->object, type);
    if (!found || ksettle__condition_is_behind(link->object, found))
        return &none;
    return found;
}

static bool is_true(const ksettle_condition *condition)
{
    return strcmp(condition->status, "True") == 0;
}

static bool is_false(const ksettle_condition *condition)
{
    return strcmp(condition->status, "False") == 0;
}

/* Only the message tells how far a reconciliation has come. */
static bool is_at_step(const ksettle__link *link, const char *step)
{
    const ksettle_condition *reconciling = condition_of(link, "Reconciling");
    return strcmp(reconciling->reason, "Progressing") == 0 &&
           ksettle__text_starts_with(reconciling->message, step);
}

static uint64_t resource_version(const ksettle_object *object)
{
    return strtoull(ksettle_object_resource_version(object), NULL, 10);
}

/* Others write to the object too, so only a change of its conditions is Flux's doing. */
static void note_beginning(ksettle__link *link, bool has_yet_to_read)
{
    const uint32_t conditions =
        ksettle__json_hash(ksettle__json_at(link->json, "status.conditions")) | 1;
    if (has_yet_to_read && link->conditions && link->conditions != conditions)
        link->began_version = resource_version(link->object);
    link->conditions = conditions;
}

static void list_kustomization(ksettle__link *link, ksettle__children *children)
{
    note_beginning(link, is_at_step(link, "Fetching") || is_at_step(link, "Building"));
    list_source(link, children);
    list_inventory(link->json, json_is_true(ksettle__json_at(link->json, "spec.wait")), children);
}

static json_int_t version_of(const json_t *snapshot)
{
    return json_integer_value(json_object_get(snapshot, "version"));
}

/* NULL before the first release. Flux itself does not count on the order of the history. */
static const json_t *newest_snapshot(const json_t *parent)
{
    const json_t *history = ksettle__json_at(parent, "status.history");
    const json_t *newest = json_array_get(history, 0);
    for (size_t i = 1; i < json_array_size(history); i++) {
        if (version_of(json_array_get(history, i)) > version_of(newest))
            newest = json_array_get(history, i);
    }
    return newest;
}

static void name_release(const ksettle__link *link, ksettle__helm_record *out)
{
    const char *ns = ksettle__text_or(ksettle__json_text_at(link->json, "status.storageNamespace"),
                                      ksettle__json_text_at(link->json, "spec.storageNamespace"));
    ksettle__text_format(out->ns, sizeof out->ns, "%s",
                         ksettle__text_or(ns, ksettle_object_namespace(link->object)));

    const char *name = ksettle__text_or(ksettle__json_text_at(newest_snapshot(link->json), "name"),
                                        ksettle__json_text_at(link->json, "spec.releaseName"));
    const char *prefix = ksettle__json_text_at(link->json, "spec.targetNamespace");
    const char *own_name = ksettle_object_name(link->object);
    if (*name || !*prefix)
        ksettle__text_format(out->name, sizeof out->name, "%s", ksettle__text_or(name, own_name));
    else
        ksettle__text_format(out->name, sizeof out->name, "%s-%s", prefix, own_name);
}

/*
 * Flux writes the inventory only once Helm has finished, and leaves hooks out. An older Flux
 * writes none. Helm's own record makes up for all three.
 */
static void list_helm_release(ksettle__link *link, ksettle__children *children)
{
    note_beginning(link, is_at_step(link, "Fulfilling"));
    const bool waits = !json_is_true(ksettle__json_at(link->json, "spec.upgrade.disableWait")) &&
                       !json_is_true(ksettle__json_at(link->json, "spec.install.disableWait"));
    list_source(link, children);
    list_inventory(link->json, waits, children);
    if (children->error || children->place == KSETTLE__CHILDREN_REMOTE)
        return;

    const json_t *snapshot = newest_snapshot(link->json);
    const json_int_t version = version_of(snapshot);
    name_release(link, &children->helm);
    if (snapshot && (version < 1 || version >= INT32_MAX)) {
        children->error =
            ksettle__error_new(KSETTLE_EPROTO, "status.history gives no release's version");
    } else if (is_at_step(link, "Running 'install'") || is_at_step(link, "Running 'upgrade'")) {
        children->helm.revision = (uint32_t)version + 1;
    } else if (ksettle__json_text_is(snapshot, "status", "failed")) {
        children->helm.revision = (uint32_t)version;
        children->helm.has_failed = true;
    } else if (snapshot && children->place == KSETTLE__CHILDREN_UNLISTED &&
               !ksettle__json_text_is(snapshot, "status", "uninstalled")) {
        children->helm.revision = (uint32_t)version;
        children->place = KSETTLE__CHILDREN_IN_HELM;
    }
}

/* Sources. */

static bool is_suspended(const ksettle__link *link)
{
    return json_is_true(ksettle__json_at(link->json, "spec.suspend"));
}

static const char *artifact_of(const ksettle__link *source)
{
    return source ? ksettle__json_text_at(source->json, "status.artifact.revision") : "";
}

/* What a link is built from. */
typedef struct supply {
    bool is_absent;
    ksettle__link *source; /* NULL if it is absent, or the gate does not follow it */
    ksettle__link *origin; /* the source, or that of a HelmChart */
} supply;

static supply find_supply(ksettle__link *link)
{
    if (!link->source.name)
        return (supply){0};
    const ksettle__found found = link->chain->find(link, &link->source);
    supply from = {found.is_item && !found.link, found.link, found.link};
    if (found.link && is_kind(found.link, "HelmChart")) {
        from.origin = find_supply(found.link).source;
        link->weaker = ksettle__text_or(link->weaker, found.link->weaker);
    }
    return from;
}

/* Sets the link behind, with the source's trouble, unless the source is ready. */
static bool waits_for_source(ksettle__link *link, const supply *from)
{
    if (from->is_absent)
        KSETTLE__AWAIT(link, "waiting for its source, %s %s", link->source.kind, link->source.name);
    else if (from->source && from->source->state != KSETTLE__LINK_CURRENT)
        ksettle__link_set(link, KSETTLE__LINK_BEHIND, from->source->trouble, "%s %s: %s",
                          link->source.kind, link->source.name, from->source->why);
    else
        return false;
    return true;
}

/* The commit of the source's artifact. One from a registry gives it in an annotation, or not. */
static const char *commit_of(const ksettle__link *source)
{
    if (is_kind(source, "GitRepository"))
        return artifact_of(source);
    const json_t *metadata = ksettle__json_at(source->json, "status.artifact.metadata");
    const json_t *origin = json_object_get(metadata, "org.opencontainers.image.revision");
    return ksettle__text_or(json_string_value(origin), "");
}

static ksettle__branch branch_of(const ksettle__link *source)
{
    static const char *const fields[] = {"commit", "digest", "name", "semver", "tag", "branch"};
    const json_t *reference = ksettle__json_at(source->json, "spec.ref");
    ksettle__branch branch = {.url = ksettle__json_text_at(source->json, "spec.url"),
                              .ref = "",
                              .revision = commit_of(source)};
    for (size_t i = 0; !*branch.ref && i < KSETTLE__COUNT(fields); i++)
        branch.ref = ksettle__json_text_at(reference, fields[i]);
    branch.ref = ksettle__text_or(branch.ref, "master");
    return branch;
}

static bool has_request(const ksettle__link *link)
{
    const char *asked = ksettle_object_annotation(link->object, "reconcile.fluxcd.io/requestedAt");
    return asked && !ksettle__json_text_is(link->json, "status.lastHandledReconcileAt", asked);
}

static void assess_source(ksettle__link *link)
{
    const ksettle_condition *ready = condition_of(link, "Ready");
    const bool is_chart = is_kind(link, "HelmChart");
    const bool is_index = is_kind(link, "HelmRepository");
    const supply from = find_supply(link);
    link->has_commits = *commit_of(link) || (!*artifact_of(link) && !is_chart && !is_index);
    if (link->has_commits) {
        /* A parent may miss a commit that its source has only for a moment. */
        const ksettle__branch branch = branch_of(link);
        ksettle__commit_compare(link, &branch, 1);
        link->state = KSETTLE__LINK_CURRENT;
        link->weaker = NULL;
        link->why[0] = '\0';
    }
    if ((is_index && ksettle__json_text_is(link->json, "spec.type", "oci")) ||
        waits_for_source(link, &from))
        return;

    ksettle_state trouble = KSETTLE_STATE_PROGRESSING;
    const char *why = "it is being fetched";
    if (*artifact_of(from.source) &&
        !ksettle__json_text_is(link->json, "status.observedSourceArtifactRevision",
                               artifact_of(from.source))) {
        why = "it has not been built from the latest of its source";
    } else if (is_false(ready) && !has_request(link)) {
        why = ready->message;
        if (is_true(condition_of(link, "Stalled")))
            trouble = KSETTLE_STATE_FAILED;
        else if (strcmp(ready->reason, "Progressing") != 0)
            trouble = KSETTLE_STATE_DEGRADED;
    } else if (is_true(ready) && !has_request(link) && !is_at_step(link, "")) {
        return;
    }
    if (is_suspended(link))
        ksettle__link_set(link, KSETTLE__LINK_BEHIND, KSETTLE_STATE_PAUSED, "it is suspended");
    else
        ksettle__link_set(link, KSETTLE__LINK_BEHIND, trouble, "%s", why);
}

/* Parents. */

/* When the latest reconciliation that the status records began and ended, in seconds. */
typedef struct span {
    int64_t began;
    int64_t ended;
} span;

/*
 * No status says which version of a ConfigMap was read, so this goes by the order of the writes. If
 * the gate did not see the reconciliation begin, the ConfigMap may have changed in the course of
 * it; and one that changed nothing shows only as a write of the status. Returns "has not" or "may
 * not have", or NULL if it has read it.
 */
static const char *find_unread(const ksettle__link *link, const ksettle_object *input, span last)
{
    if (link->began_version > resource_version(input))
        return NULL;
    if (link->began_version || resource_version(link->object) < resource_version(input))
        return "has not";
    const json_t *config =
        link->chain->read_config(link->chain, input, ksettle_object_name(input), input);
    const int64_t written = json_integer_value(json_object_get(config, "written"));
    const bool is_prompt =
        written == ksettle_object_creation_time(input) ||
        ksettle__text_equal(ksettle_object_label(input, "reconcile.fluxcd.io/watch"), "Enabled");
    const bool has_run_since = (written > last.ended && link->status_written_s > written) ||
                               (is_prompt && link->status_written_s >= written);
    if (written && (written < last.began || has_run_since))
        return NULL;
    return "may not have";
}

static ksettle__object_name name_input(const json_t *reference)
{
    ksettle__object_name name = {.group = "",
                                 .kind = ksettle__json_text_at(reference, "kind"),
                                 .name = ksettle__json_text_at(reference, "name")};
    if (strcmp(name.kind, "ConfigMap") == 0 || strcmp(name.kind, "Secret") == 0)
        name.version = "v1";
    return name;
}

/* They are asked for at first sight, so that those of many parents share a watch. */
static const json_t *watch_inputs(ksettle__link *link, const char *path)
{
    const json_t *references = ksettle__json_at(link->json, path);
    for (size_t i = 0; link->chain->commit && i < json_array_size(references); i++) {
        const ksettle__object_name name = name_input(json_array_get(references, i));
        link->chain->find(link, &name);
    }
    return references;
}

static bool waits_for_inputs(ksettle__link *link, const json_t *references, span last)
{
    for (size_t i = 0; i < json_array_size(references); i++) {
        const ksettle__object_name name = name_input(json_array_get(references, i));
        const ksettle__found input = link->chain->find(link, &name);
        const char *doubt = input.object ? find_unread(link, input.object, last) : NULL;
        if (!input.is_item && link->chain->commit)
            link->weaker = KSETTLE__INPUT_LEFT_OUT;
        if (!doubt)
            continue;
        KSETTLE__AWAIT(link, "it %s read %s %s since that changed, and does so every %s", doubt,
                       name.kind, name.name, ksettle__json_text_at(link->json, "spec.interval"));
        return true;
    }
    return false;
}

/* What a parent last set out to apply. */
typedef struct attempt {
    const char *revision; /* "" before the first */
    const char *commit;   /* "" unless the parent's own status tells it */
    bool has_artifact;    /* it is the source's present one */
    bool is_pending;      /* it has not been applied */
} attempt;

/* Whether two revisions, such as "main@sha1:HASH", name different branches or tags. */
static bool is_of_other_ref(const char *revision, const char *other)
{
    return strchr(revision, '@') && strchr(other, '@') &&
           strncmp(revision, other, strcspn(revision, "@") + 1) != 0;
}

/* Whether the parent has yet to take up the commit, or else the artifact of its source. */
static bool waits_for_artifact(ksettle__link *link, const supply *from, attempt last)
{
    char source[3 * KSETTLE__SOURCE_NAME_SIZE];
    ksettle__text_format(source, sizeof source, "%s.%s/%s", ksettle__text_or(link->source.kind, ""),
                         ksettle__text_or(link->source.ns, ksettle_object_namespace(link->object)),
                         ksettle__text_or(link->source.name, ""));
    ksettle__branch branch = {.url = source, .ref = "", .revision = ""};
    if (from->origin && from->origin->has_commits)
        branch = branch_of(from->origin);
    if (*last.commit)
        branch.revision = last.commit;
    branch.is_pending = last.is_pending;
    const bool may_tell =
        from->is_absent || (from->source && !from->origin) || (!from->source && !*last.revision);
    link->has_commits = *last.commit || may_tell || (from->origin && from->origin->has_commits);

    /* A parent that is at work on the commit has no more need of its source, which then reports
     * any trouble itself. But the commit may point that source elsewhere. */
    const ksettle__commit_state commit =
        ksettle__commit_compare(link, &branch, link->has_commits && !from->is_absent);
    if (link->chain->commit && commit == KSETTLE__COMMIT_ELSEWHERE && from->source &&
        is_kind(from->source, "ExternalArtifact"))
        link->weaker =
            "its source is an ExternalArtifact, which may have yet to be built from the commit";
    if (commit == KSETTLE__COMMIT_REACHED && *last.commit &&
        !is_of_other_ref(last.revision, artifact_of(from->source)))
        return false;
    if (from->source)
        from->source->is_used = true;
    if (from->origin)
        from->origin->is_used = true;
    if (waits_for_source(link, from))
        return true;
    if (commit == KSETTLE__COMMIT_AWAITED && from->origin && is_suspended(from->origin))
        ksettle__link_set(link, KSETTLE__LINK_BEHIND, KSETTLE_STATE_PAUSED,
                          "%s; its source is suspended", link->why);
    else if (commit != KSETTLE__COMMIT_AWAITED && from->source && !last.has_artifact)
        KSETTLE__AWAIT(link, "it has not taken up %s from %s %s", artifact_of(from->source),
                       link->source.kind, link->source.name);
    return link->state == KSETTLE__LINK_BEHIND;
}

static bool waits_for_spec(ksettle__link *link)
{
    if (*condition_of(link, "Ready")->status || *condition_of(link, "Reconciling")->status ||
        *condition_of(link, "Stalled")->status)
        return false;
    KSETTLE__AWAIT(link, "Flux has not taken up its spec yet");
    return true;
}

/* Adds what the parent's own status says of why it is behind. */
static void explain_delay(ksettle__link *link, const supply *from)
{
    const ksettle_condition *ready = condition_of(link, "Ready");
    if (is_suspended(link))
        ksettle__link_set(link, KSETTLE__LINK_BEHIND, KSETTLE_STATE_PAUSED, "%s; it is suspended",
                          link->why);
    else if (strcmp(ready->reason, "DependencyNotReady") == 0 &&
             link->trouble == KSETTLE_STATE_PROGRESSING)
        ksettle__link_set(link, KSETTLE__LINK_BEHIND, link->trouble, "%s; %s", link->why,
                          ready->message);
    else if (from->is_absent && is_false(ready))
        ksettle__link_set(link, KSETTLE__LINK_BEHIND, KSETTLE_STATE_DEGRADED, "%s", ready->message);
}

static void set_applying(ksettle__link *link)
{
    const ksettle_condition *ready = condition_of(link, "Ready");
    const char *step = condition_of(link, "Reconciling")->message;
    if (strcmp(ready->reason, "DependencyNotReady") == 0)
        KSETTLE__AWAIT(link, "%s", ready->message);
    else
        ksettle__link_set(link, KSETTLE__LINK_APPLYING, KSETTLE_STATE_PROGRESSING, "%s",
                          is_false(ready) ? ready->message
                                          : ksettle__text_or(step, "it is being applied"));
}

/* A build also fails for want of a ConfigMap or a key, which may come. */
static bool cannot_build(const ksettle_condition *ready)
{
    if (strcmp(ready->reason, "BuildFailed") == 0)
        return !strstr(ready->message, "substitute from") && !strstr(ready->message, "decrypt");
    return strcmp(ready->reason, "ArtifactFailed") == 0 && strstr(ready->message, "path not found");
}

/* The history is written a moment after the conditions. */
static span kustomization_span(const ksettle__link *link)
{
    const ksettle_condition *ready = condition_of(link, "Ready");
    const json_t *last = json_array_get(ksettle__json_at(link->json, "status.history"), 0);
    const int64_t ended = ksettle__json_time_at(last, "lastReconciled");
    uint32_t took_ms = 0;
    ksettle__duration_parse(ksettle__json_text_at(last, "lastReconciledDuration"), &took_ms);
    span recorded = {ended - (took_ms + 999) / 1000, ended};
    if (last && !is_false(ready))
        recorded.ended = KSETTLE__MAX(ended, ready->last_transition_time);
    return recorded;
}

static void assess_kustomization(ksettle__link *link)
{
    const ksettle_condition *ready = condition_of(link, "Ready");
    const char *step = condition_of(link, "Reconciling")->message;
    const char *applied = ksettle__json_text_at(link->json, "status.lastAppliedRevision");
    const char *tried = ksettle__json_text_at(link->json, "status.lastAttemptedRevision");
    const supply from = find_supply(link);
    const json_t *inputs = watch_inputs(link, "spec.postBuild.substituteFrom");
    tried = ksettle__text_or(tried, applied);
    /* One that fails to fetch its path has not recorded the attempt. */
    if (is_false(ready) && *artifact_of(from.source) && strstr(step, artifact_of(from.source)))
        tried = artifact_of(from.source);

    const bool is_checking = strcmp(ready->reason, "HealthCheckFailed") == 0 ||
                             (!is_false(ready) && is_at_step(link, "Running health checks"));
    attempt last = {tried, tried, *tried && strcmp(tried, artifact_of(from.source)) == 0,
                    .is_pending = !is_checking && strcmp(tried, applied) != 0};
    const char *origin = ksettle__json_text_at(link->json, "status.lastAppliedOriginRevision");
    if (from.source && last.has_artifact)
        last.commit = commit_of(from.source);
    else if (*origin && strcmp(tried, applied) == 0)
        last.commit = origin;
    if (waits_for_artifact(link, &from, last) || waits_for_spec(link) ||
        waits_for_inputs(link, inputs, kustomization_span(link))) {
        explain_delay(link, &from);
    } else if (link->chain->commit && cannot_build(ready) && !has_request(link) &&
               !link->chain->later) {
        ksettle__link_set(link, KSETTLE__LINK_BEHIND, KSETTLE_STATE_FAILED, "%s", ready->message);
    } else if (is_checking) {
        ksettle__link_set(link, KSETTLE__LINK_CURRENT, KSETTLE_STATE_PROGRESSING, "%s",
                          is_false(ready) ? ready->message
                                          : "it is applied, and Flux is checking its health");
    } else if (!is_true(ready) || strcmp(tried, applied) != 0) {
        set_applying(link);
    }
}

/* As for want of values. Ready otherwise repeats the condition of Helm's latest action. */
static bool fails_before_helm(const ksettle__link *link)
{
    const ksettle_condition *ready = condition_of(link, "Ready");
    for (const char *const *type = KSETTLE_LIST("Released", "Remediated", "TestSuccess"); *type;
         type++) {
        const ksettle_condition *action = ksettle_object_condition(link->object, *type);
        if (action && strcmp(action->reason, ready->reason) == 0)
            return false;
    }
    return is_false(ready);
}

static void assess_helm_release(ksettle__link *link)
{
    const json_t *status = json_object_get(link->json, "status");
    const json_t *snapshot = newest_snapshot(link->json);
    const char *released = ksettle__json_text_at(snapshot, "chartVersion");
    const char *tried =
        ksettle__text_or(ksettle__json_text_at(status, "lastAttemptedRevision"), released);
    const char *digest = ksettle__json_text_at(status, "lastAttemptedRevisionDigest");
    const char *values = ksettle__json_text_at(status, "lastAttemptedConfigDigest");
    const json_t *generation = json_object_get(status, "lastAttemptedGeneration");
    char hash[KSETTLE__HASH_SIZE];
    const supply from = find_supply(link);
    const json_t *inputs = watch_inputs(link, "spec.valuesFrom");

    /* What follows the + of a version is a commit, unless it is a digest or was written in Git. */
    const bool is_own_version =
        from.origin && from.origin->has_commits &&
        !ksettle__json_text_is(link->json, "spec.chart.spec.reconcileStrategy", "Revision");
    attempt last = {tried, "",
                    .has_artifact = *tried && strcmp(tried, artifact_of(from.source)) == 0};
    if (*digest)
        last.has_artifact = strstr(artifact_of(from.source), digest);
    else if (!is_own_version && strchr(tried, '+') && *ksettle__revision_hash(tried, hash))
        last.commit = tried;
    const span upgrade = {ksettle__json_time_at(snapshot, "lastDeployed") - 1,
                          condition_of(link, "Released")->last_transition_time};
    if (waits_for_artifact(link, &from, last) || waits_for_spec(link) ||
        waits_for_inputs(link, inputs, upgrade)) {
        explain_delay(link, &from);
    } else if (generation &&
               json_integer_value(generation) < ksettle_object_generation(link->object) &&
               !fails_before_helm(link)) {
        /* Conditions name the latest generation even when they tell of an earlier one's upgrade. */
        KSETTLE__AWAIT(link, "Helm has not been run on its spec yet");
        explain_delay(link, &from);
    } else if (!is_true(condition_of(link, "Ready")) || is_at_step(link, "") ||
               !ksettle__json_text_is(snapshot, "status", "deployed") ||
               strcmp(released, tried) != 0 ||
               !ksettle__json_text_is(snapshot, "configDigest", values)) {
        set_applying(link);
    }
}

const ksettle__link_kind ksettle__flux_kinds[] = {
    {"kustomize.toolkit.fluxcd.io", "Kustomization", KSETTLE__APPLIES, false, list_kustomization,
     assess_kustomization},
    {"helm.toolkit.fluxcd.io", "HelmRelease", KSETTLE__APPLIES, false, list_helm_release,
     assess_helm_release},
    {SOURCE_GROUP, "GitRepository", KSETTLE__FETCHES, false, list_source, assess_source},
    {SOURCE_GROUP, "OCIRepository", KSETTLE__FETCHES, false, list_source, assess_source},
    {SOURCE_GROUP, "Bucket", KSETTLE__FETCHES, false, list_source, assess_source},
    {SOURCE_GROUP, "ExternalArtifact", KSETTLE__FETCHES, false, list_source, assess_source},
    {SOURCE_GROUP, "HelmRepository", KSETTLE__FETCHES, false, list_source, assess_source},
    {SOURCE_GROUP, "HelmChart", KSETTLE__FETCHES, false, list_source, assess_source},
    {0},
};
