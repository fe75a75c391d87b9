#include "support/node.h"

#include "support/process.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define CLUSTER_SCRIPT TEST_SOURCE_DIR "/scripts/cluster"

static const char *node_dir;
static const char *run = "";

void node_import(const char *image, const char *folder, const char *entrypoint)
{
    shell("'%s' import '%s' '%s' '%s' %s", CLUSTER_SCRIPT, node_dir, image, folder, entrypoint);
}

void node_enter(char **argv)
{
    node_dir = getenv("KSETTLE_TEST_NODE");
    if (!node_dir || !*node_dir) {
        const char *reason = getenv("KSETTLE_TEST_NO_NODE");
        if (!reason)
            reason = "Skipped: this needs a real node. Use scripts/test, or run "
                     "`scripts/cluster start --node DIR` and set KSETTLE_TEST_NODE=DIR";
        puts(reason);
        exit(EXIT_SKIPPED);
    }

    /* The process keeps its id through exec, which tells the second start from the first. */
    run = textf("%d", (int)getpid());
    const char *entered = getenv("KSETTLE_TEST_NODE_RUN");
    if (entered && strtol(entered, NULL, 10) == getpid())
        return;
    setenv("KSETTLE_TEST_NODE_RUN", run, true);
    setenv("KSETTLE_TEST_CLUSTER", node_dir, true);
    execl(CLUSTER_SCRIPT, CLUSTER_SCRIPT, "exec", node_dir, argv[0], (char *)NULL);
    perror(CLUSTER_SCRIPT);
    exit(EXIT_FAILURE);
}

/* It also runs outside any test, for those that failed, and so cannot use process.h. */
void node_clean_up(void)
{
    if (!*run)
        return;
    const char *script = "\"$0/kubectl\" delete namespace -l \"run=$1\" --wait=false >/dev/null";
    char *const *argv = (char *const *)KSETTLE_LIST("sh", "-c", script, node_dir, run);
    pid_t child;
    if (posix_spawn(&child, "/bin/sh", NULL, NULL, argv, environ) == 0)
        waitpid(child, NULL, 0);
}

const char *node_run(void)
{
    return run;
}
