/* Deletes, patches, plain requests and Events. */
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "client/kube/catalog.h"
#include "object/object.h"
#include "operator/run/compare.h"
#include "operator/run/write.h"

#include <string.h>

static bool touches(const ksettle_run *run, const ksettle_object *object)
{
    const ksettle__resource *resource = ksettle__run_resource_of(
        run, ksettle_object_api_version(object), ksettle_object_kind(object));
    return ksettle__run_touches(run, resource, ksettle_object_namespace(object),
                                ksettle_object_name(object));
}

/* Gives `request` the address of the object, and takes over `body`. */
static ksettle__write *add_for_object(ksettle_run *run, const ksettle__write_type *type,
                                      const ksettle_object *object, ksettle_request_opts request,
                                      json_t *body)
{
    char resource[KSETTLE__SPELLING_SIZE];
    if (!body) {
        ksettle__run_seal(run, ksettle__error_nomem());
        return NULL;
    }
    request.size = sizeof request;
    request.resource = ksettle__spell_kind(resource, ksettle_object_api_version(object),
                                           ksettle_object_kind(object));
    request.ns = ksettle_object_namespace(object);
    request.name = ksettle_object_name(object);
    return ksettle__write_add_request(run, type, &request, body);
}

static bool skip(ksettle_run *run, const ksettle_object *object, ksettle_write_cb on_written,
                 void *arg)
{
    static const ksettle__write_type type = {.stage = KSETTLE__STAGE_REQUEST};
    ksettle__write *write = ksettle__write_add(run, &type, NULL);
    ksettle__write_skip(write, object);
    return ksettle__write_set_callback(write, on_written, arg);
}

/*
 * The garbage collector takes the owner's reference off each dependent, and only then the finalizer
 * "orphan" off the owner. A run may see either step without the other.
 */
static bool is_orphan_of(const ksettle_object *owner, const ksettle_object *object)
{
    if (ksettle_object_deletion_time(owner) == 0)
        return false;
    if (ksettle__is_owned_by(object, ksettle_object_uid(owner)))
        return ksettle_object_has_finalizer(owner, "orphan");
    return ksettle__was_child_of(owner, object);
}

bool ksettle_run_delete(ksettle_run *run, const ksettle_object *object, ksettle_write_cb on_written,
                        void *arg)
{
    static const ksettle__write_type type = {.absence_is_success = true};
    if (!ksettle__run_takes_writes(run))
        return false;
    if (!object || ksettle_object_deletion_time(object) != 0 || is_orphan_of(run->object, object))
        return skip(run, object, on_written, arg);
    ksettle_request_opts request = {.verb = KSETTLE_DELETE, .if_uid = ksettle_object_uid(object)};
    /* The dependent may have been orphaned unseen, so only the version that was seen may go. */
    if (ksettle_object_deletion_time(run->object) != 0 &&
        ksettle__is_owned_by(object, ksettle_object_uid(run->object)) && !touches(run, object))
        request.if_resource_version = ksettle_object_resource_version(object);
    json_t *options = json_pack("{s:s}", "propagationPolicy", "Background");
    return ksettle__write_set_callback(add_for_object(run, &type, object, request, options),
                                       on_written, arg);
}

/* Where this run has itself changed the base version, the patch holds for the result instead. */
static int prepare_patch(ksettle_run *run, ksettle__write *write, ksettle_error **error)
{
    const char *uid = ksettle_object_uid(write->base);
    const char *version = ksettle_object_resource_version(write->base);
    KSETTLE__RING_EACH (node, &run->answered) {
        const ksettle__write *earlier = KSETTLE__CONTAINER(node, ksettle__write, link);
        if (earlier->result && strcmp(ksettle_object_uid(earlier->result), uid) == 0 &&
            strcmp(ksettle__json_text_at(earlier->body, "metadata.resourceVersion"), version) == 0)
            version = ksettle_object_resource_version(earlier->result);
    }
    json_t *metadata = ksettle__member_object(write->body, "metadata");
    if (!ksettle__json_put(metadata, "uid", json_string(uid)) ||
        !ksettle__json_put(metadata, "resourceVersion", json_string(version)))
        return KSETTLE__NOMEM(error);
    return 0;
}

static bool would_change(const ksettle_object *object, json_t *patch)
{
    if (!ksettle__object_packed(object))
        return true;
    json_t *before = ksettle_object_json(object);
    json_t *after = json_deep_copy(before);
    const bool same = after && ksettle__merge(after, patch) && json_equal(before, after);
    json_decref(before);
    json_decref(after);
    return !same;
}

bool ksettle_run_patch(ksettle_run *run, const ksettle_object *object, json_t *patch,
                       ksettle_write_cb on_written, void *arg)
{
    static const ksettle__write_type type = {.prepare = prepare_patch};
    ksettle__write *write = NULL;
    ksettle__run_check_getters(run);
    if (!json_is_object(patch))
        ksettle__run_seal(run, ksettle__error_new(KSETTLE_EINVAL, "the patch could not be built"));
    else if (!object || run->state >= KSETTLE__RUN_SEALED ||
             (!touches(run, object) && !would_change(object, patch)))
        skip(run, object, on_written, arg);
    else
        write =
            add_for_object(run, &type, object, (ksettle_request_opts){.verb = KSETTLE_MERGE_PATCH},
                           json_deep_copy(patch));
    json_decref(patch);
    if (write)
        write->base = ksettle_object_ref(object);
    return ksettle__write_set_callback(write, on_written, arg);
}

void ksettle_run_request(ksettle_run *run, const ksettle_request_opts *opts,
                         ksettle_write_cb on_written, void *arg)
{
    static const ksettle__write_type type = {.stage = KSETTLE__STAGE_REQUEST};
    ksettle_request_opts request;
    ksettle_error *error = NULL;
    json_t *body = NULL;
    if (!ksettle__run_takes_writes(run))
        return;
    if (ksettle__options_read(&request, sizeof request, opts, &error) == 0 && request.on_reply)
        error = ksettle__error_new(KSETTLE_EINVAL, "a run's request cannot have on_reply");
    if (!error && request.body && !(body = json_deep_copy(request.body)))
        error = ksettle__error_nomem();
    if (error) {
        ksettle__run_seal(run, error);
        return;
    }
    if (ksettle__text_empty(request.ns) && !request.path)
        request.ns = ksettle__text_or(ksettle__json_text_at(body, "metadata.namespace"),
                                      ksettle__run_default_ns(run));
    ksettle__write_set_callback(ksettle__write_add_request(run, &type, &request, body), on_written,
                                arg);
}

/* The body tells whether it is a warning, and the strings are the reason and the message. */
static int record(ksettle_run *run, ksettle__write *write, ksettle_error **error)
{
    write->skipped = true;
    const ksettle_severity severity =
        json_is_true(write->body) ? KSETTLE_SEVERITY_WARNING : KSETTLE_SEVERITY_NORMAL;
    if (!run->context->host->record_event(run, severity, write->strings[0], write->strings[1]))
        return KSETTLE__NOMEM(error);
    return 0;
}

void ksettle_run_record_event(ksettle_run *run, ksettle_severity severity, const char *reason,
                              const char *format, ...)
{
    static const ksettle__write_type type = {
        .stage = KSETTLE__STAGE_EVENT, .prepare = record, .sends_nothing = true};
    char message[1024];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat_plain(message, sizeof message, format, args);
    va_end(args);
    if (!run->object)
        return;
    json_t *is_warning = json_boolean(severity == KSETTLE_SEVERITY_WARNING);
    ksettle__write *write = ksettle__write_add(run, &type, is_warning);
    if (write &&
        !(write->strings = ksettle__list_copy(KSETTLE_LIST(reason ? reason : "", message))))
        ksettle__run_seal(run, ksettle__error_nomem());
}
