# shellcheck shell=bash
# Builds the GitOps controllers that tests/gitops runs. No distribution packages them, but they are
# ordinary Go modules. Each goes into the cache once, with its CRDs in crds beside bin.

go_release=1.27.3
flux_modules=(github.com/fluxcd/{source,kustomize}-controller@v1.10.3 github.com/fluxcd/helm-controller@v1.7.3)
rollouts_module=github.com/argoproj/argo-rollouts@v1.11.0
flagger_module=github.com/fluxcd/flagger@v1.44.0
argocd_module=github.com/argoproj/argo-cd/v3@v3.6.7
kustomize_version=5

# module_folder MODULE@VERSION
module_folder() {
    go mod download -json "$1" | jq --exit-status --raw-output .Dir
}

# build_tool MODULE@VERSION SUBFOLDER NAME: without optimization.
build_tool() {
    go get -tool "${1%@*}$2@${1#*@}" &&
        go build -gcflags='all=-N -l -dwarf=false' -ldflags='-s -w' -o "out/bin/$3" "${1%@*}$2"
}

build_flux() {
    local module name
    go get -tool "${flux_modules[@]}" || return
    for module in "${flux_modules[@]}"; do
        name=${module##*/}
        build_tool "$module" '' "${name%@*}" &&
            cp "$(module_folder "$module")"/config/crd/bases/*.yaml out/crds || return
    done
}

build_rollouts() {
    local source
    source=$(module_folder $rollouts_module) || return
    awk '$1 ~ /^k8s.io/ && $2 == "=>" { print "replace", $0 }' "$source/go.mod" >>go.mod
    build_tool $rollouts_module /cmd/rollouts-controller rollouts-controller &&
        cp "$source"/manifests/crds/*-crd.yaml out/crds
}

build_flagger() {
    build_tool $flagger_module /cmd/flagger flagger &&
        cp "$(module_folder $flagger_module)/artifacts/flagger/crd.yaml" out/crds
}

build_argocd() {
    local source
    source=$(module_folder $argocd_module) || return
    build_tool $argocd_module /cmd argocd && install "$source/hack/git-verify-wrapper.sh" out/bin &&
        cp "$source"/manifests/crds/*-crd.yaml out/crds
}

# install_controller NAME PREFIX: nothing reaches PREFIX until all of it is built.
install_controller() (
    have go || die "building $1 needs Go: https://go.dev/dl/"
    say "Building $1 into $2"
    export GOTOOLCHAIN=go$go_release CGO_ENABLED=0 GOGC=400
    staging=$(mktemp -d "$2.XXXXXX") || exit
    trap 'rm -rf "$staging"' EXIT
    cd "$staging" && mkdir -p out/bin out/crds || exit
    printf 'module controllers\n\ngo %s\n' $go_release >go.mod
    "build_$1" >&2 || die "cannot build $1"
    rm -rf "$2" && mv out "$2"
)

# install_kustomize PREFIX: Argo CD runs it.
install_kustomize() {
    local conda
    conda=$(find_conda) || return
    "$conda" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge \
        "kustomize=$kustomize_version" >&2
}

# find_controller flux|rollouts|flagger|argocd: prints the folder of its programs.
find_controller() {
    case $1 in
    flux) install_once "flux-${flux_modules[0]#*@}" helm-controller install_controller flux ;;
    rollouts) install_once "rollouts-${rollouts_module#*@}" rollouts-controller install_controller rollouts ;;
    flagger) install_once "flagger-${flagger_module#*@}" flagger install_controller flagger ;;
    argocd) install_once "argocd-${argocd_module#*@}" argocd install_controller argocd ;;
    *) bad_usage "unknown controller $1" ;;
    esac
}
