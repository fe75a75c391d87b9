/* Carries keys from other threads to the loop. */
#include "base/error.h"
#include "operator/controller.h"

#include <stdlib.h>
#include <string.h>

/* The user and the controller each let go once, in either order; the second frees it. */
struct ksettle_trigger {
    ksettle_controller *controller;
    ksettle__ring link;
    uv_async_t async;

    uv_mutex_t mutex;     /* guards the rest, and sending */
    ksettle__table fired; /* of strings: a namespace, and after its NUL a name or "" for all */
    bool closing;
    bool closed;
    bool abandoned;
};

static const char *name_of(const char *key)
{
    return key + strlen(key) + 1;
}

static bool same_key(const void *a, const void *b)
{
    return strcmp(a, b) == 0 && strcmp(name_of(a), name_of(b)) == 0;
}

static void free_keys(ksettle__table *keys)
{
    size_t cursor = 0;
    for (const ksettle__slot *slot; (slot = ksettle__table_next(keys, &cursor));)
        free(slot->item);
    ksettle__table_free(keys);
}

static void destroy(ksettle_trigger *trigger)
{
    free_keys(&trigger->fired);
    uv_mutex_destroy(&trigger->mutex);
    free(trigger);
}

static void on_closed(uv_handle_t *async)
{
    ksettle_trigger *trigger = async->data;
    uv_mutex_lock(&trigger->mutex);
    trigger->closed = true;
    const bool last = trigger->abandoned;
    uv_mutex_unlock(&trigger->mutex);
    if (last)
        destroy(trigger);
}

static void close_trigger(ksettle_trigger *trigger)
{
    uv_mutex_lock(&trigger->mutex);
    trigger->closing = true;
    uv_mutex_unlock(&trigger->mutex);
    ksettle__ring_remove(&trigger->link);
    uv_close((uv_handle_t *)&trigger->async, on_closed);
}

void ksettle__triggers_close(ksettle_controller *controller)
{
    KSETTLE__RING_EACH (node, &controller->triggers)
        close_trigger(KSETTLE__CONTAINER(node, ksettle_trigger, link));
}

static void on_fired(uv_async_t *async)
{
    ksettle_trigger *trigger = async->data;
    uv_mutex_lock(&trigger->mutex);
    ksettle__table keys = trigger->fired;
    trigger->fired = (ksettle__table){0};
    const bool abandoned = trigger->abandoned;
    uv_mutex_unlock(&trigger->mutex);

    size_t cursor = 0;
    for (const ksettle__slot *slot; (slot = ksettle__table_next(&keys, &cursor));)
        ksettle_controller_enqueue(trigger->controller, slot->item, name_of(slot->item));
    free_keys(&keys);
    if (abandoned)
        close_trigger(trigger);
}

int ksettle_trigger_new(ksettle_controller *controller, ksettle_trigger **trigger,
                        ksettle_error **error)
{
    *trigger = NULL;
    if (controller->state == KSETTLE__CONTROLLER_CLOSED)
        return KSETTLE__FAIL(error, KSETTLE_ECANCELED, "the controller has closed");
    ksettle_trigger *made = calloc(1, sizeof *made);
    if (!made || uv_mutex_init(&made->mutex) != 0) {
        free(made);
        return KSETTLE__NOMEM(error);
    }
    if (uv_async_init(controller->idle.loop, &made->async, on_fired) != 0) {
        destroy(made);
        return KSETTLE__NOMEM(error);
    }
    made->async.data = made;
    made->controller = controller;
    ksettle__ring_append(&controller->triggers, &made->link);
    *trigger = made;
    return 0;
}

/* With the mutex held. */
static bool add_key(ksettle__table *keys, const char *ns, const char *name)
{
    const size_t ns_size = strlen(ns) + 1;
    const size_t name_size = strlen(name) + 1;
    char *key = malloc(ns_size + name_size);
    if (!key)
        return false;
    memcpy(key, ns, ns_size);
    memcpy(key + ns_size, name, name_size);
    const uint32_t hash = ksettle__hash(key, ns_size + name_size, 0);
    const bool known = ksettle__table_find(keys, hash, same_key, key) != NULL;
    if (!known && ksettle__table_add(keys, hash, key))
        return true;
    free(key);
    return known;
}

int ksettle_trigger_fire(ksettle_trigger *trigger, const char *ns, const char *name,
                         ksettle_error **error)
{
    int rc = 0;
    uv_mutex_lock(&trigger->mutex);
    if (trigger->closing)
        rc = KSETTLE__FAIL(error, KSETTLE_ECANCELED, "the controller has closed");
    else if (!add_key(&trigger->fired, ns ? ns : "", name ? name : ""))
        rc = KSETTLE__NOMEM(error);
    else
        uv_async_send(&trigger->async);
    uv_mutex_unlock(&trigger->mutex);
    return rc;
}

void ksettle_trigger_free(ksettle_trigger *trigger)
{
    if (!trigger)
        return;
    uv_mutex_lock(&trigger->mutex);
    trigger->abandoned = true;
    const bool last = trigger->closed;
    if (!trigger->closing)
        uv_async_send(&trigger->async);
    uv_mutex_unlock(&trigger->mutex);
    if (last)
        destroy(trigger);
}
