# shellcheck shell=bash
# Reaches suites of Debian that the machine does not use. apt runs with lists of its own in
# `cache`, as any user, and asks the mirrors that the machine already has.

keyring=/usr/share/keyrings/debian-archive-keyring.gpg

# mirror_of LABEL
mirror_of() {
    # shellcheck disable=SC2016 # apt expands it
    apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p | grep . ||
        die "apt has no lists of $1. This needs Debian 12 or later, after \`apt-get update\`"
}

# own_apt apt-get|apt-cache ARGUMENT...
own_apt() {
    LC_ALL=C "$1" -o Dir::Etc::SourceList="${cache:?}/apt/sources.list" -o Dir::Etc::SourceParts=/dev/null \
        -o Dir::State::Lists="$cache/apt/lists" -o Dir::Cache="$cache/apt/cache" \
        -o Acquire::AllowInsecureRepositories=false -o APT::Get::AllowUnauthenticated=false \
        -o APT::Sandbox::User="$(id -un)" "${@:2}"
}

# get_lists deb|deb-src SUITE...
get_lists() {
    local suite mirror
    mkdir -p "$cache/apt/lists/partial" "$cache/apt/cache"
    for suite in "${@:2}"; do
        case $suite in
        *-security) mirror=$(mirror_of Debian-Security) || exit ;;
        *) mirror=$(mirror_of Debian) || exit ;;
        esac
        echo "$1 [signed-by=$keyring] $mirror $suite main"
    done >"$cache/apt/sources.list"
    own_apt apt-get update -qq >&2 || die "cannot get Debian's lists"
}
