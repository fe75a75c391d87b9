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

double peak_resident_mib(void)
{
    static const char label[] = "VmHWM:";
    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        return 0;
    double kib = 0;
    for (char line[256]; fgets(line, sizeof line, status);) {
        if (strncmp(line, label, strlen(label)) == 0)
            kib = strtod(line + strlen(label), NULL);
    }
    fclose(status);
    return kib / 1024;
}

double live_heap_bytes(void)
{
#ifdef __GLIBC__
    const struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
#else
    return 0;
#endif
}
