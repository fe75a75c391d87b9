/* A reply's contents, for requests and for the test host that stands in for the server. */
#ifndef KSETTLE_RUNTIME_REPLY_H
#define KSETTLE_RUNTIME_REPLY_H

#include "base/buffer.h"

#include <ksettle/client.h>

/* Zero is an empty reply. It owns all that it holds. */
struct ksettle_reply {
    ksettle_error *error;
    int http_status;
    ksettle__buffer body;
    ksettle__buffer warnings;     /* each ends in a NUL */
    const ksettle_object *object; /* made when first asked for */
};

/* Leaves an empty reply. */
void ksettle__reply_clear(ksettle_reply *reply);

#endif
