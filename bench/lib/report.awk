# Prints the medians of each case, and then how they compare.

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

function times_less(label, name, metric, subject, peer,    ours, theirs) {
    ours = median(name, subject, metric)
    theirs = median(name, peer, metric)
    if (ours && theirs)
        printf "  %-64s %7.1f\n", label, theirs / ours
}

function print_ratios(    real, paced, tuned, streamed, whole) {
    real = "sync 10000, real"
    paced = "1000 events a second on 10000"
    whole = "ksettle, whole"
    tuned = "client-go tuned"
    streamed = "client-go tuned, streamed"
    print "\nHow many times less than kubectl, or than tuned client-go at 10000 objects"
    times_less("gate on 1: CPU", "gate on 1", "cpu_ms", "ksettle", "kubectl")
    times_less("gate on 1: memory", "gate on 1", "peak_mib", "ksettle", "kubectl")
    times_less("gate on 100: time", "gate on 100", "wall_ms", "ksettle", "kubectl")
    times_less("sync: CPU", real, "cpu_ms", "ksettle", tuned)
    times_less("sync: CPU, with ksettle on JSON", real, "cpu_ms", "ksettle, JSON", tuned)
    times_less("sync: CPU, against a list without gzip", real, "cpu_ms", "ksettle", tuned ", no gzip")
    times_less("sync: CPU, against a streamed list", real, "cpu_ms", "ksettle", streamed)
    times_less("sync: memory", real, "peak_mib", "ksettle", tuned)
    times_less("sync: memory, against a streamed list", real, "peak_mib", "ksettle", streamed)
    times_less("sync: the API server's CPU", real, "api_server_ms", "ksettle", tuned)
    times_less("whole objects, against client-go as it comes: CPU", real, "cpu_ms", whole, "client-go")
    times_less("whole objects, against client-go as it comes: memory", real, "peak_mib", whole, "client-go")
    times_less("whole objects, against client-go as it comes: the API server", real, "api_server_ms", whole, "client-go")
    times_less("event: CPU", paced, "event_cpu_us", "ksettle", tuned)
    times_less("event: delay at the 99th percentile", paced, "p99_us", "ksettle", tuned)
}

END {
    for (c = 1; c <= size["cases"]; c++)
        print_case(order["cases", c])
    print_ratios()
}
