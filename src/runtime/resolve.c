#include "base/error.h"
#include "runtime/client.h"

#include <stdlib.h>
#include <string.h>

typedef struct resolution {
    ksettle_client *client;
    ksettle__task task;
    ksettle__lookup lookup;
    ksettle_resource_cb on_resolved;
    void *arg;
    char name[];
} resolution;

const ksettle_resource *ksettle_resource_find(ksettle_client *client, const char *name)
{
    return name ? ksettle__catalog_find(&client->discovery.catalog, name) : NULL;
}

static void on_looked_up(ksettle__lookup *lookup, const ksettle_resource *resource,
                         ksettle_error *error)
{
    resolution *self = KSETTLE__CONTAINER(lookup, resolution, lookup);
    self->on_resolved(resource, error, self->arg);
    ksettle_error_free(error);
    free(self);
}

/* If the client closes, discovery fails with KSETTLE_ECANCELED and so ends this too. */
static void resolve(ksettle__task *task)
{
    resolution *self = KSETTLE__CONTAINER(task, resolution, task);
    const ksettle_resource *known = ksettle_resource_find(self->client, self->name);
    if (known)
        on_looked_up(&self->lookup, known, NULL);
    else
        ksettle__lookup_start(self->client, &self->lookup, self->name);
}

int ksettle_resource_resolve(ksettle_client *client, const char *name,
                             ksettle_resource_cb on_resolved, void *arg, ksettle_error **error)
{
    const int rc = ksettle__resource_check_spelling(name, error);
    if (rc)
        return rc;
    if (client->closing)
        return KSETTLE__FAIL(error, KSETTLE_ECANCELED, "the client is closing");
    const size_t size = strlen(name) + 1;
    resolution *self = malloc(sizeof *self + size);
    if (!self)
        return KSETTLE__NOMEM(error);
    *self = (resolution){.client = client, .on_resolved = on_resolved, .arg = arg};
    memcpy(self->name, name, size);
    ksettle__lookup_init(&self->lookup, on_looked_up);
    ksettle__task_init(&self->task, resolve);
    ksettle__task_post(&client->dispatcher, &self->task);
    return 0;
}
