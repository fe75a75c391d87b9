# shellcheck shell=bash
# Tries a build of the gate on the cluster in the folder KSETTLE_TEST_CLUSTER.

# try_gate COMMAND...: given KIND/NAME, it must wait for a rollout that is held, and then pass.
try_gate() (
    local name=trial-$BASHPID-$RANDOM output gate
    local kubectl=("${KSETTLE_TEST_CLUSTER:?}/kubectl" --namespace default)
    export KUBECONFIG=$KSETTLE_TEST_CLUSTER/kubeconfig
    output=$(mktemp)
    trap 'cat "$output"; rm -f "$output"; "${kubectl[@]}" delete deployment "$name" --wait=false' EXIT

    "${kubectl[@]}" create --filename - <<END
apiVersion: apps/v1
kind: Deployment
metadata: {name: $name}
spec:
  paused: true
  selector: {matchLabels: {app: $name}}
  template:
    metadata: {labels: {app: $name}}
    spec: {containers: [{name: main, image: ready}]}
END
    timeout 180 "$@" "deployment/$name" >"$output" 2>&1 &
    gate=$!
    until grep -q paused "$output"; do
        kill -0 "$gate" || die "$1 ended before the rollout began"
        sleep 0.1
    done
    kill -0 "$gate" || die "$1 did not wait for the rollout"
    "${kubectl[@]}" rollout resume "deployment/$name"
    wait "$gate" || die "$1 did not pass a finished rollout"
)
