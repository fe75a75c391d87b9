/* Label and field selectors, read straight from their text. NULL and "" select everything. */
#ifndef KSETTLE_KUBE_SELECTOR_H
#define KSETTLE_KUBE_SELECTOR_H

#include <ksettle/object.h>

/* Gives the value of a label or field of `subject`, or NULL. */
typedef const char *(*ksettle__lookup_fn)(const void *subject, const char *key);

/* These fail with KSETTLE_EINVAL, saying where. */
int ksettle__labels_check(const char *selector, ksettle_error **error);
int ksettle__fields_check(const char *selector, ksettle_error **error);

/* A selector that does not pass its check matches nothing. */
bool ksettle__labels_match(const char *selector, ksettle__lookup_fn lookup, const void *subject);
bool ksettle__object_labels_match(const char *selector, const ksettle_object *object);

/* A field that `lookup` cannot give is taken to match. */
bool ksettle__fields_match(const char *selector, ksettle__lookup_fn lookup, const void *subject);

#endif
