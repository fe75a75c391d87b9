/* Putting writes in line, and asking what they are aimed at. */
#include "operator/run/write.h"

#include "base/error.h"
#include "base/text.h"
#include "operator/run/compare.h"

#include <stdlib.h>
#include <string.h>

ksettle__write *ksettle__write_add(ksettle_run *run, const ksettle__write_type *type, json_t *body)
{
    const bool taken = ksettle__run_takes_writes(run);
    ksettle__write *write = taken ? calloc(1, sizeof *write) : NULL;
    if (!write) {
        json_decref(body);
        if (taken)
            ksettle__run_seal(run, ksettle__error_nomem());
        return NULL;
    }
    write->type = type;
    write->body = body;
    ksettle__ring_append(&run->waiting, &write->link);
    run->context->host->wake(run);
    return write;
}

static bool has_param(const char *const *params, const char *name)
{
    for (size_t i = 0; i < ksettle__list_count(params); i += 2)
        if (strcmp(params[i], name) == 0)
            return true;
    return false;
}

static bool is_read(ksettle_verb verb)
{
    return verb == KSETTLE_GET || verb == KSETTLE_LIST_PAGE;
}

/* A copy of the request's parameters, and that for strict validation. NULL without memory. */
static const char **strict_params(const char *const *params)
{
    const size_t count = ksettle__list_count(params);
    const char **all = calloc(count + 3, sizeof *all);
    if (!all)
        return NULL;
    all[0] = "fieldValidation";
    all[1] = "Strict";
    for (size_t i = 0; i < count; i++)
        all[i + 2] = params[i];
    const char **copy = ksettle__list_copy(all);
    free(all);
    return copy;
}

int ksettle__write_aim(const ksettle_run *run, ksettle__write *write,
                       const ksettle_request_opts *request, ksettle_error **error)
{
    ksettle_request_opts *copy = &write->request;
    *copy = *request;
    const char **fields[] = {&copy->resource, &copy->ns,
                             &copy->name,     &copy->subresource,
                             &copy->path,     &copy->field_manager,
                             &copy->if_uid,   &copy->if_resource_version};
    const char *texts[KSETTLE__COUNT(fields) + 1] = {NULL};
    for (size_t i = 0; i < KSETTLE__COUNT(fields); i++)
        texts[i] = *fields[i] ? *fields[i] : "";
    const bool strict = run->context->opts.strict && !is_read(request->verb) &&
                        request->verb != KSETTLE_DELETE &&
                        !has_param(request->params, "fieldValidation");
    write->strings = ksettle__list_copy(texts);
    if (strict)
        write->params = strict_params(request->params);
    else if (request->params)
        write->params = ksettle__list_copy(request->params);
    copy->params = write->params;
    if (!write->strings || (!write->params && (strict || request->params)))
        return KSETTLE__NOMEM(error);
    for (size_t i = 0; i < KSETTLE__COUNT(fields); i++)
        if (*fields[i])
            *fields[i] = write->strings[i];
    return 0;
}

ksettle__write *ksettle__write_add_request(ksettle_run *run, const ksettle__write_type *type,
                                           const ksettle_request_opts *request, json_t *body)
{
    ksettle__write *write = ksettle__write_add(run, type, body);
    ksettle_error *error = NULL;
    if (!write || ksettle__write_aim(run, write, request, &error) == 0)
        return write;
    ksettle__run_seal(run, error);
    return NULL;
}

bool ksettle__write_set_callback(ksettle__write *write, ksettle_write_cb on_written, void *arg)
{
    if (!write)
        return false;
    write->on_written = on_written;
    write->arg = arg;
    return !write->needless && !write->refusal;
}

void ksettle__write_skip(ksettle__write *write, const ksettle_object *result)
{
    if (!write)
        return;
    write->needless = true;
    write->result = ksettle_object_ref(result);
}

void ksettle__write_put_first(ksettle_run *run, ksettle__write *write)
{
    ksettle__ring_remove(&write->link);
    ksettle__ring_append(run->waiting.next, &write->link); /* that is, just before the first */
    run->context->host->wake(run);
}

const char *ksettle__write_name(const ksettle__write *write)
{
    return write->request.name ? write->request.name : ksettle__metadata_text(write->body, "name");
}

bool ksettle__write_changes(const ksettle__write *write)
{
    return !is_read(write->request.verb) && !has_param(write->request.params, "dryRun");
}

static bool aims_at(const ksettle_run *run, const ksettle__write *write,
                    const ksettle_resource *resource, const char *ns, const char *name)
{
    const ksettle_request_opts *request = &write->request;
    if (write->needless || write->refusal || is_read(request->verb) ||
        strcmp(ksettle__write_name(write), name) != 0)
        return false;
    const ksettle_resource *its_resource;
    if (request->resource)
        its_resource = run->context->host->find_resource(run, request->resource);
    else
        its_resource =
            ksettle__run_resource_of(run, ksettle__member_text(write->body, "apiVersion"),
                                     ksettle__member_text(write->body, "kind"));
    return ksettle__same_resource(its_resource, resource) &&
           (!ksettle_resource_namespaced(resource) || ksettle__text_equal(request->ns, ns));
}

bool ksettle__run_touches(const ksettle_run *run, const ksettle_resource *resource, const char *ns,
                          const char *name)
{
    const ksettle__ring *lists[] = {&run->answered, &run->waiting};
    for (size_t i = 0; i < KSETTLE__COUNT(lists); i++)
        KSETTLE__RING_EACH (node, lists[i])
            if (aims_at(run, KSETTLE__CONTAINER(node, ksettle__write, link), resource, ns, name))
                return true;
    return false;
}

bool ksettle__run_has_outdated(const ksettle_run *run, const ksettle_object *object)
{
    const ksettle_object *written = NULL;
    KSETTLE__RING_EACH (node, &run->answered) {
        const ksettle_object *result = KSETTLE__CONTAINER(node, ksettle__write, link)->result;
        if (result && strcmp(ksettle_object_name(result), ksettle_object_name(object)) == 0 &&
            strcmp(ksettle_object_namespace(result), ksettle_object_namespace(object)) == 0 &&
            strcmp(ksettle_object_kind(result), ksettle_object_kind(object)) == 0)
            written = result;
    }
    return written && (strcmp(ksettle_object_uid(written), ksettle_object_uid(object)) != 0 ||
                       ksettle_object_generation(written) > ksettle_object_generation(object));
}

const char **ksettle__params_for_name(const char *name)
{
    char selector[300];
    ksettle__text_format(selector, sizeof selector, "metadata.name=%s", name);
    return ksettle__list_copy(KSETTLE_LIST("fieldSelector", selector));
}
