#include "client/net/dns.h"

#include "base/work.h"

#include <netdb.h>
#include <stdlib.h>
#include <string.h>

struct ksettle__dns {
    ksettle__work work;
    ksettle__dns_cb on_done; /* NULL once abandoned */
    void *arg;
    bool done;
    int failure; /* getaddrinfo()'s; this and the next are the thread's until it is done */
    struct addrinfo *addresses;
    const struct addrinfo *next;
    char host[];
};

static void resolve(ksettle__work *work)
{
    ksettle__dns *lookup = work->data;
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    lookup->failure = getaddrinfo(lookup->host, NULL, &hints, &lookup->addresses);
}

static int status_of(int failure)
{
    switch (failure) {
    case 0:
        return 0;
    case EAI_MEMORY:
        return UV_ENOMEM;
    case EAI_AGAIN:
        return UV_EAI_AGAIN;
    case EAI_FAIL:
    case EAI_SYSTEM:
        return UV_EAI_FAIL;
    default:
        return UV_EAI_NONAME;
    }
}

static void on_resolved(ksettle__work *work)
{
    ksettle__dns *lookup = work->data;
    lookup->done = true;
    lookup->next = lookup->addresses;
    if (lookup->on_done)
        lookup->on_done(status_of(lookup->failure), lookup->arg);
    else
        ksettle__dns_free(lookup);
}

int ksettle__dns_start(uv_loop_t *loop, const char *host, ksettle__dns_cb on_done, void *arg,
                       ksettle__dns **out)
{
    const size_t size = strlen(host) + 1;
    ksettle__dns *lookup = calloc(1, sizeof *lookup + size);
    if (!lookup)
        return UV_ENOMEM;
    memcpy(lookup->host, host, size);
    lookup->work.data = lookup;
    lookup->on_done = on_done;
    lookup->arg = arg;
    ksettle__work_start(loop, &lookup->work, resolve, on_resolved);
    *out = lookup;
    return 0;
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
        return;
    }
    uv_freeaddrinfo(lookup->addresses);
    free(lookup);
}
