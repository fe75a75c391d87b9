/*
 * Preloaded into a program that runs a libuv loop. At its exit, writes one line to the file that
 * BENCH_USAGE names: CPU in ms, peak memory in MiB, and the longest turn of the loop in ms of CPU.
 * A turn is what lies between two polls, so the work before the first is in none.
 */
#include "usage.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <unistd.h>

static double woke_ms;
static double longest_ms;

static int poll_timed(int fd, struct epoll_event *events, int most, int timeout_ms,
                      const sigset_t *mask)
{
    const double turn_ms = clock_ms(CLOCK_THREAD_CPUTIME_ID) - woke_ms;
    if (woke_ms > 0 && turn_ms > longest_ms)
        longest_ms = turn_ms;
    const long count = syscall(SYS_epoll_pwait, fd, events, most, timeout_ms, mask, _NSIG / 8);
    woke_ms = clock_ms(CLOCK_THREAD_CPUTIME_ID);
    return (int)count;
}

int epoll_wait(int epfd, struct epoll_event *events, int maxevents, int timeout)
{
    return poll_timed(epfd, events, maxevents, timeout, NULL);
}

int epoll_pwait(int epfd, struct epoll_event *events, int maxevents, int timeout,
                const sigset_t *ss)
{
    return poll_timed(epfd, events, maxevents, timeout, ss);
}

__attribute__((destructor)) static void report(void)
{
    const char *path = getenv("BENCH_USAGE");
    FILE *file = path ? fopen(path, "we") : NULL;
    if (!file)
        return;
    fprintf(file, "%.0f %.1f %.1f\n", clock_ms(CLOCK_PROCESS_CPUTIME_ID), peak_resident_mib(),
            longest_ms);
    fclose(file);
}
