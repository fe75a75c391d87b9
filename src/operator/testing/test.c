/* Setting a test up: its watches, its objects, and the writes that are to fail. */
#include "operator/testing/test.h"

#include "base/error.h"
#include "base/options.h"
#include "base/text.h"
#include "client/kube/selector.h"
#include "operator/run/compare.h"

#include <ksettle/object.h>
#include <stdlib.h>
#include <string.h>

typedef struct test_cache {
    ksettle__cache cache;
    const ksettle__objects *objects;
} test_cache;

static const ksettle__objects *objects_of(const ksettle__cache *cache)
{
    return ((const test_cache *)cache)->objects;
}

static const ksettle_resource *cache_resource(const ksettle__cache *cache)
{
    return ksettle__objects_resource(objects_of(cache), cache->spelling);
}

static bool cache_synced(const ksettle__cache *cache)
{
    (void)cache;
    return true;
}

static const ksettle_object *as_cached(const ksettle__cache *cache, const ksettle__stored *stored)
{
    if (!stored || !ksettle__cache_selects(cache, stored->at[KSETTLE_DETAIL_WHOLE]))
        return NULL;
    return stored->at[cache->detail];
}

static const ksettle_object *cache_get(const ksettle__cache *cache, const char *ns,
                                       const char *name)
{
    return as_cached(cache,
                     ksettle__objects_find(objects_of(cache), cache_resource(cache), ns, name));
}

static const ksettle_object *cache_next(const ksettle__cache *cache, size_t *cursor)
{
    const ksettle_resource *resource = cache_resource(cache);
    const ksettle__stored *stored;
    while ((stored = ksettle__objects_next(objects_of(cache), resource, cursor)))
        if (as_cached(cache, stored))
            break;
    return as_cached(cache, stored);
}

/* A run sorts what it finds, and checks the owner itself. */
static int cache_find(const ksettle__cache *cache, const ksettle_query *query,
                      const ksettle_object ***objects, ksettle_error **error)
{
    const int rc = ksettle__labels_check(query->label_selector, error);
    if (rc != 0)
        return rc;
    *objects = calloc(objects_of(cache)->stored.count + 1, sizeof(const ksettle_object *));
    if (!*objects)
        return KSETTLE__NOMEM(error);
    size_t cursor = 0;
    size_t count = 0;
    for (const ksettle_object *object; (object = cache_next(cache, &cursor));)
        if ((!query->ns || strcmp(query->ns, ksettle_object_namespace(object)) == 0) &&
            ksettle__selectors_match(query->label_selector, NULL, object))
            (*objects)[count++] = object;
    return 0;
}

int ksettle_test_watch(ksettle_test *test, const ksettle_watch_opts *opts, ksettle_error **error)
{
    static const ksettle__cache_source source = {cache_resource, cache_synced, cache_get,
                                                 cache_next, cache_find};
    ksettle_watch_opts options;
    int rc;
    if ((rc = ksettle__options_read(&options, sizeof options, opts, error)) ||
        (rc = ksettle__resource_check_spelling(options.resource ? options.resource : "", error)) ||
        (rc = ksettle__labels_check(options.label_selector, error)) ||
        (rc = ksettle__fields_check(options.field_selector, error)))
        return rc;
    if (options.detail > KSETTLE_DETAIL_WHOLE)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the detail is not known");
    test_cache *made = malloc(sizeof *made);
    if (!made)
        return KSETTLE__NOMEM(error);
    made->objects = &test->objects;
    ksettle__vector *caches = &test->context.caches;
    const ksettle__cache *primary = caches->count > 0 ? caches->items[0] : NULL;
    if (ksettle__cache_init(&made->cache, &source, &options, primary) &&
        ksettle__vector_push(caches, made))
        return 0;
    ksettle__cache_free(&made->cache);
    free(made);
    return KSETTLE__NOMEM(error);
}

int ksettle__test_new(uv_loop_t *loop, const ksettle__run_host *host,
                      const ksettle_controller_opts *opts, ksettle_test **test,
                      ksettle_error **error)
{
    *test = NULL;
    ksettle_test *made = calloc(1, sizeof *made);
    if (!made)
        return KSETTLE__NOMEM(error);
    made->loop = loop;
    made->references = 1;
    made->requeue_ms = -1;
    made->logger = (ksettle__logger){.on_record = ksettle__test_note_log, .arg = made};
    int rc = ksettle__run_context_init(&made->context, host, opts, error);
    made->context.default_ns = "default";
    ksettle_watch_opts watch;
    for (size_t i = 0; rc == 0 && ksettle__run_context_watch(&made->context, i, &watch); i++)
        rc = ksettle_test_watch(made, &watch, error);
    if (rc == 0)
        *test = made;
    else
        ksettle_test_free(made);
    return rc;
}

static void failure_free(ksettle__planned_failure *failure)
{
    if (failure)
        free(failure->strings);
    free(failure);
}

static void key_free(ksettle__test_key *key)
{
    free(key->strings);
    free(key->memos);
    free(key);
}

void ksettle_test_free(ksettle_test *test)
{
    if (!test || --test->references > 0)
        return;
    ksettle__test_clear_results(test);
    for (size_t i = 0; i < test->failures.count; i++)
        failure_free(test->failures.items[i]);
    ksettle__vector_free(&test->failures);
    size_t cursor = 0;
    for (const ksettle__slot *slot; (slot = ksettle__table_next(&test->keys, &cursor));)
        key_free(slot->item);
    ksettle__table_free(&test->keys);
    for (size_t i = 0; i < test->context.caches.count; i++) {
        ksettle__cache_free(test->context.caches.items[i]);
        free(test->context.caches.items[i]);
    }
    ksettle__vector_free(&test->context.caches);
    ksettle__objects_free(&test->objects);
    free(test->context.name);
    free(test);
}

static int put_object(ksettle_test *test, json_t *given, ksettle_error **error)
{
    const ksettle_resource *resource;
    int rc = ksettle__objects_resource_of(&test->objects, given, &resource, error);
    if (rc != 0)
        return rc;
    const char *ns = ksettle__metadata_text(given, "namespace");
    if (!*ns)
        ns = test->context.default_ns;
    ksettle__stored *stored =
        ksettle__objects_find(&test->objects, resource, ns, ksettle__metadata_text(given, "name"));
    json_t *object = stored ? json_deep_copy(stored->json) : json_object();
    if (object && ksettle__merge(object, given))
        rc = ksettle__objects_store(&test->objects, resource, ns, object, &stored, error);
    else
        rc = KSETTLE__NOMEM(error);
    json_decref(object);
    return rc;
}

int ksettle_test_put(ksettle_test *test, const char *yaml, ksettle_error **error)
{
    json_t *objects = NULL;
    int rc = ksettle_manifest_parse(yaml, yaml ? strlen(yaml) : 0, "objects", &objects, error);
    for (size_t i = 0; rc == 0 && i < json_array_size(objects); i++)
        rc = put_object(test, json_array_get(objects, i), error);
    json_decref(objects);
    return rc;
}

static ksettle__stored *find(const ksettle_test *test, const char *resource, const char *ns,
                             const char *name)
{
    if (ksettle__text_empty(ns))
        ns = test->context.default_ns;
    return ksettle__objects_find(&test->objects,
                                 ksettle__objects_resource(&test->objects, resource), ns, name);
}

const ksettle_object *ksettle_test_get(const ksettle_test *test, const char *resource,
                                       const char *ns, const char *name)
{
    const ksettle__stored *stored = find(test, resource, ns, name);
    return stored ? stored->at[KSETTLE_DETAIL_WHOLE] : NULL;
}

bool ksettle_test_remove(ksettle_test *test, const char *resource, const char *ns, const char *name)
{
    ksettle__stored *stored = find(test, resource, ns, name);
    if (stored)
        ksettle__objects_remove(&test->objects, stored);
    return stored != NULL;
}

int ksettle_test_fail_write(ksettle_test *test, const char *resource, const char *name,
                            int http_status, ksettle_error **error)
{
    if (!resource || http_status < 400 || http_status > 599)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "a failure needs a resource, and a status from 400 to 599");
    char spelling[256];
    const size_t length = strcspn(resource, "/");
    const char *subresource = resource + length + (resource[length] == '/');
    ksettle__text_format(spelling, sizeof spelling, "%.*s", (int)length, resource);
    if (!ksettle__objects_resource(&test->objects, spelling))
        return KSETTLE__FAIL(error, KSETTLE_ENOKIND, "the test knows no resource \"%s\"", spelling);
    ksettle__planned_failure *failure = malloc(sizeof *failure);
    if (failure) {
        failure->http_status = http_status;
        failure->strings =
            ksettle__list_copy(KSETTLE_LIST(spelling, subresource, name ? name : ""));
    }
    if (failure && failure->strings && ksettle__vector_push(&test->failures, failure))
        return 0;
    failure_free(failure);
    return KSETTLE__NOMEM(error);
}

int ksettle__test_take_failure(ksettle_test *test, const ksettle_resource *resource,
                               const char *subresource, const char *name)
{
    for (size_t i = 0; i < test->failures.count; i++) {
        ksettle__planned_failure *failure = test->failures.items[i];
        const char *const *aim = failure->strings;
        if (!ksettle__same_resource(ksettle__objects_resource(&test->objects, aim[0]), resource) ||
            !ksettle__text_equal(aim[1], subresource) || (*aim[2] && strcmp(aim[2], name) != 0))
            continue;
        const int http_status = failure->http_status;
        ksettle__vector_remove(&test->failures, failure);
        failure_free(failure);
        return http_status;
    }
    return 0;
}

static bool is_key(const void *item, const void *wanted)
{
    const char *const *a = ((const ksettle__test_key *)item)->strings;
    const char *const *b = wanted;
    return strcmp(a[0], b[0]) == 0 && strcmp(a[1], b[1]) == 0;
}

ksettle__test_key *ksettle__test_key_for(ksettle_test *test, const char *ns, const char *name)
{
    const char *const strings[] = {ns, name, NULL};
    const uint32_t hash = ksettle__hash_text(name, ksettle__hash_text(ns, 0));
    const ksettle__slot *slot = ksettle__table_find(&test->keys, hash, is_key, strings);
    if (slot)
        return slot->item;
    ksettle__test_key *key = calloc(1, sizeof *key);
    if (!key)
        return NULL;
    if ((key->strings = ksettle__list_copy(strings)) && ksettle__table_add(&test->keys, hash, key))
        return key;
    key_free(key);
    return NULL;
}
