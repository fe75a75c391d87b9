/* Drives one run to its end, answering each request at once. */
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "client/kube/message.h"
#include "client/runtime/reply.h"
#include "operator/run/compare.h"
#include "operator/testing/answer.h"
#include "operator/testing/test.h"

#include <stdlib.h>

enum {
    HTTP_OK = 200,
    HTTP_NOT_FOUND = 404,
};

static ksettle_test *test_of(const ksettle_run *run)
{
    return KSETTLE__CONTAINER(run->context, ksettle_test, context);
}

static const ksettle_resource *find_resource(const ksettle_run *run, const char *name)
{
    return ksettle__objects_resource(&test_of(run)->objects, name);
}

static bool may_act(const ksettle_run *run)
{
    (void)run;
    return true;
}

static void wake(ksettle_run *run)
{
    (void)run; /* it is asked again after each step, and each turn of the loop */
}

static void note_effect(ksettle_run *run, const ksettle__effect *effect)
{
    (void)run, (void)effect; /* these caches never lag */
}

static bool record_event(ksettle_run *run, ksettle_severity severity, const char *reason,
                         const char *message)
{
    ksettle__test_note_event(test_of(run), &(ksettle_test_event){severity, reason, message});
    return !test_of(run)->incomplete;
}

static int start_gate(ksettle_run *run, const ksettle_gate_opts *opts, ksettle_error **error)
{
    (void)run, (void)opts;
    return KSETTLE__FAIL(error, KSETTLE_EINVAL, "a gate needs a cluster, and a test has none");
}

static const ksettle__logger *logger(const ksettle_run *run)
{
    return &test_of(run)->logger;
}

static void destroy(ksettle_run *run)
{
    ksettle_test *test = test_of(run);
    free(run);
    ksettle_test_free(test);
}

int ksettle_test_new(uv_loop_t *loop, const ksettle_controller_opts *opts, ksettle_test **test,
                     ksettle_error **error)
{
    static const ksettle__run_host host = {
        .find_resource = find_resource,
        .may_act = may_act,
        .wake = wake,
        .note_effect = note_effect,
        .record_event = record_event,
        .start_gate = start_gate,
        .logger = logger,
        .destroy = destroy,
    };
    return ksettle__test_new(loop, &host, opts, test, error);
}

/* Checks the request as the client would, and fills in its address. A path has no resource. */
static int resolve(ksettle_test *test, ksettle_request_opts *request,
                   const ksettle_resource **resource, ksettle_error **error)
{
    ksettle__message message;
    int rc = ksettle__message_init(&message, request, test->context.default_ns, test->context.name,
                                   error);
    *resource = rc == 0 ? ksettle__objects_resource(&test->objects, message.resource) : NULL;
    ksettle__message_free(&message);
    if (ksettle__text_empty(request->ns))
        request->ns = test->context.default_ns;
    if (!request->name)
        request->name = ksettle__metadata_text(request->body, "name");
    if (rc != 0 || *resource || request->path)
        return rc;
    if (*ksettle__member_text(request->body, "kind") && request->verb != KSETTLE_DELETE)
        return ksettle__objects_resource_of(&test->objects, request->body, resource, error);
    return KSETTLE__FAIL(error, KSETTLE_ENOKIND, "the test knows no resource \"%s\"",
                         request->resource);
}

static void answer(ksettle_test *test, const ksettle_resource *resource,
                   const ksettle_request_opts *request, ksettle_reply *reply)
{
    const bool reads = request->verb == KSETTLE_GET || request->verb == KSETTLE_LIST_PAGE;
    int planned = 0;
    if (!reads)
        planned = ksettle__test_take_failure(test, resource, request->subresource, request->name);
    json_t *body = NULL;
    if (planned != 0)
        reply->error = ksettle__test_refusal(planned, "the test fails this write");
    else if (!resource)
        reply->error = ksettle__test_refusal(HTTP_NOT_FOUND, "a test serves no paths");
    else if (ksettle__test_answer(&test->objects, resource, request, &body, &reply->error) == 0 &&
             !ksettle__buffer_put_json(&reply->body, body, 0))
        reply->error = ksettle__error_nomem();
    json_decref(body);
    reply->http_status = reply->error ? reply->error->http_status : HTTP_OK;
    if (reads)
        return;
    const ksettle_test_write write = {
        .verb = request->verb,
        .http_status = reply->http_status,
        .resource = resource ? resource->plural : request->path,
        .subresource = request->subresource ? request->subresource : "",
        .ns = resource && resource->namespaced ? request->ns : "",
        .name = request->name,
        .body = request->body,
    };
    ksettle__test_note_write(test, &write);
}

static void send_request(ksettle_run *run, ksettle_request_opts *request)
{
    const ksettle_resource *resource;
    ksettle_error *error = NULL;
    if (resolve(test_of(run), request, &resource, &error) != 0) {
        ksettle__run_refuse(run, error);
        return;
    }
    ksettle_reply reply = {0};
    answer(test_of(run), resource, request, &reply);
    ksettle__run_answer(run, &reply);
    ksettle__reply_clear(&reply);
}

static void drive(ksettle_run *run, uv_loop_t *loop)
{
    ksettle_request_opts request;
    ksettle__run_step step;
    while ((step = ksettle__run_next(run, &request)) != KSETTLE__RUN_IS_DONE) {
        if (step == KSETTLE__RUN_SENDS)
            send_request(run, &request);
        else if (step == KSETTLE__RUN_WAITS && loop && uv_loop_alive(loop))
            uv_run(loop, UV_RUN_ONCE);
        else if (step == KSETTLE__RUN_WAITS)
            ksettle__run_cut_off(
                run, ksettle__error_new(KSETTLE_ETIMEDOUT,
                                        "the run is held, and the test's loop has nothing to do"));
    }
}

/* A real controller would wait for such a resource, and start no run. */
static int check_watches(const ksettle_test *test, ksettle_error **error)
{
    for (size_t i = 0; i < test->context.caches.count; i++) {
        const ksettle__cache *cache = test->context.caches.items[i];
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
    ksettle__test_clear_results(test);
    if (ksettle__text_empty(name))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "a run needs the name of its object");
    int rc = check_watches(test, error);
    if (rc != 0)
        return rc;
    const ksettle__cache *primary = test->context.caches.items[0];
    if (!primary->source->resource(primary)->namespaced)
        ns = "";
    else if (ksettle__text_empty(ns))
        ns = test->context.default_ns;
    ksettle__test_key *key = ksettle__test_key_for(test, ns, name);
    ksettle_run *run = key ? malloc(sizeof *run) : NULL;
    if (!run)
        return KSETTLE__NOMEM(error);
    test->references++;
    ksettle__run_init(run, &test->context, key->strings[0], key->strings[1], &key->memos,
                      key->failures);
    ksettle__run_begin(run);
    drive(run, test->loop);

    if (test->incomplete)
        ksettle__run_note_error(run, ksettle__error_nomem());
    if (run->error) {
        rc = run->error->code;
        ksettle__error_give(error, ksettle_error_copy(run->error));
    } else if (run->requeue_ms != UINT64_MAX) {
        test->requeue_ms = (int64_t)run->requeue_ms;
    }
    key->failures = run->error ? key->failures + 1 : 0;
    ksettle__run_end(run);
    return rc;
}
