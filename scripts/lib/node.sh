# shellcheck shell=bash disable=SC2154
# The real node of `scripts/cluster start --node`: a kubelet, containerd and runc.
#
# They run in namespaces of their own, as a root who is an unprivileged user outside, and write only
# to a tmpfs. The network namespace has no route out. The control plane joins it, so that is also
# where its clients must run. The kernel ends all that is left when the node's first process ends.

node_address=10.244.0.1
node_subnet=10.244.0.0/22
service_address=10.96.0.1
node_image=busybox:test
node_packages=(containerd runc containernetworking-plugins busybox-static)

# Exits with 77, and the reason, on a machine that cannot run a node.
check_node_support() {
    local program
    ((EUID == 0)) || skip "a real node needs root, to make its namespaces"
    for program in unshare nsenter ip apt-get dpkg-deb; do
        have $program || skip "a real node needs $program"
    done
    unshare --user --map-root-user --mount --net --pid --fork --mount-proc \
        ip link add probe type bridge 2>/dev/null ||
        skip "a real node needs user namespaces and bridges, which this system does not allow"
}

# unpack_runtime PREFIX: the packages are not installed, as that would start a service.
unpack_runtime() (
    local package
    say "Unpacking ${node_packages[*]} into $1"
    umask 022
    staging=$(mktemp -d "$1.XXXXXX") || exit
    trap 'rm -rf "$staging"' EXIT
    cd "$staging" || exit
    download=(apt-get -qq -o APT::Sandbox::User=root download "${node_packages[@]}")
    "${download[@]}" 2>/dev/null || { apt-get -qq update; "${download[@]}"; } >&2 ||
        die "cannot download ${node_packages[*]}"
    for package in *.deb; do dpkg-deb --extract "$package" all || exit; done
    mkdir bin
    find all -path '*bin/*' -type f -exec mv -t bin {} +
    mv all/usr/lib/cni/{bridge,host-local,loopback} bin || exit
    mkdir -p "$1" && mv bin "$1"
)

write_node_settings() {
    mkdir "$dir/node/cni"
    cat >"$dir/node/cni/pods.conflist" <<END
{"cniVersion": "1.0.0", "name": "pods", "plugins": [{"type": "bridge", "bridge": "pods",
 "isGateway": true,
 "ipam": {"type": "host-local", "subnet": "$node_subnet", "routes": [{"dst": "0.0.0.0/0"}]}}]}
END
    cat >"$dir/node/containerd.toml" <<END
version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
disable_cgroup = true
disable_apparmor = true
disable_hugetlb_controller = true
restrict_oom_score_adj = true
sandbox_image = "$node_image"
containerd.snapshotter = "native"
cni.bin_dir = "/run/node/bin"
cni.conf_dir = "/run/node/cni"
END
    # Nothing answers at clusterDNS. Without one, each pod would get a warning.
    cat >"$dir/node/kubelet.yaml" <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
featureGates: {KubeletInUserNamespace: true}
address: $node_address
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
volumePluginDir: /var/lib/kubelet/volume-plugins
clusterDNS: [10.96.0.10]
clusterDomain: cluster.local
resolvConf: ""
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
oomScoreAdj: 0
localStorageCapacityIsolation: false
makeIPTablesUtilChains: false
evictionHard: {}
imageGCHighThresholdPercent: 100
maxPods: 500
kubeAPIQPS: 500
kubeAPIBurst: 1000
registryPullQPS: 0
runtimeRequestTimeout: 10m
END
    cp "$dir/kubeconfig" "$dir/node/kubeconfig"
}

node_pid() {
    is_running node || die "the node in $dir is not running"
    cat "$dir/node.pid"
}

# Sets `in_network` and `in_node` to prefixes for commands. The first changes only the network. With
# the second, a command sees what the kubelet sees.
find_node() {
    local pid
    pid=$(node_pid) || exit
    in_network=(nsenter --target "$pid" --net)
    in_node=(nsenter --target "$pid" --user --mount --net --uts --ipc
        --pid="/proc/$pid/ns/pid_for_children" env -i PATH=/run/node/bin:/usr/sbin:/usr/bin:/sbin:/bin)
}

# start_namespaces KUBELET RUNTIME_FOLDER
start_namespaces() {
    mkdir "$dir/node"
    write_node_settings
    ln -s "$root/scripts/lib/node-init.sh" "$dir/bin/node"
    spawn node unshare --mount bash "$dir/bin/node" "$dir" "$1" "$2"
    await node grep -qx running "$dir/node.log"
    find_node
    "${in_network[@]}" ip -batch - <<END
link set lo up
link add pods address 02:00:00:00:00:01 type bridge
address add $node_address/${node_subnet#*/} dev pods
link set pods up
address add $service_address/32 dev lo
END
}

# make_image NAME FOLDER [ENTRYPOINT...]: prints an image archive with one layer.
make_image() (
    local sum entrypoint='' word
    for word in "${@:3}"; do
        word=${word//\\/\\\\}
        entrypoint+=${entrypoint:+,}\"${word//\"/\\\"}\"
    done
    work=$(mktemp -d "$dir/image.XXXXXX")
    trap 'rm -rf "$work"' EXIT
    tar -cf "$work/layer.tar" -C "$2" --owner=0 --group=0 --mode=a+rX .
    sum=$(sha256sum <"$work/layer.tar")
    cat >"$work/config.json" <<END
{"architecture": "$(release_architecture)", "os": "linux",
 "config": {"Env": ["PATH=/usr/local/bin:/usr/bin:/bin"], "Entrypoint": [$entrypoint]},
 "rootfs": {"type": "layers", "diff_ids": ["sha256:${sum%% *}"]}}
END
    echo "[{\"Config\": \"config.json\", \"RepoTags\": [\"$1\"], \"Layers\": [\"layer.tar\"]}]" \
        >"$work/manifest.json"
    tar -cf - -C "$work" manifest.json config.json layer.tar
)

# Reads an archive from standard input.
import_archive() {
    "${in_node[@]}" ctr --namespace k8s.io images import --snapshotter native - >/dev/null
}

# import_busybox PROGRAM: it is the sandbox image too, so by default it sleeps until it is stopped.
import_busybox() {
    local files=$dir/busybox applet
    mkdir -p "$files"/{bin,etc,tmp}
    chmod 1777 "$files/tmp"
    cp "$1" "$files/bin/busybox"
    for applet in $("$1" --list); do
        [[ $applet == busybox ]] || ln -s busybox "$files/bin/$applet"
    done
    make_image $node_image "$files" sh -c 'trap exit TERM INT; sleep 2147483647 & wait' | import_archive
}

node_is_ready() {
    api_get /api/v1/nodes/node | grep -q KubeletReady
}

# start_kubelet RUNTIME_FOLDER
start_kubelet() {
    umask 022 # the runtime makes the mount points of pods, which any user must be able to enter
    spawn containerd "${in_node[@]}" containerd --config /run/node/containerd.toml
    await containerd "${in_node[@]}" ctr --connect-timeout 1s version
    import_busybox "$1/busybox"
    spawn kubelet "${in_node[@]}" /run/node/kubelet --config=/run/node/kubelet.yaml \
        --kubeconfig=/run/node/kubeconfig --node-ip=$node_address
    await kubelet node_is_ready
}

# The first process becomes a zombie only once all others in the node have ended.
stop_node() {
    local status first
    if is_running node; then
        status=$(grep -ls "^PPid:\s*$(<"$dir/node.pid")\$" /proc/[0-9]*/status || true)
        for status in $status; do
            first=${status//[^0-9]/}
            kill -KILL "$first" 2>/dev/null || true
            while grep -qs '^State:\s*[^Z[:space:]]' "$status"; do sleep 0.05; done
        done
    fi
    halt node
    rm -f "$dir"/{containerd,kubelet}.pid
}
