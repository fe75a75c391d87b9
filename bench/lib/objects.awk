# Prints objects, with their status, as the puts of `etcdctl txn`: one for each number below
# `count`. `what` is their shape; see the end. Here ' stands for ", which JSON is too full of.

function put(plural, ns, name, version, kind, metadata, rest,    text) {
    text = sprintf("{'apiVersion':'%s','kind':'%s','metadata':{'name':'%s','namespace':'%s'," \
        "'uid':'%s','generation':1,'creationTimestamp':'%s'%s},%s}",
        version, kind, name, ns, uid(ns, name), now, metadata, rest)
    gsub(/'/, "\\\"", text)
    printf "put /registry/%s/%s/%s \"%s\"\n", plural, ns, name, text
}

function uid(ns, name) {
    return "uid-" ns "-" name
}

function owner(version, kind, ns, name) {
    return sprintf(",'ownerReferences':[{'apiVersion':'%s','kind':'%s','name':'%s','uid':'%s'," \
        "'controller':true}]", version, kind, name, uid(ns, name))
}

function labels(app) {
    return "'labels':{'app':'" app "','pod-template-hash':'" hash "'}"
}

function pods_of(app) {
    return "'selector':{'matchLabels':{'app':'" app "'}},'template':{'metadata':{" labels(app) \
        "},'spec':{" containers "}}"
}

function pod(ns, name, app, parent, spec, status) {
    put("pods", ns, name, "v1", "Pod", "," labels(app) parent,
        "'spec':{" containers spec "},'status':{" status "}")
}

function replica(ns, app, number, spec, status) {
    pod(ns, sprintf("%s-%s-%05d", app, hash, number), app,
        owner("apps/v1", "ReplicaSet", ns, app "-" hash), spec, status)
}

function deployment(ns, name, replicas, ready,    revision, rest) {
    revision = ",'annotations':{'deployment.kubernetes.io/revision':'1'}," labels(name)
    rest = sprintf("'spec':{'replicas':%d,%s},'status':{'observedGeneration':1,'replicas':%d," \
        "'updatedReplicas':%d,'readyReplicas':%d,'availableReplicas':%d}",
        replicas, pods_of(name), replicas, replicas, ready, ready)
    put("deployments", ns, name, "apps/v1", "Deployment", revision, rest)
    put("replicasets", ns, name "-" hash, "apps/v1", "ReplicaSet",
        revision owner("apps/v1", "Deployment", ns, name), rest)
}

function job(name, status) {
    put("jobs", "default", name, "batch/v1", "Job", "," labels(name),
        "'spec':{'completions':1," pods_of(name) "},'status':{" status "}")
}

function claim_event(number) {
    put("events", "default", "data." number, "v1", "Event", "",
        sprintf("'type':'Warning','reason':'ProvisioningFailed','message':'attempt %d failed'," \
            "'lastTimestamp':'%s','involvedObject':{'apiVersion':'v1'," \
            "'kind':'PersistentVolumeClaim','namespace':'default','name':'data','uid':'%s'}",
            number, now, uid("default", "data")))
}

function other_event(number) {
    put("events", "default", "other." number, "v1", "Event", "",
        sprintf("'type':'Warning','reason':'BackOff','message':'Back-off restarting failed container'," \
            "'lastTimestamp':'%s','involvedObject':{'apiVersion':'v1','kind':'Pod'," \
            "'namespace':'default','name':'other-%d','uid':'other-%d'}", now, number, number))
}

function service(name) {
    put("services/specs", "default", name, "v1", "Service", "",
        "'spec':{'clusterIP':'None','selector':{'app':'" name "'}}")
}

function slice(name, ready) {
    put("endpointslices", "default", name, "discovery.k8s.io/v1", "EndpointSlice",
        ",'labels':{'kubernetes.io/service-name':'" name "'}",
        "'addressType':'IPv4','endpoints':[{'addresses':['10.0.0.1'],'conditions':{'ready':" \
        (ready ? "true" : "false") "}}]")
}

function daemon_set(nodes, ready) {
    put("daemonsets", "default", "agent", "apps/v1", "DaemonSet", "",
        sprintf("'spec':{%s},'status':{'observedGeneration':1,'desiredNumberScheduled':%d," \
            "'currentNumberScheduled':%d,'updatedNumberScheduled':%d,'numberReady':%d," \
            "'numberAvailable':%d}", pods_of("agent"), nodes, nodes, nodes, ready, ready))
}

function daemon(number, status) {
    pod("default", "agent-" number, "agent", owner("apps/v1", "DaemonSet", "default", "agent"),
        ",'nodeName':'node-" number "'", status)
}

function claim(phase) {
    put("persistentvolumeclaims", "default", "data", "v1", "PersistentVolumeClaim", "",
        "'spec':{},'status':{'phase':'" phase "'}")
}

function binding(ns) {
    put("rolebindings", ns, "reader", rbac "/v1", "RoleBinding", "",
        "'roleRef':{'apiGroup':'" rbac "','kind':'ClusterRole','name':'cluster-admin'}," \
        "'subjects':[{'apiGroup':'" rbac "','kind':'User','name':'nobody'}]")
}

BEGIN {
    hash = "5d8f7b9c4"
    rbac = "rbac.authorization.k8s.io"
    containers = "'containers':[{'name':'main','image':'example.com/app:1'," \
        "'readinessProbe':{'tcpSocket':{'port':80}}}]"
    bound = ",'nodeName':'node-1'"
    mounts = ",'volumes':[{'name':'data','persistentVolumeClaim':{'claimName':'data'}}]"
    unpullable = "'phase':'Pending','containerStatuses':[{'name':'main'," \
        "'image':'example.com/app:1','state':{'waiting':" \
        "{'reason':'ErrImagePull','message':'example.com/app:1: not found'}}}]"
    running = "'phase':'Running','conditions':[{'type':'Ready','status':'True'}]," \
        "'containerStatuses':[{'name':'main','ready':true,'state':{'running':" \
        "{'startedAt':'" now "'}}}]"
    unscheduled = "'phase':'Pending','conditions':[{'type':'PodScheduled','status':'False'," \
        "'reason':'Unschedulable','message':'pod has unbound immediate PersistentVolumeClaims'}]"

    if (what == "deployment" || what == "finished") {
        deployment("default", "web", count, what == "finished" ? count : 0)
        claim(what == "finished" ? "Bound" : "Pending")
        exit
    }
    # One change among `count`: a pod or an endpoint is ready if `first` is odd, and its owner follows.
    up = first % 2
    if (what == "daemon-change") {
        daemon(0, up ? running : unpullable)
        daemon_set(count, count - 2 + up)
    } else if (what == "replica-change") {
        replica("default", "web", 0, bound, up ? running : unpullable)
        deployment("default", "web", count + 1, count - 1 + up)
    } else if (what == "endpoint-change") {
        slice("web1", up)
    }
    if (what ~ /-change$/)
        exit

    for (i = first + 0; i < count; i++) {
        if (what == "unpullable") {
            deployment("default", "web" i, 1, 0)
            replica("default", "web" i, 0, bound, unpullable)
        } else if (what == "unpullable-apart" || what == "ready-apart") {
            binding("team-" i)
            deployment("team-" i, "web", 1, what == "ready-apart")
            replica("team-" i, "web", 0, bound, what == "ready-apart" ? running : unpullable)
        } else if (what == "unpullable-pod") {
            replica("default", "web", i, bound, unpullable)
        } else if (what == "ready") {
            deployment("default", "web" i, 1, 1)
        } else if (what == "running") {
            deployment("default", "web" i, 1, 1)
            replica("default", "web" i, 0, bound, running)
        } else if (what == "running-pod") {
            replica("default", "web", i, bound, running)
        } else if (what == "evicted-pod") {
            replica("default", "web", i, bound,
                "'phase':'Failed','reason':'Evicted','message':'The node had " i "Ki left.'")
        } else if (what == "daemon") {
            daemon(i, i == 1 ? unpullable : running)
        } else if (what == "service") {
            service("web" i)
            slice("web" i, i > 0)
        } else if (what == "other-pod") {
            pod("default", "other-" i, "other", "", ",'schedulerName':'none'", "'phase':'Pending'")
        } else if (what == "other-event") {
            other_event(i)
        } else if (what == "claimant") {
            replica("default", "web", i, mounts, unscheduled)
        } else if (what == "claim-event") {
            claim_event(i)
        } else if (what == "job") {
            job("job" i, "'active':1")
            pod("default", "job" i "-x7k2p", "job" i, owner("batch/v1", "Job", "default", "job" i),
                bound, unpullable)
        } else if (what == "complete-job") {
            job("job" i, "'succeeded':1,'conditions':[{'type':'Complete','status':'True'}]")
        }
    }
}
