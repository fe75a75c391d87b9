# Reads lines of case, subject, metric and value, for report.awk and chart.awk.
# order[LIST, 1..size[LIST]] keeps the cases, and each case's subjects and metrics, as they came.

BEGIN { FS = "\t" }

function note(list, name) {
    if (!((list, name) in noted))
        order[list, ++size[list]] = name
    noted[list, name]
}

# Keeps each series sorted.
{
    note("cases", $1)
    note($1 " subjects", $2)
    note($1 " metrics", $3)
    series = $1 SUBSEP $2 SUBSEP $3
    for (at = ++count[series]; at > 1 && value[series, at - 1] > $4 + 0; at--)
        value[series, at] = value[series, at - 1]
    value[series, at] = $4 + 0
}

# 0 if it was not measured.
function median(name, subject, metric,    key, n) {
    key = name SUBSEP subject SUBSEP metric
    n = count[key]
    return n ? (value[key, int((n + 1) / 2)] + value[key, int(n / 2) + 1]) / 2 : 0
}

function rounded(number) {
    return sprintf(number < 100 ? "%.1f" : "%.0f", number)
}
