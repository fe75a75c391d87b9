/* What a process has used. */
#ifndef BENCH_USAGE_H
#define BENCH_USAGE_H

#include <sys/resource.h>
#include <time.h>

double clock_ms(clockid_t clock);

/* In the program and in the kernel together. */
double cpu_ms_of(const struct rusage *usage);

/* Of this program alone: getrusage() would count what the process held before its exec. */
double peak_resident_mib(void);

/* For differences: what malloc has handed out, with its overhead. */
double live_heap_bytes(void);

#endif
