# shellcheck shell=bash
# Finds or fetches the programs of a control plane. `scripts/cluster --help` gives the order.

# shellcheck source=scripts/lib/debian.sh
. "${root:?}/scripts/lib/debian.sh"

default_kubernetes_version=1.34.3
etcd_suite=trixie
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

# Each of these four runs in an empty folder that has `bin`, and leaves its programs there.

# kubernetes_from_conda VERSION
kubernetes_from_conda() {
    local conda
    conda=$(find_conda) || return
    say "Installing Kubernetes $1 from conda-forge"
    "$conda" create --yes --quiet --prefix "$PWD/conda" --override-channels --channel conda-forge \
        "kubernetes-server=$1" "kubernetes-client=$1" >&2 && mv conda/bin/kube* bin
}

# kubernetes_from_release VERSION
kubernetes_from_release() {
    local url program
    url=$kubernetes_url/v$1/bin/linux/$(release_architecture) || exit
    say "Downloading Kubernetes $1"
    for program in "${kubernetes_programs[@]}"; do
        download "$url/$program" "bin/$program" "$url/$program.sha256"
    done
}

# With conda-forge's etcd 3.4, an API server can neither list from its cache nor stream a list.
etcd_from_debian() (
    cache=$PWD
    [[ -z ${KSETTLE_ETCD_URL:-} ]] && have apt-get || exit
    say "Unpacking etcd from Debian's $etcd_suite"
    get_lists deb $etcd_suite
    own_apt apt-get download -qq etcd-{server,client}/$etcd_suite >&2 || exit
    for package in *.deb; do dpkg-deb --extract "$package" debian || exit; done
    mv debian/usr/bin/{etcd,etcdctl} bin
)

etcd_from_release() {
    local url=${KSETTLE_ETCD_URL:-https://github.com/etcd-io/etcd/releases/download}/$etcd_release archive
    archive=etcd-$etcd_release-linux-$(release_architecture) || exit
    say "Downloading etcd $etcd_release"
    download "$url/$archive.tar.gz" etcd.tar.gz "$url/SHA256SUMS"
    tar -xzf etcd.tar.gz -C bin --strip-components=1 --no-same-owner "$archive"/{etcd,etcdctl} ||
        die "cannot unpack $archive.tar.gz"
}

# install_programs VERSION PREFIX: nothing reaches PREFIX/bin until all of it is verified.
install_programs() (
    staging=$(mktemp -d "$2.XXXXXX") || exit
    trap 'rm -rf "$staging"' EXIT
    cd "$staging" && mkdir bin || exit
    kubernetes_from_conda "$1" || kubernetes_from_release "$1"
    etcd_from_debian || etcd_from_release
    chmod +x bin/*
    mkdir -p "$2" && mv bin "$2"
)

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
    local version=${1:-$default_kubernetes_version}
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
        install_once "kubernetes-$version" etcd install_programs "$version"
    fi
}
