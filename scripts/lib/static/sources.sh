# shellcheck shell=bash
# Fetches and unpacks the sources in pins.txt. apt runs with lists of its own, as any user, and asks
# the mirrors that the machine already uses.

pins=${root:?}/scripts/lib/static/pins.txt
downloads=${cache:?}/downloads
has_lists=false

pinned_packages() {
    awk '/^[^#]/ { print $1 }' "$pins"
}

pin_of() {
    grep "^$1 " "$pins"
}

# mirror_of LABEL
mirror_of() {
    # shellcheck disable=SC2016 # apt expands it
    apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p | grep . ||
        die "apt has no lists of $1. This needs Debian 12 or later, after \`apt-get update\`"
}

# own_apt apt-get|apt-cache ARGUMENT...
own_apt() {
    "$1" -o Dir::Etc::SourceList="$cache/apt/sources.list" -o Dir::Etc::SourceParts=/dev/null \
        -o Dir::State::Lists="$cache/apt/lists" -o Dir::Cache="$cache/apt/cache" \
        -o APT::Sandbox::User="$(id -un)" "${@:2}"
}

update_lists() {
    local suite mirror keyring=/usr/share/keyrings/debian-archive-keyring.gpg
    ! $has_lists || return 0
    mkdir -p "$cache/apt/lists/partial" "$cache/apt/cache"
    awk '/^[^#]/ && !seen[$2]++ { print $2 }' "$pins" | while read -r suite; do
        case $suite in
        *-security) mirror=$(mirror_of Debian-Security) ;;
        *) mirror=$(mirror_of Debian) ;;
        esac
        echo "deb-src [signed-by=$keyring] $mirror $suite main"
    done >"$cache/apt/sources.list"
    own_apt apt-get update -qq >&2 || die "cannot get Debian's lists of sources"
    has_lists=true
}

# fetch PACKAGE=VERSION --tar-only|--diff-only SHA256: leaves the archive under that sum as its name.
fetch() {
    local incoming=$downloads/incoming archive
    [[ ! -e $downloads/$3 ]] || return 0
    update_lists
    rm -rf "$incoming"
    mkdir -p "$incoming"
    (cd "$incoming" && own_apt apt-get source -qq --only-source "$2" "$1") ||
        die "cannot fetch $1. If Debian has replaced it, see ${pins#"$root/"}"
    for archive in "$incoming"/*; do
        [[ $(sha256sum <"$archive") != "$3  -" ]] || mv "$archive" "$downloads/$3"
    done
    [[ -e $downloads/$3 ]] || die "no archive of $1 has the SHA-256 $3"
}

# fetch_package PACKAGE
fetch_package() {
    local version upstream patches
    read -r _ _ version _ upstream patches < <(pin_of "$1")
    fetch "$1=$version" --tar-only "$upstream"
    [[ $patches == - ]] || fetch "$1=$version" --diff-only "$patches"
}

# extract SHA256 TAR_OPTION...
extract() {
    [[ $(sha256sum <"$downloads/$1") == "$1  -" ]] || die "$downloads/$1 is damaged; remove it"
    tar --extract --no-same-owner --file "$downloads/$1" "${@:2}"
}

# unpack PACKAGE: into the current folder.
unpack() {
    local upstream patches name
    read -r _ _ _ _ upstream patches < <(pin_of "$1")
    extract "$upstream" --strip-components 1
    [[ $patches != - ]] || return 0
    extract "$patches"
    while read -r name _; do
        # Debian applies the last only for its second build of libcurl.
        [[ -z $name || $name == \#* || $name == *gnutls* ]] ||
            patch --strip 1 --force --input "debian/patches/$name"
    done <debian/patches/series
}

# Prints pins.txt with the version that each suite has now. The sums come from Debian's signed lists.
print_newest_pins() {
    local package suite licence patches files upstream version
    update_lists
    grep '^#' "$pins"
    while read -r package suite _ licence _ patches; do
        files=$(own_apt apt-get source --print-uris --only-source "$package/$suite")
        version=$(sed -n "s/^Selected version '\([^']*\)'.*/\1/p" <<<"$files")
        upstream=$(sed -n 's/.*\.orig\.tar\.[a-z2]* [0-9]* SHA256://p' <<<"$files")
        [[ $patches == - ]] || patches=$(sed -n 's/.*\.debian\.tar\.[a-z2]* [0-9]* SHA256://p' <<<"$files")
        [[ -n $version && -n $upstream && -n $patches ]] || die "cannot find $package in $suite"
        echo "$package $suite $version $licence $upstream $patches"
    done < <(grep '^[^#]' "$pins")
}
