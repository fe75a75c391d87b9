/*
 * A test is a second host of runs, beside the controller. It has a controller's caches and
 * schedule, but no informers and no clock: each change of a stored object goes straight into the
 * caches, and through the filters and maps to the keys. It drives one run to its end, answers each
 * request at once, and records what the run did.
 */
#include "base/error.h"
#include "base/json.h"
#include "base/misread.h"
#include "base/text.h"
#include "client/kube/selector.h"
#include "object/kinds/reader.h"
#include "object/object.h"
#include "operator/controller.h"
#include "operator/testing/objects.h"

#include <ksettle/testing.h>
#include <stdlib.h>
#include <string.h>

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

struct ksettle_test {
    ksettle_controller controller;
    ksettle__objects objects;
    bool incomplete; /* there was no memory for a record, a key or a cached object */

    /* Of the last run. */
    ksettle__vector writes;
    ksettle__vector events;
    ksettle__vector logs;
    int64_t requeue_ms;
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

/* `resource` is NULL for a path. */
static void record_write(ksettle_test *test, const ksettle__resource *resource,
                         const ksettle_request_opts *request, int http_status)
{
    const char *target[] = {request->path, ksettle__text_or(request->subresource, ""), "",
                            request->name, NULL};
    if (resource)
        target[0] = resource->plural;
    if (resource && resource->namespaced)
        target[2] = request->ns;
    test_result *added = add_result(test, &test->writes, target);
    if (!added)
        return;
    added->body = json_deep_copy(request->body);
    test->incomplete = test->incomplete || (request->body && !added->body);
    const char *const *texts = added->strings;
    added->as.write = (ksettle_test_write){request->verb, http_status, texts[0],   texts[1],
                                           texts[2],      texts[3],    added->body};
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

/* Caches and keys */

/* Decodes an object as the cache's informer would. NULL without memory. */
static const ksettle_object *decode_for(const ksettle__cache *cache, const ksettle__stored *stored)
{
    const char *owner_kind = NULL;
    if (cache->keeps_only_owned)
        owner_kind = cache->controller->schedule.primary->resource->kind;
    const ksettle_object *object = NULL;
    ksettle__decoder *decoder =
        ksettle__decoder_new(stored->resource->api_version, stored->resource->kind, cache->detail);
    if (decoder && ksettle__decoder_keep(decoder, cache->paths, owner_kind))
        ksettle__decode_with(decoder, stored->text.data, stored->text.size, &object, NULL);
    ksettle__decoder_release(decoder);
    return object;
}

/* Takes the reference to the old version. */
static void route(const ksettle__cache *cache, ksettle__change change)
{
    ksettle__misread_clear();
    if (change.before || change.after)
        ksettle__cache_route(cache, change.before, change.after);
    const char *misread = ksettle__misread_take();
    if (misread)
        ksettle__run_context_log(&cache->controller->context, NULL, NULL, KSETTLE_LOG_WARNING, "%s",
                                 misread);
    ksettle_object_unref(change.before);
}

static void update_cache(ksettle_test *test, ksettle__cache *cache, const ksettle__stored *stored,
                         bool gone)
{
    if (gone || !ksettle__cache_selects(cache, stored->whole)) {
        const ksettle_object *cached = ksettle_object_ref(ksettle__cache_get(
            cache, ksettle_object_namespace(stored->whole), ksettle_object_name(stored->whole)));
        if (cached)
            route(cache, ksettle__store_delete(&cache->store, cached));
        ksettle_object_unref(cached);
        return;
    }
    const ksettle_object *object = decode_for(cache, stored);
    ksettle__put_result result = KSETTLE__PUT_AGAIN;
    while (object && result == KSETTLE__PUT_AGAIN) {
        ksettle__change change = {0};
        result = ksettle__store_put(&cache->store, object, &change);
        route(cache, change);
    }
    test->incomplete = test->incomplete || result != KSETTLE__PUT_DONE;
    ksettle_object_unref(object);
}

/* Fills each cache whose resource has become known. As an informer does, one of children first
 * waits for its owner's. */
static void fill_caches(ksettle_test *test)
{
    ksettle__cache *cache;
    for (size_t i = 0; (cache = ksettle__controller_cache_at(&test->controller, i)); i++) {
        if (cache->resource ||
            (cache->keeps_only_owned && !test->controller.schedule.primary->resource))
            continue;
        cache->resource = ksettle__objects_resource(&test->objects, cache->spelling);
        size_t cursor = 0;
        const ksettle__stored *stored;
        while (cache->resource &&
               (stored = ksettle__objects_next(&test->objects, cache->resource, &cursor)))
            update_cache(test, cache, stored, false);
    }
}

static void on_change(ksettle__objects *objects, const ksettle__stored *stored, bool gone)
{
    ksettle_test *test = KSETTLE__CONTAINER(objects, ksettle_test, objects);
    ksettle__cache *cache;
    for (size_t i = 0; (cache = ksettle__controller_cache_at(&test->controller, i)); i++)
        if (ksettle__cache_holds(cache, stored->resource))
            update_cache(test, cache, stored, gone);
    fill_caches(test);
}

int ksettle_test_watch(ksettle_test *test, const ksettle_watch_opts *opts, ksettle_error **error)
{
    ksettle_watch_opts options;
    int rc;
    if ((rc = ksettle__options_read(&options, sizeof options, opts, error)) ||
        (rc = ksettle__resource_check_spelling(ksettle__text_or(options.resource, ""), error)) ||
        (rc = ksettle__labels_check(options.label_selector, error)) ||
        (rc = ksettle__fields_check(options.field_selector, error)))
        return rc;
    ksettle__vector *caches = &test->controller.context.caches;
    const ksettle__cache *added = ksettle__caches_add(caches, &test->controller, &options);
    if (!added)
        return KSETTLE__NOMEM(error);
    if ((rc = ksettle__detail_check(added->detail, options.paths, error))) {
        ksettle__caches_remove_last(caches);
        return rc;
    }
    test->controller.schedule.primary = caches->items[0];
    fill_caches(test);
    return 0;
}

/* NULL if the schedule does not know the key. */
static ksettle__queue_item *find_key(const ksettle_test *test, const char *ns, const char *name)
{
    const ksettle__schedule *schedule = &test->controller.schedule;
    ns = ksettle__text_or(ns, test->controller.context.default_ns);
    if (schedule->primary->resource && !schedule->primary->resource->namespaced)
        ns = "";
    return ksettle__queue_find(&schedule->queue, ns, ksettle__text_or(name, ""));
}

/* A retry is due later, and so never. */
bool ksettle_test_is_due(ksettle_test *test, const char *ns, const char *name)
{
    const ksettle__queue_item *key = find_key(test, ns, name);
    return key && key->due_ms == 0;
}

/* The host */

static void destroy(ksettle__run_context *context)
{
    ksettle_test *test = KSETTLE__CONTAINER(context, ksettle_test, controller.context);
    clear_results(test);
    ksettle__schedule_free(&test->controller.schedule);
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
        stored = ksettle__objects_find(&test->objects, spelling, ns, slash + 1);
    }
    if (!stored)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "a gate in a test takes the KIND/NAME of a stored object, and not %s",
                             target);
    if (json_array_append(manifests, stored->json) != 0)
        return KSETTLE__NOMEM(error);
    return 0;
}

/*
 * The gate judges the stored objects at once. Nothing will change them, so a wait times out, and
 * the options about time mean nothing. Every other option goes to the gate, which refuses what it
 * cannot judge without a cluster: so a new one is never dropped here.
 */
static int start_gate(ksettle_run *run, const ksettle_gate_opts *opts, ksettle_gate **gate,
                      ksettle_error **error)
{
    const ksettle_test *test = KSETTLE__CONTAINER(run->context, ksettle_test, controller.context);
    /* Without a cluster, the gate would take these in another sense. */
    if (ksettle__list_count(opts->targets) == 0 || opts->manifests ||
        !ksettle__text_empty(opts->label_selector) || !ksettle__text_empty(opts->field_selector) ||
        (opts->commit && !opts->no_children))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "a gate in a test takes `targets`, and no manifests, selectors or "
                             "children");
    json_t *manifests = json_array();
    int rc = 0;
    for (const char *const *target = opts->targets; rc == 0 && *target; target++)
        rc = add_target(test, opts->ns, *target, manifests, error);
    ksettle_gate_opts offline = *opts;
    offline.targets = NULL;
    offline.manifests = manifests;
    offline.timeout_ms = offline.stable_for_ms = offline.min_uptime_ms = 0;
    if (rc == 0)
        rc = ksettle_gate_judge(&offline, gate, error);
    json_decref(manifests);
    if (rc != 0)
        return rc;
    ksettle_outcome outcome = ksettle_gate_outcome(*gate);
    if (outcome == KSETTLE_OUTCOME_PENDING && opts->mode != KSETTLE_GATE_ONCE)
        outcome = KSETTLE_OUTCOME_TIMEOUT;
    opts->on_done(*gate, outcome, opts->arg);
    return 0;
}

/* Setting up */

int ksettle_test_new(uv_loop_t *loop, const ksettle_controller_opts *opts, ksettle_test **out,
                     ksettle_error **error)
{
    static const ksettle__run_host host = {
        .find_resource = find_resource,
        .record_event = record_event,
        .start_gate = start_gate,
        .destroy = destroy,
    };
    *out = NULL;
    ksettle_test *test = calloc(1, sizeof *test);
    if (!test)
        return KSETTLE__NOMEM(error);
    test->requeue_ms = -1;
    int rc =
        ksettle__run_context_init(&test->controller.context, &host, opts, KSETTLE__TEST_NS, error);
    test->controller.context.loop = loop;
    ksettle__schedule_init(&test->controller.schedule, &test->controller.context.opts, 0);
    test->controller.schedule.open = true;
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

/* Nothing makes up for what was lost, so the test fails from then on. */
static bool lacked_memory(const ksettle_test *test)
{
    return test->incomplete || test->controller.schedule.recovery_ms != KSETTLE__NEVER;
}

int ksettle_test_put(ksettle_test *test, const char *yaml, ksettle_error **error)
{
    json_t *objects = NULL;
    int rc = ksettle__manifest_parse(yaml, yaml ? strlen(yaml) : 0, "objects", &objects, error);
    for (size_t i = 0; rc == 0 && i < json_array_size(objects); i++)
        rc = ksettle__objects_put(&test->objects, json_array_get(objects, i), error);
    json_decref(objects);
    if (rc == 0 && lacked_memory(test))
        return KSETTLE__NOMEM(error);
    return rc;
}

static ksettle__stored *find(const ksettle_test *test, const char *resource, const char *ns,
                             const char *name)
{
    return ksettle__objects_find(&test->objects, resource, ksettle__text_or(ns, KSETTLE__TEST_NS),
                                 name);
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
    return ksettle__objects_plan_failure(&test->objects, resource, name, http_status, error);
}

/* Running */

static void answer(ksettle_test *test, ksettle_run *run, ksettle_request_opts *request)
{
    const ksettle__resource *resource;
    ksettle_reply reply = {0};
    if (ksettle__objects_resolve(&test->objects, request, &resource, &reply.error) == 0) {
        ksettle__objects_answer(&test->objects, resource, request, &reply);
        if (request->verb != KSETTLE_GET && request->verb != KSETTLE_LIST_PAGE)
            record_write(test, resource, request, reply.http_status);
    }
    ksettle__run_answer(run, &reply);
    ksettle__reply_clear(&reply);
}

static void drive(ksettle_test *test, ksettle_run *run)
{
    uv_loop_t *loop = test->controller.context.loop;
    ksettle_request_opts request;
    ksettle__run_step step;
    while ((step = ksettle__run_next(run, &request)) != KSETTLE__STEP_DONE) {
        if (step == KSETTLE__STEP_SEND)
            answer(test, run, &request);
        else if (step == KSETTLE__STEP_WAIT && loop && uv_loop_alive(loop))
            uv_run(loop, UV_RUN_ONCE);
        else if (step == KSETTLE__STEP_WAIT)
            ksettle__run_cut_off(
                run, ksettle__error_new(KSETTLE_ETIMEDOUT,
                                        "the run is held, and the test's loop has nothing to do"));
    }
}

int ksettle_test_run(ksettle_test *test, const char *ns, const char *name, ksettle_error **error)
{
    ksettle_controller *controller = &test->controller;
    clear_results(test);
    if (ksettle__text_empty(name))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "a run needs the name of its object");
    /* A real controller would wait for such a resource, and start no run. */
    const ksettle__cache *cache;
    for (size_t i = 0; (cache = ksettle__controller_cache_at(controller, i)); i++)
        if (!cache->resource)
            return KSETTLE__FAIL(error, KSETTLE_ENOKIND,
                                 "the test knows no resource \"%s\": put its "
                                 "CustomResourceDefinition, or one of its objects",
                                 cache->spelling);
    ksettle_controller_enqueue(controller, ns, name);
    if (lacked_memory(test))
        return KSETTLE__NOMEM(error);
    ksettle__key *key = KSETTLE__CONTAINER(find_key(test, ns, name), ksettle__key, work);
    ksettle_run *run = ksettle__run_new(&controller->context, sizeof *run, key->work.ns, name,
                                        &key->memos, key->work.failures);
    if (!run)
        return KSETTLE__NOMEM(error);
    ksettle__queue_start(&controller->schedule.queue, &key->work);
    ksettle__run_begin(run);
    drive(test, run);

    if (lacked_memory(test))
        ksettle__run_note_error(run, ksettle__error_nomem());
    int rc = 0;
    if (run->error) {
        rc = run->error->code;
        ksettle__error_give(error, ksettle_error_copy(run->error));
    } else if (run->requeue_ms != KSETTLE__NEVER) {
        test->requeue_ms = (int64_t)run->requeue_ms;
    }
    ksettle__schedule_finish(&controller->schedule, key, ksettle__run_outcome(run), KSETTLE__NEVER,
                             0);
    ksettle__run_end(run);
    return rc;
}
