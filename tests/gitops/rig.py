"""What a case has to work with: a namespace, repositories, the gate, and a record of what happened."""

import io
import json
import os
import re
import ssl
import subprocess
import tarfile
import threading
import time
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any, Callable, Optional

from server import ADDRESS, MANIFEST_TYPE, digest_of

Json = dict[str, Any]
Files = dict[str, Any]  # each is text, or a list of objects

PATIENCE_S = 300
KINDS = {
    "ConfigMap": "v1", "Secret": "v1", "Namespace": "v1", "ServiceAccount": "v1", "Deployment": "apps/v1",
    "Job": "batch/v1", "Role": "rbac.authorization.k8s.io/v1", "RoleBinding": "rbac.authorization.k8s.io/v1",
    "GitRepository": "source.toolkit.fluxcd.io/v1", "OCIRepository": "source.toolkit.fluxcd.io/v1",
    "HelmRepository": "source.toolkit.fluxcd.io/v1", "HelmChart": "source.toolkit.fluxcd.io/v1",
    "Kustomization": "kustomize.toolkit.fluxcd.io/v1", "HelmRelease": "helm.toolkit.fluxcd.io/v2",
    "Application": "argoproj.io/v1alpha1", "ApplicationSet": "argoproj.io/v1alpha1",
    "Rollout": "argoproj.io/v1alpha1", "AnalysisTemplate": "argoproj.io/v1alpha1", "Canary": "flagger.app/v1beta1",
}
RECORDED = ["ConfigMap", "Deployment", "Job", "GitRepository", "OCIRepository", "HelmRepository", "HelmChart",
            "Kustomization", "HelmRelease", "Application", "ApplicationSet", "Rollout", "Canary"]


def plural(kind: str) -> str:
    return kind.lower()[:-1] + "ies" if kind.endswith("y") else kind.lower() + "s"


def as_text(content: Any) -> str:
    return content if isinstance(content, str) else "".join(f"---\n{json.dumps(each)}\n" for each in content)


def dig(value: Any, path: str) -> Any:
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def difference(before: Any, after: Any) -> Any:
    """As a JSON merge patch."""
    if not isinstance(before, dict) or not isinstance(after, dict):
        return after
    return {key: difference(before.get(key), after.get(key))
            for key in sorted({*before, *after}) if before.get(key) != after.get(key)}


class Cluster:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.url = (folder / "url").read_text().strip()
        self.token = (folder / "admin.token").read_text()
        tls = ssl.create_default_context(cafile=folder / "ca.crt")
        tls.verify_flags &= ~ssl.VERIFY_X509_STRICT
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}),
                                                  urllib.request.HTTPSHandler(context=tls))

    def open(self, kind: str, ns: str, rest: str, method: str = "GET", body: Any = None, patch: str = "") -> Any:
        root = "api" if KINDS[kind] == "v1" else "apis"
        scope = "" if kind == "Namespace" else f"/namespaces/{ns}"
        return self.opener.open(urllib.request.Request(
            f"{self.url}/{root}/{KINDS[kind]}{scope}/{plural(kind)}{rest}", method=method,
            data=json.dumps(body).encode() if body else None,
            headers={"Authorization": f"Bearer {self.token}", "Content-Type": f"application/{patch or 'json'}"}))


class Case:
    def __init__(self, name: str, cluster: Cluster, command: str, served: Path) -> None:
        self.name = name
        self.ns = f"{name}-{os.getpid() % 1000}"
        self.cluster = cluster
        self.command = command
        self.served = served
        self.changes: list[tuple[float, str, Json]] = []
        self.header: Json = {}
        self.gate: Optional[subprocess.Popen[bytes]] = None
        self.output = served / f"{name}.out"
        self.apply(self.object("Namespace", self.ns))
        for kind in RECORDED:
            threading.Thread(target=self.record, args=[kind], daemon=True).start()

    # The cluster.

    def namespace_of(self, kind: str) -> str:
        return "argocd" if kind.startswith("Application") else self.ns

    def object(self, kind: str, name: str, annotations: Optional[Json] = None, **fields: Any) -> Json:
        metadata = {"name": name, "namespace": self.namespace_of(kind), "annotations": annotations or {}}
        return {"apiVersion": KINDS[kind], "kind": kind, "metadata": metadata, **fields}

    def apply(self, *objects: Json) -> None:
        for each in objects:
            rest = f"/{each['metadata']['name']}?fieldManager=test&force=true"
            self.cluster.open(each["kind"], each["metadata"]["namespace"], rest, "PATCH", each, "apply-patch+yaml")

    def patch(self, kind: str, name: str, patch: Json) -> None:
        self.cluster.open(kind, self.namespace_of(kind), f"/{name}", "PATCH", patch, "merge-patch+json")

    def get(self, kind: str, name: str, path: str) -> Any:
        try:
            return dig(json.load(self.cluster.open(kind, self.namespace_of(kind), f"/{name}")), path)
        except urllib.error.HTTPError as error:
            if error.code != 404:
                raise
            return None

    def list_version(self) -> str:
        return str(dig(json.load(self.cluster.open("ServiceAccount", self.ns, "?limit=1")), "metadata.resourceVersion"))

    def until(self, what: str, holds: Callable[[], Any]) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not holds():
            assert time.monotonic() < deadline, f"timed out waiting for {what}"
            time.sleep(0.5)

    def until_says(self, kind: str, name: str, path: str, text: str) -> None:
        self.until(f"{text} in {path} of {kind} {name}", lambda: text in json.dumps(self.get(kind, name, path)))

    def refresh(self, kind: str, name: str) -> None:
        """As a webhook would."""
        annotations = {"reconcile.fluxcd.io/requestedAt": str(time.time())}
        if kind == "Application":
            annotations = {"argocd.argoproj.io/refresh": "normal"}
        self.patch(kind, name, {"metadata": {"annotations": annotations}})

    def clean_up(self) -> None:
        if self.gate:
            self.gate.kill()
        for kind in "ApplicationSet", "Application":
            for name in {each["metadata"]["name"] for _, _, each in self.changes if each["kind"] == kind}:
                if self.get(kind, name, "kind"):
                    self.cluster.open(kind, "argocd", f"/{name}?propagationPolicy=Orphan", "DELETE")
        self.cluster.open("Namespace", "", f"/{self.ns}", "DELETE")

    # Repositories.

    def url(self, repository: str = "") -> str:
        return f"http://{ADDRESS}/git/{self.ns}{repository}.git"

    def checkout(self, repository: str = "") -> Path:
        return self.served / "git" / (self.ns + repository)

    def git(self, *words: str, repository: str = "") -> str:
        settings = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-C", str(self.checkout(repository))]
        environment = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull}
        return subprocess.check_output(["git", *settings, *words], text=True, env=environment).strip()

    def commit(self, files: Files, repository: str = "", tag: str = "") -> str:
        for name, content in files.items():
            path = self.checkout(repository) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(as_text(content))
        if not (self.checkout(repository) / ".git").exists():
            self.git("init", "-q", "-b", "main", repository=repository)
        for words in ["add", "."], ["commit", "-q", "-m", "Change"]:
            self.git(*words, repository=repository)
        if tag:
            self.git("tag", tag, repository=repository)
        return self.git("rev-parse", "HEAD", repository=repository)

    def revert(self, commit: str) -> str:
        self.git("revert", "--no-edit", commit)
        return self.git("rev-parse", "HEAD")

    def publish(self, path: str, data: bytes) -> None:
        (self.served / path).parent.mkdir(parents=True, exist_ok=True)
        (self.served / path).write_bytes(data)

    def publish_chart(self, version: str, files: Files) -> None:
        """As the only chart of a Helm repository, and as one more tag in an OCI repository."""
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:gz") as archive:
            for name, content in files.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(as_text(content).encode())
                archive.addfile(entry, io.BytesIO(as_text(content).encode()))
        chart = packed.getvalue()
        listed = {"name": "chart", "version": version, "digest": digest_of(chart)[7:], "urls": ["chart.tgz"]}
        self.publish(f"{self.ns}/chart.tgz", chart)
        self.publish(f"{self.ns}/index.yaml", json.dumps({"apiVersion": "v1", "entries": {"chart": [listed]}}).encode())

        def blob(media_type: str, data: bytes) -> Json:
            self.publish(f"v2/{self.ns}/blobs/{digest_of(data)}", data)
            return {"mediaType": f"application/vnd.cncf.helm.{media_type}", "digest": digest_of(data), "size": len(data)}

        manifest = json.dumps({"schemaVersion": 2, "mediaType": MANIFEST_TYPE, "config": blob("config.v1+json", b"{}"),
                               "layers": [blob("chart.content.v1.tar+gzip", chart)]}).encode()
        for reference in version, digest_of(manifest):
            self.publish(f"v2/{self.ns}/manifests/{reference}", manifest)

    # The gate.

    def start(self, target: str, *flags: str, commit: str = "") -> None:
        ns = self.namespace_of(target.split("/")[0].capitalize())
        words = [self.command, "wait", target, "-n", ns, "--timeout", f"{PATIENCE_S}s", *flags]
        self.header = {"target": target, "namespace": ns, "commit": commit, "start": time.monotonic(),
                       "after": int(self.list_version()),
                       **{flag: value for flag, value in zip(flags, flags[1:]) if flag.startswith("--")}}
        if commit:
            words += ["--commit", commit]
        if self.gate:
            self.gate.kill()
            self.gate.wait()
        with self.output.open("wb") as output:
            self.gate = subprocess.Popen(words, stdout=output, stderr=output)

    def shows(self, text: str) -> None:
        def shown() -> bool:
            assert self.gate
            ended = self.gate.poll() is not None
            assert text in self.output.read_text() or not ended, f"the gate ended, and did not show: {text}"
            return text in self.output.read_text()

        self.until(f"the gate to show: {text}", shown)

    def ends(self, code: int, *texts: str) -> None:
        assert self.gate
        assert self.gate.wait() == code, f"the gate exited with {self.gate.returncode}, and not {code}"
        self.header["exit"] = code
        assert not re.search(r"count\(|does not hold", self.output.read_text()), "the gate showed a rule's insides"
        for text in texts:
            self.shows(text)

    def fails_by_pods(self, *texts: str) -> None:
        """A history has no pods or events, so its replay shows only that the gate does not pass."""
        self.ends(1, *texts)
        self.header["exit"] = 3

    def status(self, target: str) -> int:
        return subprocess.run([self.command, "status", target, "-n", self.ns, "-q"], check=False).returncode

    def runs(self, version: str, name: str = "web") -> bool:
        deployment = self.get("Deployment", name, "metadata.name") and json.load(
            self.cluster.open("Deployment", self.ns, f"/{name}"))
        return bool(deployment) and f'"value": "{version}"' in json.dumps(deployment["spec"]) and (
            dig(deployment, "status.observedGeneration") == dig(deployment, "metadata.generation")) and all(
            dig(deployment, f"status.{count}") == 1 for count in ["replicas", "updatedReplicas", "availableReplicas"])

    def passes_with(self, version: str, name: str = "web") -> None:
        self.ends(0)
        assert self.runs(version, name), f"the gate passed, and {name} does not run {version}"
        self.header.update(deployment=name, version=version)

    # The history.

    def record(self, kind: str) -> None:
        try:
            with self.cluster.open(kind, self.namespace_of(kind), "?watch=true") as stream:
                for line in stream:
                    event = json.loads(line)
                    name = dig(event, "object.metadata.name") or ""
                    if name != "kube-root-ca.crt" and (self.namespace_of(kind) == self.ns or name.startswith(self.ns)):
                        self.changes.append((time.monotonic(), event["type"], event["object"]))
        except urllib.error.HTTPError as error:
            if error.code != 404:  # as its controller was not started
                raise

    def can_be_replayed(self) -> bool:
        flags = {key for key in self.header if key.startswith("--")}
        return "exit" in self.header and flags <= {"--fail-after", "--git", "--on-paused", "--timeout"}

    def history(self) -> str:
        """A header; the objects as the gate started; and each change since, as a patch. See gate_replay_test.c."""
        start, after = self.header.pop("start"), self.header.pop("after")
        if "--git" in self.header:
            self.header["--git"] = self.git("rev-parse", "HEAD")
        latest: dict[str, Json] = {}
        steps: list[Json] = []
        for when, change, each in sorted(self.changes, key=lambda change: int(change[2]["metadata"]["resourceVersion"])):
            key = f"{each['kind']}/{each['metadata']['name']}"
            writes = each["metadata"].pop("managedFields", [])
            if each["kind"] in ("ConfigMap", "Kustomization", "HelmRelease"):
                each["metadata"]["managedFields"] = [
                    {name: write[name] for name in ("subresource", "time") if name in write} for write in writes]
            each["metadata"].get("annotations", {}).pop("kubectl.kubernetes.io/last-applied-configuration", None)
            if int(each["metadata"]["resourceVersion"]) > after and not steps:
                steps = [{"of": known, "patch": latest[known]} for known in latest]
            if steps:
                steps.append({"ms": max(1, int((when - start) * 1000)), "of": key,
                              "patch": None if change == "DELETED" else difference(latest.get(key, {}), each)})
            latest[key] = each
            if change == "DELETED":
                del latest[key]
        steps = steps or [{"of": known, "patch": latest[known]} for known in latest]
        text = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in [self.header, *steps])
        return re.sub(r'/[^ "]*/controllers/', "/tmp/", text)  # errors quote the controllers' own folder
