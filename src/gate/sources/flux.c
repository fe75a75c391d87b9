/* Flux's Kustomization, which lists its objects, and its HelmRelease, which leaves that to Helm. */
#include "base/error.h"
#include "base/text.h"
#include "gate/sources/parent_kind.h"

#include <stdlib.h>
#include <string.h>

static void check_remote(const json_t *parent, ksettle__children *children)
{
    const json_t *config = ksettle__json_at(parent, "spec.kubeConfig");
    if (!json_is_object(config))
        return;
    const char *holder = "secret";
    const char *name = ksettle__json_text_at(config, "secretRef.name");
    if (!*name) {
        holder = "configmap";
        name = ksettle__json_text_at(config, "configMapRef.name");
    }
    children->place = KSETTLE__CHILDREN_REMOTE;
    ksettle__text_format(children->cluster, sizeof children->cluster, "the cluster of %s/%s",
                         holder, name);
}

/* Cuts `text` at its last underscore, and gives what followed; NULL if it has none. */
static const char *cut_last_field(char *text)
{
    char *underscore = strrchr(text, '_');
    if (!underscore)
        return NULL;
    *underscore = '\0';
    return underscore + 1;
}

/* The name of a Role or a binding may hold colons, which an ID spells as two underscores. */
static void restore_colons(char *name)
{
    char *out = name;
    for (const char *in = name; *in; in++) {
        if (in[0] == '_' && in[1] == '_') {
            *out++ = ':';
            in++;
        } else {
            *out++ = *in;
        }
    }
    *out = '\0';
}

/* An ID is NAMESPACE_NAME_GROUP_KIND, and only the name can hold underscores. */
static bool split_id(char *id, ksettle__object_name *name)
{
    name->kind = cut_last_field(id);
    name->group = cut_last_field(id);
    char *underscore = strchr(id, '_');
    if (!underscore)
        return false;
    *underscore = '\0';
    restore_colons(underscore + 1);
    name->ns = id;
    name->name = underscore + 1;
    return true;
}

static int add_entry(json_t *names, const json_t *entry, ksettle_error **error)
{
    char *id = strdup(ksettle__json_text_at(entry, "id"));
    if (!id)
        return KSETTLE__NOMEM(error);
    ksettle__object_name name = {.version = ksettle__json_text_at(entry, "v")};
    int rc;
    if (split_id(id, &name))
        rc = ksettle__names_add(names, &name, error);
    else
        rc = KSETTLE__FAIL(error, KSETTLE_EPROTO,
                           "the id of entry %zu is not NAMESPACE_NAME_GROUP_KIND",
                           json_array_size(names) + 1);
    free(id);
    return rc;
}

static int kustomization_children(const json_t *parent, ksettle__children *children,
                                  ksettle_error **error)
{
    const json_t *entries = ksettle__json_at(parent, "status.inventory.entries");
    if (entries && !json_is_array(entries) && !json_is_null(entries))
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "status.inventory.entries is not a list");
    if (json_is_object(ksettle__json_at(parent, "status.inventory")))
        children->place = KSETTLE__CHILDREN_LISTED;
    check_remote(parent, children);
    int rc = 0;
    for (size_t i = 0; !rc && i < json_array_size(entries); i++)
        rc = add_entry(children->objects, json_array_get(entries, i), error);
    return rc;
}

/* For an OCI source the revision is the artifact's digest, and the commit is its origin. */
static ksettle__commit_state kustomization_commit(const json_t *parent, const char *commit,
                                                  char *applied, size_t applied_size)
{
    const char *revision = ksettle__json_text_at(parent, "status.lastAppliedRevision");
    const char *origin = ksettle__json_text_at(parent, "status.lastAppliedOriginRevision");
    ksettle__text_format(applied, applied_size, "%s", *origin ? origin : revision);
    if (ksettle__revision_is(revision, commit) || ksettle__revision_is(origin, commit))
        return KSETTLE__COMMIT_APPLIED;
    if (ksettle__revision_is(ksettle__json_text_at(parent, "status.lastAttemptedRevision"), commit))
        return KSETTLE__COMMIT_TRIED;
    return KSETTLE__COMMIT_AWAITED;
}

static bool kustomization_has_commits(const json_t *parent)
{
    (void)parent;
    return true;
}

/* A Flux object has one source, in its own namespace unless the reference names another. */
static bool describe_source(const json_t *parent, const char *path, char *source, size_t size)
{
    const json_t *reference = ksettle__json_at(parent, path);
    const char *ns = ksettle__json_text_at(reference, "namespace");
    if (!*ns)
        ns = ksettle__json_text_at(parent, "metadata.namespace");
    ksettle__text_format(source, size, "%s/%s/%s", ksettle__json_text_at(reference, "kind"), ns,
                         ksettle__json_text_at(reference, "name"));
    return json_is_object(reference);
}

static bool kustomization_source_at(const json_t *parent, size_t index, char *source, size_t size)
{
    return index == 0 && describe_source(parent, "spec.sourceRef", source, size);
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

static const char *storage_namespace(const json_t *parent)
{
    const char *ns = ksettle__json_text_at(parent, "status.storageNamespace");
    if (!*ns)
        ns = ksettle__json_text_at(parent, "spec.storageNamespace");
    if (!*ns)
        ns = ksettle__json_text_at(parent, "metadata.namespace");
    return ns;
}

static int helm_release_children(const json_t *parent, ksettle__children *children,
                                 ksettle_error **error)
{
    check_remote(parent, children);
    const json_t *snapshot = newest_snapshot(parent);
    if (!snapshot || children->place == KSETTLE__CHILDREN_REMOTE ||
        strcmp(ksettle__json_text_at(snapshot, "status"), "uninstalled") == 0)
        return 0;

    const char *name = ksettle__json_text_at(snapshot, "name");
    const json_int_t version = version_of(snapshot);
    if (!*name || version < 1 || version > INT32_MAX)
        return KSETTLE__FAIL(error, KSETTLE_EPROTO,
                             "status.history does not give a release's name and version");
    children->place = KSETTLE__CHILDREN_IN_HELM;
    children->helm.revision = (uint32_t)version;
    ksettle__text_format(children->helm.name, sizeof children->helm.name, "%s", name);
    ksettle__text_format(children->helm.ns, sizeof children->helm.ns, "%s",
                         storage_namespace(parent));
    return 0;
}

/* Only then does each commit make a release, with 12 of its digits in the chart's version. */
static bool follows_revisions(const json_t *parent)
{
    const char *strategy = ksettle__json_text_at(parent, "spec.chart.spec.reconcileStrategy");
    return strcmp(strategy, "Revision") == 0;
}

/* A pipeline may also have put the commit into the version of the chart that it published. */
static bool helm_release_has_commits(const json_t *parent)
{
    return follows_revisions(parent) ||
           strchr(ksettle__json_text_at(newest_snapshot(parent), "chartVersion"), '+');
}

static bool helm_release_source_at(const json_t *parent, size_t index, char *source, size_t size)
{
    return index == 0 && follows_revisions(parent) &&
           describe_source(parent, "spec.chart.spec.sourceRef", source, size);
}

static ksettle__commit_state helm_release_commit(const json_t *parent, const char *commit,
                                                 char *applied, size_t applied_size)
{
    const json_t *snapshot = newest_snapshot(parent);
    const char *version = ksettle__json_text_at(snapshot, "chartVersion");
    if (strcmp(ksettle__json_text_at(snapshot, "status"), "deployed") == 0) {
        ksettle__text_format(applied, applied_size, "%s", version);
        if (ksettle__revision_is(version, commit))
            return KSETTLE__COMMIT_APPLIED;
    }
    if (ksettle__revision_is(ksettle__json_text_at(parent, "status.lastAttemptedRevision"), commit))
        return KSETTLE__COMMIT_TRIED;
    return KSETTLE__COMMIT_AWAITED;
}

const ksettle__parent_kind ksettle__flux_kustomization = {
    .group = "kustomize.toolkit.fluxcd.io",
    .kind = "Kustomization",
    .children = kustomization_children,
    .commit = kustomization_commit,
    .has_commits = kustomization_has_commits,
    .source_at = kustomization_source_at,
};

const ksettle__parent_kind ksettle__flux_helm_release = {
    .group = "helm.toolkit.fluxcd.io",
    .kind = "HelmRelease",
    .children = helm_release_children,
    .commit = helm_release_commit,
    .has_commits = helm_release_has_commits,
    .source_at = helm_release_source_at,
};
