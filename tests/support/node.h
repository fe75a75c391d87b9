/*
 * The real node, for the programs of tests/node. They run inside the network of the cluster that
 * KSETTLE_TEST_NODE names (`scripts/cluster start --node`), where all of cluster.h works, and
 * pods can be reached at their addresses. A test's namespace is deleted when the test ends.
 */
#ifndef TEST_SUPPORT_NODE_H
#define TEST_SUPPORT_NODE_H

/* BusyBox. With no command it sleeps until it is stopped. */
#define NODE_IMAGE "busybox:test"

/*
 * Gives the node an image NAME:TAG that holds the files in `folder`. The words of `entrypoint`,
 * which may be empty, are read by sh. Tests share the node, so put cluster_namespace() in the tag.
 */
void node_import(const char *image, const char *folder, const char *entrypoint);

/* For main(): starts the program again inside the node's network, or exits as skipped. */
void node_enter(char **argv);

/* For main(): deletes this program's namespaces, whose pods would run on. Elsewhere it is idle. */
void node_clean_up(void);

/* For cluster.c: the value of the label "run" on this program's namespaces, or "". */
const char *node_run(void);

#endif
