/*
 * Finalizers, status and conditions of a run's own object. Each patch is worked out when its turn
 * comes, from the object as the run's earlier writes left it, and holds only for that version.
 * After a conflict it is worked out again, if the newer object is the same in what the run acted
 * on.
 */
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "base/time.h"
#include "object/codec/packed.h"
#include "object/object.h"
#include "operator/run/compare.h"
#include "operator/run/write.h"

#include <string.h>
#include <strings.h>

/* Makes the write a merge patch that sets one member, at the top or in the metadata. */
static int make_patch(const ksettle_run *run, ksettle__write *write, json_t *finalizers,
                      json_t *status, ksettle_error **error)
{
    const char *uid = ksettle_object_uid(run->latest);
    json_decref(write->body);
    write->body = json_pack("{s:{s:s, s:s, s:O*}, s:O*}", "metadata", "uid", uid, "resourceVersion",
                            ksettle_object_resource_version(run->latest), "finalizers", finalizers,
                            "status", status);
    if (!write->body)
        return KSETTLE__NOMEM(error);
    if (write->request.name)
        return 0; /* it is being sent again */
    return ksettle__write_set_request(
        write,
        KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_MERGE_PATCH,
                     .resource = ksettle__run_own_resource(run), .ns = run->ns, .name = run->name,
                     .subresource = status ? "status" : NULL),
        error);
}

/* A kind that has no generation is compared by all but its metadata and its status. */
static bool has_same_spec(const ksettle_object *before, const ksettle_object *after)
{
    if (ksettle_object_generation(before) != 0)
        return ksettle_object_generation(before) == ksettle_object_generation(after);
    return ksettle__object_packed(before) && ksettle__object_packed(after) &&
           ksettle__digest_content(before, NULL) == ksettle__digest_content(after, NULL);
}

static int reconsider(ksettle_run *run, ksettle__write *write, const ksettle_object *found,
                      ksettle_error **error)
{
    const ksettle_object *seen = run->latest;
    if (!found || strcmp(ksettle_object_uid(found), ksettle_object_uid(seen)) != 0 ||
        strcmp(ksettle_object_resource_version(found), ksettle_object_resource_version(seen)) ==
            0 ||
        ksettle_object_deletion_time(found) != ksettle_object_deletion_time(seen) ||
        !has_same_spec(seen, found)) {
        ksettle__error_give(error, ksettle_error_copy(write->conflict));
        return KSETTLE_ECONFLICT;
    }
    run->latest = ksettle_object_ref(found);
    ksettle_object_unref(seen);
    return 0;
}

/* Takes over `edit`. False if the run takes no more writes. */
static bool add_edit(ksettle_run *run, const ksettle__write_type *type, json_t *edit,
                     const char *what)
{
    ksettle__run_check_getters(run);
    if (!edit)
        ksettle__run_seal(run,
                          ksettle__error_new(KSETTLE_EINVAL, "the %s could not be built", what));
    ksettle__write *write = ksettle__write_add(run, type, NULL);
    if (write)
        write->edit = edit;
    else
        json_decref(edit);
    return write != NULL;
}

/* Finalizers */

static bool finalizer_is_due(const ksettle_object *object, const char *finalizer, bool adding)
{
    return object && ksettle_object_has_finalizer(object, finalizer) != adding &&
           !(adding && ksettle_object_deletion_time(object) != 0);
}

static int prepare_finalizers(ksettle_run *run, ksettle__write *write, bool adding,
                              ksettle_error **error)
{
    const char *changed = json_string_value(write->edit);
    write->skipped = !finalizer_is_due(run->latest, changed, adding);
    if (write->skipped)
        return 0;
    json_t *list = json_array();
    bool complete = list != NULL;
    const char *kept;
    for (size_t i = 0; complete && (kept = ksettle__object_finalizer_at(run->latest, i)); i++)
        complete = strcmp(kept, changed) == 0 || ksettle__json_append(list, json_string(kept));
    if (complete && adding)
        complete = json_array_append(list, write->edit) == 0;
    if (!ksettle__json_finish(list, complete))
        return KSETTLE__NOMEM(error);
    const int rc = make_patch(run, write, list, NULL, error);
    json_decref(list);
    return rc;
}

static int prepare_addition(ksettle_run *run, ksettle__write *write, ksettle_error **error)
{
    return prepare_finalizers(run, write, true, error);
}

static int prepare_removal(ksettle_run *run, ksettle__write *write, ksettle_error **error)
{
    return prepare_finalizers(run, write, false, error);
}

bool ksettle_run_add_finalizer(ksettle_run *run, const char *finalizer)
{
    static const ksettle__write_type type = {
        .prepare = prepare_addition, .reconsider = reconsider, .edits_own_object = true};
    return add_edit(run, &type, json_string(finalizer), "finalizer") &&
           finalizer_is_due(run->latest, finalizer, true);
}

bool ksettle_run_remove_finalizer(ksettle_run *run, const char *finalizer)
{
    static const ksettle__write_type type = {.prepare = prepare_removal,
                                             .absence_is_success = true,
                                             .reconsider = reconsider,
                                             .edits_own_object = true};
    return add_edit(run, &type, json_string(finalizer), "finalizer") &&
           finalizer_is_due(run->latest, finalizer, false);
}

/* The status */

static json_t *find_condition(const json_t *status, const char *type)
{
    const json_t *conditions = json_object_get(status, "conditions");
    for (size_t i = 0; i < json_array_size(conditions); i++)
        if (strcmp(ksettle__json_text_at(json_array_get(conditions, i), "type"), type) == 0)
            return json_array_get(conditions, i);
    return NULL;
}

/* A copy, as later edits change the draft in place, and each may be made again. */
static bool update_with_copy(json_t *draft, const json_t *members)
{
    json_t *copy = json_deep_copy(members);
    const bool updated = json_object_update(draft, copy) == 0;
    json_decref(copy);
    return updated;
}

static bool replace_status(json_t *draft, json_t *status, const json_t *live)
{
    (void)live;
    json_t *conditions = json_incref(json_object_get(draft, "conditions"));
    json_object_clear(draft);
    return (!conditions || ksettle__json_put(draft, "conditions", conditions)) &&
           update_with_copy(draft, status);
}

static bool set_field(json_t *draft, json_t *field, const json_t *live)
{
    (void)live;
    return update_with_copy(draft, field);
}

/* The time is judged against the server's condition, whatever the run has set in between. */
static bool merge_condition(json_t *draft, json_t *wanted, const json_t *live)
{
    const char *type = ksettle__json_text_at(wanted, "type");
    const json_t *before = find_condition(live, type);
    const char *since = ksettle__json_text_at(before, "lastTransitionTime");
    char now[KSETTLE__TIMESTAMP_SIZE];
    ksettle__timestamp_format(now, ksettle__timestamp_now_us() / 1000000);
    if (!*since ||
        !json_equal(json_object_get(before, "status"), json_object_get(wanted, "status")))
        since = now;
    if (!ksettle__json_put_text(wanted, "lastTransitionTime", since))
        return false;
    json_t *present = find_condition(draft, type);
    if (present)
        return json_object_update(present, wanted) == 0;
    return ksettle__json_append(ksettle__member_array(draft, "conditions"), json_deep_copy(wanted));
}

static bool remove_condition(json_t *draft, json_t *type, const json_t *live)
{
    (void)live;
    json_t *conditions = json_object_get(draft, "conditions");
    for (size_t i = json_array_size(conditions); i-- > 0;)
        if (json_equal(json_object_get(json_array_get(conditions, i), "type"), type))
            json_array_remove(conditions, i);
    return true;
}

/* The status after this edit and all others that wait, which go with it. NULL without memory. */
static json_t *draft_status(ksettle_run *run, const ksettle__write *first, const json_t *live)
{
    KSETTLE__RING_EACH (node, &run->waiting) {
        ksettle__write *other = KSETTLE__CONTAINER(node, ksettle__write, link);
        if (other->type->stage == KSETTLE__STAGE_STATUS) {
            other->sent_with = first;
            ksettle__write_take(run, other);
        }
    }
    json_t *draft = json_is_object(live) ? json_deep_copy(live) : json_object();
    bool complete = draft && first->type->edit_status(draft, first->edit, live);
    KSETTLE__RING_EACH (node, &run->answered) {
        const ksettle__write *other = KSETTLE__CONTAINER(node, ksettle__write, link);
        if (other->sent_with == first)
            complete = complete && other->type->edit_status(draft, other->edit, live);
    }
    return ksettle__json_finish(draft, complete);
}

static int prepare_status(ksettle_run *run, ksettle__write *write, ksettle_error **error)
{
    const ksettle__cache *primary = run->context->caches.items[0];
    if (primary->detail != KSETTLE_DETAIL_WHOLE || *primary->paths)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "writing a status needs whole objects");
    write->skipped = !run->latest;
    if (write->skipped)
        return 0;
    const char *packed = ksettle__object_value(run->latest, "status");
    json_t *live = NULL;
    if (packed && !(live = ksettle__packed_to_json(packed)))
        return KSETTLE__NOMEM(error);
    json_t *draft = draft_status(run, write, live);
    json_t *patch = NULL;
    int rc = 0;
    if (!draft || !(patch = ksettle__merge_patch(live, draft))) {
        rc = KSETTLE__NOMEM(error);
    } else {
        /* The memo covers a status that the server adds defaults to, and so never equals ours. */
        write->memo.wanted = ksettle__digest(draft);
        const ksettle__memo *last = ksettle__memo_find(*run->memos, write->memo.subject);
        const bool repeated = last && last->wanted == write->memo.wanted &&
                              last->found == ksettle__digest_status(run->latest);
        write->skipped = !(last && last->unsure) && (json_object_size(patch) == 0 || repeated);
        if (!write->skipped)
            rc = make_patch(run, write, NULL, patch, error);
    }
    json_decref(patch);
    json_decref(draft);
    json_decref(live);
    return rc;
}

static uint64_t digest_status(const ksettle__write *write, const ksettle_object *result)
{
    (void)write;
    return ksettle__digest_status(result);
}

#define STATUS_EDIT(edit)                                                                          \
    {                                                                                              \
        .stage = KSETTLE__STAGE_STATUS, .prepare = prepare_status, .digest_result = digest_status, \
        .edit_status = (edit), .reconsider = reconsider, .edits_own_object = true                  \
    }

void ksettle_run_set_status(ksettle_run *run, json_t *status)
{
    static const ksettle__write_type type = STATUS_EDIT(replace_status);
    const bool is_map = json_is_object(status);
    add_edit(run, &type, ksettle__json_finish(ksettle__json_unshare(status), is_map), "status");
}

void ksettle_run_set_status_field(ksettle_run *run, const char *key, json_t *value)
{
    static const ksettle__write_type type = STATUS_EDIT(set_field);
    if (ksettle__text_empty(key) || strpbrk(key, ".["))
        ksettle__run_seal(
            run, ksettle__error_new(KSETTLE_EINVAL,
                                    "a field of the status is named by one key, and not \"%s\"",
                                    ksettle__text_or(key, "")));
    else
        add_edit(run, &type, json_pack("{s:o}", key, json_deep_copy(value)), "status");
    json_decref(value);
}

/* As Kubernetes spells it. The server takes "true" too, which no client understands. */
static const char *condition_status(ksettle_run *run, const char *given)
{
    static const char *const statuses[] = {"True", "False", "Unknown"};
    if (!given)
        return NULL;
    for (size_t i = 0; i < KSETTLE__COUNT(statuses); i++)
        if (strcasecmp(given, statuses[i]) == 0)
            return statuses[i];
    ksettle__run_seal(
        run, ksettle__error_new(KSETTLE_EINVAL,
                                "a condition is True, False or Unknown, and not \"%s\"", given));
    return NULL;
}

bool ksettle_run_set_condition(ksettle_run *run, const char *type, const char *status,
                               const char *reason, const char *format, ...)
{
    static const ksettle__write_type edit = STATUS_EDIT(merge_condition);
    char message[2048];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat_plain(message, sizeof message, format, args);
    va_end(args);
    if (!run->latest)
        return false;
    status = condition_status(run, status);
    json_t *condition = json_pack("{s:s, s:s, s:s, s:s, s:I}", "type", type, "status", status,
                                  "reason", reason, "message", message, "observedGeneration",
                                  (json_int_t)ksettle_object_generation(run->object));
    if (ksettle_object_generation(run->object) == 0)
        json_object_del(condition, "observedGeneration");
    if (!add_edit(run, &edit, condition, "condition"))
        return false;
    const ksettle_condition *before = ksettle_object_condition(run->latest, type);
    return !before || strcmp(before->status, status) != 0 || strcmp(before->reason, reason) != 0;
}

bool ksettle_run_remove_condition(ksettle_run *run, const char *type)
{
    static const ksettle__write_type edit = STATUS_EDIT(remove_condition);
    return add_edit(run, &edit, json_string(type), "condition") &&
           ksettle_object_condition(run->latest, type) != NULL;
}
