# shellcheck shell=bash
# Sourced by every script.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export root

say() {
    printf '%s\n' "$*" >&2
}

die() {
    say "${0##*/}: $*"
    exit 1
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
