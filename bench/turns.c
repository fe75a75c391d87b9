/*
 * bench-turns FILE COMMAND...: runs a command that has a libuv loop, static or not, and exits as it
 * did. Writes one line to FILE: CPU in ms, peak memory in MiB, the longest turn of the loop in ms
 * of CPU, and its ending likewise.
 *
 * A turn is what lies between two polls, so the work before the first is in none. The ending is the
 * stretch in which ksettle, whose loop has stopped, prints its result and gives SIGINT back, and
 * all after it. The command is stopped only at those two system calls, which adds a little CPU.
 */
#include "usage.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef SYS_epoll_wait
#define SYS_epoll_wait SYS_epoll_pwait
#endif

enum {
    POLLS = 1,
    SETS_SIGINT,
};

static void run(char **command)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_epoll_wait, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_epoll_pwait, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE | POLLS),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigaction, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SIGINT, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE | SETS_SIGINT),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0 && raise(SIGSTOP) == 0 &&
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0)
        execvp(command[0], command);
    perror(command[0]);
    _exit(127);
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: bench-turns FILE COMMAND...\n", stderr);
        return 2;
    }
    const pid_t child = fork();
    if (child == 0)
        run(argv + 2);
    int status;
    clockid_t clock;
    if (child < 0 || waitpid(child, &status, 0) < 0 || clock_getcpuclockid(child, &clock) != 0 ||
        ptrace(PTRACE_SETOPTIONS, child, NULL,
               (long)(PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL)) != 0) {
        fprintf(stderr, "bench-turns: cannot trace %s\n", argv[2]);
        return 127;
    }

    double polled_ms = 0;
    double longest_ms = 0;
    bool is_ending = false;
    struct rusage usage = {0};
    for (long pending = 0; WIFSTOPPED(status);) {
        ptrace(PTRACE_CONT, child, NULL, pending);
        if (wait4(child, &status, 0, &usage) < 0)
            return 127;
        unsigned long call = 0;
        pending = WSTOPSIG(status) == SIGTRAP ? 0 : WSTOPSIG(status);
        if (status >> 16 == PTRACE_EVENT_SECCOMP)
            ptrace(PTRACE_GETEVENTMSG, child, NULL, &call);
        is_ending |= call == SETS_SIGINT && polled_ms > 0;
        if (call != POLLS || is_ending)
            continue;
        const double now_ms = clock_ms(clock);
        if (polled_ms > 0 && now_ms - polled_ms > longest_ms)
            longest_ms = now_ms - polled_ms;
        polled_ms = now_ms;
    }

    const double cpu_ms = cpu_ms_of(&usage);
    FILE *file = fopen(argv[1], "we");
    if (!file) {
        perror(argv[1]);
        return 127;
    }
    fprintf(file, "%.0f %.1f %.1f %.1f\n", cpu_ms, (double)usage.ru_maxrss / 1024, longest_ms,
            cpu_ms - polled_ms);
    fclose(file);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
