/* The controller's record of each key, and what it remembers of the key's writes. */
#include "base/text.h"
#include "controller/controller.h"

#include <stdlib.h>
#include <string.h>

enum {
    RECOVERY_MS = 500
};

static ksettle__work *key_new(ksettle_controller *controller, const char *ns, const char *name)
{
    const size_t ns_size = strlen(ns) + 1;
    const size_t name_size = strlen(name) + 1;
    ksettle__key *key = calloc(1, sizeof *key + ns_size + name_size);
    if (!key)
        return NULL;
    key->work.ns = memcpy(key->text, ns, ns_size);
    key->work.name = memcpy(key->text + ns_size, name, name_size);
    ksettle__ring_init(&key->lag_link);
    if (ksettle__queue_insert(&controller->queue, &key->work))
        return &key->work;
    free(key);
    return NULL;
}

static void key_free(ksettle__key *key)
{
    ksettle__lag_forget(key);
    free(key->memos);
    free(key);
}

static void enqueue(ksettle_controller *controller, const char *ns, const char *name,
                    bool only_at_rest)
{
    if (controller->term == 0 || controller->stopping)
        return;
    const uint64_t now_ms = ksettle__controller_now_ms(controller);
    ksettle__work *work = ksettle__queue_find(&controller->queue, ns, name);
    if (work && only_at_rest && (work->failures > 0 || work->running))
        return;
    if (work || (work = key_new(controller, ns, name)))
        ksettle__queue_add(&controller->queue, work, now_ms);
    else
        controller->recovery_ms = KSETTLE__MIN(controller->recovery_ms, now_ms + RECOVERY_MS);
    ksettle__controller_wake(controller);
}

static void enqueue_cached(ksettle_controller *controller, const char *ns, bool only_at_rest)
{
    const ksettle_informer *primary = ksettle_controller_informer_at(controller, 0);
    const bool anywhere = ksettle__text_empty(ns) || strcmp(ns, KSETTLE_ALL_NAMESPACES) == 0;
    size_t cursor = 0;
    for (const ksettle_object *object; (object = ksettle_informer_next(primary, &cursor));)
        if (anywhere || strcmp(ksettle_object_namespace(object), ns) == 0)
            enqueue(controller, ksettle_object_namespace(object), ksettle_object_name(object),
                    only_at_rest);
}

void ksettle__keys_enqueue_all(ksettle_controller *controller, bool only_at_rest)
{
    enqueue_cached(controller, NULL, only_at_rest);
}

/* One object must have one key, whatever namespace is given for a resource that has none. */
static bool has_no_namespaces(const ksettle_controller *controller)
{
    const ksettle_resource *resource =
        ksettle_informer_resource(ksettle_controller_informer_at(controller, 0));
    return resource && !ksettle_resource_namespaced(resource);
}

void ksettle_controller_enqueue(ksettle_controller *controller, const char *ns, const char *name)
{
    if (controller->closed)
        return;
    if (has_no_namespaces(controller))
        ns = "";
    else if (ksettle__text_empty(ns) && !ksettle__text_empty(name))
        ns = ksettle_client_namespace(controller->client);
    if (ksettle__text_empty(name))
        enqueue_cached(controller, ns, false);
    else
        enqueue(controller, ns, name, false);
}

/* Such a key was queued before the resource was resolved. */
bool ksettle__key_refile(ksettle_controller *controller, ksettle__key *key)
{
    if (!*key->work.ns || !has_no_namespaces(controller))
        return false;
    enqueue(controller, "", key->work.name, false);
    ksettle__queue_finish(&controller->queue, &key->work, KSETTLE__SUCCEEDED, 0);
    ksettle__queue_remove(&controller->queue, &key->work);
    key_free(key);
    return true;
}

void ksettle__key_drop_if_unused(ksettle_controller *controller, ksettle__key *key)
{
    const ksettle_informer *primary = ksettle_controller_informer_at(controller, 0);
    if (!ksettle__work_idle(&key->work) ||
        ksettle_informer_get(primary, key->work.ns, key->work.name))
        return;
    ksettle__queue_remove(&controller->queue, &key->work);
    key_free(key);
}

void ksettle__keys_free(ksettle_controller *controller)
{
    size_t cursor = 0;
    for (ksettle__slot *slot; (slot = ksettle__table_next(&controller->queue.keys, &cursor));)
        key_free(KSETTLE__CONTAINER(slot->item, ksettle__key, work));
    ksettle__queue_free(&controller->queue);
}

ksettle__memo *ksettle__memo_find(ksettle__key *key, uint64_t subject)
{
    for (size_t i = 0; i < key->memo_count; i++) {
        if (key->memos[i].subject == subject) {
            key->memos[i].used = true;
            return &key->memos[i];
        }
    }
    return NULL;
}

void ksettle__memo_keep(ksettle__key *key, ksettle__memo memo)
{
    ksettle__memo *place = ksettle__memo_find(key, memo.subject);
    if (!place) {
        ksettle__memo *memos = realloc(key->memos, (key->memo_count + 1) * sizeof *memos);
        if (!memos)
            return;
        key->memos = memos;
        place = &memos[key->memo_count++];
    }
    *place = memo;
    place->used = true;
}

void ksettle__memos_drop_unused(ksettle__key *key)
{
    size_t kept = 0;
    for (size_t i = 0; i < key->memo_count; i++) {
        if (key->memos[i].used) {
            key->memos[kept] = key->memos[i];
            key->memos[kept++].used = false;
        }
    }
    /* A run that wrote nothing at all says nothing of which writes have ceased. */
    if (kept > 0)
        key->memo_count = kept;
}
