/* The writes that need no comparing: deletes, plain requests and Events. */
#include "base/error.h"
#include "base/options.h"
#include "base/spelling.h"
#include "base/text.h"
#include "controller/compare.h"
#include "controller/owner.h"
#include "controller/run.h"

static void set_callback(ksettle__write *write, ksettle_write_cb on_written, void *arg)
{
    if (write) {
        write->on_written = on_written;
        write->arg = arg;
    }
}

/*
 * Where the owner is being deleted, its dependent may have been orphaned unseen: the deletion then
 * holds only for the version that was seen.
 */
static const char *version_to_delete(const ksettle_run *run, const ksettle_object *object,
                                     const char *resource)
{
    const bool pinned =
        ksettle__controls(run->object, object) && ksettle_object_deletion_time(run->object) != 0 &&
        !ksettle__run_touches(run, ksettle_resource_find(run->controller->client, resource),
                              ksettle_object_namespace(object), ksettle_object_name(object));
    return pinned ? ksettle_object_resource_version(object) : NULL;
}

bool ksettle_run_delete(ksettle_run *run, const ksettle_object *object, ksettle_write_cb on_written,
                        void *arg)
{
    static const ksettle__write_type type = {.absence_is_success = true};
    if (!object || ksettle_object_deletion_time(object) != 0) {
        ksettle__write *write = ksettle__write_add(run, &type, NULL);
        if (write) {
            write->needless = true;
            write->standing = ksettle_object_ref(object);
        }
        set_callback(write, on_written, arg);
        return false;
    }
    if (!ksettle__run_takes_writes(run))
        return false; /* its client may be gone */
    json_t *options = json_pack("{s:s}", "propagationPolicy", "Background");
    if (!options) {
        ksettle__run_seal(run, ksettle__error_nomem());
        return false;
    }
    char resource[KSETTLE__SPELLING_SIZE];
    ksettle__spell_kind(resource, ksettle_object_api_version(object), ksettle_object_kind(object));
    ksettle__write *write = ksettle__write_add_request(
        run, &type,
        KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_DELETE, .resource = resource,
                     .ns = ksettle_object_namespace(object), .name = ksettle_object_name(object),
                     .if_uid = ksettle_object_uid(object),
                     .if_resource_version = version_to_delete(run, object, resource)),
        options);
    set_callback(write, on_written, arg);
    return write != NULL;
}

static int read_request(const ksettle_run *run, ksettle_request_opts *request, json_t **body,
                        const ksettle_request_opts *given, ksettle_error **error)
{
    const int rc = ksettle__options_read(request, sizeof *request, given, error);
    if (rc != 0)
        return rc;
    if (request->on_reply)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "a run's request cannot have on_reply");
    const char *ns = ksettle__metadata_text(request->body, "namespace");
    if (ksettle__text_empty(request->ns) && !request->path)
        request->ns = *ns ? ns : ksettle__run_default_ns(run);
    *body = json_deep_copy(request->body);
    return request->body && !*body ? KSETTLE__NOMEM(error) : 0;
}

void ksettle_run_request(ksettle_run *run, const ksettle_request_opts *opts,
                         ksettle_write_cb on_written, void *arg)
{
    static const ksettle__write_type type = {.stage = KSETTLE__STAGE_REQUEST};
    ksettle_request_opts request;
    json_t *body = NULL;
    ksettle_error *error = NULL;
    if (!ksettle__run_takes_writes(run))
        return;
    if (read_request(run, &request, &body, opts, &error) == 0)
        set_callback(ksettle__write_add_request(run, &type, &request, body), on_written, arg);
    else
        ksettle__run_seal(run, error);
}

static int record(ksettle_run *run, ksettle__write *write, ksettle_error **error)
{
    const char *const *texts = write->strings;
    write->needless = true;
    return ksettle__recorder_add(&run->controller->recorder, run->object, texts[0], texts[1],
                                 texts[2])
               ? 0
               : KSETTLE__NOMEM(error);
}

void ksettle_run_record_event(ksettle_run *run, ksettle_severity severity, const char *reason,
                              const char *format, ...)
{
    static const ksettle__write_type type = {.stage = KSETTLE__STAGE_EVENT, .prepare = record};
    char message[1024];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat_plain(message, sizeof message, format, args);
    va_end(args);
    ksettle__write *write = run->object ? ksettle__write_add(run, &type, NULL) : NULL;
    if (!write)
        return;
    write->strings =
        ksettle__list_copy(KSETTLE_LIST(severity == KSETTLE_SEVERITY_WARNING ? "Warning" : "Normal",
                                        reason ? reason : "", message));
    if (!write->strings)
        ksettle__run_seal(run, ksettle__error_nomem());
}
