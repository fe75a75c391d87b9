"""Each case deploys v1, makes a commit, and starts the gate before any controller has heard of it."""

import time
from datetime import datetime
from typing import Any, Callable

from rig import Case, Files, Json
from server import ADDRESS

CASES: dict[str, Callable[[Case], None]] = {}
QUICKLY = ["--fail-after", "15s"]
CRASH_LOG = "cannot open the ledger"


def case(function: Callable[[Case], None]) -> Callable[[Case], None]:
    CASES[function.__name__.replace("_", "-")] = function
    return function


def template(version: str, script: str = "", image: str = "busybox:test", **spec: Any) -> Json:
    """The version "crash" crashes, and "slow" takes its time to be ready."""
    script = script or (f"case $VERSION in crash) echo {CRASH_LOG}; exit 1;; slow) sleep 25;; esac; "
                        "exec httpd -f -p 8080")
    container = {"name": "app", "image": image, "command": ["sh", "-c", script],
                 "env": [{"name": "VERSION", "value": version}],
                 "readinessProbe": {"tcpSocket": {"port": 8080}, "periodSeconds": 2}}
    return {"metadata": {"labels": {"app": "web"}},
            "spec": {"containers": [container], "terminationGracePeriodSeconds": 1, **spec}}


def web(c: Case, version: str, **spec: Any) -> Json:
    return c.object("Deployment", "web",
                    spec={"selector": {"matchLabels": {"app": "web"}}, "template": template(version), **spec})


def job(script: str) -> Json:
    return {"backoffLimit": 0, "template": {"spec": template("", script, restartPolicy="Never")["spec"]}}


def chart(c: Case, number: str, version: str, *more: Json) -> Files:
    return {"chart/Chart.yaml": f"apiVersion: v2\nname: chart\nversion: {number}\n",
            "chart/values.yaml": f"version: {version}\n",
            "chart/templates/web.yaml": [web(c, "{{ .Values.version }}"), *more]}


# Flux.


def git_repository(c: Case, name: str, repository: str = "", **ref: str) -> Json:
    return c.object("GitRepository", name,
                    spec={"interval": "10m", "url": c.url(repository), "ref": ref or {"branch": "main"}})


def kustomization(c: Case, name: str, source: str = "fleet", **spec: Any) -> Json:
    return c.object("Kustomization", name, spec={"interval": "10m", "path": name, "prune": True,
                                                 "sourceRef": {"kind": "GitRepository", "name": source}, **spec})


def helm_release(c: Case, **spec: Any) -> Json:
    if "chartRef" not in spec:
        spec.setdefault("chart", {"spec": {"chart": "chart", "sourceRef": {"kind": "GitRepository", "name": "fleet"}}})
    return c.object("HelmRelease", "web", spec={"interval": "10m", **spec})


def flux_deploys(c: Case, files: Files, settles: bool = True, **spec: Any) -> None:
    c.commit(files)
    c.apply(git_repository(c, "fleet"), kustomization(c, "root", **spec))
    if settles:
        c.start("kustomization/root", "--children")
        c.ends(0)


def flux_releases(c: Case, files: Files, *flags: str) -> str:
    commit = c.commit(files)
    c.start("kustomization/root", *flags, commit=commit)
    c.shows("waiting for commit")
    c.refresh("GitRepository", "fleet")
    return commit


@case
def flux_oci_tag(c: Case) -> None:
    def files(tag: str) -> Files:
        layer = {"mediaType": "application/vnd.cncf.helm.chart.content.v1.tar+gzip", "operation": "copy"}
        source = c.object("OCIRepository", "chart", spec={"interval": "10m", "url": f"oci://{ADDRESS}/{c.ns}",
                                                          "insecure": True, "ref": {"tag": tag}, "layerSelector": layer})
        return {"root/all.yaml": [source, helm_release(c, chartRef={"kind": "OCIRepository", "name": "chart"})]}

    c.publish_chart("1.0.0", chart(c, "1.0.0", "v1"))
    c.publish_chart("2.0.0", chart(c, "2.0.0", "v2"))
    flux_deploys(c, files("1.0.0"))
    c.start("helmrelease/web", commit="0123abc")
    c.ends(2, "can never be met")
    flux_releases(c, files("2.0.0"))
    c.passes_with("v2")


def tenant(c: Case, tag: str) -> Files:
    c.commit({"tenant/web.yaml": [web(c, tag)]}, "-tenant", tag)
    return {"root/all.yaml": [git_repository(c, "tenant", "-tenant", tag=tag), kustomization(c, "tenant", "tenant")]}


@case
def flux_tenant_tag(c: Case) -> None:
    flux_deploys(c, tenant(c, "v1"))
    flux_releases(c, tenant(c, "v2"))
    c.passes_with("v2")


@case
def flux_untouched(c: Case) -> None:
    flux_deploys(c, {**tenant(c, "v1"), "root/helm.yaml": [helm_release(c)],
                     "chart/Chart.yaml": chart(c, "1.0.0", "")["chart/Chart.yaml"],
                     "chart/templates/all.yaml": [c.object("ConfigMap", "settings")]})
    flux_releases(c, {"README": "text"}, "--timeout", "60s")
    c.passes_with("v1")


@case
def flux_chart_in_git(c: Case) -> None:
    flux_deploys(c, {"root/all.yaml": [helm_release(c)], **chart(c, "1.0.0", "v1")})
    flux_releases(c, chart(c, "2.0.0", "v2"))
    c.passes_with("v2")


def flux_changes_values(c: Case) -> str:
    def values(version: str) -> Files:
        return {"root/values.yaml": [c.object("ConfigMap", "values", data={"values.yaml": f"version: {version}"})]}

    release = helm_release(c, valuesFrom=[{"kind": "ConfigMap", "name": "values"}])
    flux_deploys(c, {"root/all.yaml": [release], **values("v1"), **chart(c, "1.0.0", "v0")})
    commit = flux_releases(c, values("v2"))
    c.shows("has not read ConfigMap values")
    # A replay that starts late orders this write and Helm's by their times, which are whole seconds.
    written = max(datetime.strptime(entry["time"], "%Y-%m-%dT%H:%M:%S%z").timestamp()
                  for entry in c.get("ConfigMap", "values", "metadata.managedFields"))
    c.until("a second that cannot be taken for that of the write", lambda: time.time() >= written + 2)
    return commit


@case
def flux_values_from(c: Case) -> None:
    flux_changes_values(c)
    c.refresh("HelmRelease", "web")
    c.passes_with("v2")


@case
def flux_values_labelled(c: Case) -> None:
    commit = flux_changes_values(c)
    c.patch("HelmRelease", "web", {"metadata": {"labels": {"team": "shop"}}})
    c.start("kustomization/root", commit=commit)
    c.shows("may not have read ConfigMap values")
    c.refresh("HelmRelease", "web")
    c.passes_with("v2")


@case
def flux_substitute_from(c: Case) -> None:
    def values(version: str) -> Files:
        return {"root/values.yaml": [c.object("ConfigMap", "values", data={"version": version})]}

    apps = kustomization(c, "apps", interval="20s",
                         postBuild={"substituteFrom": [{"kind": "ConfigMap", "name": "values"}]})
    flux_deploys(c, {"root/all.yaml": [apps], "apps/web.yaml": [web(c, "${version}")], **values("v1")})
    flux_releases(c, values("v2"))
    c.passes_with("v2")


@case
def flux_second_source(c: Case) -> None:
    flux_deploys(c, {"root/all.yaml": [git_repository(c, "again"), kustomization(c, "apps", "again")],
                     "apps/web.yaml": [web(c, "v1")]})
    flux_releases(c, {"apps/web.yaml": [web(c, "v2")]})
    c.shows("kustomization/root ready")
    c.refresh("GitRepository", "again")
    c.passes_with("v2")


@case
def flux_named_child(c: Case) -> None:
    """Only the root can give the target its new path, and the root's own health never comes."""
    flux_deploys(c, {"root/all.yaml": [kustomization(c, "apps")], "apps/web.yaml": [web(c, "v1")]}, wait=True)
    c.patch("Kustomization", "root", {"spec": {"suspend": True}})
    sibling = kustomization(c, "broken")
    commit = c.commit({"root/all.yaml": [kustomization(c, "apps", path="next"), sibling], "next/web.yaml": [web(c, "v2")]})
    c.start("kustomization/apps", commit=commit)
    c.refresh("GitRepository", "fleet")
    c.until_says("Kustomization", "apps", "status.lastAppliedRevision", commit)
    c.shows("/root: waiting for commit")
    c.patch("Kustomization", "root", {"spec": {"suspend": False}})
    c.passes_with("v2")


@case
def flux_mends_deployment(c: Case) -> None:
    flux_deploys(c, {"root/all.yaml": [kustomization(c, "apps", wait=True)],
                     "apps/web.yaml": [web(c, "crash", progressDeadlineSeconds=5)]}, settles=False)
    c.until_says("Kustomization", "apps", "status.conditions", "HealthCheckFailed")
    flux_releases(c, {"apps/web.yaml": [web(c, "v2")]})
    c.passes_with("v2")


@case
def flux_mends_stalled(c: Case) -> None:
    flux_deploys(c, {"root/all.yaml": [helm_release(c, timeout="5s")], **chart(c, "1.0.0", "crash")}, settles=False)
    c.until_says("HelmRelease", "web", "status.conditions", "Stalled")
    flux_releases(c, {"root/all.yaml": [helm_release(c)], **chart(c, "2.0.0", "v2")})
    c.passes_with("v2")


@case
def flux_crash_under_wait(c: Case) -> None:
    flux_deploys(c, {"root/web.yaml": [web(c, "v1")]}, wait=True)
    flux_releases(c, {"root/web.yaml": [web(c, "crash")]}, *QUICKLY)
    c.fails_by_pods(CRASH_LOG)


@case
def flux_bad_yaml(c: Case) -> None:
    flux_deploys(c, {"root/web.yaml": [web(c, "v1")]})
    flux_releases(c, {"root/web.yaml": "kind: [Deployment\n"}, "--timeout", "60s")
    c.ends(1, "web.yaml")


@case
def flux_suspended(c: Case) -> None:
    flux_deploys(c, {"root/web.yaml": [web(c, "v1")]})
    c.patch("Kustomization", "root", {"spec": {"suspend": True}})
    c.start("kustomization/root", "--on-paused", "fail", commit=c.commit({"README": "text"}))
    c.ends(1, "suspended")


@case
def flux_cannot_fetch(c: Case) -> None:
    flux_deploys(c, {"root/all.yaml": [web(c, "v1"), git_repository(c, "fleet"), kustomization(c, "root")]})
    commit = c.commit({"README": "text"})
    c.git("branch", "-m", "renamed")
    c.start("kustomization/root", *QUICKLY, commit=commit)
    c.refresh("GitRepository", "fleet")
    c.ends(1, "refs/heads/main")


@case
def flux_missing_chart(c: Case) -> None:
    def files(version: str) -> Files:
        source = c.object("HelmRepository", "charts", spec={"interval": "10m", "url": f"http://{ADDRESS}/{c.ns}"})
        spec = {"chart": "chart", "version": version, "sourceRef": {"kind": "HelmRepository", "name": "charts"}}
        return {"root/all.yaml": [source, helm_release(c, chart={"spec": spec})]}

    c.publish_chart("1.0.0", chart(c, "1.0.0", "v1"))
    flux_deploys(c, files("1.0.0"))
    flux_releases(c, files("1.1.0"))
    c.ends(1, "version matching '1.1.0'")


@case
def flux_first_install(c: Case) -> None:
    flux_deploys(c, {"root/all.yaml": [c.object("ConfigMap", "settings")]})
    flux_releases(c, {"root/all.yaml": [helm_release(c)], **chart(c, "1.0.0", "crash")}, *QUICKLY)
    c.fails_by_pods(CRASH_LOG)


@case
def flux_rollback(c: Case) -> None:
    release = helm_release(c, upgrade={"timeout": "25s", "remediation": {"remediateLastFailure": True}})
    flux_deploys(c, {"root/all.yaml": [release], **chart(c, "1.0.0", "v1")})
    flux_releases(c, chart(c, "2.0.0", "crash"))
    c.ends(1, "earlier in the wait, Deployment")
    history = c.header
    c.start("--helm=web")
    c.ends(1, "rolled back")
    c.header = history


@case
def flux_failed_hook(c: Case) -> None:
    hook = c.object("Job", "migrate", {"helm.sh/hook": "pre-upgrade"}, spec=job("echo no such table; exit 1"))
    flux_deploys(c, {"root/all.yaml": [helm_release(c)], **chart(c, "1.0.0", "v1")})
    flux_releases(c, chart(c, "2.0.0", "v2", hook))
    c.ends(1, "no such table")


@case
def flux_later_commit(c: Case) -> None:
    flux_deploys(c, {"root/web.yaml": [web(c, "v1")]})
    flux_releases(c, {"root/web.yaml": [web(c, "slow")]})
    c.shows("kustomization/root ready")
    later = c.commit({"README": "text"})
    c.refresh("GitRepository", "fleet")
    c.until_says("Kustomization", "root", "status.lastAppliedRevision", later)
    c.passes_with("slow")


@case
def flux_revert(c: Case) -> None:
    flux_deploys(c, {"root/web.yaml": [web(c, "v1")]})
    flux_releases(c, {"root/web.yaml": [web(c, "crash")]})
    c.shows("deployment/web degraded")
    c.commit({"root/web.yaml": [web(c, "v1")]})
    c.refresh("GitRepository", "fleet")
    c.ends(5)


@case
def flux_skipped_commit(c: Case) -> None:
    flux_deploys(c, {"root/web.yaml": [web(c, "v1")]})
    commit = c.commit({"root/web.yaml": [web(c, "v2")]})
    c.commit({"README": "text"})
    c.start("kustomization/root", "--git", str(c.checkout()), commit=commit)
    c.shows("waiting for commit")
    c.refresh("GitRepository", "fleet")
    c.passes_with("v2")


@case
def flux_skipped_revert(c: Case) -> None:
    flux_deploys(c, {"root/web.yaml": [web(c, "v1")]})
    commit = c.commit({"root/web.yaml": [web(c, "v2")]})
    c.revert(commit)
    c.commit({"README": "text"})
    c.start("kustomization/root", "--git", str(c.checkout()), commit=commit)
    c.shows("waiting for commit")
    c.refresh("GitRepository", "fleet")
    c.ends(5, "has reverted")


@case
def flux_source_breaks_later(c: Case) -> None:
    flux_deploys(c, {"root/web.yaml": [web(c, "v1")]})
    flux_releases(c, {"root/web.yaml": [web(c, "slow")]}, *QUICKLY)
    c.shows("kustomization/root ready")
    c.git("branch", "-m", "renamed")
    c.refresh("GitRepository", "fleet")
    c.ends(1, "refs/heads/main")


@case
def flux_blocked_dependency(c: Case) -> None:
    flux_deploys(c, {"root/all.yaml": [kustomization(c, "apps")], "apps/web.yaml": [web(c, "v1")]})
    flux_releases(c, {"root/all.yaml": [kustomization(c, "apps", dependsOn=[{"name": "database"}])],
                      "apps/web.yaml": [web(c, "v2")], "database/all.yaml": [c.object("ConfigMap", "database")]})
    c.shows("/database")
    c.apply(kustomization(c, "database"))
    c.passes_with("v2")


@case
def flux_failed_job(c: Case) -> None:
    flux_deploys(c, {"root/web.yaml": [web(c, "v1")]}, wait=True)
    flux_releases(c, {"root/job.yaml": [c.object("Job", "migrate", spec=job("echo no such table; exit 1"))]})
    c.ends(1, "no such table")


@case
def flux_requested(c: Case) -> None:
    flux_deploys(c, {"root/web.yaml": [web(c, "v1")]})
    c.refresh("Kustomization", "root")
    c.start("kustomization/root")
    c.ends(0)
    assert c.get("Kustomization", "root", "status.lastHandledReconcileAt"), "the gate passed before Flux had answered"


@case
def flux_ignored(c: Case) -> None:
    broken = c.object("Job", "broken", {"kustomize.toolkit.fluxcd.io/ssa": "Ignore"}, spec=job("exit 1"))
    c.apply(broken)
    flux_deploys(c, {"root/web.yaml": [web(c, "v1")]})
    flux_releases(c, {"root/web.yaml": [web(c, "v2"), broken]})
    c.passes_with("v2")


@case
def flux_view_role(c: Case) -> None:
    def binding(kind: str, name: str) -> Json:
        return c.object("RoleBinding", name, roleRef={"kind": kind, "name": name},
                        subjects=[{"kind": "User", "name": "nobody"}])

    groups = [f"{group}.toolkit.fluxcd.io" for group in ["source", "kustomize", "helm"]]
    rules = [{"apiGroups": groups, "resources": ["*"], "verbs": ["get", "list", "watch"]}]
    c.apply(c.object("Role", "flux-view", rules=rules), binding("Role", "flux-view"), binding("ClusterRole", "view"))
    values = c.object("Secret", "values", stringData={"values.yaml": "unused: 1"})
    release = helm_release(c, valuesFrom=[{"kind": "Secret", "name": "values"}])
    flux_deploys(c, {"root/all.yaml": [values, release], **chart(c, "1.0.0", "v1", c.object("Secret", "key"))})
    flux_releases(c, chart(c, "2.0.0", "v2", c.object("Secret", "key")), "--as", "nobody")
    c.passes_with("v2")
    c.shows("helmrelease/web: an object that it reads is left out")


# Argo CD.


def application(c: Case, path: str, sync_policy: Any = None, **source: Any) -> Json:
    return c.object("Application", f"{c.ns}-{path}", spec={
        "project": "default", "destination": {"server": "https://kubernetes.default.svc", "namespace": c.ns},
        "source": {"repoURL": c.url(), "targetRevision": "main", "path": path, **source},
        "syncPolicy": {"automated": {"prune": True}, **(sync_policy or {})}})


def argo_deploys(c: Case, files: Files, settles: bool = True, **sync_policy: Any) -> None:
    c.commit(files)
    c.apply(application(c, "root", sync_policy))
    if settles:
        c.start(f"application/{c.ns}-root", "--children")
        c.ends(0)


def argo_releases(c: Case, files: Files, *flags: str) -> None:
    c.start(f"application/{c.ns}-root", *flags, commit=c.commit(files))
    c.shows("waiting for commit")
    c.refresh("Application", f"{c.ns}-root")


def argo_child_is_late(c: Case, **source: str) -> None:
    argo_deploys(c, {"root/all.yaml": [application(c, "app", **source)], "app/web.yaml": [web(c, "v1")]})
    argo_releases(c, {"app/web.yaml": [web(c, "v2")]})
    c.shows(f"application/{c.ns}-root ready")
    c.refresh("Application", f"{c.ns}-app")
    c.passes_with("v2")


@case
def argo_head(c: Case) -> None:
    argo_child_is_late(c, targetRevision="HEAD")


@case
def argo_url_case(c: Case) -> None:
    argo_child_is_late(c, repoURL=c.url().replace("argo", "Argo"))


@case
def argo_named_child(c: Case) -> None:
    """Only the root can give the target its new values, and the root's sync never ends."""
    def files(version: str, *more: Json) -> Files:
        return {"root/all.yaml": [application(c, "chart", helm={"valuesObject": {"version": version}}), *more]}

    argo_deploys(c, {**files("v1"), **chart(c, "1.0.0", "v0")})
    sibling = c.object("Job", "endless", {"argocd.argoproj.io/hook": "PostSync"}, spec=job("sleep 600"))
    commit = c.commit(files("v2", sibling))
    c.start(f"application/{c.ns}-chart", commit=commit)
    c.refresh("Application", f"{c.ns}-chart")
    c.shows("-root: waiting for commit")
    c.refresh("Application", f"{c.ns}-root")
    c.passes_with("v2")


def argo_changes_source(c: Case, path: str, before: Json, after: Json) -> None:
    """The child's own repository has no new commit, so only its spec tells of the release."""
    argo_deploys(c, {"root/all.yaml": [application(c, path, **{"repoURL": c.url("-app"), **before})]})
    argo_releases(c, {"root/all.yaml": [application(c, path, **{"repoURL": c.url("-app"), **after})]})
    c.passes_with("v2")


@case
def argo_values(c: Case) -> None:
    c.commit(chart(c, "1.0.0", "v0"), "-app")
    argo_changes_source(c, "chart", *({"helm": {"valuesObject": {"version": each}}} for each in ["v1", "v2"]))


@case
def argo_false_value(c: Case) -> None:
    c.commit({**chart(c, "1.0.0", ""), "chart/values.yaml": "old: true\n",
              "chart/templates/web.yaml": [web(c, "{{ if .Values.old }}v1{{ else }}v2{{ end }}")]}, "-app")
    argo_changes_source(c, "chart", {}, {"helm": {"valuesObject": {"old": False}}})


@case
def argo_parameters(c: Case) -> None:
    c.commit(chart(c, "1.0.0", "v0"), "-app")
    argo_changes_source(c, "chart", *({"helm": {"parameters": [{"name": "version", "value": each}]}}
                                      for each in ["v1", "v2"]))


@case
def argo_images(c: Case) -> None:
    c.commit({"app/web.yaml": [web(c, "v2")], "app/kustomization.yaml": "resources: [web.yaml]\n"}, "-app")
    image = "docker.io/library/busybox:test"
    argo_changes_source(c, "app", {}, {"kustomize": {"images": [f"busybox={image}"]}})
    assert image in str(c.get("Deployment", "web", "spec")), "the gate passed the old image"


@case
def argo_repo_url(c: Case) -> None:
    c.commit({"app/web.yaml": [web(c, "v1")]}, "-app")
    c.commit({"app/web.yaml": [web(c, "v2")]}, "-moved")
    argo_changes_source(c, "app", {}, {"repoURL": c.url("-moved")})


def application_set(c: Case, generator: Json, made: Json) -> Json:
    return c.object("ApplicationSet", f"{c.ns}-set", spec={
        "generators": [generator], "template": {"metadata": {"name": made["metadata"]["name"]}, "spec": made["spec"]}})


@case
def argo_set_crash(c: Case) -> None:
    parent = application_set(c, {"list": {"elements": [{"name": "app"}]}}, application(c, "{{name}}"))
    argo_deploys(c, {"root/all.yaml": [parent], "app/web.yaml": [web(c, "v1")]})
    argo_releases(c, {"app/web.yaml": [web(c, "crash")]}, *QUICKLY)
    c.shows(f"application/{c.ns}-root ready")
    c.refresh("Application", f"{c.ns}-app")
    c.fails_by_pods(CRASH_LOG)


@case
def argo_set_number(c: Case) -> None:
    def files(number: int) -> Files:
        made = application(c, "{{name}}", repoURL=c.url("-app"), helm={"valuesObject": {"version": number}})
        return {"root/all.yaml": [application_set(c, {"list": {"elements": [{"name": "chart"}]}}, made)]}

    c.commit({**chart(c, "1.0.0", "0"), "chart/templates/web.yaml": [web(c, "v{{ .Values.version }}")]}, "-app")
    argo_deploys(c, files(1))
    argo_releases(c, files(2))
    c.passes_with("v2")


@case
def argo_set_git(c: Case) -> None:
    git = {"repoURL": c.url(), "revision": "main", "directories": [{"path": "app*"}], "requeueAfterSeconds": 30}
    parent = application_set(c, {"git": git}, application(c, "{{path}}"))
    argo_deploys(c, {"root/all.yaml": [parent], "app1/all.yaml": [c.object("ConfigMap", "settings")]})
    argo_releases(c, {"app2/web.yaml": [web(c, "v2")]})
    c.shows("its Git generator may not have read the commit")
    c.refresh("Application", f"{c.ns}-app1")
    c.passes_with("v2")


@case
def argo_sources_revert(c: Case) -> None:
    c.commit({"extra/all.yaml": [c.object("ConfigMap", "settings")]}, "-extra")
    c.commit({"root/web.yaml": [web(c, "v1")]})
    root = application(c, "root", {"retry": {"limit": 0}})
    root["spec"]["sources"] = [root["spec"].pop("source"), {"repoURL": c.url("-extra"), "path": "extra"}]
    settles(c, f"application/{c.ns}-root", root)
    broken = c.commit({"root/web.yaml": [web(c, "v1", replicas=-1)]})
    c.refresh("Application", f"{c.ns}-root")
    c.until_says("Application", f"{c.ns}-root", "status.operationState.phase", "Failed")
    c.start(f"application/{c.ns}-root", commit=c.revert(broken))
    c.shows("waiting for commit")
    c.refresh("Application", f"{c.ns}-root")
    c.passes_with("v1")


@case
def argo_mends(c: Case) -> None:
    argo_deploys(c, {"root/web.yaml": [web(c, "crash", progressDeadlineSeconds=5)]}, settles=False)
    c.until_says("Deployment", "web", "status.conditions", "ProgressDeadlineExceeded")
    argo_releases(c, {"root/web.yaml": [web(c, "v2")]})
    c.passes_with("v2")


@case
def argo_bad_yaml(c: Case) -> None:
    argo_deploys(c, {"root/web.yaml": [web(c, "v1")]})
    argo_releases(c, {"root/web.yaml": "apiVersion: v1\nmetadata: {}\nkind: [Deployment\n"}, "--timeout", "60s")
    c.ends(1, "web.yaml")


@case
def argo_refused_field(c: Case) -> None:
    changed = web(c, "v2", selector={"matchLabels": {"app": "other"}})
    changed["spec"]["template"]["metadata"]["labels"]["app"] = "other"
    argo_deploys(c, {"root/web.yaml": [web(c, "v1")]})
    argo_releases(c, {"root/web.yaml": [changed]}, *QUICKLY, "--timeout", "90s")
    c.ends(1, "immutable")


def hook(c: Case, script: str) -> Json:
    return c.object("Job", "migrate", {"argocd.argoproj.io/hook": "PreSync"}, spec=job(script))


@case
def argo_failed_hook(c: Case) -> None:
    argo_deploys(c, {"root/web.yaml": [web(c, "v1")]}, retry={"limit": 0})
    argo_releases(c, {"root/web.yaml": [web(c, "v2"), hook(c, "echo no such table; exit 1")]})
    c.ends(1, "no such table")


@case
def argo_second_try(c: Case) -> None:
    migrate = hook(c, "test -n \"$READY\"")
    migrate["spec"]["template"]["spec"]["containers"][0]["envFrom"] = [
        {"configMapRef": {"name": "database", "optional": True}}]
    argo_deploys(c, {"root/web.yaml": [web(c, "v1")]})
    argo_releases(c, {"root/web.yaml": [web(c, "v2"), migrate]})
    c.until_says("Application", f"{c.ns}-root", "status.operationState", "retryCount")
    c.apply(c.object("ConfigMap", "database", data={"READY": "yes"}))
    c.passes_with("v2")


@case
def argo_manual_sync(c: Case) -> None:
    argo_deploys(c, {"root/web.yaml": [web(c, "v1")]})
    c.patch("Application", f"{c.ns}-root", {"spec": {"syncPolicy": None}})
    argo_releases(c, {"root/web.yaml": [web(c, "v2")]}, "--on-paused", "fail")
    c.ends(1, "auto-sync is off")


@case
def argo_unpruned(c: Case) -> None:
    argo_deploys(c, {"root/web.yaml": [web(c, "v1"), c.object("ConfigMap", "old")]}, automated={"prune": False})
    argo_releases(c, {"root/web.yaml": [web(c, "v2")]})
    c.shows("ConfigMap old awaits pruning")
    c.shows(f"configmap/old -n {c.ns} is no longer a target")


# Argo Rollouts and Flagger.


def rollout(c: Case, *steps: Json, **spec: Any) -> Json:
    return c.object("Rollout", "web", spec={"replicas": 2, "selector": {"matchLabels": {"app": "web"}},
                                            "strategy": {"canary": {"steps": list(steps)}}, **spec})


def settles(c: Case, target: str, *objects: Json) -> None:
    c.apply(*objects)
    c.start(target)
    c.ends(0)


@case
def rollouts_workload_ref(c: Case) -> None:
    reference = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
    settles(c, "rollout/web", web(c, "v1", replicas=0), rollout(c, workloadRef=reference))
    stable = c.get("Rollout", "web", "status.stableRS")
    c.start("rollout/web", "--image", "busybox:test", "--annotation", "release=2")
    c.shows("waiting for")
    changed = web(c, "v2", replicas=0)
    changed["spec"]["template"]["metadata"]["annotations"] = {"release": "2"}
    c.apply(changed)
    c.ends(0)
    assert c.get("Rollout", "web", "status.stableRS") != stable, "the gate passed the old version"


@case
def rollouts_crash_at_pause(c: Case) -> None:
    steps: list[Json] = [{"setWeight": 50}, {"pause": {}}]
    settles(c, "rollout/web", rollout(c, *steps, template=template("v1")))
    c.apply(rollout(c, *steps, template=template("", f"httpd -p 8080; sleep 8; echo {CRASH_LOG}; exit 1")))
    c.until_says("Rollout", "web", "status.phase", "Paused")
    c.start("rollout/web", *QUICKLY, "--timeout", "120s")
    c.fails_by_pods(CRASH_LOG)


@case
def rollouts_retry(c: Case) -> None:
    settles(c, "rollout/web", rollout(c, template=template("v1")))
    stable = c.get("Rollout", "web", "status.stableRS")
    c.apply(rollout(c, template=template("slow")))
    c.until_says("Rollout", "web", "status.phase", "Progressing")
    c.patch("Rollout", "web/status", {"status": {"abort": True}})
    c.until_says("Rollout", "web", "status.phase", "Degraded")
    c.patch("Rollout", "web/status", {"status": {"abort": False}})
    c.start("rollout/web")
    c.ends(0)
    assert c.get("Rollout", "web", "status.stableRS") != stable, "the gate passed the old version"


@case
def rollouts_failed_analysis(c: Case) -> None:
    metric = {"name": "smoke", "provider": {"job": {"spec": job("echo checkout is broken; exit 1")}}}
    steps: list[Json] = [{"setWeight": 50}, {"analysis": {"templates": [{"templateName": "smoke"}]}}]
    settles(c, "rollout/web", c.object("AnalysisTemplate", "smoke", spec={"metrics": [metric]}),
            rollout(c, *steps, template=template("v1")))
    c.apply(rollout(c, *steps, template=template("v2")))
    c.start("rollout/web")
    c.ends(1, "checkout is broken")


def canary(c: Case, **analysis: Any) -> Json:
    return c.object("Canary", "web", spec={
        "targetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}, "service": {"port": 8080},
        "progressDeadlineSeconds": 40, "analysis": {"interval": "10s", "iterations": 1, "threshold": 1, **analysis}})


@case
def flagger_promotes(c: Case) -> None:
    flux_deploys(c, {"root/all.yaml": [web(c, "v1"), canary(c)]})
    flux_releases(c, {"root/all.yaml": [web(c, "v2"), canary(c)]})
    c.passes_with("v2", "web-primary")


@case
def flagger_ignored_target(c: Case) -> None:
    def target(version: str) -> Json:
        made = web(c, version)
        made["metadata"]["annotations"] = {"argocd.argoproj.io/ignore-healthcheck": "true"}
        return made

    settles(c, "canary/web", target("v1"), canary(c))
    c.apply(target("v2"))
    c.start("canary/web")
    c.passes_with("v2", "web-primary")


@case
def flagger_config(c: Case) -> None:
    def files(level: str) -> Files:
        deployment = web(c, "v1")
        deployment["spec"]["template"]["spec"]["containers"][0]["envFrom"] = [{"configMapRef": {"name": "settings"}}]
        return {"root/all.yaml": [deployment, canary(c), c.object("ConfigMap", "settings", data={"LEVEL": level})]}

    flux_deploys(c, files("1"))
    flux_releases(c, files("2"))
    c.ends(0)
    assert c.get("ConfigMap", "settings-primary", "data.LEVEL") == "2", "the gate passed the old settings"


@case
def flagger_crash(c: Case) -> None:
    flux_deploys(c, {"root/all.yaml": [web(c, "v1"), canary(c)]})
    flux_releases(c, {"root/all.yaml": [web(c, "crash"), canary(c)]})
    c.ends(1, "earlier in the wait, Deployment")


@case
def flagger_new_try(c: Case) -> None:
    check = {"name": "smoke", "type": "pre-rollout", "url": f"http://{ADDRESS}/smoke"}
    settles(c, "canary/web", web(c, "v1"), canary(c, webhooks=[check]))
    c.apply(web(c, "v2"))
    c.start("canary/web")
    c.ends(1, "failed a check: Halt", "check smoke failed")
    c.apply(canary(c), web(c, "v3"))
    c.start("canary/web")
    c.passes_with("v3", "web-primary")


@case
def flagger_reverted(c: Case) -> None:
    check = {"name": "smoke", "type": "pre-rollout", "url": f"http://{ADDRESS}/smoke"}
    settles(c, "canary/web", web(c, "v1"), canary(c, webhooks=[check]))
    c.apply(web(c, "v2"))
    c.until_says("Canary", "web", "status.phase", "Failed")
    settles(c, "canary/web", web(c, "v1"))
    c.apply(web(c, "v3"))
    assert c.status("canary/web") != 0, "status passed a template that was never promoted"
    c.header.clear()  # the history goes on past the pass
