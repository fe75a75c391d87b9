/* Kubeconfigs, as far as their headers. No file that one names is opened, and nothing is run. */
#include "client/config/credential.h"
#include "client/config/plugin.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *store(const uint8_t *data, size_t size)
{
    static FILE *file;
    static char path[32];
    if (!file && !(file = tmpfile()))
        abort();
    if (ftruncate(fileno(file), 0) || pwrite(fileno(file), data, size, 0) != (ssize_t)size)
        abort();
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    return path;
}

static void check_headers(const ksettle__settings *settings)
{
    const char **headers;
    if (ksettle__headers_new(settings, settings->sources[KSETTLE__PART_TOKEN].text, &headers, NULL))
        return;
    for (const char **header = headers; *header; header++)
        if (!ksettle__header_safe(*header))
            abort();
    free(headers);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    unsetenv("KUBERNETES_SERVICE_HOST");
    const ksettle_client_opts opts = {.size = sizeof opts, .kubeconfig = store(data, size)};
    ksettle__settings settings = {0};
    const int rc = ksettle__settings_load(&settings, &opts, &(ksettle__logger){0}, NULL);
    if (rc ? rc != KSETTLE_ECONFIG : !settings.endpoint.server || !settings.endpoint.ns)
        abort();
    if (!rc) {
        check_headers(&settings);
        free(ksettle__exec_info(&settings, NULL, false));
    }
    ksettle__settings_free(&settings);
    return 0;
}
