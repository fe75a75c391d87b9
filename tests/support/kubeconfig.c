#include "support/kubeconfig.h"

#include "support/scratch.h"

static const char *optional_line(const char *key, const char *value)
{
    return value ? textf("    %s: '%s'\n", key, value) : "";
}

const char *kubeconfig_write(const kubeconfig_opts *opts)
{
    static unsigned count;
    return scratch_write(textf("kubeconfig-%u", count++),
                         textf("apiVersion: v1\n"
                               "kind: Config\n"
                               "current-context: test\n"
                               "contexts:\n"
                               "- name: test\n"
                               "  context: {cluster: test, user: test, namespace: '%s'}\n"
                               "users:\n"
                               "- name: test\n"
                               "  user: {token: '%s'}\n"
                               "clusters:\n"
                               "- name: test\n"
                               "  cluster:\n"
                               "    server: '%s'\n%s%s",
                               opts->ns, opts->token, opts->url,
                               optional_line("certificate-authority", opts->ca),
                               optional_line("proxy-url", opts->proxy_url)));
}
