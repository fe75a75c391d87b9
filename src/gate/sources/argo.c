/* Argo CD's Application. */
#include "base/error.h"
#include "base/text.h"
#include "gate/sources/parent_kind.h"

#include <string.h>

#define LOCAL_SERVER "https://kubernetes.default.svc"
#define LOCAL_NAME "in-cluster"

static bool text_is(const json_t *object, const char *path, const char *text)
{
    return strcmp(ksettle__json_text_at(object, path), text) == 0;
}

static bool is_local_server(const char *server)
{
    if (!ksettle__text_starts_with(server, LOCAL_SERVER))
        return false;
    const char *rest = server + strlen(LOCAL_SERVER);
    return !*rest || strchr(":/", *rest) || ksettle__text_starts_with(rest, ".cluster.local");
}

static void check_remote(const json_t *parent, ksettle__children *children)
{
    const char *cluster = ksettle__json_text_at(parent, "spec.destination.server");
    if (is_local_server(cluster))
        return;
    if (!*cluster)
        cluster = ksettle__json_text_at(parent, "spec.destination.name");
    if (!*cluster || strcmp(cluster, LOCAL_NAME) == 0)
        return;
    const char *user_end = strrchr(cluster, '@');
    if (user_end && strstr(cluster, "://"))
        cluster = user_end + 1; /* a URL may hold a password */
    children->place = KSETTLE__CHILDREN_REMOTE;
    ksettle__text_format(children->cluster, sizeof children->cluster, "the cluster %s", cluster);
}

/*
 * Hooks come and go, and what awaits pruning is no longer part of the application. A resource with
 * the Skip hook is not marked as a hook, but like all that Argo CD leaves alone has no sync status.
 */
static bool is_left_alone(const json_t *resource)
{
    return json_is_true(json_object_get(resource, "hook")) ||
           json_is_true(json_object_get(resource, "requiresPruning")) ||
           text_is(resource, "status", "");
}

static int application_children(const json_t *parent, ksettle__children *children,
                                ksettle_error **error)
{
    const json_t *resources = ksettle__json_at(parent, "status.resources");
    if (resources && !json_is_array(resources) && !json_is_null(resources))
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "status.resources is not a list");

    /* An empty list is left out of the status, so only a finished comparison vouches for one. */
    if (json_array_size(resources) > 0 || text_is(parent, "status.sync.status", "Synced"))
        children->place = KSETTLE__CHILDREN_LISTED;
    check_remote(parent, children);

    int rc = 0;
    for (size_t i = 0; !rc && i < json_array_size(resources); i++) {
        const json_t *resource = json_array_get(resources, i);
        const ksettle__object_name name = {
            .group = ksettle__json_text_at(resource, "group"),
            .version = ksettle__json_text_at(resource, "version"),
            .kind = ksettle__json_text_at(resource, "kind"),
            .ns = ksettle__json_text_at(resource, "namespace"),
            .name = ksettle__json_text_at(resource, "name"),
        };
        const bool is_damaged = !*name.name;
        if (is_damaged || !is_left_alone(resource))
            rc = ksettle__names_add(children->objects, &name, error);
    }
    return rc;
}

/* An application with several sources has a revision for each. */
static bool has_revision(const json_t *holder, const char *commit)
{
    const json_t *revisions = json_object_get(holder, "revisions");
    for (size_t i = 0; i < json_array_size(revisions); i++) {
        const char *revision = json_string_value(json_array_get(revisions, i));
        if (revision && ksettle__revision_is(revision, commit))
            return true;
    }
    return ksettle__revision_is(ksettle__json_text_at(holder, "revision"), commit);
}

static void describe_revisions(const json_t *holder, char *out, size_t size)
{
    const json_t *revisions = json_object_get(holder, "revisions");
    if (json_array_size(revisions) == 0)
        ksettle__text_format(out, size, "%s", ksettle__json_text_at(holder, "revision"));
    for (size_t i = 0; i < json_array_size(revisions); i++) {
        const char *revision = json_string_value(json_array_get(revisions, i));
        const size_t used = strlen(out);
        if (revision)
            ksettle__text_format(out + used, size - used, "%s%s", used ? ", " : "", revision);
    }
}

/*
 * status.sync names what was last compared, which need not have been applied. A commit that changes
 * nothing is Synced with no operation, and one that drifted after its operation is OutOfSync.
 */
static ksettle__commit_state application_commit(const json_t *parent, const char *commit,
                                                char *applied, size_t applied_size)
{
    const json_t *sync = ksettle__json_at(parent, "status.sync");
    const json_t *operation = ksettle__json_at(parent, "status.operationState");
    const json_t *result = json_object_get(operation, "syncResult");
    const bool synced = text_is(sync, "status", "Synced");
    const bool succeeded = text_is(operation, "phase", "Succeeded");
    if (synced)
        describe_revisions(sync, applied, applied_size);
    else if (succeeded)
        describe_revisions(result, applied, applied_size);

    const bool operated = has_revision(result, commit);
    if (operated && !succeeded)
        return KSETTLE__COMMIT_TRIED;
    if (!has_revision(sync, commit) || (!synced && !operated))
        return KSETTLE__COMMIT_AWAITED;
    if (text_is(operation, "phase", "Running") || text_is(operation, "phase", "Terminating"))
        return KSETTLE__COMMIT_TRIED;
    return KSETTLE__COMMIT_APPLIED;
}

static const json_t *source_at(const json_t *parent, size_t index)
{
    const json_t *sources = ksettle__json_at(parent, "spec.sources");
    if (json_array_size(sources) > 0 || index > 0)
        return json_array_get(sources, index);
    return ksettle__json_at(parent, "spec.source");
}

/* The revision of a chart from a Helm repository is its version. */
static bool application_has_commits(const json_t *parent)
{
    size_t charts = 0;
    while (json_object_get(source_at(parent, charts), "chart"))
        charts++;
    return charts == 0 || source_at(parent, charts);
}

static bool application_source_at(const json_t *parent, size_t index, char *text, size_t size)
{
    const json_t *source = source_at(parent, index);
    const char *url = ksettle__json_text_at(source, "repoURL");
    const char *target = ksettle__json_text_at(source, "targetRevision");
    size_t length = strlen(url);
    if (length > strlen(".git") && strcmp(url + length - strlen(".git"), ".git") == 0)
        length -= strlen(".git");
    *text = '\0';
    if (*url && !json_object_get(source, "chart"))
        ksettle__text_format(text, size, "%s %.*s", *target ? target : "HEAD", (int)length, url);
    return source;
}

const ksettle__parent_kind ksettle__argo_application = {
    .group = "argoproj.io",
    .kind = "Application",
    .children = application_children,
    .commit = application_commit,
    .has_commits = application_has_commits,
    .source_at = application_source_at,
};
