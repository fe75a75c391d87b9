/* Putting writes in line, asking which objects they are for, and the memos of past ones. */
#include "operator/run/write.h"

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "client/kube/catalog.h"

#include <stdlib.h>
#include <string.h>

ksettle__write *ksettle__write_add(ksettle_run *run, const ksettle__write_type *type, json_t *body)
{
    /* The user may be in a libuv callback of their own, after which nobody else would look. */
    ksettle__run_check_getters(run);
    if (!ksettle__run_takes_writes(run)) {
        json_decref(body);
        return NULL;
    }
    ksettle__write *write = calloc(1, sizeof *write);
    if (!write) {
        json_decref(body);
        ksettle__run_seal(run, ksettle__error_nomem());
        return NULL;
    }
    write->type = type;
    write->body = body;
    ksettle__ring_append(&run->waiting, &write->link);
    ksettle__run_wake(run);
    return write;
}

static bool has_param(const char *const *params, const char *name)
{
    for (size_t i = 0; i < ksettle__list_count(params); i += 2)
        if (strcmp(params[i], name) == 0)
            return true;
    return false;
}

bool ksettle__write_is_read(const ksettle__write *write)
{
    return write->request.verb == KSETTLE_GET || write->request.verb == KSETTLE_LIST_PAGE;
}

/* A copy of the parameters, with that for strict validation if it applies. NULL without memory. */
static const char **copy_params(const ksettle__write *write)
{
    const char *const *params = write->request.params;
    const size_t count = ksettle__list_count(params);
    const char **all = calloc(count + 3, sizeof *all);
    if (!all)
        return NULL;
    all[0] = "fieldValidation";
    all[1] = "Strict";
    for (size_t i = 0; i < count; i++)
        all[i + 2] = params[i];
    const bool lenient = ksettle__write_is_read(write) || write->request.verb == KSETTLE_DELETE ||
                         has_param(params, "fieldValidation");
    const char **copy = ksettle__list_copy(all + (lenient ? 2 : 0));
    free(all);
    return copy;
}

int ksettle__write_set_request(ksettle__write *write, const ksettle_request_opts *request,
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
    write->strings = ksettle__list_copy(texts);
    copy->params = write->params = copy_params(write);
    if (!write->strings || !write->params)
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
    if (!write || ksettle__write_set_request(write, request, &error) == 0)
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
    return !write->skipped && !write->error;
}

void ksettle__write_skip(ksettle__write *write, const ksettle_object *result)
{
    if (!write)
        return;
    write->skipped = true;
    write->result = ksettle_object_ref(result);
}

void ksettle__write_put_first(ksettle_run *run, ksettle__write *write)
{
    ksettle__ring_remove(&write->link);
    ksettle__ring_append(run->waiting.next, &write->link); /* that is, just before the first */
    ksettle__run_wake(run);
}

void ksettle__write_take(ksettle_run *run, ksettle__write *write)
{
    ksettle__ring_remove(&write->link);
    ksettle__ring_append(&run->answered, &write->link);
}

void ksettle__writes_mark(ksettle_run *run)
{
    KSETTLE__RING_EACH (node, &run->waiting) {
        ksettle__write *write = KSETTLE__CONTAINER(node, ksettle__write, link);
        write->marked = true;
        write->marked_edits = json_array_size(write->edits);
    }
}

void ksettle__writes_drop_marked(ksettle_run *run)
{
    KSETTLE__RING_EACH (node, &run->waiting) {
        ksettle__write *write = KSETTLE__CONTAINER(node, ksettle__write, link);
        for (; write->marked_edits > 0; write->marked_edits--)
            json_array_remove(write->edits, 0);
        if (write->marked && json_array_size(write->edits) == 0)
            ksettle__write_free(write);
    }
}

const char *ksettle__write_name(const ksettle__write *write)
{
    if (write->request.name)
        return write->request.name;
    return ksettle__json_text_at(write->body, "metadata.name");
}

bool ksettle__write_changes(const ksettle__write *write)
{
    return !ksettle__write_is_read(write) && !has_param(write->request.params, "dryRun");
}

static bool writes_to(const ksettle_run *run, const ksettle__write *write,
                      const ksettle__resource *resource, const char *ns, const char *name)
{
    const ksettle_request_opts *request = &write->request;
    if (write->skipped || write->error || ksettle__write_is_read(write) ||
        strcmp(ksettle__write_name(write), name) != 0)
        return false;
    const ksettle__resource *its_resource;
    if (request->resource)
        its_resource = ksettle__run_find_resource(run, request->resource);
    else
        its_resource =
            ksettle__run_resource_of(run, ksettle__json_text_at(write->body, "apiVersion"),
                                     ksettle__json_text_at(write->body, "kind"));
    return ksettle__same_resource(its_resource, resource) &&
           (!resource->namespaced || ksettle__text_equal(request->ns, ns));
}

bool ksettle__run_touches(const ksettle_run *run, const ksettle__resource *resource, const char *ns,
                          const char *name)
{
    const ksettle__ring *lists[] = {&run->answered, &run->waiting};
    for (size_t i = 0; i < KSETTLE__COUNT(lists); i++)
        KSETTLE__RING_EACH (node, lists[i])
            if (writes_to(run, KSETTLE__CONTAINER(node, ksettle__write, link), resource, ns, name))
                return true;
    return false;
}

/* The read is a list of one name, as a controller need not be allowed to get. */
bool ksettle__write_look_up(ksettle__write *write)
{
    char selector[300];
    ksettle__text_format(selector, sizeof selector, "metadata.name=%s", ksettle__write_name(write));
    if (!write->lookup)
        write->lookup = ksettle__list_copy(KSETTLE_LIST("fieldSelector", selector));
    write->looking_up = write->lookup != NULL;
    return write->looking_up;
}

/* Memos */

struct ksettle__memos {
    size_t count;
    ksettle__memo items[];
};

static size_t count_of(const ksettle__memos *memos)
{
    return memos ? memos->count : 0;
}

ksettle__memo *ksettle__memo_find(ksettle__memos *memos, uint64_t subject)
{
    for (size_t i = 0; i < count_of(memos); i++) {
        if (memos->items[i].subject == subject) {
            memos->items[i].used = true;
            return &memos->items[i];
        }
    }
    return NULL;
}

void ksettle__memo_keep(ksettle__memos **memos, ksettle__memo memo)
{
    ksettle__memo *place = ksettle__memo_find(*memos, memo.subject);
    if (!place) {
        const size_t count = count_of(*memos);
        ksettle__memos *grown = realloc(*memos, sizeof *grown + (count + 1) * sizeof memo);
        if (!grown)
            return;
        *memos = grown;
        grown->count = count + 1;
        place = &grown->items[count];
    }
    *place = memo;
    place->used = true;
}

void ksettle__memos_drop_unused(ksettle__memos *memos)
{
    size_t kept = 0;
    for (size_t i = 0; i < count_of(memos); i++) {
        if (memos->items[i].used) {
            memos->items[kept] = memos->items[i];
            memos->items[kept++].used = false;
        }
    }
    /* Keep them all after a run that used none, as it may only have returned early. */
    if (kept > 0)
        memos->count = kept;
}
