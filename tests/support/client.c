/* The part of cluster.h that needs the library's client. */
#include "support/cluster.h"
#include "support/loop.h"
#include "support/suite.h"

ksettle_client *cluster_client(const char *kubeconfig)
{
    ksettle_client *client;
    ksettle_error *error;
    const ksettle_client_opts *opts = KSETTLE_OPTS(
        ksettle_client_opts, .kubeconfig = kubeconfig ? kubeconfig : cluster_kubeconfig());
    if (ksettle_client_new(test_loop(), opts, &client, &error))
        ck_abort_msg("%s", ksettle_error_message(error));
    return client;
}

void cluster_client_close(ksettle_client *client)
{
    ksettle_client_close(client);
    loop_close();
}
