/* Paths and queries of the Kubernetes API. A failure to allocate shows in the buffer. */
#ifndef KSETTLE_KUBE_URL_H
#define KSETTLE_KUBE_URL_H

#include "base/buffer.h"
#include "client/kube/resource.h"

/* Fails with KSETTLE_EINVAL, naming `what`, if `name` cannot stand in a path as one segment. */
int ksettle__url_check_segment(const char *what, const char *name, ksettle_error **error);

/* Appends the path of a collection: of every namespace if `ns` is NULL, "" or "*". */
void ksettle__url_collection(ksettle__buffer *url, const ksettle_resource *resource,
                             const char *ns);

/* Appends "/" and `name`, escaped, unless that is NULL or "". */
void ksettle__url_segment(ksettle__buffer *url, const char *name);

/* Appends a parameter, escaped, unless `value` is NULL or "". */
void ksettle__url_param(ksettle__buffer *url, const char *key, const char *value);
void ksettle__url_param_number(ksettle__buffer *url, const char *key, uint32_t value);

#endif
