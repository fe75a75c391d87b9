/* Takes a run from its reconcile function through its writes, one at a time. */
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "operator/run/compare.h"
#include "operator/run/write.h"

#include <assert.h>

void ksettle__run_begin(ksettle_run *run)
{
    const ksettle_controller_opts *opts = &run->context->opts;
    run->context->host->wake(run);
    /* What could not be decoded would read as having no spec, finalizers or deletion time. */
    const char *problem = ksettle_object_problem(run->object);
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
    call_back(run, write, NULL, error);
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

static void finish(ksettle_run *run, const ksettle__write *write, const ksettle_object *object,
                   const ksettle_error *error)
{
    if (error)
        fail(run, write, error);
    else
        call_back(run, write, object, NULL);
    run->context->host->wake(run);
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

static bool counts_as_write(const ksettle__write *write)
{
    return !write->looking && write->request.verb != KSETTLE_GET &&
           write->request.verb != KSETTLE_LIST_PAGE;
}

static ksettle_request_opts request_of(const ksettle_run *run, const ksettle__write *write)
{
    ksettle_request_opts request = write->request;
    if (write->looking)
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
    assert(!run->ended && !run->answering);
    if (run->on_cut_off && run->holds > 0 && !ksettle__run_takes_writes(run)) {
        const ksettle_cut_off_cb on_cut_off = run->on_cut_off;
        run->on_cut_off = NULL;
        run->context->host->wake(run);
        on_cut_off(run, run->error, run->cut_off_arg);
        return KSETTLE__RUN_WENT_ON;
    }
    if (run->sending)
        return KSETTLE__RUN_WAITS;
    ksettle__write *write = first_in_line(run);
    if (!write && !run->cut_off && (run->holds > 0 || run->gates > 0))
        return KSETTLE__RUN_WAITS;
    if (!write) {
        if (!run->error)
            ksettle__memos_drop_unused(*run->memos);
        return KSETTLE__RUN_IS_DONE;
    }

    ksettle__ring_remove(&write->link);
    ksettle__ring_append(&run->answered, &write->link);
    if (write->type->prepare)
        write->type->prepare(run, write, &write->refusal);
    if (!write->refusal && !write->needless) {
        *request = request_of(run, write);
        run->sending = write;
        run->context->stats.writes += counts_as_write(write);
        return KSETTLE__RUN_SENDS;
    }
    if (!write->refusal && write->type->stage != KSETTLE__STAGE_EVENT)
        run->context->stats.writes_skipped++;
    finish(run, write, write->result, write->refusal);
    return KSETTLE__RUN_WENT_ON;
}

void ksettle__run_refuse(ksettle_run *run, ksettle_error *error)
{
    ksettle__write *write = run->sending;
    assert(write && !write->refusal);
    run->sending = NULL;
    run->context->stats.writes -= counts_as_write(write);
    write->refusal = error;
    finish(run, write, NULL, error);
}

void ksettle__run_drop_reply(ksettle_run *run)
{
    static const ksettle_error unanswered = {.code = KSETTLE_ECANCELED};
    const ksettle__write *write = run->sending;
    assert(write && run->cut_off);
    run->sending = NULL;
    if (write->looking)
        return;
    run->context->stats.writes_failed += counts_as_write(write);
    ksettle__write_note_failure(run, write, &unanswered);
}

static void log_warnings(ksettle_run *run, const ksettle__write *write, const ksettle_reply *reply)
{
    const char *warning;
    for (size_t i = 0; (warning = ksettle_reply_warning_at(reply, i)); i++) {
        const ksettle_resource *resource =
            run->context->host->find_resource(run, write->request.resource);
        const char *what = ksettle__member_text(write->body, "kind");
        if (resource)
            what = ksettle_resource_kind(resource);
        else if (write->request.path)
            what = write->request.path;
        run->context->stats.write_warnings++;
        ksettle_run_log(run, KSETTLE_LOG_WARNING, "the server warns of %s %s: %s", what,
                        ksettle__write_name(write), warning);
    }
}

/* The items of a list need not name their kind, so that is taken from the write. */
static int read_first_item(const ksettle__write *write, const ksettle_reply *reply,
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
    else if (json_object_set(item, "apiVersion", json_object_get(write->body, "apiVersion")) != 0 ||
             json_object_set(item, "kind", json_object_get(write->body, "kind")) != 0 ||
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
    write->looking = false;
    ksettle__write_put_first(run, write);
    if (error)
        write->refusal = ksettle__error_like(error, "cannot tell whose %s %s is: %s",
                                             ksettle__member_text(write->body, "kind"),
                                             ksettle__write_name(write), error->message);
    else if (read_first_item(write, reply, &found, &write->refusal) == 0)
        write->type->reconsider(run, write, found, &write->refusal);
    ksettle_object_unref(found);
}

/* False if the conflict is to stand. */
static bool begin_lookup(ksettle_run *run, ksettle__write *write)
{
    if (!write->type->reconsider || write->lookup || run->sealed ||
        !(write->lookup = ksettle__params_for_name(ksettle__write_name(write))))
        return false;
    write->looking = true;
    ksettle__write_put_first(run, write);
    return true;
}

void ksettle__run_answer(ksettle_run *run, ksettle_reply *reply)
{
    ksettle__write *write = run->sending;
    assert(write && !run->ended);
    run->sending = NULL;
    run->context->host->wake(run);
    if (write->looking) {
        if (!run->sealed)
            take_lookup(run, write, reply);
        return;
    }
    log_warnings(run, write, reply);
    const ksettle_error *error = ksettle_reply_error(reply);
    if (error && error->code == KSETTLE_ENOTFOUND && write->type->absence_is_success)
        error = NULL;
    if (error && error->code == KSETTLE_ECONFLICT && begin_lookup(run, write))
        return;

    const ksettle_object *object = NULL;
    ksettle_error *unreadable = NULL;
    if (error) {
        run->context->stats.writes_failed += counts_as_write(write);
        ksettle__write_note_failure(run, write, error);
    } else if (ksettle__write_note_effect(run, write, reply, &object, &unreadable) != 0) {
        ksettle__run_seal(run, unreadable);
        return;
    }
    if (ksettle__run_may_send(run))
        finish(run, write, object, error);
}
