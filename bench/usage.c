#include "usage.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

double clock_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* The figure after `label` in a file of /proc, or 0. */
static double kib_in(const char *path, const char *label)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return 0;
    double kib = 0;
    for (char line[256]; fgets(line, sizeof line, file);) {
        if (strncmp(line, label, strlen(label)) == 0)
            kib = strtod(line + strlen(label), NULL);
    }
    fclose(file);
    return kib;
}

double cpu_ms_of(const struct rusage *usage)
{
    return (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1e3 +
           (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) / 1e3;
}

double peak_resident_mib(void)
{
    return kib_in("/proc/self/status", "VmHWM:") / 1024;
}

double live_heap_bytes(void)
{
#ifdef __GLIBC__
    const struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
#else
    /* musl keeps no count, but gives freed pages back at once. */
    return kib_in("/proc/self/smaps_rollup", "Anonymous:") * 1024;
#endif
}
