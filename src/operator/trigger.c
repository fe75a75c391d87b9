/* Carries keys from other threads to the loop. */
#include "base/error.h"
#include "base/text.h"
#include "operator/controller.h"
#include "operator/run/compare.h"

#include <stdlib.h>

/* The user and the controller each let go once, in either order; the second frees it. */
struct ksettle_trigger {
    ksettle_controller *controller;
    ksettle__ring link;
    uv_async_t async;

    uv_mutex_t mutex; /* guards the rest, and sending */
    json_t *fired;    /* for each namespace, a set of names in which "" is all; or NULL */
    bool closing;
    bool closed;
    bool abandoned;
};

static void destroy(ksettle_trigger *trigger)
{
    json_decref(trigger->fired);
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
    json_t *fired = trigger->fired;
    trigger->fired = NULL;
    const bool abandoned = trigger->abandoned;
    uv_mutex_unlock(&trigger->mutex);

    const char *ns, *name;
    json_t *names, *unused;
    json_object_foreach (fired, ns, names)
        json_object_foreach (names, name, unused)
            ksettle_controller_enqueue(trigger->controller, ns, name);
    json_decref(fired);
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

int ksettle_trigger_fire(ksettle_trigger *trigger, const char *ns, const char *name,
                         ksettle_error **error)
{
    int rc = 0;
    uv_mutex_lock(&trigger->mutex);
    if (!trigger->fired)
        trigger->fired = json_object();
    json_t *names = ksettle__member_object(trigger->fired, ksettle__text_or(ns, ""));
    if (trigger->closing)
        rc = KSETTLE__FAIL(error, KSETTLE_ECANCELED, "the controller has closed");
    else if (json_object_set_new_nocheck(names, ksettle__text_or(name, ""), json_null()) != 0)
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
