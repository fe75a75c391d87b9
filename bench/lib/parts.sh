# shellcheck shell=bash
# The parts of bench/run. They use the control plane in the folder `cluster`, and the build of
# ksettle in the folder `programs`.

peers=${root:?}/build-bench/peers
samples=$root/build-bench/samples.tsv
most_on_real_server=10000
most_slow_runs=3
replay_pid=

start_replay() {
    exec {replay_output}< <(exec "$peers/stage" replay "${cluster:?}" 2>"${cluster:?}/replay.log")
    replay_pid=$!
    read -r -u "$replay_output" replay_url || die "no replay server: $(<"$cluster/replay.log")"
}

stop_replay() {
    [[ -z $replay_pid ]] || kill "$replay_pid" 2>/dev/null || true
}

# use_real_server OBJECTS
use_real_server() {
    export KUBECONFIG=$cluster/kubeconfig KUBECACHEDIR=$cluster/cache KUBERC=off
    sed 's/^ *server: .*/&\n    disable-compression: true/' "$KUBECONFIG" >"$cluster/plain-kubeconfig"
    "$peers/stage" load "$cluster" "$1"
    # This waits for the server's cache to take them in.
    "${programs:?}/ksettle" wait --quiet --timeout 5m --min-objects "$1" deployments --all-namespaces --all
}

# use_replay_server OBJECTS EVENTS RATE
use_replay_server() {
    export KUBECONFIG=$cluster/replay-kubeconfig
    sed "s|server: .*|server: $replay_url/$1/$2/$3|" "$cluster/kubeconfig" >"$KUBECONFIG"
}

# sample CASE SUBJECT COMMAND...: records the "name value" lines that the command prints.
sample() {
    "${@:3}" | awk -v prefix="$1\t$2" '{ print prefix "\t" $1 "\t" $2 }' >>"$samples" ||
        die "$2 failed in \"$1\""
}

ask_api_server() {
    curl --disable --silent --fail --noproxy '*' --cacert "$cluster/ca.crt" \
        --header @- "$(<"$cluster/url")$1" <<<"Authorization: Bearer $(<"$cluster/admin.token")"
}

# For the resources that the programs read. The API server asks itself for others.
requests_served() {
    ask_api_server /metrics | awk '
        /^apiserver_request_total.*resource="(deployments|replicasets|pods|events)"/ { sum += $NF }
        END { print sum + 0 }'
}

# cpu_us_of PROGRAM
cpu_us_of() {
    cpu_us "$(<"$cluster/$1.pid")"
}

# with_server_costs COMMAND...: adds what the real server did while it ran. That first collects its
# garbage, which would otherwise double the figure of whichever run it fell in.
with_server_costs() {
    local requests api_server_us etcd_us
    requests=$(requests_served)
    ask_api_server '/debug/pprof/heap?gc=1' >/dev/null
    api_server_us=$(cpu_us_of kube-apiserver) etcd_us=$(cpu_us_of etcd)
    "$@" || return
    echo "api_server_ms $(($(cpu_us_of kube-apiserver) - api_server_us))e-3"
    echo "etcd_ms $(($(cpu_us_of etcd) - etcd_us))e-3"
    echo "requests $(($(requests_served) - requests))"
}

# informer SUBJECT OBJECTS [EVENTS]
informer() {
    local ours=("$programs/bench-informer" -o "$2" -e "${3:-0}")
    local peer=("$peers/informer" -objects "$2" -events "${3:-0}")
    case $1 in
    "ksettle") "${ours[@]}" ;;
    "ksettle, whole") "${ours[@]}" -w ;;
    "ksettle, JSON") "${ours[@]}" -j ;;
    "ksettle, no gzip") KUBECONFIG=$cluster/plain-kubeconfig "${ours[@]}" ;;
    "ksettle, HTTP watch") "${ours[@]}" -h ;;
    "client-go") "${peer[@]}" ;;
    "client-go tuned") KUBE_FEATURE_WatchListClient=false "${peer[@]}" -tuned ;;
    "client-go tuned, no gzip") KUBECONFIG=$cluster/plain-kubeconfig informer "client-go tuned" "${@:2}" ;;
    "client-go tuned, streamed") KUBE_FEATURE_WatchListClient=true "${peer[@]}" -tuned ;;
    esac
}

# compare_informers CASE RUNS OBJECTS EVENTS SUBJECT...
compare_informers() {
    local run subject measurer=()
    [[ $1 != *real ]] || measurer=(with_server_costs)
    step "$1"
    for ((run = 0; run < $2; run++)); do
        for subject in "${@:5}"; do
            sample "$1" "$subject" "${measurer[@]}" informer "$subject" "$3" "$4"
        done
    done
}

# compare_gates CASE RUNS TARGET MEASURER...
compare_gates() {
    local run target=("$3" --namespace team-000 --timeout 2m)
    step "$1"
    for ((run = 0; run < $2; run++)); do
        sample "$1" ksettle "${@:4}" "$programs/ksettle" wait "${target[@]}"
        sample "$1" kubectl "${@:4}" "$cluster/bin/kubectl" rollout status "${target[@]}"
    done
}

slow_runs() {
    echo $(($1 < most_slow_runs ? $1 : most_slow_runs))
}

# measure_gate RUNS
measure_gate() {
    local one=deployment/service-000000
    use_real_server 100
    "$cluster/kubectl" get "$one" --namespace team-000 >/dev/null # fills its discovery cache
    compare_gates "gate on 1" $(($1 * 4)) "$one" with_server_costs "$programs/bench-measure"
    compare_gates "gate on 100" "$(slow_runs "$1")" deployment with_server_costs "$programs/bench-measure"
    compare_gates "gate, from the deciding write" "$1" "$one" "$peers/stage" react "$cluster"
}

# measure_sync RUNS SIZE...
measure_sync() {
    local size subjects=(ksettle "ksettle, JSON" "ksettle, whole" client-go "client-go tuned"
        "client-go tuned, streamed")
    for size in "${@:2}"; do
        if ((size <= most_on_real_server)); then
            use_real_server "$size"
            compare_informers "sync $size, real" "$1" "$size" 0 "${subjects[@]}" \
                "ksettle, no gzip" "client-go tuned, no gzip"
            continue
        fi
        use_replay_server "$size" 0 0
        informer ksettle "$size" >/dev/null # the server encodes its objects when first asked
        informer "ksettle, JSON" "$size" >/dev/null
        compare_informers "sync $size, replay" "$(slow_runs "$1")" "$size" 0 "${subjects[@]}"
    done
}

# measure_events RUNS EVENTS SIZE...
measure_events() {
    local size objects=$3 subjects=(ksettle "ksettle, HTTP watch" "client-go tuned")
    for size in "${@:3}"; do
        if ((size <= most_on_real_server)); then objects=$size; fi
    done
    use_replay_server "$objects" "$2" 1000
    compare_informers "1000 events a second on $objects" "$1" "$objects" "$2" "${subjects[@]}"
    use_replay_server "$objects" $(($2 * 4)) 0
    compare_informers "a burst of events on $objects" "$(slow_runs "$1")" "$objects" $(($2 * 4)) \
        "${subjects[@]}"
}

# measure_turns RUNS SIZE
measure_turns() {
    local run name="turns $2, replay"
    if (($2 <= most_on_real_server)); then
        name="turns $2, real"
        use_real_server "$2"
    else
        use_replay_server "$2" 0 0
    fi
    step "$name"
    for ((run = 0; run < $1; run++)); do
        sample "$name" ksettle "$programs/bench-informer" -o "$2" -t
        sample "$name" "ksettle, whole" "$programs/bench-informer" -o "$2" -t -w
    done
}
