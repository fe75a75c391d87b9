# shellcheck shell=bash
# Sourced by the steps of action.yml.

set -euo pipefail

# Ends the step with an error annotation. The message may quote an input.
fail() {
    local message=${1//%/%25}
    message=${message//$'\r'/%0D}
    echo "::error title=ksettle::${message//$'\n'/%0A}"
    exit 2
}
