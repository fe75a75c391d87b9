# Prints an SVG with a panel of bars for each headline figure, two panels to a row.

BEGIN {
    PANEL_WIDTH = 440
    LABEL_WIDTH = 175
    LONGEST_BAR = 190
    LINE = 22
    MARGIN = 18
}

function text(x, y, attributes, words) {
    body = body sprintf("<text x=\"%d\" y=\"%d\"%s>%s</text>\n", x, y, attributes, words)
}

function bar(x, y, subject, figure, largest,    width) {
    width = figure / largest * LONGEST_BAR + 1
    text(x, y, "", subject)
    body = body sprintf("<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"15\" fill=\"%s\"/>\n",
                        x + LABEL_WIDTH, y - 12, width, subject ~ /^ksettle/ ? "#0969da" : "#afb8c1")
    text(x + LABEL_WIDTH + width + 6, y, "", rounded(figure))
}

function figure_of(name, subject, metric,    figure) {
    if (figure = median(name, subject, metric))
        return figure
    print "bench/chart: there are no samples of " subject " in \"" name "\"" >"/dev/stderr"
    exit 1
}

function panel(column, title, name, metric, list,    x, y, subjects, bars, s, figures, largest) {
    bars = split(list, subjects, "|")
    for (s = 1; s <= bars; s++) {
        figures[s] = figure_of(name, subjects[s], metric)
        largest = figures[s] > largest ? figures[s] : largest
    }
    if (column == 0)
        top = bottom + MARGIN + LINE / 2
    x = MARGIN + column * PANEL_WIDTH
    y = top
    text(x, y, " font-weight=\"bold\"", title)
    for (s = 1; s <= bars; s++)
        bar(x, y += LINE, subjects[s], figures[s], largest)
    if (y + LINE / 2 > bottom)
        bottom = y + LINE / 2
}

END {
    synced = "sync 10000, real"
    status = "ksettle|client-go tuned|client-go tuned, streamed"
    whole = "ksettle, whole|client-go"
    panel(0, "Syncing the status of 10,000 Deployments: CPU, ms", synced, "cpu_ms", status)
    panel(1, "The same: peak memory, MiB", synced, "peak_mib", status)
    panel(0, "Syncing 10,000 whole Deployments: CPU, ms", synced, "cpu_ms", whole)
    panel(1, "The same: peak memory, MiB", synced, "peak_mib", whole)
    panel(0, "Cache: bytes an object", synced, "object_bytes", "ksettle|client-go tuned|" whole)
    panel(1, "An event, at 1,000 a second: CPU, µs", "1000 events a second on 10000", "event_cpu_us",
          "ksettle|ksettle, HTTP watch|client-go tuned")
    panel(0, "Gate on a finished Deployment: CPU, ms", "gate on 1", "cpu_ms", "ksettle|kubectl")
    panel(1, "Gate on a finished Deployment: peak memory, MiB", "gate on 1", "peak_mib", "ksettle|kubectl")
    printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\"", 2 * PANEL_WIDTH, bottom + MARGIN / 2
    print " font-family=\"sans-serif\" font-size=\"13\" fill=\"#1f2328\">"
    print "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>"
    print body "</svg>"
}
