/* What is sent to the Kubernetes API: paths, queries and whole messages. */
#ifndef KSETTLE_KUBE_MESSAGE_H
#define KSETTLE_KUBE_MESSAGE_H

#include "base/buffer.h"
#include "client/kube/catalog.h"

#include <ksettle/client.h>

/* Follows a media type, to ask for an object's metadata alone; with "List", for a list of that. */
#define KSETTLE__AS_METADATA ";g=meta.k8s.io;v=v1;as=PartialObjectMetadata"

/* Fails with KSETTLE_EINVAL, naming `what`, if `name` cannot stand in a path as one segment. */
int ksettle__url_check_segment(const char *what, const char *name, ksettle_error **error);

/*
 * Appends the path of a collection: of every namespace if `ns` is NULL, "" or "*". Here and below,
 * a failure to allocate shows in the buffer.
 */
void ksettle__url_collection(ksettle__buffer *url, const ksettle__resource *resource,
                             const char *ns);

/* Appends a parameter, escaped, unless `value` is NULL or "". */
void ksettle__url_param(ksettle__buffer *url, const char *key, const char *value);
void ksettle__url_param_number(ksettle__buffer *url, const char *key, uint32_t value);

/* The HTTP message for a request's options, checked and copied before its resource is known. */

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
bool ksettle__message_target(const ksettle__message *message, const ksettle__resource *resource,
                             ksettle__buffer *target);

#endif
