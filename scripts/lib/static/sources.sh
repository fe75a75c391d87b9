# shellcheck shell=bash
# Fetches and unpacks the sources in pins.txt.

# shellcheck source=scripts/lib/debian.sh
. "${root:?}/scripts/lib/debian.sh"

pins=$root/scripts/lib/static/pins.txt
downloads=${cache:?}/downloads
has_lists=false
# For each package that was fetched: its pin, or a line of that form for the version in its place.
declare -A fetched

pinned_packages() {
    awk '/^[^#]/ { print $1 }' "$pins"
}

pin_of() {
    grep "^$1 " "$pins"
}

update_lists() {
    local suites
    ! $has_lists || return 0
    mapfile -t suites < <(awk '/^[^#]/ && !seen[$2]++ { print $2 }' "$pins")
    get_lists deb-src "${suites[@]}"
    has_lists=true
}

# newest_pin PACKAGE: for the version that its suite has now. The sums come from Debian's signed lists.
newest_pin() {
    local suite licence files version upstream patches
    read -r _ suite _ licence _ < <(pin_of "$1")
    files=$(own_apt apt-get source --print-uris --only-source "$1/$suite")
    version=$(sed -n "s/^Selected version '\([^']*\)'.*/\1/p" <<<"$files")
    upstream=$(sed -n 's/.*\.orig\.tar\.[a-z2]* [0-9]* SHA256://p' <<<"$files")
    patches=$(sed -n 's/.*\.debian\.tar\.[a-z2]* [0-9]* SHA256://p' <<<"$files")
    [[ -n $version && -n $upstream && -n $patches ]] || die "cannot find $1 in $suite"
    echo "$1 $suite $version $licence $upstream $patches"
}

print_newest_pins() {
    local package
    update_lists
    grep '^#' "$pins"
    for package in $(pinned_packages); do newest_pin "$package"; done
}

# fetch PACKAGE=VERSION --tar-only|--diff-only SHA256: leaves the archive under that sum as its name.
fetch() {
    local incoming=$downloads/incoming archive
    [[ ! -e $downloads/$3 ]] || return 0
    rm -rf "$incoming"
    mkdir -p "$incoming"
    (cd "$incoming" && own_apt apt-get source -qq --only-source "$2" "$1") || die "cannot fetch $1"
    for archive in "$incoming"/*; do
        [[ $(sha256sum <"$archive") != "$3  -" ]] || mv "$archive" "$downloads/$3"
    done
    [[ -e $downloads/$3 ]] || die "no archive of $1 has the SHA-256 $3"
}

# fetch_package PACKAGE: the pinned version, or the newest once Debian has dropped that.
fetch_package() {
    local version upstream patches dropped
    fetched[$1]=$(pin_of "$1")
    read -r _ _ version _ upstream patches <<<"${fetched[$1]}"
    [[ $upstream$patches =~ ^[0-9a-f]{128}$ ]] ||
        die "the pin of $1 needs the SHA-256 of both the upstream archive and Debian's patches"
    [[ ! -e $downloads/$upstream || ! -e $downloads/$patches ]] || return 0

    update_lists
    if ! own_apt apt-get source --print-uris --only-source "$1=$version" &>/dev/null; then
        dropped=$version
        fetched[$1]=$(newest_pin "$1")
        read -r _ _ version _ upstream patches <<<"${fetched[$1]}"
        dpkg --compare-versions "$version" gt "$dropped" ||
            die "the mirror has only $1 $version, which is older than the pinned $dropped"
        say "Debian no longer has $1 $dropped, which is pinned; taking its signed source of $version"
    fi
    fetch "$1=$version" --tar-only "$upstream"
    fetch "$1=$version" --diff-only "$patches"
}

# extract SHA256 TAR_OPTION...
extract() {
    [[ $(sha256sum <"$downloads/$1") == "$1  -" ]] || die "$downloads/$1 is damaged; remove it"
    tar --extract --no-same-owner --file "$downloads/$1" "${@:2}"
}

# unpack PACKAGE: what was fetched, into the current folder, with Debian's patches applied.
unpack() {
    local version upstream patches name
    read -r _ _ version _ upstream patches <<<"${fetched[$1]}"
    extract "$upstream" --strip-components 1
    extract "$patches"
    [[ $(head -n 1 debian/changelog) == "$1 ($version) "* ]] ||
        die "the patches that are pinned for $1 are not those of $version"
    [[ -e debian/patches/series ]] || return 0
    while read -r name _; do
        # Debian applies this one only for its second build of libcurl.
        [[ $name == ZZZgnutls-build.patch ]] ||
            patch --strip 1 --force --input "debian/patches/$name"
    done < <(grep '^[[:space:]]*[^#[:space:]]' debian/patches/series)
}
