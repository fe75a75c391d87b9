/* Compares the image that a person names with one in a spec: [HOST/][PATH/]NAME[:TAG][@DIGEST]. */
#ifndef KSETTLE_GATE_PODS_IMAGE_H
#define KSETTLE_GATE_PODS_IMAGE_H

#include <stdbool.h>

/* False for "web:", which is what "web:$TAG" becomes when TAG is unset. */
bool ksettle__image_valid(const char *wanted);

/* `wanted` may leave out the host and the leading parts of the path. */
bool ksettle__image_same_repository(const char *wanted, const char *image);

/* Also, whichever of a tag and a digest `wanted` has must be the image's. */
bool ksettle__image_matches(const char *wanted, const char *image);

/*
 * Whether `image` is `wanted` as a webhook may leave it: from another registry or path, or pinned
 * to a digest. One that has a digest in place of its tag cannot be told from another release.
 */
bool ksettle__image_is_copy(const char *wanted, const char *image);

#endif
