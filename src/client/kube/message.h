/* The HTTP message for a request's options, checked and copied before its resource is known. */
#ifndef KSETTLE_KUBE_MESSAGE_H
#define KSETTLE_KUBE_MESSAGE_H

#include "base/buffer.h"
#include "client/kube/resource.h"

#include <ksettle/client.h>

typedef struct ksettle__message {
    const char *method;
    const char *content_type; /* the whole header, or NULL */
    bool reads;
    bool repeatable; /* carrying it out twice does what once does */
    char *resource;  /* a spelling; NULL if `suffix` is the whole target */
    char *ns;
    ksettle__buffer suffix; /* what follows the path of the collection */
    ksettle__buffer body;
} ksettle__message;

/* Fails with KSETTLE_EINVAL or KSETTLE_ENOMEM. Free the message either way. */
int ksettle__message_init(ksettle__message *message, const ksettle_request_opts *opts,
                          const char *default_ns, const char *default_manager,
                          ksettle_error **error);
void ksettle__message_free(ksettle__message *message);

/* Replaces `target` with the path and query. False without memory. */
bool ksettle__message_target(const ksettle__message *message, const ksettle_resource *resource,
                             ksettle__buffer *target);

#endif
