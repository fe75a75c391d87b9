/*
 * A test is a second host of runs, beside the controller. Its caches are views of its stored
 * objects, so they never lag. It drives one run to its end, answers each request at once, and
 * records what the run did. Changes go through the filters and maps of a controller that has no
 * loop and no informers, and mark keys as due.
 */
#include "base/error.h"
#include "base/json.h"
#include "base/misread.h"
#include "base/text.h"
#include "client/core/search.h"
#include "client/kube/catalog.h"
#include "client/kube/message.h"
#include "client/kube/selector.h"
#include "client/runtime/reply.h"
#include "object/kinds/reader.h"
#include "object/object.h"
#include "operator/controller.h"
#include "operator/run/compare.h"
#include "operator/testing/objects.h"

#include <ksettle/testing.h>
#include <stdlib.h>
#include <string.h>

enum {
    HTTP_OK = 200,
    HTTP_NOT_FOUND = 404,
};

/* Something that the last run did. */
typedef struct test_result {
    union {
        ksettle_test_write write;
        ksettle_test_event event;
        ksettle_log_record log;
    } as;
    const char **strings;
    json_t *body;
} test_result;

/* What a key carries from one run to the next. */
typedef struct test_key {
    const char **strings; /* the namespace and the name */
    ksettle__memos *memos;
    uint32_t failures;
    bool due;
} test_key;

typedef struct planned_failure {
    int http_status;
    const char **strings; /* the resource, the subresource, and the name or "" */
} planned_failure;

struct ksettle_test {
    ksettle_controller controller;
    ksettle__objects objects;
    ksettle__table keys;
    ksettle__vector failures;

    /* Of the last run. */
    ksettle__vector writes;
    ksettle__vector events;
    ksettle__vector logs;
    int64_t requeue_ms;
    bool incomplete; /* there was no memory to record something */
};

/* Results */

/* Each of these copies what it is given, and sets `incomplete` without memory. */
static test_result *add_result(ksettle_test *test, ksettle__vector *results,
                               const char *const *strings)
{
    test_result *added = calloc(1, sizeof *added);
    const char **copy = ksettle__list_copy(strings);
    if (added && copy && ksettle__vector_push(results, added)) {
        added->strings = copy;
        return added;
    }
    free(added);
    free(copy);
    test->incomplete = true;
    return NULL;
}

static void record_write(ksettle_test *test, const ksettle_test_write *write)
{
    test_result *added =
        add_result(test, &test->writes,
                   KSETTLE_LIST(write->resource, write->subresource, write->ns, write->name));
    if (!added)
        return;
    added->body = json_deep_copy(write->body);
    test->incomplete = test->incomplete || (write->body && !added->body);
    const char *const *texts = added->strings;
    added->as.write = (ksettle_test_write){write->verb, write->http_status, texts[0],   texts[1],
                                           texts[2],    texts[3],           added->body};
}

static bool record_event(ksettle_run *run, ksettle_severity severity, const char *reason,
                         const char *message)
{
    ksettle_test *test = KSETTLE__CONTAINER(run->context, ksettle_test, controller.context);
    test_result *added = add_result(test, &test->events, KSETTLE_LIST(reason, message));
    if (added)
        added->as.event = (ksettle_test_event){severity, added->strings[0], added->strings[1]};
    return !test->incomplete;
}

static void record_log(const ksettle_log_record *record, void *test)
{
    test_result *added = add_result(test, &((ksettle_test *)test)->logs,
                                    KSETTLE_LIST(record->message, record->controller,
                                                 record->resource, record->ns, record->name));
    if (!added)
        return;
    const char *const *texts = added->strings;
    added->as.log =
        (ksettle_log_record){record->level, texts[0], texts[1], texts[2], texts[3], texts[4]};
}

static void clear_results(ksettle_test *test)
{
    ksettle__vector *const all[] = {&test->writes, &test->events, &test->logs};
    for (size_t i = 0; i < KSETTLE__COUNT(all); i++) {
        for (size_t j = 0; j < all[i]->count; j++) {
            test_result *item = all[i]->items[j];
            free(item->strings);
            json_decref(item->body);
            free(item);
        }
        ksettle__vector_free(all[i]);
    }
    test->requeue_ms = -1;
    test->incomplete = false;
}

/* A result starts with its public part. */
static const void *result_at(const ksettle__vector *results, size_t index)
{
    if (index >= results->count)
        return NULL;
    return results->items[index];
}

const ksettle_test_write *ksettle_test_write_at(const ksettle_test *test, size_t index)
{
    return result_at(&test->writes, index);
}

const ksettle_test_event *ksettle_test_event_at(const ksettle_test *test, size_t index)
{
    return result_at(&test->events, index);
}

const ksettle_log_record *ksettle_test_log_at(const ksettle_test *test, size_t index)
{
    return result_at(&test->logs, index);
}

int64_t ksettle_test_requeue_ms(const ksettle_test *test)
{
    return test->requeue_ms;
}

/* Caches */

static ksettle_test *test_of(const ksettle__cache *cache)
{
    return KSETTLE__CONTAINER(((const ksettle__controller_watch *)cache)->controller, ksettle_test,
                              controller);
}

static const ksettle__objects *objects_of(const ksettle__cache *cache)
{
    return &test_of(cache)->objects;
}

static const ksettle__resource *cache_resource(const ksettle__cache *cache)
{
    return ksettle__objects_resource(objects_of(cache), cache->spelling);
}

static bool cache_synced(const ksettle__cache *cache)
{
    (void)cache;
    return true;
}

/* Decodes an object as the cache's informer would. NULL without memory. */
static const ksettle_object *decode_for(const ksettle__cache *cache, const ksettle__stored *stored)
{
    const ksettle__resource *primary =
        cache_resource(test_of(cache)->controller.context.caches.items[0]);
    const char *owner_kind = NULL;
    if (cache->keeps_only_owned && primary)
        owner_kind = primary->kind;
    const ksettle_object *object = NULL;
    ksettle__decoder *decoder =
        ksettle__decoder_new(stored->resource->api_version, stored->resource->kind, cache->detail);
    if (decoder && ksettle__decoder_keep(decoder, cache->paths, owner_kind))
        ksettle__decode_with(decoder, stored->text.data, stored->text.size, &object, NULL);
    ksettle__decoder_release(decoder);
    return object;
}

static const ksettle_object *as_cached(const ksettle__cache *cache, ksettle__stored *stored)
{
    if (!stored || !ksettle__cache_selects(cache, stored->whole))
        return NULL;
    ksettle_test *test = test_of(cache);
    const ksettle__vector *caches = &test->controller.context.caches;
    ksettle__vector *views = &stored->views;
    for (size_t i = 0; i < views->count || ksettle__vector_push(views, NULL); i++) {
        if (caches->items[i] != cache)
            continue;
        if (!views->items[i])
            views->items[i] = ksettle__table_item(decode_for(cache, stored));
        test->incomplete = test->incomplete || !views->items[i];
        return views->items[i];
    }
    test->incomplete = true;
    return NULL;
}

static const ksettle_object *cache_get(const ksettle__cache *cache, const char *ns,
                                       const char *name)
{
    return as_cached(cache,
                     ksettle__objects_find(objects_of(cache), cache_resource(cache), ns, name));
}

static const ksettle_object *cache_next(const ksettle__cache *cache, size_t *cursor)
{
    const ksettle__resource *resource = cache_resource(cache);
    ksettle__stored *stored;
    while ((stored = ksettle__objects_next(objects_of(cache), resource, cursor)))
        if (as_cached(cache, stored))
            break;
    return as_cached(cache, stored);
}

/* Searches as an informer does, in a store that is made for this one query. */
static int cache_find(const ksettle__cache *cache, const ksettle_query *query,
                      const ksettle_object ***objects, ksettle_error **error)
{
    ksettle__search search;
    const int rc = ksettle__search_begin(&search, query, cache_resource(cache), error);
    if (rc != 0)
        return rc;
    ksettle__store store = {0};
    ksettle__change change;
    size_t cursor = 0;
    for (const ksettle_object *object; (object = cache_next(cache, &cursor));)
        search.out_of_memory |= ksettle__store_put(&store, object, &change) != KSETTLE__PUT_DONE;
    ksettle__search_store(&search, &store, false, cache);
    ksettle__store_free(&store);
    return ksettle__search_finish(&search, objects, error);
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
    ksettle__vector *caches = &test->controller.context.caches;
    ksettle__controller_watch *added =
        ksettle__caches_add(caches, sizeof *added, &source, &options);
    if (!added)
        return KSETTLE__NOMEM(error);
    added->controller = &test->controller;
    rc = ksettle__detail_check(added->cache.detail, options.paths, error);
    if (rc != 0)
        ksettle__caches_remove_last(caches);
    return rc;
}

/* Keys */

static void key_free(test_key *key)
{
    free(key->strings);
    free(key->memos);
    free(key);
}

static bool is_key(const void *item, const void *wanted)
{
    const char *const *a = ((const test_key *)item)->strings;
    const char *const *b = wanted;
    return strcmp(a[0], b[0]) == 0 && strcmp(a[1], b[1]) == 0;
}

/* The namespace of a key as the schedule has it. */
static const char *key_ns(const ksettle_test *test, const char *ns)
{
    const ksettle__run_context *context = &test->controller.context;
    const ksettle__resource *resource = cache_resource(context->caches.items[0]);
    if (resource && !resource->namespaced)
        return "";
    return ksettle__text_or(ns, context->default_ns);
}

/* NULL without memory. */
static test_key *key_for(ksettle_test *test, const char *ns, const char *name)
{
    ns = key_ns(test, ns);
    const char *const strings[] = {ns, name, NULL};
    const uint32_t hash = ksettle__hash_text(name, ksettle__hash_text(ns, 0));
    const ksettle__slot *slot = ksettle__table_find(&test->keys, hash, is_key, strings);
    if (slot)
        return slot->item;
    test_key *key = calloc(1, sizeof *key);
    if (!key)
        return NULL;
    if ((key->strings = ksettle__list_copy(strings)) && ksettle__table_add(&test->keys, hash, key))
        return key;
    key_free(key);
    return NULL;
}

static void enqueue(ksettle__run_context *context, const char *ns, const char *name)
{
    ksettle_test *test = KSETTLE__CONTAINER(context, ksettle_test, controller.context);
    if (!ksettle__text_empty(name)) {
        test_key *key = key_for(test, ns, name);
        if (key)
            key->due = true;
        test->incomplete = test->incomplete || !key;
        return;
    }
    const bool anywhere = ksettle__text_empty(ns) || strcmp(ns, KSETTLE_ALL_NAMESPACES) == 0;
    size_t cursor = 0;
    for (const ksettle_object *object; (object = cache_next(context->caches.items[0], &cursor));)
        if (anywhere || strcmp(ksettle_object_namespace(object), key_ns(test, ns)) == 0)
            enqueue(context, ksettle_object_namespace(object), ksettle_object_name(object));
}

static void on_change(ksettle__objects *objects, ksettle__stored *before, ksettle__stored *after)
{
    ksettle_test *test = KSETTLE__CONTAINER(objects, ksettle_test, objects);
    const ksettle__resource *resource = (after ? after : before)->resource;
    const ksettle__controller_watch *watch;
    for (size_t i = 0; (watch = ksettle__controller_watch_at(&test->controller, i)); i++) {
        if (!ksettle__cache_holds(&watch->cache, resource))
            continue;
        const ksettle_object *old = as_cached(&watch->cache, before);
        const ksettle_object *new = as_cached(&watch->cache, after);
        ksettle__misread_clear();
        if (old || new)
            ksettle__watch_route(watch, old, new);
        const char *misread = ksettle__misread_take();
        if (misread)
            ksettle__run_context_log(&test->controller.context, NULL, NULL, KSETTLE_LOG_WARNING,
                                     "%s", misread);
    }
}

bool ksettle_test_is_due(ksettle_test *test, const char *ns, const char *name)
{
    const test_key *key = key_for(test, ns, ksettle__text_or(name, ""));
    return key && key->due;
}

/* Setting up */

static void failure_free(planned_failure *failure)
{
    if (failure)
        free(failure->strings);
    free(failure);
}

static void destroy(ksettle__run_context *context)
{
    ksettle_test *test = KSETTLE__CONTAINER(context, ksettle_test, controller.context);
    clear_results(test);
    for (size_t i = 0; i < test->failures.count; i++)
        failure_free(test->failures.items[i]);
    ksettle__vector_free(&test->failures);
    size_t cursor = 0;
    for (const ksettle__slot *slot; (slot = ksettle__table_next(&test->keys, &cursor));)
        key_free(slot->item);
    ksettle__table_free(&test->keys);
    ksettle__objects_free(&test->objects);
    free(test);
}

static const ksettle__resource *find_resource(const ksettle_run *run, const char *name)
{
    const ksettle_test *test = KSETTLE__CONTAINER(run->context, ksettle_test, controller.context);
    return ksettle__objects_resource(&test->objects, name);
}

/* Adds the stored object that a target names. */
static int add_target(const ksettle_test *test, const char *ns, const char *target,
                      json_t *manifests, ksettle_error **error)
{
    char spelling[KSETTLE__SPELLING_SIZE];
    const char *slash = strchr(target, '/');
    const ksettle__stored *stored = NULL;
    if (slash) {
        ksettle__text_format(spelling, sizeof spelling, "%.*s", (int)(slash - target), target);
        stored = ksettle__objects_find(
            &test->objects, ksettle__objects_resource(&test->objects, spelling), ns, slash + 1);
    }
    if (!stored)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "a gate in a test takes the KIND/NAME of a stored object, and not %s",
                             target);
    if (json_array_append(manifests, stored->json) != 0)
        return KSETTLE__NOMEM(error);
    return 0;
}

/* The gate judges the stored objects at once. Nothing will change them, so a wait times out. */
static int start_gate(ksettle_run *run, const ksettle_gate_opts *opts, ksettle_gate **gate,
                      ksettle_error **error)
{
    const ksettle_test *test = KSETTLE__CONTAINER(run->context, ksettle_test, controller.context);
    if (ksettle__list_count(opts->targets) == 0 || opts->manifests || opts->helm_releases)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "a gate in a test takes only `targets`");
    json_t *manifests = json_array();
    int rc = 0;
    for (const char *const *target = opts->targets; rc == 0 && *target; target++)
        rc = add_target(test, opts->ns, *target, manifests, error);
    if (rc == 0)
        rc = ksettle_gate_judge(KSETTLE_OPTS(ksettle_gate_opts, .manifests = manifests,
                                             .ns = opts->ns, .until = opts->until,
                                             .fail_on = opts->fail_on, .rules = opts->rules,
                                             .on_paused = opts->on_paused, .images = opts->images,
                                             .annotations = opts->annotations),
                                gate, error);
    json_decref(manifests);
    if (rc != 0)
        return rc;
    ksettle_outcome outcome = ksettle_gate_outcome(*gate);
    if (outcome == KSETTLE_OUTCOME_PENDING && opts->mode != KSETTLE_GATE_ONCE)
        outcome = KSETTLE_OUTCOME_TIMEOUT;
    opts->on_done(*gate, outcome, opts->arg);
    return 0;
}

int ksettle_test_new(uv_loop_t *loop, const ksettle_controller_opts *opts, ksettle_test **out,
                     ksettle_error **error)
{
    static const ksettle__run_host host = {
        .find_resource = find_resource,
        .record_event = record_event,
        .start_gate = start_gate,
        .enqueue = enqueue,
        .destroy = destroy,
    };
    *out = NULL;
    ksettle_test *test = calloc(1, sizeof *test);
    if (!test)
        return KSETTLE__NOMEM(error);
    test->requeue_ms = -1;
    int rc = ksettle__run_context_init(&test->controller.context, &host, opts, "default", error);
    test->controller.context.loop = loop;
    test->objects.on_change = on_change;
    test->controller.context.logger = (ksettle__logger){.on_record = record_log, .arg = test};
    ksettle_watch_opts watch;
    for (size_t i = 0; rc == 0 && ksettle__run_context_watch(&test->controller.context, i, &watch);
         i++)
        rc = ksettle_test_watch(test, &watch, error);
    if (rc == 0)
        *out = test;
    else
        ksettle_test_free(test);
    return rc;
}

void ksettle_test_free(ksettle_test *test)
{
    if (test)
        ksettle__run_context_unref(&test->controller.context);
}

static int put_object(ksettle_test *test, json_t *given, ksettle_error **error)
{
    const ksettle__resource *resource;
    int rc = ksettle__objects_resource_of(&test->objects, given, &resource, error);
    if (rc != 0)
        return rc;
    const char *ns = ksettle__json_text_at(given, "metadata.namespace");
    if (!*ns)
        ns = test->controller.context.default_ns;
    ksettle__stored *stored = ksettle__objects_find(&test->objects, resource, ns,
                                                    ksettle__json_text_at(given, "metadata.name"));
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
    int rc = ksettle__manifest_parse(yaml, yaml ? strlen(yaml) : 0, "objects", &objects, error);
    for (size_t i = 0; rc == 0 && i < json_array_size(objects); i++)
        rc = put_object(test, json_array_get(objects, i), error);
    json_decref(objects);
    return rc;
}

static ksettle__stored *find(const ksettle_test *test, const char *resource, const char *ns,
                             const char *name)
{
    if (ksettle__text_empty(ns))
        ns = test->controller.context.default_ns;
    return ksettle__objects_find(&test->objects,
                                 ksettle__objects_resource(&test->objects, resource), ns, name);
}

const ksettle_object *ksettle_test_get(const ksettle_test *test, const char *resource,
                                       const char *ns, const char *name)
{
    const ksettle__stored *stored = find(test, resource, ns, name);
    if (!stored)
        return NULL;
    return stored->whole;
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
    planned_failure *failure = malloc(sizeof *failure);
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

/* Running */

/* The status of a failure that was planned for this write, which is then spent; or 0. */
static int take_failure(ksettle_test *test, const ksettle__resource *resource,
                        const char *subresource, const char *name)
{
    for (size_t i = 0; i < test->failures.count; i++) {
        planned_failure *failure = test->failures.items[i];
        const char *const *target = failure->strings;
        if (!ksettle__same_resource(ksettle__objects_resource(&test->objects, target[0]),
                                    resource) ||
            !ksettle__text_equal(target[1], subresource) ||
            (*target[2] && strcmp(target[2], name) != 0))
            continue;
        const int http_status = failure->http_status;
        ksettle__vector_remove(&test->failures, failure);
        failure_free(failure);
        return http_status;
    }
    return 0;
}

/* Checks the request as the client would, and fills in its address. A path has no resource. */
static int resolve(ksettle_test *test, ksettle_request_opts *request,
                   const ksettle__resource **resource, ksettle_error **error)
{
    ksettle__message message;
    int rc = ksettle__message_init(&message, request, test->controller.context.default_ns,
                                   test->controller.context.name, error);
    *resource = NULL;
    if (rc == 0)
        *resource = ksettle__objects_resource(&test->objects, message.resource);
    ksettle__message_free(&message);
    if (ksettle__text_empty(request->ns))
        request->ns = test->controller.context.default_ns;
    if (!request->name)
        request->name = ksettle__json_text_at(request->body, "metadata.name");
    if (rc != 0 || *resource || request->path)
        return rc;
    if (*ksettle__json_text_at(request->body, "kind") && request->verb != KSETTLE_DELETE)
        return ksettle__objects_resource_of(&test->objects, request->body, resource, error);
    return KSETTLE__FAIL(error, KSETTLE_ENOKIND, "the test knows no resource \"%s\"",
                         request->resource);
}

static void answer(ksettle_test *test, const ksettle__resource *resource,
                   const ksettle_request_opts *request, ksettle_reply *reply)
{
    const bool reads = request->verb == KSETTLE_GET || request->verb == KSETTLE_LIST_PAGE;
    int planned = 0;
    if (!reads)
        planned = take_failure(test, resource, request->subresource, request->name);
    json_t *body = NULL;
    if (planned != 0)
        reply->error = ksettle__test_refusal(planned, "the test fails this write");
    else if (!resource)
        reply->error = ksettle__test_refusal(HTTP_NOT_FOUND, "a test serves no paths");
    else if (ksettle__test_answer(&test->objects, resource, request, &body, &reply->error) == 0 &&
             !ksettle__buffer_put_json(&reply->body, body, 0))
        reply->error = ksettle__error_nomem();
    json_decref(body);
    reply->http_status = HTTP_OK;
    if (reply->error)
        reply->http_status = reply->error->http_status;
    if (reads)
        return;
    ksettle_test_write write = {
        .verb = request->verb,
        .http_status = reply->http_status,
        .resource = request->path,
        .subresource = request->subresource ? request->subresource : "",
        .ns = "",
        .name = request->name,
        .body = request->body,
    };
    if (resource)
        write.resource = resource->plural;
    if (resource && resource->namespaced)
        write.ns = request->ns;
    record_write(test, &write);
}

static void drive(ksettle_test *test, ksettle_run *run)
{
    ksettle_request_opts request;
    ksettle__run_step step;
    while ((step = ksettle__run_next(run, &request)) != KSETTLE__STEP_DONE) {
        const ksettle__resource *resource;
        ksettle_error *error = NULL;
        if (step == KSETTLE__STEP_AGAIN)
            continue;
        if (step == KSETTLE__STEP_WAIT && test->controller.context.loop &&
            uv_loop_alive(test->controller.context.loop)) {
            uv_run(test->controller.context.loop, UV_RUN_ONCE);
        } else if (step == KSETTLE__STEP_WAIT) {
            ksettle__run_cut_off(
                run, ksettle__error_new(KSETTLE_ETIMEDOUT,
                                        "the run is held, and the test's loop has nothing to do"));
        } else if (resolve(test, &request, &resource, &error) != 0) {
            ksettle__run_refuse(run, error);
        } else {
            ksettle_reply reply = {0};
            answer(test, resource, &request, &reply);
            ksettle__run_answer(run, &reply);
            ksettle__reply_clear(&reply);
        }
    }
}

/* A real controller would wait for such a resource, and start no run. */
static int check_watches(const ksettle_test *test, ksettle_error **error)
{
    for (size_t i = 0; i < test->controller.context.caches.count; i++) {
        const ksettle__cache *cache = test->controller.context.caches.items[i];
        if (!cache->source->resource(cache))
            return KSETTLE__FAIL(error, KSETTLE_ENOKIND,
                                 "the test knows no resource \"%s\": put its "
                                 "CustomResourceDefinition, or one of its objects",
                                 cache->spelling);
    }
    return 0;
}

int ksettle_test_run(ksettle_test *test, const char *ns, const char *name, ksettle_error **error)
{
    clear_results(test);
    if (ksettle__text_empty(name))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "a run needs the name of its object");
    int rc = check_watches(test, error);
    if (rc != 0)
        return rc;
    test_key *key = key_for(test, ns, name);
    if (!key)
        return KSETTLE__NOMEM(error);
    key->due = false;
    ksettle_run *run = ksettle__run_new(&test->controller.context, sizeof *run, key->strings[0],
                                        name, &key->memos, key->failures);
    if (!run)
        return KSETTLE__NOMEM(error);
    ksettle__run_begin(run);
    drive(test, run);

    if (test->incomplete)
        ksettle__run_note_error(run, ksettle__error_nomem());
    if (run->error) {
        rc = run->error->code;
        ksettle__error_give(error, ksettle_error_copy(run->error));
    } else if (run->requeue_ms != UINT64_MAX) {
        test->requeue_ms = (int64_t)run->requeue_ms;
    }
    if (run->error)
        key->failures++;
    else
        key->failures = 0;
    ksettle__run_end(run);
    return rc;
}
