#include "gate/pods/containers.h"

#include "base/timestamp.h"

#include <stdio.h>
#include <string.h>

enum {
    PATH_SIZE = 128,
    MAX_CONTAINERS = 256, /* of each sort */
};

static const char *full_path(const ksettle__container *container, const char *path,
                             char out[PATH_SIZE])
{
    if (strncmp(path, "status.", strlen("status.")) == 0)
        snprintf(out, PATH_SIZE, "status.%s.%d.%s",
                 container->init ? "initContainerStatuses" : "containerStatuses",
                 container->status_index, strchr(path, '.') + 1);
    else
        snprintf(out, PATH_SIZE, "spec.%s.%d.%s", container->init ? "initContainers" : "containers",
                 container->spec_index, path);
    return out;
}

const char *ksettle__container_text(const ksettle__container *container, const char *path)
{
    char full[PATH_SIZE];
    return ksettle_object_string(container->pod, full_path(container, path, full), "");
}

/* Half a year of seconds is as good as more, and lets callers multiply two numbers. */
int64_t ksettle__container_int(const ksettle__container *container, const char *path,
                               int64_t fallback)
{
    char full[PATH_SIZE];
    const int64_t value =
        ksettle_object_int(container->pod, full_path(container, path, full), fallback);
    return value >= -(1 << 24) && value <= 1 << 24 ? value : 1 << 24;
}

bool ksettle__container_flag(const ksettle__container *container, const char *path)
{
    char full[PATH_SIZE];
    return ksettle_object_bool(container->pod, full_path(container, path, full), false);
}

int64_t ksettle__time_at(const ksettle_object *object, const char *path)
{
    const char *text = ksettle_object_string(object, path, "");
    int64_t time;
    return ksettle__timestamp_parse(text, strlen(text), &time) ? time : 0;
}

int64_t ksettle__container_time(const ksettle__container *container, const char *path)
{
    char full[PATH_SIZE];
    return ksettle__time_at(container->pod, full_path(container, path, full));
}

/* The kubelet sorts statuses by name, and not as the spec has them. */
static void find_status(ksettle__container *container)
{
    for (container->status_index = 0; container->status_index < MAX_CONTAINERS;
         container->status_index++) {
        const char *name = ksettle__container_text(container, "status.name");
        if (strcmp(name, container->name) == 0)
            return;
        if (!*name)
            break;
    }
    container->status_index = -1;
}

bool ksettle__container_next(ksettle__container *container)
{
    if (container->name)
        container->spec_index++;
    else
        container->init = true;
    for (;;) {
        container->name = ksettle__container_text(container, "name");
        if (*container->name && container->spec_index < MAX_CONTAINERS) {
            find_status(container);
            return true;
        }
        if (!container->init)
            return false;
        container->init = false;
        container->spec_index = 0;
    }
}
