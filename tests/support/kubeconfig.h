#ifndef TEST_SUPPORT_KUBECONFIG_H
#define TEST_SUPPORT_KUBECONFIG_H

typedef struct kubeconfig_opts {
    const char *url;
    const char *ca; /* a path, or NULL */
    const char *token;
    const char *ns;
    const char *proxy_url; /* or NULL */
} kubeconfig_opts;

/* Writes a new kubeconfig among the test's scratch files, and gives its path. */
const char *kubeconfig_write(const kubeconfig_opts *opts);

#endif
