#include "net/dns.h"

#include <netdb.h>
#include <stdlib.h>

struct ksettle__dns {
    uv_getaddrinfo_t request;
    ksettle__dns_cb on_done; /* NULL once abandoned */
    void *arg;
    bool done;
    struct addrinfo *addresses;
    const struct addrinfo *next;
};

static void on_resolved(uv_getaddrinfo_t *request, int status, struct addrinfo *addresses)
{
    ksettle__dns *lookup = request->data;
    lookup->done = true;
    lookup->addresses = addresses;
    lookup->next = addresses;
    if (lookup->on_done)
        lookup->on_done(status == 0 && !addresses ? UV_EAI_NODATA : status, lookup->arg);
    else
        ksettle__dns_free(lookup);
}

int ksettle__dns_start(uv_loop_t *loop, const char *host, ksettle__dns_cb on_done, void *arg,
                       ksettle__dns **out)
{
    ksettle__dns *lookup = calloc(1, sizeof *lookup);
    if (!lookup)
        return UV_ENOMEM;
    lookup->request.data = lookup;
    lookup->on_done = on_done;
    lookup->arg = arg;
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    const int rc = uv_getaddrinfo(loop, &lookup->request, on_resolved, host, NULL, &hints);
    if (rc)
        free(lookup);
    else
        *out = lookup;
    return rc;
}

bool ksettle__dns_has_next(const ksettle__dns *lookup)
{
    return lookup && lookup->next;
}

void ksettle__dns_next(ksettle__dns *lookup, char address[KSETTLE__ADDRESS_SIZE])
{
    const struct addrinfo *next = lookup->next;
    lookup->next = next->ai_next;
    if (getnameinfo(next->ai_addr, next->ai_addrlen, address, KSETTLE__ADDRESS_SIZE, NULL, 0,
                    NI_NUMERICHOST))
        address[0] = '\0';
}

void ksettle__dns_free(ksettle__dns *lookup)
{
    if (!lookup)
        return;
    if (!lookup->done) {
        lookup->on_done = NULL;
        uv_cancel((uv_req_t *)&lookup->request);
        return;
    }
    uv_freeaddrinfo(lookup->addresses);
    free(lookup);
}
