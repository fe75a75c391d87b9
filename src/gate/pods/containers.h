/* Walks the containers of a whole pod, each with its status. */
#ifndef KSETTLE_GATE_PODS_CONTAINERS_H
#define KSETTLE_GATE_PODS_CONTAINERS_H

#include <ksettle/object.h>

/* Start with only `pod` set. */
typedef struct ksettle__container {
    const ksettle_object *pod;
    const char *name;
    bool init;
    int spec_index;
    int status_index; /* -1 if it has no status yet */
} ksettle__container;

/* Moves to the first container, or the next: init containers come first. False past the last. */
bool ksettle__container_next(ksettle__container *container);

/*
 * `path` lies in the container's spec, or after "status." in its status. What is absent gives "",
 * the fallback, false or 0. Times are Unix seconds.
 */
const char *ksettle__container_text(const ksettle__container *container, const char *path);
int64_t ksettle__container_int(const ksettle__container *container, const char *path,
                               int64_t fallback);
bool ksettle__container_flag(const ksettle__container *container, const char *path);
int64_t ksettle__container_time(const ksettle__container *container, const char *path);

/* The time at a path of any whole object, or 0. */
int64_t ksettle__time_at(const ksettle_object *object, const char *path);

#endif
