/*
 * The real control plane in the folder that KSETTLE_TEST_CLUSTER names (see scripts/cluster). The
 * first call gives the test a namespace of its own, and points KUBECONFIG at it. Calls block, and
 * fail the test if they fail. Nothing is freed by the caller.
 *
 * Tests share the cluster: put cluster_namespace() in the name of anything that has no namespace,
 * and taint any Node that you add. tests/simulator/README.md lists the images that pods may run.
 */
#ifndef TEST_SUPPORT_CLUSTER_H
#define TEST_SUPPORT_CLUSTER_H

#include <ksettle/client.h>

/*
 * Gives this test a control plane of its own, which ends with it. Call it first. `options` are
 * those of `scripts/cluster start`, such as "--no-controllers".
 */
void cluster_start_private(const char *options);

/* On a private cluster: "stop-apiserver", "start-apiserver", "restart-apiserver" or "compact". */
void cluster_control(const char *command);

const char *cluster_namespace(void);
const char *cluster_url(void);

/* The path of a file in the cluster's folder, such as "ca.crt", "ca.key" or "large.token". */
const char *cluster_file(const char *name);

/* Paths of kubeconfigs for the test's namespace. A NULL is the API server, or the administrator. */
const char *cluster_kubeconfig(void);
const char *cluster_kubeconfig_for(const char *url, const char *token);

/*
 * Makes a service account whose Role has `rules`, and gives a token once they are in force. Calling
 * it again replaces the rules. They are YAML, such as
 * "[{apiGroups: [apps], resources: [deployments], verbs: [list, watch]}]".
 */
const char *cluster_account(const char *name, const char *rules);

/* A client on test_loop(). A NULL `kubeconfig` is cluster_kubeconfig(). */
ksettle_client *cluster_client(const char *kubeconfig);

/* Closes a client, then the loop: see loop_close(). */
void cluster_client_close(ksettle_client *client);

/* Gives kubectl's output without the last line break. The arguments are read by sh. */
const char *kubectl(const char *format, ...) KSETTLE_PRINTF(1, 2);
const char *kubectl_with_input(const char *input, const char *format, ...) KSETTLE_PRINTF(2, 3);

/* Applies formatted YAML. */
void kubectl_apply(const char *format, ...) KSETTLE_PRINTF(1, 2);

/*
 * One request as the administrator, at a hundredth of kubectl's cost. Gives the reply's body.
 * `method` is that of HTTP, where "PATCH" is a merge patch; or "APPLY". `body` is JSON or NULL, or
 * YAML unless it is a merge patch. In the path, "~" stands for "namespaces/" and the test's own:
 *
 *     cluster_request("PATCH", "{\"spec\":{\"replicas\":3}}", "/apis/apps/v1/~/deployments/web");
 */
const char *cluster_request(const char *method, const char *body, const char *path_format, ...)
    KSETTLE_PRINTF(3, 4);

/*
 * Each makes a workload, or changes the one that it made. The workload and its pods have the label
 * app=NAME, and the container is "main". It has a readiness probe, so a gate does not hold it for
 * its uptime. A Job is not retried.
 */
void apply_deployment(const char *name, int replicas, const char *image);
void apply_stateful_set(const char *name, int replicas, const char *image);
void apply_daemon_set(const char *name, const char *image);
void apply_job(const char *name, const char *image);

/* Lets the pods with the label app=NAME that exist now go on, where their image holds them. */
void release_pods(const char *name);

#endif
