/* What a credential plugin prints. */
#include "client/config/credential.h"
#include "client/config/plugin.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const ksettle__settings settings = {.exec.api_version = "client.authentication.k8s.io/v1"};
    ksettle__material material = {0};
    int64_t expiry;
    const int rc =
        ksettle__exec_accept(&settings, (const char *)data, size, &material, &expiry, NULL);
    if (rc) {
        if (rc != KSETTLE_EAUTH || material.credential.serial != 0)
            abort();
    } else if (material.headers[0] ? !ksettle__header_safe(material.headers[0])
                                   : !material.credential.key) {
        abort();
    }
    ksettle__material_free(&material);
    return 0;
}
