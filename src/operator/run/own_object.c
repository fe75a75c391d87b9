/*
 * Finalizers, status and conditions of a run's own object. Each patch is worked out when its turn
 * comes, from the object as the run's earlier writes left it, and holds only for that version.
 */
#include "base/error.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "operator/run/compare.h"
#include "operator/run/write.h"

#include <ksettle/object.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *own_resource(const ksettle_run *run)
{
    const ksettle__cache *primary = run->context->caches.items[0];
    return ksettle_resource_name(primary->source->resource(primary));
}

/* Makes the write a merge patch that sets one member, at the top or in the metadata. */
static int aim_patch(const ksettle_run *run, ksettle__write *write, json_t *finalizers,
                     json_t *status, ksettle_error **error)
{
    const char *uid = ksettle_object_uid(run->latest);
    json_decref(write->body);
    write->body = json_pack("{s:{s:s, s:s, s:O*}, s:O*}", "metadata", "uid", uid, "resourceVersion",
                            ksettle_object_resource_version(run->latest), "finalizers", finalizers,
                            "status", status);
    if (!write->body)
        return KSETTLE__NOMEM(error);
    return ksettle__write_aim(run, write,
                              KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_MERGE_PATCH,
                                           .resource = own_resource(run), .ns = run->ns,
                                           .name = run->name,
                                           .subresource = status ? "status" : NULL),
                              error);
}

static int check_alive(const ksettle_run *run, ksettle_reply *reply, ksettle_error **error)
{
    json_t *list = ksettle_reply_json(reply);
    if (!list)
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "cannot read the server's reply");
    const json_t *found = json_array_get(json_object_get(list, "items"), 0);
    const bool alive =
        strcmp(ksettle__metadata_text(found, "uid"), ksettle_object_uid(run->object)) == 0 &&
        !*ksettle__metadata_text(found, "deletionTimestamp");
    json_decref(list);
    if (alive)
        return 0;
    return KSETTLE__FAIL(error, KSETTLE_ECONFLICT, "%s %s has been deleted, and adopts nothing",
                         ksettle_object_kind(run->object), run->name);
}

ksettle__write *ksettle__run_require_alive(ksettle_run *run)
{
    static const ksettle__write_type type = {.check = check_alive};
    const char **params = ksettle__params_for_name(run->name);
    if (!params) {
        ksettle__run_seal(run, ksettle__error_nomem());
        return NULL;
    }
    ksettle__write *check = ksettle__write_add_request(
        run, &type,
        KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_LIST_PAGE, .resource = own_resource(run),
                     .ns = run->ns, .params = params),
        NULL);
    free(params);
    return check;
}

static bool finalizer_is_due(const ksettle_object *object, const char *finalizer, bool adding)
{
    return object && ksettle_object_has_finalizer(object, finalizer) != adding &&
           !(adding && ksettle_object_deletion_time(object) != 0);
}

static int prepare_finalizers(ksettle_run *run, ksettle__write *write, bool adding,
                              ksettle_error **error)
{
    const char *changed = json_string_value(write->body);
    write->needless = !finalizer_is_due(run->latest, changed, adding);
    if (write->needless)
        return 0;
    json_t *list = json_array();
    bool complete = list != NULL;
    const char *kept;
    for (size_t i = 0; complete && (kept = ksettle_object_finalizer_at(run->latest, i)); i++)
        complete =
            strcmp(kept, changed) == 0 || json_array_append_new(list, json_string(kept)) == 0;
    if (complete && adding)
        complete = json_array_append(list, write->body) == 0;
    const int rc = complete ? aim_patch(run, write, list, NULL, error) : KSETTLE__NOMEM(error);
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

/* Takes over `edit`. False if the run takes no more writes. */
static bool add_edit(ksettle_run *run, const ksettle__write_type *type, json_t *edit,
                     const char *what)
{
    if (edit)
        return ksettle__write_add(run, type, edit) != NULL;
    ksettle__run_seal(run, ksettle__error_new(KSETTLE_EINVAL, "the %s could not be built", what));
    return false;
}

bool ksettle_run_add_finalizer(ksettle_run *run, const char *finalizer)
{
    static const ksettle__write_type type = {.prepare = prepare_addition, .edits_own_object = true};
    return add_edit(run, &type, json_string(finalizer), "finalizer") &&
           finalizer_is_due(run->latest, finalizer, true);
}

bool ksettle_run_remove_finalizer(ksettle_run *run, const char *finalizer)
{
    static const ksettle__write_type type = {
        .prepare = prepare_removal, .absence_is_success = true, .edits_own_object = true};
    return add_edit(run, &type, json_string(finalizer), "finalizer") &&
           finalizer_is_due(run->latest, finalizer, false);
}

static int prepare_status(ksettle_run *run, ksettle__write *write, ksettle_error **error);

static uint64_t digest_status(const ksettle__write *write, json_t *result)
{
    (void)write;
    return ksettle__digest(json_object_get(result, "status"));
}

/* The body of an edit is a status, a condition, or the type of a condition to remove. */
#define STATUS_EDIT                                                                                \
    {                                                                                              \
        .stage = KSETTLE__STAGE_STATUS, .prepare = prepare_status, .digest_result = digest_status, \
        .edits_own_object = true                                                                   \
    }
static const ksettle__write_type status_type = STATUS_EDIT;
static const ksettle__write_type condition_type = STATUS_EDIT;
static const ksettle__write_type removal_type = STATUS_EDIT;

static json_t *find_condition(const json_t *status, const char *type)
{
    const json_t *conditions = json_object_get(status, "conditions");
    for (size_t i = 0; i < json_array_size(conditions); i++)
        if (strcmp(ksettle__member_text(json_array_get(conditions, i), "type"), type) == 0)
            return json_array_get(conditions, i);
    return NULL;
}

/* The time is judged against the server's condition, whatever the run has set in between. */
static bool merge_condition(json_t *draft, json_t *wanted, const json_t *live)
{
    const char *type = ksettle__member_text(wanted, "type");
    const json_t *before = find_condition(live, type);
    const char *since = ksettle__member_text(before, "lastTransitionTime");
    char now[KSETTLE__TIMESTAMP_SIZE];
    ksettle__timestamp_format(now, ksettle__timestamp_now_us() / 1000000);
    if (!*since ||
        !json_equal(json_object_get(before, "status"), json_object_get(wanted, "status")))
        since = now;
    if (json_object_set_new(wanted, "lastTransitionTime", json_string(since)) != 0)
        return false;
    json_t *present = find_condition(draft, type);
    return present ? json_object_update(present, wanted) == 0
                   : json_array_append(ksettle__member_array(draft, "conditions"), wanted) == 0;
}

static void remove_condition(json_t *draft, const char *type)
{
    json_t *conditions = json_object_get(draft, "conditions");
    for (size_t i = json_array_size(conditions); i-- > 0;)
        if (strcmp(ksettle__member_text(json_array_get(conditions, i), "type"), type) == 0)
            json_array_remove(conditions, i);
}

static bool apply_edit(json_t *draft, const ksettle__write *edit, const json_t *live)
{
    if (edit->type == &condition_type)
        return merge_condition(draft, edit->body, live);
    if (edit->type == &removal_type) {
        remove_condition(draft, json_string_value(edit->body));
        return true;
    }
    json_t *conditions = json_incref(json_object_get(draft, "conditions"));
    json_object_clear(draft);
    return (!conditions || json_object_set_new(draft, "conditions", conditions) == 0) &&
           json_object_update(draft, edit->body) == 0;
}

/* The status after this edit and all others that wait, which are spent. NULL without memory. */
static json_t *draft_status(ksettle_run *run, const ksettle__write *first, const json_t *live)
{
    json_t *draft = json_is_object(live) ? json_deep_copy(live) : json_object();
    bool complete = draft && apply_edit(draft, first, live);
    KSETTLE__RING_EACH (node, &run->waiting) {
        const ksettle__write *edit = KSETTLE__CONTAINER(node, ksettle__write, link);
        if (edit->type->stage != KSETTLE__STAGE_STATUS)
            continue;
        complete = complete && apply_edit(draft, edit, live);
        ksettle__ring_remove(node);
        ksettle__ring_append(&run->answered, node);
    }
    if (complete)
        return draft;
    json_decref(draft);
    return NULL;
}

static int aim_status(ksettle_run *run, ksettle__write *write, json_t *live, ksettle_error **error)
{
    json_t *draft = draft_status(run, write, live);
    json_t *patch = draft ? ksettle__merge_patch(live, draft) : NULL;
    write->memo.wanted = ksettle__digest(draft);
    json_decref(draft);
    if (!patch)
        return KSETTLE__NOMEM(error);
    /* The memo covers a status that the server defaults or prunes, and so never equals ours. */
    const ksettle__memo *last = ksettle__memo_find(*run->memos, write->memo.subject);
    const bool repeated =
        last && last->wanted == write->memo.wanted && last->found == ksettle__digest(live);
    write->needless = !(last && last->unsure) && (json_object_size(patch) == 0 || repeated);
    const int rc = write->needless ? 0 : aim_patch(run, write, NULL, patch, error);
    json_decref(patch);
    return rc;
}

static int prepare_status(ksettle_run *run, ksettle__write *write, ksettle_error **error)
{
    const ksettle_detail detail = run->context->opts.detail;
    if (detail != KSETTLE_DETAIL_DEFAULT && detail != KSETTLE_DETAIL_WHOLE)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "writing a status needs whole objects");
    write->needless = !run->latest;
    if (write->needless)
        return 0;
    json_t *object = ksettle_object_json(run->latest);
    if (!object)
        return KSETTLE__NOMEM(error);
    const int rc = aim_status(run, write, json_object_get(object, "status"), error);
    json_decref(object);
    return rc;
}

void ksettle_run_set_status(ksettle_run *run, json_t *status)
{
    add_edit(run, &status_type, json_is_object(status) ? json_deep_copy(status) : NULL, "status");
    json_decref(status);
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
    char slip[128];
    ksettle__text_format(slip, sizeof slip, "a condition is True, False or Unknown, and not \"%s\"",
                         given);
    ksettle__run_report_slip(run, slip);
    return given;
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
    if (!add_edit(run, &condition_type, condition, "condition"))
        return false;
    const ksettle_condition *before = ksettle_object_condition(run->latest, type);
    return !before || strcmp(before->status, status) != 0 || strcmp(before->reason, reason) != 0;
}

bool ksettle_run_remove_condition(ksettle_run *run, const char *type)
{
    return add_edit(run, &removal_type, json_string(type), "condition") &&
           ksettle_object_condition(run->latest, type) != NULL;
}
