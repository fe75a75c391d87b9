# shellcheck shell=bash
# Completion of ksettle and kubectl-settle for bash. The command itself supplies the candidates.

_ksettle() {
    # Not COMP_WORDS, which is also split at each = and :
    local line=${COMP_LINE:0:COMP_POINT} words candidate
    read -ra words <<<"$line"
    [[ $line == *[[:space:]] ]] && words+=("")

    COMPREPLY=()
    while IFS= read -r candidate; do
        case $candidate in
        :0) compopt -o default 2>/dev/null ;;
        :6) compopt -o nospace 2>/dev/null ;;
        :*) ;;
        *) COMPREPLY+=("${candidate%%$'\t'*}") ;;
        esac
    done < <("${1/#\~/$HOME}" __complete "${words[@]:1}" 2>/dev/null)
    return 0
}

complete -F _ksettle ksettle kubectl-settle
