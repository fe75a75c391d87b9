/* A run's writes: queued, sent one at a time, and answered. */
#include "base/error.h"
#include "base/text.h"
#include "controller/compare.h"
#include "controller/run.h"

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
    ksettle__run_wake(run);
    return write;
}

int ksettle__write_aim(ksettle__write *write, const ksettle_request_opts *request,
                       ksettle_error **error)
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
    if (!(write->strings = ksettle__list_copy(texts)) ||
        (request->params && !(write->params = ksettle__list_copy(request->params))))
        return KSETTLE__NOMEM(error);
    for (size_t i = 0; i < KSETTLE__COUNT(fields); i++)
        *fields[i] = *fields[i] ? write->strings[i] : NULL;
    copy->params = write->params;
    return 0;
}

ksettle__write *ksettle__write_add_request(ksettle_run *run, const ksettle__write_type *type,
                                           const ksettle_request_opts *request, json_t *body)
{
    ksettle__write *write = ksettle__write_add(run, type, body);
    ksettle_error *error = NULL;
    if (!write || ksettle__write_aim(write, request, &error) == 0)
        return write;
    ksettle__run_seal(run, error);
    return NULL;
}

void ksettle__writes_free(ksettle__ring *writes)
{
    for (ksettle__ring *node; (node = ksettle__ring_shift(writes));) {
        ksettle__write *write = KSETTLE__CONTAINER(node, ksettle__write, link);
        free(write->strings);
        free(write->params);
        json_decref(write->body);
        ksettle_object_unref(write->standing);
        ksettle_error_free(write->refusal);
        free(write);
    }
}

static bool aims_at(const ksettle__write *write, ksettle_client *client,
                    const ksettle_resource *resource, const char *ns, const char *name)
{
    const ksettle_request_opts *request = &write->request;
    const char *its_name =
        request->name ? request->name : ksettle__metadata_text(write->body, "name");
    if (write->needless || write->refusal || request->verb == KSETTLE_GET ||
        strcmp(its_name, name) != 0)
        return false;
    const ksettle_resource *its_resource =
        request->resource
            ? ksettle_resource_find(client, request->resource)
            : ksettle__resource_of(client, ksettle__member_text(write->body, "apiVersion"),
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
            if (aims_at(KSETTLE__CONTAINER(node, ksettle__write, link), run->controller->client,
                        resource, ns, name))
                return true;
    return false;
}

static void move_all(ksettle__ring *to, ksettle__ring *from)
{
    for (ksettle__ring *node; (node = ksettle__ring_shift(from));)
        ksettle__ring_append(to, node);
}

void ksettle_run_ignore_error(ksettle_run *run)
{
    run->write_failed = false;
}

static ksettle_error *explained(const ksettle__write *write, const ksettle_error *error)
{
    if (write->type->stage != KSETTLE__STAGE_STATUS || error->code != KSETTLE_ENOTFOUND)
        return ksettle_error_copy(error);
    return ksettle__error_like(error, "%s: it is gone, or its kind has no status subresource",
                               error->message);
}

/* What waited behind the write is set aside while its callback decides whether it has failed. */
static void fail(ksettle_run *run, const ksettle__write *write, const ksettle_error *error)
{
    ksettle__ring behind;
    ksettle__ring_init(&behind);
    move_all(&behind, &run->waiting);
    const bool had_given_up = run->gave_up;
    run->gave_up = false;
    run->write_failed = true;
    if (write->on_written)
        write->on_written(run, NULL, error, write->arg);
    if (run->write_failed) {
        run->halted = true;
        ksettle__run_note_error(run, explained(write, error));
    } else if (!run->sealed) {
        run->gave_up = run->gave_up || had_given_up;
        move_all(&behind, &run->waiting);
        move_all(&run->waiting, &behind);
    }
    run->write_failed = false;
    ksettle__writes_free(&behind);
}

static void answer(ksettle_run *run, const ksettle__write *write, const ksettle_object *object,
                   const ksettle_error *error)
{
    run->answering = true;
    if (error)
        fail(run, write, error);
    else if (write->on_written)
        write->on_written(run, object, NULL, write->arg);
    run->answering = false;
    ksettle__run_wake(run);
}

static void on_reply(ksettle_reply *reply, void *arg)
{
    ksettle_run *run = arg;
    const ksettle__write *write = run->sending;
    run->request = NULL;
    if (run->controller->closed) {
        ksettle__run_free_if_unused(run);
        return;
    }
    const ksettle_error *error = ksettle_reply_error(reply);
    if (error && error->code == KSETTLE_ENOTFOUND && write->type->absence_is_success)
        error = NULL;
    const ksettle_object *object = NULL;
    ksettle_error *unreadable = NULL;
    if (error)
        ksettle__write_note_failure(run, write, error);
    else if (ksettle__write_note_effect(run, write, reply, &object, &unreadable) != 0)
        ksettle__run_seal(run, unreadable);
    if (ksettle__run_may_send(run) && !unreadable)
        answer(run, write, object, error);
    else
        ksettle__run_wake(run);
}

static bool may_send(void *run)
{
    return ksettle__run_may_send(run);
}

static int send_write(ksettle_run *run, ksettle__write *write, ksettle_error **error)
{
    ksettle_controller *controller = run->controller;
    ksettle_request_opts request = write->request;
    request.body = write->body;
    request.on_reply = on_reply;
    request.arg = run;
    if (!request.field_manager)
        request.field_manager = controller->name;
    const int rc = ksettle_request_start(controller->client, &request, &run->request, error);
    if (rc != 0)
        return rc;
    ksettle__request_guard(run->request, may_send, run);
    run->sending = write;
    controller->stats.writes += request.verb != KSETTLE_GET && request.verb != KSETTLE_LIST_PAGE;
    return 0;
}

static ksettle__write *first_in_line(ksettle_run *run)
{
    ksettle__write *first = NULL;
    KSETTLE__RING_EACH (node, &run->waiting) {
        ksettle__write *write = KSETTLE__CONTAINER(node, ksettle__write, link);
        if (write->type->stage == KSETTLE__STAGE_REQUEST)
            return write;
        if (!first || write->type->stage < first->type->stage)
            first = write;
    }
    return first;
}

bool ksettle__write_next(ksettle_run *run)
{
    ksettle__write *write = first_in_line(run);
    if (!write)
        return false;
    ksettle__ring_remove(&write->link);
    ksettle__ring_append(&run->answered, &write->link);
    if (write->type->prepare)
        write->type->prepare(run, write, &write->refusal);
    if (!write->refusal && !write->needless && send_write(run, write, &write->refusal) == 0)
        return true;
    if (!write->refusal && write->type->stage != KSETTLE__STAGE_EVENT)
        run->controller->stats.writes_skipped++;
    answer(run, write, write->standing, write->refusal);
    return true;
}
