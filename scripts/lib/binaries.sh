# shellcheck shell=bash
# Finds or fetches the programs of a control plane. `scripts/cluster --help` gives the order.

default_kubernetes_version=1.34.3
etcd_release=v3.6.5
helm_version=4.2
kubernetes_url=${KSETTLE_KUBERNETES_URL:-https://dl.k8s.io/release}
kubernetes_programs=(kube-apiserver kube-controller-manager kube-scheduler kubectl)
control_plane_programs=(etcd etcdctl "${kubernetes_programs[@]}")

# has_programs SEARCH_PATH
has_programs() {
    local program
    for program in "${control_plane_programs[@]}"; do
        PATH=$1 have "$program" || return 1
    done
}

find_conda() {
    local program
    for program in ${KSETTLE_CONDA-micromamba mamba conda}; do
        command -v "$program" && return
    done
    return 1
}

# install_from_conda CONDA VERSION PREFIX
install_from_conda() {
    say "Installing Kubernetes $2 and etcd from conda-forge into $3"
    "$1" create --yes --quiet --prefix "$3" --override-channels --channel conda-forge \
        "kubernetes-server=$2" "kubernetes-client=$2" etcd >&2
}

get() {
    curl --fail --silent --show-error --location --retry 3 --connect-timeout 30 --speed-time 60 "$@"
}

# download URL FILE SUMS_URL: SUMS_URL holds a bare SHA-256, or lines of a sum and a file name.
download() {
    local sums wanted actual
    say "  $1"
    get --output "$2" "$1" || die "cannot download $1; scripts/cluster --help names other sources"
    sums=$(get "$3") || die "cannot download $3"
    wanted=$(awk -v name="${1##*/}" 'NF == 1 || $2 == name { print $1 }' <<<"$sums")
    actual=$(sha256sum <"$2")
    [[ ${actual%% *} == "$wanted" ]] || die "the checksum of $1 is not the one in $3"
}

release_architecture() {
    case $(uname -sm) in
    "Linux x86_64") echo amd64 ;;
    "Linux aarch64") echo arm64 ;;
    *) die "Kubernetes releases no control plane for $(uname -sm)" ;;
    esac
}

# install_from_releases VERSION PREFIX: nothing reaches PREFIX/bin until all of it is verified.
install_from_releases() (
    local architecture kubernetes etcd archive program
    architecture=$(release_architecture) || exit
    kubernetes=$kubernetes_url/v$1/bin/linux/$architecture
    etcd=${KSETTLE_ETCD_URL:-https://github.com/etcd-io/etcd/releases/download}/$etcd_release
    archive=etcd-$etcd_release-linux-$architecture

    say "Downloading Kubernetes $1 and etcd $etcd_release into $2"
    staging=$(mktemp -d "$2.XXXXXX") || exit
    trap 'rm -rf "$staging"' EXIT
    mkdir "$staging/bin"
    for program in "${kubernetes_programs[@]}"; do
        download "$kubernetes/$program" "$staging/bin/$program" "$kubernetes/$program.sha256"
    done
    download "$etcd/$archive.tar.gz" "$staging/etcd.tar.gz" "$etcd/SHA256SUMS"
    tar -xzf "$staging/etcd.tar.gz" -C "$staging/bin" --strip-components=1 --no-same-owner \
        "$archive/etcd" "$archive/etcdctl" || die "cannot unpack $archive.tar.gz"
    chmod +x "$staging"/bin/*
    rm -rf "$2" && mkdir "$2" && mv "$staging/bin" "$2"
)

# install_programs VERSION PREFIX
install_programs() {
    local conda
    if conda=$(find_conda); then
        install_from_conda "$conda" "$1" "$2" && return
        say "That failed; trying the official releases"
    fi
    install_from_releases "$1" "$2"
}

# install_once NAME PROGRAM INSTALLER...: prints the cached folder that holds PROGRAM. If there is
# none, INSTALLER is first called with one more argument, the prefix under which to make bin.
install_once() {
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/ksettle/$1
    mkdir -p "${prefix%/*}"
    (flock 9 && { [[ -x $prefix/bin/$2 ]] || "${@:3}" "$prefix"; }) 9>"$prefix.lock" || return
    echo "$prefix/bin"
}

# install_helm PREFIX
install_helm() {
    local conda
    conda=$(find_conda) || return
    say "Installing Helm $helm_version from conda-forge into $1"
    "$conda" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge \
        "kubernetes-helm=$helm_version" >&2
}

# Prints the path of Helm, or says why there is none.
find_helm() {
    local folder
    folder=$(install_once helm-$helm_version helm install_helm) && echo "$folder/helm" && return
    command -v helm && return
    say "Going on without Helm: it is not on PATH, and conda-forge is not at hand"
    return 1
}

# find_programs [VERSION]: prints a search path that holds every program.
find_programs() {
    local version=${1:-$default_kubernetes_version} prefix
    if [[ $version =~ ^[0-9]+\.[0-9]+$ ]]; then
        version=$(get "$kubernetes_url/stable-$1.txt") || die "cannot find the newest patch of $1"
        version=${version#v}
    fi
    [[ $version =~ ^[0-9]+\.[0-9]+\.[0-9]+$ ]] ||
        die "'$version' is not a Kubernetes version such as $default_kubernetes_version"
    if [[ -z $1 && -n ${KSETTLE_CONTROL_PLANE:-} ]]; then
        has_programs "$KSETTLE_CONTROL_PLANE" ||
            die "KSETTLE_CONTROL_PLANE must name a folder with: ${control_plane_programs[*]}"
        realpath "$KSETTLE_CONTROL_PLANE"
    elif [[ -z $1 ]] && has_programs "$PATH"; then
        echo "$PATH"
    else
        prefix=${XDG_CACHE_HOME:-$HOME/.cache}/ksettle/control-plane-$version
        if ! has_programs "$prefix/bin"; then
            mkdir -p "${prefix%/*}"
            (flock 9 && { has_programs "$prefix/bin" || install_programs "$version" "$prefix"; }) \
                9>"$prefix.lock" || exit
        fi
        echo "$prefix/bin"
    fi
}
