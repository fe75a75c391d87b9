#!/bin/sh
# extract.sh PAGE NAME OUTPUT: joins the fenced blocks of a Markdown page that are marked with NAME.
set -eu
awk -v name="$2" '
    /^```/ { inside = !inside && $2 == name; next }
    inside { print; found = 1 }
    END { exit !found }
' "$1" >"$3"
