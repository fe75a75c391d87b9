/*
 * Takes a run from its reconcile function through its writes, one at a time.
 *
 * A write waits in line, is prepared when its turn comes, and is then skipped, failed or sent.
 * After a conflict, some go back to the head of the line, to read the object and be tried
 * again. Each reply tells what its write did: to the run's later writes, to its memos, and to the
 * host.
 */
#include "base/error.h"
#include "base/json.h"
#include "base/misread.h"
#include "base/text.h"
#include "client/kube/catalog.h"
#include "object/codec/packed.h"
#include "object/object.h"
#include "operator/run/write.h"

#include <assert.h>
#include <string.h>

enum {
    GATEWAY_TIMEOUT = 504,
    MAX_LOOKUPS = 3, /* for one write, as a busy object can change again before it is sent */
};

/* What a write did */

/* The reply to a write that removes an object shows it as it last was. */
static bool is_gone(const ksettle__write *write, const ksettle_object *object)
{
    if (ksettle_object_deletion_time(object) == 0)
        return write->request.verb == KSETTLE_DELETE;
    return !ksettle__object_finalizer_at(object, 0) &&
           ksettle__packed_int(ksettle__object_value(object, "metadata.deletionGracePeriodSeconds"),
                               -1) == 0;
}

static ksettle__effect effect_on(const ksettle_run *run, const ksettle__write *write,
                                 const ksettle_object *object)
{
    ksettle__effect effect = {
        .ns = ksettle_object_namespace(object),
        .name = ksettle_object_name(object),
        .uid = ksettle_object_uid(object),
    };
    if (write->request.resource)
        effect.resource = ksettle__run_find_resource(run, write->request.resource);
    else
        effect.resource = ksettle__run_resource_of(run, ksettle_object_api_version(object),
                                                   ksettle_object_kind(object));
    if (!is_gone(write, object))
        effect.version = ksettle_object_resource_version(object);
    if (!ksettle__text_equal(write->request.subresource, "scale"))
        effect.object = object;
    return effect;
}

/* Tells the host, and keeps `latest` up with the run's own object. NULL is an unknown effect. */
static void take_effect(ksettle_run *run, const ksettle__effect *effect)
{
    if (run->context->host->note_effect)
        run->context->host->note_effect(run, effect);
    if (!effect || !run->latest ||
        !ksettle__cache_holds(run->context->caches.items[0], effect->resource))
        return;
    bool same = strcmp(effect->ns, run->ns) == 0 && strcmp(effect->name, run->name) == 0;
    if (*effect->uid)
        same = strcmp(effect->uid, ksettle_object_uid(run->latest)) == 0;
    const bool comparable = effect->object && strcmp(ksettle_object_api_version(effect->object),
                                                     ksettle_object_api_version(run->latest)) == 0;
    if (!same || (effect->version && !comparable))
        return;
    ksettle_object_unref(run->latest);
    run->latest = NULL;
    if (effect->version)
        run->latest = ksettle_object_ref(effect->object);
}

/* For a delete that was answered with a Status, or a write that found its object missing. */
static void note_absence(ksettle_run *run, const ksettle_request_opts *request,
                         const ksettle_reply *reply)
{
    if (!request->resource || !request->ns || !request->name)
        return;
    json_t *status = ksettle_reply_json(reply);
    const char *uid = request->if_uid;
    if (!uid)
        uid = ksettle__json_text_at(status, "details.uid");
    const ksettle__effect effect = {
        .resource = ksettle__run_find_resource(run, request->resource),
        .ns = request->ns,
        .name = request->name,
        .uid = uid,
    };
    take_effect(run, &effect);
    json_decref(status);
}

/* Sets `found` to NULL for a reply that holds no stored object, such as a Status, list or log. */
static int read_reply(ksettle_reply *reply, const ksettle_object **found, ksettle_error **error)
{
    const ksettle_object *object = ksettle_reply_object(reply);
    *found = NULL;
    if (object && *ksettle_object_name(object))
        *found = object;
    if (object || *ksettle_reply_body(reply, NULL) != '{')
        return 0;
    json_t *json = ksettle_reply_json(reply);
    const bool unreadable = !json || *ksettle__json_text_at(json, "metadata.name");
    json_decref(json);
    if (unreadable)
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "cannot read the server's reply");
    return 0;
}

/* Gives the object as it now is, or NULL. */
static int note_success(ksettle_run *run, ksettle__write *write, ksettle_reply *reply,
                        const ksettle_object **object, ksettle_error **error)
{
    const ksettle_request_opts *request = &write->request;
    int rc = read_reply(reply, object, error);
    if (rc == 0 && !*object && write->type->digest_result)
        rc = KSETTLE__FAIL(error, KSETTLE_EPROTO, "the server's reply is not the object written");
    if (!ksettle__write_changes(write)) {
        if (request->subresource)
            return 0; /* such as a log, which need be no object */
        return rc;
    }
    if (rc != 0) {
        take_effect(run, NULL);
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
        if (write->type->digest_result && ksettle__object_packed(*object)) {
            write->memo.found = write->type->digest_result(write, *object);
            ksettle__memo_keep(run->memos, write->memo);
        }
        write->result = ksettle_object_ref(effect.object);
    } else if (!write->type->digest_result) {
        *object = NULL;
    }
    return 0;
}

static bool counts_as_write(const ksettle__write *write)
{
    return !write->looking_up && !ksettle__write_is_read(write);
}

/* Unless the server refused it, the write may have been carried out all the same. */
static void note_failure(ksettle_run *run, const ksettle__write *write, int http_status)
{
    run->context->stats.writes_failed += counts_as_write(write);
    if (write->type->digest_result && http_status / 100 != 4)
        ksettle__memo_keep(run->memos,
                           (ksettle__memo){.subject = write->memo.subject, .unsure = true});
}

bool ksettle__run_write_may_land(const ksettle_run *run, const ksettle_error *error)
{
    const bool unanswered =
        error && (error->code == KSETTLE_ETIMEDOUT || error->code == KSETTLE_ECONNECT ||
                  error->http_status == GATEWAY_TIMEOUT);
    return unanswered && !run->sending->looking_up && ksettle__write_changes(run->sending);
}

/* Calling the user */

void ksettle__run_begin(ksettle_run *run)
{
    assert(run->state == KSETTLE__RUN_OPEN && ksettle__ring_empty(&run->waiting));
    const ksettle_controller_opts *opts = &run->context->opts;
    ksettle__run_wake(run);
    /* What could not be decoded would read as having no spec, finalizers or deletion time. */
    const char *problem = ksettle__object_problem(run->object);
    if (problem) {
        ksettle_run_give_up(run, "the object cannot be decoded: %s", problem);
        return;
    }
    ksettle__misread_clear();
    opts->reconcile(run, run->object, opts->arg);
    ksettle__run_report_misread(run);
}

static void call_back(ksettle_run *run, const ksettle__write *write, const ksettle_object *object,
                      const ksettle_error *error)
{
    if (!write->on_written)
        return;
    run->answering = true;
    ksettle__misread_clear();
    write->on_written(run, object, error, write->arg);
    ksettle__run_report_misread(run);
    run->answering = false;
}

void ksettle_run_ignore_error(ksettle_run *run)
{
    run->error_stands = false;
}

/* What waits behind the write is dropped, unless its callback ignores the error. */
static void fail(ksettle_run *run, const ksettle__write *write, const ksettle_error *error)
{
    ksettle__writes_mark(run);
    const bool had_given_up = run->gave_up;
    run->gave_up = false;
    run->error_stands = true;
    call_back(run, write, NULL, error);
    if (run->error_stands) {
        ksettle__writes_drop_marked(run);
        run->state = KSETTLE__MAX(run->state, KSETTLE__RUN_WRITE_FAILED);
        if (write->type->stage == KSETTLE__STAGE_STATUS && error->code == KSETTLE_ENOTFOUND)
            ksettle__run_note_error(
                run,
                ksettle__error_like(error, "%s: it is gone, or its kind has no status subresource",
                                    error->message));
        else
            ksettle__run_note_error(run, ksettle_error_copy(error));
    } else if (run->state < KSETTLE__RUN_SEALED) {
        run->gave_up = run->gave_up || had_given_up;
    }
    run->error_stands = false;
}

static void finish(ksettle_run *run, const ksettle__write *write, const ksettle_object *object,
                   const ksettle_error *error)
{
    if (error)
        fail(run, write, error);
    else
        call_back(run, write, object, NULL);
    ksettle__run_wake(run);
}

/* Sending */

static bool is_work(const ksettle__write *write)
{
    return write->type->stage == KSETTLE__STAGE_REQUEST && write->type->sends_nothing;
}

/* The status goes last, to take one request; but work must not overtake what it may rely on. */
static ksettle__write *first_in_line(ksettle_run *run)
{
    ksettle__write *first = NULL;
    KSETTLE__RING_EACH (node, &run->waiting) {
        ksettle__write *write = KSETTLE__CONTAINER(node, ksettle__write, link);
        if (is_work(write) && first && first->type->stage == KSETTLE__STAGE_STATUS)
            return first;
        if (write->type->stage == KSETTLE__STAGE_REQUEST)
            return run->working && !is_work(write) ? NULL : write;
        if (!first || write->type->stage < first->type->stage)
            first = write;
    }
    return first;
}

static ksettle_request_opts request_of(const ksettle_run *run, const ksettle__write *write)
{
    ksettle_request_opts request = write->request;
    if (write->looking_up)
        return (ksettle_request_opts){.size = sizeof request,
                                      .verb = KSETTLE_LIST_PAGE,
                                      .resource = request.resource,
                                      .ns = request.ns,
                                      .params = write->lookup};
    request.body = write->body;
    if (!request.field_manager)
        request.field_manager = run->context->name;
    return request;
}

ksettle__run_step ksettle__run_next(ksettle_run *run, ksettle_request_opts *request)
{
    assert(run->state != KSETTLE__RUN_ENDED && !run->answering);
    if (run->on_cut_off && run->holds > 0 && !ksettle__run_takes_writes(run)) {
        const ksettle_cut_off_cb on_cut_off = run->on_cut_off;
        run->on_cut_off = NULL;
        ksettle__run_wake(run);
        on_cut_off(run, run->error, run->cut_off_arg);
        return KSETTLE__STEP_AGAIN;
    }
    if (ksettle__gates_step(run))
        return KSETTLE__STEP_AGAIN;
    if (run->sending)
        return KSETTLE__STEP_WAIT;
    ksettle__write *write = first_in_line(run);
    if (!write && run->state < KSETTLE__RUN_CUT_OFF &&
        (run->holds > 0 || !ksettle__ring_empty(&run->gates)))
        return KSETTLE__STEP_WAIT;
    if (!write) {
        if (!run->error)
            ksettle__memos_drop_unused(*run->memos);
        return KSETTLE__STEP_DONE;
    }

    ksettle__write_take(run, write);
    if (write->type->prepare && !write->error && !write->looking_up)
        write->type->prepare(run, write, &write->error);
    if (!write->error && !write->skipped) {
        *request = request_of(run, write);
        run->sending = write;
        run->context->stats.writes += counts_as_write(write);
        return KSETTLE__STEP_SEND;
    }
    /* A look-up that was a step of its own is no write. */
    if (!write->error && !write->type->sends_nothing && (!write->lookup || write->conflict))
        run->context->stats.writes_skipped++;
    finish(run, write, write->result, write->error);
    return KSETTLE__STEP_AGAIN;
}

void ksettle__run_cut_off(ksettle_run *run, ksettle_error *error)
{
    assert(run->state != KSETTLE__RUN_ENDED);
    run->state = KSETTLE__RUN_CUT_OFF;
    ksettle__run_seal(run, error);
    ksettle__gates_close(run);
    if (run->sending && !run->sending->looking_up)
        note_failure(run, run->sending, 0);
    run->sending = NULL;
}

/* Replies */

static void log_warnings(ksettle_run *run, const ksettle__write *write, const ksettle_reply *reply)
{
    const char *warning;
    for (size_t i = 0; (warning = ksettle_reply_warning_at(reply, i)); i++) {
        const ksettle__resource *resource =
            ksettle__run_find_resource(run, write->request.resource);
        const char *what = ksettle__json_text_at(write->body, "kind");
        if (resource)
            what = resource->kind;
        else if (write->request.path)
            what = write->request.path;
        run->context->stats.write_warnings++;
        ksettle_run_log(run, KSETTLE_LOG_WARNING, "the server warns of %s %s: %s", what,
                        ksettle__write_name(write), warning);
    }
}

/* The items of a list need not name their kind, so that is taken from the resource. */
static int read_first_item(const ksettle__resource *resource, const ksettle_reply *reply,
                           const ksettle_object **found, ksettle_error **error)
{
    json_t *list = ksettle_reply_json(reply);
    const json_t *items = json_object_get(list, "items");
    json_t *item = json_array_get(items, 0);
    ksettle__buffer text = {0};
    int rc = 0;
    if (!items)
        rc = KSETTLE__FAIL(error, KSETTLE_EPROTO, "cannot read the server's reply");
    else if (!item)
        *found = NULL;
    else if (!ksettle__json_put_text(item, "apiVersion", resource->api_version) ||
             !ksettle__json_put_text(item, "kind", resource->kind) ||
             !ksettle__buffer_put_json(&text, item, 0))
        rc = KSETTLE__NOMEM(error);
    else
        rc = ksettle_object_parse(text.data, text.size, found, error);
    ksettle__buffer_free(&text);
    json_decref(list);
    return rc;
}

static void take_lookup(ksettle_run *run, ksettle__write *write, const ksettle_reply *reply)
{
    const ksettle_error *error = ksettle_reply_error(reply);
    const ksettle_object *found = NULL;
    write->looking_up = false;
    ksettle__write_put_first(run, write);
    const ksettle__resource *resource = ksettle__run_find_resource(run, write->request.resource);
    if (!resource)
        write->error =
            ksettle__error_new(KSETTLE_ENOKIND, "%s is no longer served", write->request.resource);
    else if (error)
        write->error = ksettle__error_like(error, "cannot look up %s %s: %s", resource->kind,
                                           ksettle__write_name(write), error->message);
    else if (read_first_item(resource, reply, &found, &write->error) == 0)
        write->type->reconsider(run, write, found, &write->error);
    ksettle_object_unref(found);
}

/* False if the conflict is to stand. */
static bool begin_lookup(ksettle_run *run, ksettle__write *write, const ksettle_error *conflict)
{
    if (!write->type->reconsider || write->lookups++ == MAX_LOOKUPS ||
        run->state >= KSETTLE__RUN_SEALED || !ksettle__write_look_up(write))
        return false;
    ksettle_error_free(write->conflict);
    write->conflict = ksettle_error_copy(conflict);
    ksettle__write_put_first(run, write);
    return true;
}

void ksettle__run_answer(ksettle_run *run, ksettle_reply *reply)
{
    ksettle__write *write = run->sending;
    assert(write && run->state != KSETTLE__RUN_ENDED);
    run->sending = NULL;
    ksettle__run_wake(run);
    if (write->looking_up) {
        if (run->state < KSETTLE__RUN_SEALED)
            take_lookup(run, write, reply);
        return;
    }
    log_warnings(run, write, reply);
    const ksettle_error *error = ksettle_reply_error(reply);
    if (error && error->code == KSETTLE_ENOTFOUND && write->type->absence_is_success)
        error = NULL;
    if (error && error->code == KSETTLE_ECONFLICT && begin_lookup(run, write, error))
        return;

    const ksettle_object *object = NULL;
    ksettle_error *unreadable = NULL;
    if (error) {
        note_failure(run, write, error->http_status);
    } else if (note_success(run, write, reply, &object, &unreadable) != 0) {
        ksettle__run_seal(run, unreadable);
        return;
    }
    if (ksettle__run_may_send(run))
        finish(run, write, object, error);
}
