/*
 * bench-measure COMMAND...: prints what the command used, and drops its standard output.
 * A child's peak memory starts at its parent's, which is why this is not left to the shell.
 */
#include "usage.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: bench-measure COMMAND...\n", stderr);
        return 2;
    }
    const double started_ms = clock_ms(CLOCK_MONOTONIC);
    const pid_t child = fork();
    if (child == 0) {
        const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
        if (nowhere >= 0 && dup2(nowhere, STDOUT_FILENO) >= 0)
            execvp(argv[1], argv + 1);
        perror(argv[1]);
        _exit(127);
    }
    int status;
    struct rusage usage;
    if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0 ||
        getrusage(RUSAGE_CHILDREN, &usage)) {
        fprintf(stderr, "bench-measure: %s failed\n", argv[1]);
        return 1;
    }
    printf("cpu_ms %.3f\npeak_mib %.3f\nwall_ms %.3f\n", cpu_ms_of(&usage),
           (double)usage.ru_maxrss / 1024, clock_ms(CLOCK_MONOTONIC) - started_ms);
    return 0;
}
