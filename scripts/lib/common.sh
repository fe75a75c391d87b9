# shellcheck shell=bash
# Sourced by every script.

set -euo pipefail

say() {
    printf '%s\n' "$*" >&2
}

die() {
    say "${0##*/}: $*"
    exit 1
}

# For tests: CTest takes this exit code as a skip.
skip() {
    say "Skipped: $*"
    exit 77
}

have() {
    command -v "$1" >/dev/null
}

# Prints the comment at the top of the running script.
help() {
    sed -n '2,/^$/s/^# \{0,1\}//p' "$0"
}

bad_usage() {
    say "${0##*/}: $*; see --help"
    exit 2
}

[[ $OSTYPE == linux* ]] || die "this needs Linux; a Debian 12 container will do"
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
export root
