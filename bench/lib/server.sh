# shellcheck shell=bash
# Fills the control plane in the folder `cluster`, and reads what a command has cost it.

etcd() {
    "${cluster:?}/bin/etcdctl" --endpoints="$(<"$cluster/etcd-url")" "$@" >/dev/null
}

# store WHAT COUNT [FIRST]: straight to etcd. Through the API server it would take minutes.
# Up to 128 objects share a revision, which an API server's writes never do. A watch that is resumed
# among them misses the rest, so store one at a time whatever must all be seen.
store() {
    local puts
    while mapfile -t -n 128 puts && ((${#puts[@]})); do
        printf '%s\n' "" "${puts[@]}" "" "" | etcd txn --interactive=false
    done < <(awk -v what="$1" -v count="$2" -v first="${3:-0}" -v now="$(date -u +%FT%TZ)" \
        -f "${root:?}/bench/lib/objects.awk")
}

# await COMMAND...
await() {
    local tries
    for ((tries = 0; tries < 600; tries++)); do
        "$@" && return
        sleep 0.1
    done
    die "gave up waiting for: $*"
}

# cpu_us PID...
cpu_us() {
    local pid
    for pid; do cat "/proc/$pid/task/"*/schedstat; done | awk '{ ns += $1 } END { printf "%.0f\n", ns / 1000 }'
}

# is_quiet PID...: whether they take less than a twentieth of a core.
is_quiet() {
    local before
    before=$(cpu_us "$@")
    sleep 0.2
    (($(cpu_us "$@") - before < 10000))
}

server_pids() {
    awk '{ print $1 }' "$cluster/kube-apiserver.pid" "$cluster/etcd.pid"
}

server_cpu_us() {
    # shellcheck disable=SC2046
    cpu_us $(server_pids)
}

# Prints the reads that have been answered, and the objects that were gone through for them, in
# the API server's cache or in etcd. Each page counts. What the server asks of itself does not.
server_reads() {
    "$cluster/kubectl" get --raw /metrics | awk '
        /resource="(leases|endpoints|namespaces|servicecidrs|ipaddresses)"/ { next }
        /^apiserver_request_total.*code="200".*verb="(GET|LIST)"/ { reads += $NF }
        /^apiserver_(cache|storage)_list_fetched_objects_total/ { objects += $NF }
        END { printf "%.0f %.0f\n", reads, objects }'
}

begin_server_count() {
    read -r reads_before objects_before < <(server_reads)
    # shellcheck disable=SC2046
    await is_quiet $(server_pids)
    server_us_before=$(server_cpu_us)
}

# Sets `server_cost` to the reads, the objects, and the ms of CPU of the API server and etcd.
end_server_count() {
    local reads objects used_us=$(($(server_cpu_us) - server_us_before))
    read -r reads objects < <(server_reads)
    # shellcheck disable=SC2034
    server_cost=($((reads - reads_before)) $((objects - objects_before)) $((used_us / 1000)))
}
