# Prints the medians of each case, and then the targets that they bear on.

function print_case(name,    metrics, subjects, m, s) {
    metrics = name " metrics"
    subjects = name " subjects"
    printf "\n%-36s", name
    for (m = 1; m <= size[metrics]; m++)
        printf " %15s", order[metrics, m]
    for (s = 1; s <= size[subjects]; s++) {
        printf "\n  %-34s", order[subjects, s]
        for (m = 1; m <= size[metrics]; m++)
            printf " %15s", rounded(median(name, order[subjects, s], order[metrics, m]))
    }
    print ""
}

function verdict(label, figure, unit, bound, holds) {
    printf "  %-66s %8.2f %-6s %-13s %s\n", label, figure, unit, bound, holds ? "met" : "MISSED"
}

function at_most(label, figure, limit, unit) {
    if (figure)
        verdict(label, figure, unit, "at most " limit, figure <= limit)
}

function times_less(label, name, metric, subject, peer, least,    ours, theirs) {
    ours = median(name, subject, metric)
    theirs = median(name, peer, metric)
    if (ours && theirs)
        verdict(label, theirs / ours, "times", "at least " least, theirs / ours >= least)
}

function replayed(objects, metric) {
    return median("sync " objects ", replay", "ksettle", metric)
}

# Beyond the first 100, or the cost of starting up would make the larger run look cheaper.
function cpu_for_object(objects) {
    if (replayed(100, "cpu_ms") && replayed(objects, "cpu_ms"))
        return (replayed(objects, "cpu_ms") - replayed(100, "cpu_ms")) / (objects - 100)
}

function growth(label, small, large) {
    if (small)
        at_most(label, large / small, 1.2, "times")
}

function longest_turn(    metrics, m, turn, longest) {
    metrics = "turns 100000 metrics"
    for (m = 1; m <= size[metrics]; m++) {
        turn = median("turns 100000", "ksettle", order[metrics, m])
        if (order[metrics, m] ~ /turn/ && turn > longest)
            longest = turn
    }
    return longest
}

function print_targets(    real, replay, paced, tuned, streamed, http) {
    real = "sync 10000, real"
    replay = "sync 10000, replay"
    paced = "1000 events a second on 10000"
    tuned = "client-go tuned"
    streamed = "client-go tuned, streamed"
    http = "ksettle, HTTP watch"
    print "\nTargets, against tuned client-go at 10000 objects, or kubectl"
    times_less("less CPU to sync", real, "cpu_ms", "ksettle", tuned, 5)
    times_less("less CPU to sync, with ksettle on JSON", real, "cpu_ms", "ksettle, JSON", tuned, 3)
    times_less("less CPU to sync than with no gzip", real, "cpu_ms", "ksettle", tuned ", no gzip", 5)
    times_less("less CPU to sync than a streamed list", replay, "cpu_ms", "ksettle", streamed, 5)
    times_less("less peak memory", real, "peak_mib", "ksettle", tuned, 8)
    times_less("less peak memory than a streamed list", replay, "peak_mib", "ksettle", streamed, 8)
    at_most("peak memory", median(real, "ksettle", "peak_mib"), 20, "MiB")
    at_most("cache, for an object", median(real, "ksettle", "object_bytes"), 500, "bytes")
    times_less("less CPU for an event, WebSocket", paced, "event_cpu_us", "ksettle", tuned, 3)
    times_less("less CPU for an event, HTTP", paced, "event_cpu_us", http, tuned, 3)
    times_less("less delay at the 99th percentile, WebSocket", paced, "p99_us", "ksettle", tuned, 1)
    times_less("less delay at the 99th percentile, HTTP", paced, "p99_us", http, tuned, 1)
    times_less("gate on 1: less CPU", "gate on 1", "cpu_ms", "ksettle", "kubectl", 4)
    times_less("gate on 1: less memory", "gate on 1", "peak_mib", "ksettle", "kubectl", 4)
    times_less("gate on 100: faster", "gate on 100", "wall_ms", "ksettle", "kubectl", 100)
    at_most("gate on 100", median("gate on 100", "ksettle", "wall_ms"), 1000, "ms")
    at_most("gate, from the deciding write to its exit",
            median("gate, from the deciding write", "ksettle", "wall_ms"), 100, "ms")
    growth("at 100000: CPU for an object, over that at 10000", cpu_for_object(10000), cpu_for_object(100000))
    growth("at 100000: bytes for an object, over those at 10000",
           replayed(10000, "object_bytes"), replayed(100000, "object_bytes"))
    at_most("at 100000: longest turn of the loop", longest_turn(), 10, "ms")
}

END {
    for (c = 1; c <= size["cases"]; c++)
        print_case(order["cases", c])
    print_targets()
}
