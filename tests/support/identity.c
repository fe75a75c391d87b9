#include "support/identity.h"

#include "support/process.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <sys/stat.h>

identity identity_new(const char *name, const char *key_type, const char *subject,
                      const identity *issuer)
{
    const identity made = {scratch_path(textf("%s.crt", name)),
                           scratch_path(textf("%s.key", name))};
    shell("openssl req -x509 -days 1 -noenc -newkey %s -subj '%s' -keyout '%s' -out '%s' %s",
          key_type, subject, made.key, made.certificate,
          issuer ? textf("-CA '%s' -CAkey '%s'", issuer->certificate, issuer->key) : "");
    return made;
}

const char *file_base64(const char *path)
{
    return shell("openssl base64 -A -in '%s'", path);
}

const char *plugin_write(const char *body)
{
    const char *path = scratch_write(
        "plugin", textf("#!/bin/sh\ncd '%s'\necho >>runs\n%s\n", scratch_dir(), body));
    ck_assert_int_eq(chmod(path, 0700), 0);
    return path;
}

size_t plugin_runs(void)
{
    return strlen(file_text(scratch_path("runs")));
}

const char *plugin_reply(const char *members)
{
    return textf("cat <<END\n{\"apiVersion\": \"client.authentication.k8s.io/v1\", "
                 "\"kind\": \"ExecCredential\", \"status\": {%s}}\nEND\n",
                 members);
}

static const char *as_json_string(const char *path)
{
    return shell("awk '{ printf \"%%s\\\\n\", $0 }' '%s'", path);
}

const char *plugin_certificate(const identity *who)
{
    return textf("\"clientCertificateData\": \"%s\", \"clientKeyData\": \"%s\"",
                 as_json_string(who->certificate), as_json_string(who->key));
}

const char *kubeconfig_from(const char *cluster, const char *user)
{
    return scratch_write("config", textf("current-context: x\n"
                                         "contexts: [{name: x, context: {cluster: c, user: u}}]\n"
                                         "clusters: [{name: c, cluster: {%s}}]\n"
                                         "users: [{name: u, user: {%s}}]\n",
                                         cluster, user));
}
