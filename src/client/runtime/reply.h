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

/* Takes the texts from Warning headers that have commas between them. Bad ones are left out. */
void ksettle__reply_set_warnings(ksettle_reply *reply, const char *headers);

/* Leaves an empty reply. */
void ksettle__reply_clear(ksettle_reply *reply);

#endif
