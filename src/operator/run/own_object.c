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

/* Takes over `edit`. All edits of the status share a write. False if the run takes no more. */
static bool add_edit(ksettle_run *run, const ksettle__write_type *type, json_t *edit,
                     const char *what)
{
    ksettle__run_check_getters(run);
    if (!edit)
        ksettle__run_seal(run,
                          ksettle__error_new(KSETTLE_EINVAL, "the %s could not be built", what));
    ksettle__write *write = NULL;
    KSETTLE__RING_EACH (node, &run->waiting)
        if (type->stage == KSETTLE__STAGE_STATUS &&
            KSETTLE__CONTAINER(node, ksettle__write, link)->type == type)
            write = KSETTLE__CONTAINER(node, ksettle__write, link);
    if (!write && (write = ksettle__write_add(run, type, NULL)))
        write->edits = json_array();
    if (!write || !ksettle__run_takes_writes(run)) {
        json_decref(edit);
        return false;
    }
    if (ksettle__json_append(write->edits, edit))
        return true;
    ksettle__run_seal(run, ksettle__error_nomem());
    return false;
}

/* Finalizers */

static bool finalizer_is_due(const ksettle_object *object, const char *finalizer, bool adding)
{
    return object && ksettle_object_has_finalizer(object, finalizer) != adding &&
           !(adding && ksettle_object_deletion_time(object) != 0);
}

static int prepare_finalizers(ksettle_run *run, ksettle__write *write, ksettle_error **error)
{
    json_t *edit = json_array_get(write->edits, 0);
    const char *changed = json_string_value(edit);
    const bool adding = !write->type->absence_is_success; /* as only a removal has it */
    write->skipped = !finalizer_is_due(run->latest, changed, adding);
    if (write->skipped)
        return 0;
    json_t *list = json_array();
    bool complete = list != NULL;
    const char *kept;
    for (size_t i = 0; complete && (kept = ksettle__object_finalizer_at(run->latest, i)); i++)
        complete = strcmp(kept, changed) == 0 || ksettle__json_append(list, json_string(kept));
    if (complete && adding)
        complete = json_array_append(list, edit) == 0;
    if (!ksettle__json_finish(list, complete))
        return KSETTLE__NOMEM(error);
    const int rc = make_patch(run, write, list, NULL, error);
    json_decref(list);
    return rc;
}

bool ksettle_run_add_finalizer(ksettle_run *run, const char *finalizer)
{
    static const ksettle__write_type type = {
        .prepare = prepare_finalizers, .reconsider = reconsider, .edits_own_object = true};
    return add_edit(run, &type, json_string(finalizer), "finalizer") &&
           finalizer_is_due(run->latest, finalizer, true);
}

bool ksettle_run_remove_finalizer(ksettle_run *run, const char *finalizer)
{
    static const ksettle__write_type type = {.prepare = prepare_finalizers,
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

/* An edit has a condition, the type of one to remove, or members that may replace the others. */
static bool make_edit(json_t *draft, const json_t *edit, const json_t *live)
{
    if (json_object_get(edit, "condition"))
        return merge_condition(draft, json_object_get(edit, "condition"), live);
    json_t *conditions = json_object_get(draft, "conditions");
    const json_t *removed = json_object_get(edit, "remove");
    for (size_t i = json_array_size(conditions); removed && i-- > 0;)
        if (json_equal(json_object_get(json_array_get(conditions, i), "type"), removed))
            json_array_remove(conditions, i);
    const char *key;
    void *next;
    json_t *member;
    json_object_foreach_safe (draft, next, key, member)
        if (json_object_get(edit, "replaces") && strcmp(key, "conditions") != 0)
            json_object_del(draft, key);
    /* Copies, as later edits change the draft in place, and each may be made again. */
    json_object_foreach (json_object_get(edit, "members"), key, member)
        if (!ksettle__json_put(draft, key, json_deep_copy(member)))
            return false;
    return true;
}

/* NULL without memory. */
static json_t *draft_status(const json_t *edits, const json_t *live)
{
    json_t *draft = json_is_object(live) ? json_deep_copy(live) : json_object();
    bool complete = draft != NULL;
    for (size_t i = 0; complete && i < json_array_size(edits); i++)
        complete = make_edit(draft, json_array_get(edits, i), live);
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
    json_t *draft = draft_status(write->edits, live);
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

static const ksettle__write_type status_write = {.stage = KSETTLE__STAGE_STATUS,
                                                 .prepare = prepare_status,
                                                 .digest_result = digest_status,
                                                 .reconsider = reconsider,
                                                 .edits_own_object = true};

void ksettle_run_set_status(ksettle_run *run, json_t *status)
{
    json_t *members = ksettle__json_unshare(ksettle__json_finish(status, json_is_object(status)));
    add_edit(run, &status_write, json_pack("{s:o, s:b}", "members", members, "replaces", true),
             "status");
}

void ksettle_run_set_status_field(ksettle_run *run, const char *key, json_t *value)
{
    if (ksettle__text_empty(key) || strpbrk(key, ".["))
        ksettle__run_seal(
            run, ksettle__error_new(KSETTLE_EINVAL,
                                    "a field of the status is named by one key, and not \"%s\"",
                                    ksettle__text_or(key, "")));
    else
        add_edit(run, &status_write, json_pack("{s:{s:o}}", "members", key, json_deep_copy(value)),
                 "status");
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
    if (!add_edit(run, &status_write, json_pack("{s:o}", "condition", condition), "condition"))
        return false;
    const ksettle_condition *before = ksettle_object_condition(run->latest, type);
    return !before || strcmp(before->status, status) != 0 || strcmp(before->reason, reason) != 0;
}

bool ksettle_run_remove_condition(ksettle_run *run, const char *type)
{
    return add_edit(run, &status_write, json_pack("{s:s}", "remove", type), "condition") &&
           ksettle_object_condition(run->latest, type) != NULL;
}
