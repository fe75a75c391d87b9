/* The writes that need no comparing: deletes, plain requests and Events. */
#include "base/error.h"
#include "base/options.h"
#include "base/text.h"
#include "controller/compare.h"
#include "controller/run.h"

static void set_callback(ksettle__write *write, ksettle_write_cb on_written, void *arg)
{
    if (write) {
        write->on_written = on_written;
        write->arg = arg;
    }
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
    json_t *options = json_pack("{s:s}", "propagationPolicy", "Background");
    if (!options) {
        ksettle__run_seal(run, ksettle__error_nomem());
        return false;
    }
    char resource[KSETTLE__RESOURCE_NAME_SIZE];
    ksettle__resource_name_of(resource, ksettle_object_api_version(object),
                              ksettle_object_kind(object));
    ksettle__write *write = ksettle__write_add_request(
        run, &type,
        KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_DELETE, .resource = resource,
                     .ns = ksettle_object_namespace(object), .name = ksettle_object_name(object),
                     .if_uid = ksettle_object_uid(object)),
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
    const char *ns = ksettle__member_text(json_object_get(request->body, "metadata"), "namespace");
    if (!request->ns && !request->path && (*ns || *run->ns))
        request->ns = *ns ? ns : run->ns;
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

void ksettle_run_event(ksettle_run *run, ksettle_severity severity, const char *reason,
                       const char *format, ...)
{
    static const ksettle__write_type type = {.stage = KSETTLE__STAGE_EVENT, .prepare = record};
    char message[1024];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat(message, sizeof message, format, args);
    va_end(args);
    ksettle__text_make_plain(message);
    ksettle__write *write = run->object ? ksettle__write_add(run, &type, NULL) : NULL;
    if (!write)
        return;
    write->strings =
        ksettle__list_copy(KSETTLE_LIST(severity == KSETTLE_SEVERITY_WARNING ? "Warning" : "Normal",
                                        reason ? reason : "", message));
    if (!write->strings)
        ksettle__run_seal(run, ksettle__error_nomem());
}
