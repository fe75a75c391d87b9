/* The part of releases.h that puts a release on the cluster. */
#include "support/cluster.h"
#include "support/loop.h"
#include "support/node.h"
#include "support/releases.h"
#include "support/scratch.h"

#include <ctype.h>
#include <string.h>

#define SELECTOR "selector: {matchLabels: {app: app}}, "

static const struct {
    const char *name;
    const char *api_version;
    const char *spec;
} kinds[] = {
    [RELEASE_DEPLOYMENT] = {"Deployment", "apps/v1", SELECTOR},
    [RELEASE_STATEFUL_SET] = {"StatefulSet", "apps/v1", SELECTOR},
    [RELEASE_DAEMON_SET] = {"DaemonSet", "apps/v1", SELECTOR},
    [RELEASE_JOB] = {"Job", "batch/v1", ""},
    [RELEASE_POD] = {"Pod", "v1", ""},
};

/* `kind` ends at a line break, if it has one. */
static const char *plural_of(const char *kind)
{
    char *plural = scratch_keep(strdup(textf("%.*ss", (int)strcspn(kind, "\n"), kind)));
    for (char *letter = plural; *letter; letter++)
        *letter = (char)tolower(*letter);
    return plural;
}

static void create(const release_copy *copy, const char *object)
{
    cluster_request("POST", textf("%s\napiVersion: v1", object), "/api/v1/namespaces/%s/%s",
                    copy->ns, plural_of(object + strlen("kind: ")));
}

static bool list_has(const release_copy *copy, const char *resource, const char *text)
{
    return strstr(cluster_request("GET", NULL, "/api/v1/namespaces/%s/%s", copy->ns, resource),
                  text);
}

release_copy release_prepare(const release *self, const char *prefix)
{
    /* The release's name is left out, as it could be mistaken for evidence in a tool's output. */
    const release_copy copy = {
        self, textf("%s-%s-%td", cluster_namespace(), prefix, self - releases), now_ms()};
    cluster_request("POST", textf("metadata: {name: %s, labels: {run: '%s'}}", copy.ns, node_run()),
                    "/api/v1/namespaces");
    wait_until(list_has(&copy, "serviceaccounts", "\"default\"") &&
               list_has(&copy, "configmaps", "kube-root-ca.crt"));
    if (self->prepared)
        create(&copy, self->prepared);
    if (self->prepared && strstr(self->prepared, "ResourceQuota"))
        wait_until(list_has(&copy, "resourcequotas", "\"used\""));
    return copy;
}

const char *release_manifest(const release *self, bool earlier)
{
    const char *spec =
        textf("terminationGracePeriodSeconds: 2, %s", earlier ? self->earlier_pod : self->pod);
    if (self->kind != RELEASE_POD)
        spec =
            textf("%stemplate: {metadata: {labels: {app: app}, finalizers: [%s]}, spec: {%s}}, %s",
                  kinds[self->kind].spec, self->finalizer ? self->finalizer : "", spec,
                  self->spec ? self->spec : "");
    return textf("apiVersion: %s\nkind: %s\nmetadata: {name: app}\nspec: {%s}\n",
                 kinds[self->kind].api_version, kinds[self->kind].name, spec);
}

const char *release_target(const release *self)
{
    return textf("%s/app", plural_of(kinds[self->kind].name));
}

void release_apply(const release_copy *copy, bool earlier)
{
    const release *self = copy->release;
    cluster_request("APPLY", release_manifest(self, earlier), "/%s/%s/namespaces/%s/%s",
                    self->kind == RELEASE_POD ? "api" : "apis", kinds[self->kind].api_version,
                    copy->ns, release_target(self));
}

bool release_has_ready_pod(const release_copy *copy)
{
    return list_has(copy, "pods", "\"ready\":true");
}

void release_tend(release_copy *copy)
{
    if (copy->is_tended)
        return;
    if (copy->release->late && list_has(copy, "events", "not found")) {
        create(copy, copy->release->late);
        copy->is_tended = true;
    } else if (copy->release->runs_out && release_has_ready_pod(copy)) {
        const unsigned seconds = (unsigned)((now_ms() - copy->prepared_ms) / 1000) + 20;
        cluster_request("PATCH", textf("{\"spec\":{\"activeDeadlineSeconds\":%u}}", seconds),
                        "/apis/batch/v1/namespaces/%s/jobs/app", copy->ns);
        copy->is_tended = true;
    }
}

bool release_is_explained(const release *self, const char *output)
{
    return strstr(output, self->evidence[0]) &&
           (!self->evidence[1] || strstr(output, self->evidence[1]));
}

void release_remove(const release_copy *copy)
{
    if (copy->release->finalizer) {
        kubectl("-n %s delete %s --cascade=orphan", copy->ns, release_target(copy->release));
        kubectl("-n %s patch pod app-0 --type=merge -p '{\"metadata\":{\"finalizers\":null}}'",
                copy->ns);
    }
    cluster_request("DELETE", NULL, "/api/v1/namespaces/%s", copy->ns);
}
