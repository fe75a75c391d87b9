# shellcheck shell=bash
# Steps that the scripts which build, or need a control plane, share.

step() {
    printf '\n==> %s\n' "$*" >&2
}

# configure BUILD_DIR CMAKE_OPTION...: a folder that exists keeps its generator.
configure() {
    local log
    if have ninja; then local -x CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
    log=$(cmake -S "${root:?}" -B "$@") && return
    say "$log" # only this names a library that is missing
    die "cannot configure the build; docs/install.md lists what it needs"
}

# build BUILD_DIR [TARGET...]
build() {
    cmake --build "$1" --parallel "$(nproc)" ${2:+--target "${@:2}"}
}

clusters=()
background=

# When the script ends, so do its clusters, and the process group that `background` names.
clean_up_at_exit() {
    trap clean_up EXIT
    trap 'exit 129' HUP
    trap 'exit 130' INT
    trap 'exit 143' TERM
}

# start_cluster OPTION...: sets `cluster` to the folder of a new one, which goes when the script ends.
start_cluster() {
    cluster=$(mktemp -d "${TMPDIR:-/tmp}/ksettle-cluster.XXXXXX")
    clusters+=("$cluster")
    clean_up_at_exit
    "$root/scripts/cluster" start "$@" "$cluster"
}

# remove_cluster [DIR]: the default is the newest.
remove_cluster() {
    "$root/scripts/controllers" stop "${1:-$cluster}" 2>/dev/null || true
    "$root/scripts/cluster" stop "${1:-$cluster}" 2>/dev/null || true
    rm -rf "${1:-$cluster}"
}

clean_up() {
    local folder
    trap '' HUP INT TERM
    [[ -z $background ]] || kill -- "-$background" 2>/dev/null || true
    for folder in "${clusters[@]}"; do remove_cluster "$folder"; done
}
