/* What a reply says that a write did: for the run's later writes, its memos, and the caches. */
#include "base/error.h"
#include "base/text.h"
#include "operator/run/compare.h"
#include "operator/run/write.h"

#include <string.h>

enum {
    GATEWAY_TIMEOUT = 504
};

/* The reply to a final write shows the object as it was just before it went. */
static bool is_gone(const ksettle__write *write, const ksettle_object *object)
{
    if (ksettle_object_deletion_time(object) == 0)
        return write->request.verb == KSETTLE_DELETE;
    return !ksettle_object_finalizer_at(object, 0) &&
           ksettle_object_int(object, "metadata.deletionGracePeriodSeconds", -1) == 0;
}

static ksettle__effect effect_on(const ksettle_run *run, const ksettle__write *write,
                                 const ksettle_object *object)
{
    const ksettle_request_opts *request = &write->request;
    const bool whole = !request->subresource || strcmp(request->subresource, "scale") != 0;
    const ksettle_resource *resource;
    if (request->resource)
        resource = run->context->host->find_resource(run, request->resource);
    else
        resource = ksettle__run_resource_of(run, ksettle_object_api_version(object),
                                            ksettle_object_kind(object));
    return (ksettle__effect){
        .resource = resource,
        .ns = ksettle_object_namespace(object),
        .name = ksettle_object_name(object),
        .uid = ksettle_object_uid(object),
        .version = is_gone(write, object) ? NULL : ksettle_object_resource_version(object),
        .object = whole ? object : NULL,
    };
}

static void follow_own_object(ksettle_run *run, const ksettle__effect *effect)
{
    if (!run->latest || !ksettle__cache_holds(run->context->caches.items[0], effect->resource))
        return;
    const bool same =
        *effect->uid ? strcmp(effect->uid, ksettle_object_uid(run->latest)) == 0
                     : strcmp(effect->ns, run->ns) == 0 && strcmp(effect->name, run->name) == 0;
    const bool comparable = effect->object && strcmp(ksettle_object_api_version(effect->object),
                                                     ksettle_object_api_version(run->latest)) == 0;
    if (same && (!effect->version || comparable)) {
        ksettle_object_unref(run->latest);
        run->latest = effect->version ? ksettle_object_ref(effect->object) : NULL;
    }
}

static void take_effect(ksettle_run *run, const ksettle__effect *effect)
{
    run->context->host->note_effect(run, effect);
    follow_own_object(run, effect);
}

/* For a delete that was answered with a Status, or a write that found its object missing. */
static void note_absence(ksettle_run *run, const ksettle_request_opts *request,
                         const ksettle_reply *reply)
{
    if (!request->resource || !request->ns || !request->name)
        return;
    json_t *status = ksettle_reply_json(reply);
    const char *uid = ksettle__member_text(json_object_get(status, "details"), "uid");
    const ksettle__effect effect = {
        .resource = run->context->host->find_resource(run, request->resource),
        .ns = request->ns,
        .name = request->name,
        .uid = request->if_uid ? request->if_uid : uid,
    };
    take_effect(run, &effect);
    json_decref(status);
}

static void keep_memo(ksettle_run *run, const ksettle__write *write, const ksettle_object *object)
{
    json_t *result = write->type->digest_result ? ksettle_object_json(object) : NULL;
    if (!result)
        return;
    ksettle__memo memo = write->memo;
    memo.found = write->type->digest_result(write, result);
    ksettle__memo_keep(run->memos, memo);
    json_decref(result);
}

/* Sets `found` to NULL for a reply that holds no stored object, such as a Status, list or log. */
static int read_reply(ksettle_reply *reply, const ksettle_object **found, ksettle_error **error)
{
    const ksettle_object *object = ksettle_reply_object(reply);
    *found = object && *ksettle_object_name(object) ? object : NULL;
    if (object || *ksettle_reply_body(reply, NULL) != '{')
        return 0;
    json_t *json = ksettle_reply_json(reply);
    const bool unreadable = !json || *ksettle__metadata_text(json, "name");
    json_decref(json);
    return unreadable ? KSETTLE__FAIL(error, KSETTLE_EPROTO, "cannot read the server's reply") : 0;
}

int ksettle__write_note_effect(ksettle_run *run, ksettle__write *write, ksettle_reply *reply,
                               const ksettle_object **object, ksettle_error **error)
{
    if (write->type->check)
        return write->type->check(run, reply, error);
    const ksettle_request_opts *request = &write->request;
    const bool changes = ksettle__write_changes(write);
    int rc = read_reply(reply, object, error);
    if (rc == 0 && !*object && write->type->digest_result)
        rc = KSETTLE__FAIL(error, KSETTLE_EPROTO, "the server's reply is not the object written");
    if (!changes)
        return request->subresource ? 0 : rc;
    if (rc != 0) {
        run->context->host->note_effect(run, NULL);
        return rc;
    }
    if (!*object) {
        if (request->verb == KSETTLE_DELETE || ksettle_reply_error(reply))
            note_absence(run, request, reply);
        return 0;
    }
    const ksettle__effect effect = effect_on(run, write, *object);
    if (effect.version && !*effect.version)
        return 0; /* a review or a token, which is not stored */
    take_effect(run, &effect);
    if (effect.version) {
        keep_memo(run, write, *object);
        write->result = ksettle_object_ref(effect.object);
    } else if (!write->type->digest_result) {
        *object = NULL;
    }
    return 0;
}

void ksettle__write_note_failure(ksettle_run *run, const ksettle__write *write,
                                 const ksettle_error *error)
{
    const bool refused = error->http_status / 100 == 4;
    if (write->type->digest_result && !refused)
        ksettle__memo_keep(run->memos,
                           (ksettle__memo){.subject = write->memo.subject, .unsure = true});
}

bool ksettle__run_write_may_land(const ksettle_run *run, const ksettle_error *error)
{
    const bool unanswered =
        error && (error->code == KSETTLE_ETIMEDOUT || error->code == KSETTLE_ECONNECT ||
                  error->http_status == GATEWAY_TIMEOUT);
    return unanswered && !run->sending->looking && ksettle__write_changes(run->sending);
}
