/* Only what the write logic depends on is copied from the server: preconditions and finalizers. */
#include "operator/testing/answer.h"

#include "base/error.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "object/kinds/reader.h"
#include "operator/cache.h"
#include "operator/run/compare.h"

#include <inttypes.h>
#include <string.h>

enum {
    NOT_FOUND = 404,
    CONFLICT = 409,
};

ksettle_error *ksettle__test_refusal(int http_status, const char *format, ...)
{
    char message[512];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat(message, sizeof message, format, args);
    va_end(args);
    return ksettle__reply_to_error(http_status, 0, message, strlen(message));
}

static int refuse(int http_status, const ksettle_resource *resource, const char *name,
                  const char *why, ksettle_error **error)
{
    *error = ksettle__test_refusal(http_status, "%s \"%s\" %s", resource->plural, name, why);
    return (*error)->code;
}

static const char *param(const ksettle_request_opts *request, const char *name)
{
    for (const char *const *at = request->params; at && *at; at += 2)
        if (strcmp(*at, name) == 0)
            return at[1];
    return NULL;
}

static json_t *list(const ksettle__objects *objects, const ksettle_resource *resource,
                    const ksettle_request_opts *request)
{
    const bool anywhere = !resource->namespaced || strcmp(request->ns, KSETTLE_ALL_NAMESPACES) == 0;
    json_t *items = json_array();
    size_t cursor = 0;
    const ksettle__stored *stored;
    while ((stored = ksettle__objects_next(objects, resource, &cursor))) {
        const ksettle_object *object = stored->at[KSETTLE_DETAIL_WHOLE];
        if ((anywhere || strcmp(ksettle_object_namespace(object), request->ns) == 0) &&
            ksettle__selectors_match(param(request, "labelSelector"),
                                     param(request, "fieldSelector"), object) &&
            json_array_append(items, stored->json) != 0) {
            json_decref(items);
            return NULL;
        }
    }
    return json_pack("{s:s, s:s, s:o}", "apiVersion", "v1", "kind", "List", "items", items);
}

static bool differs(const char *wanted, const ksettle__stored *stored, const char *key)
{
    return !ksettle__text_empty(wanted) &&
           strcmp(wanted, ksettle__metadata_text(stored->json, key)) != 0;
}

static int check_preconditions(const ksettle_resource *resource, const ksettle__stored *stored,
                               const ksettle_request_opts *request, ksettle_error **error)
{
    const char *uid = request->if_uid;
    const char *version = request->if_resource_version;
    if (request->verb != KSETTLE_DELETE) {
        uid = ksettle__metadata_text(request->body, "uid");
        version = ksettle__metadata_text(request->body, "resourceVersion");
    }
    const bool creates = !request->subresource && request->verb == KSETTLE_CREATE;
    const bool may_create = creates || (!request->subresource && request->verb == KSETTLE_APPLY);
    if (stored && creates)
        return refuse(CONFLICT, resource, request->name, "already exists", error);
    if (stored && (differs(uid, stored, "uid") || differs(version, stored, "resourceVersion")))
        return refuse(CONFLICT, resource, request->name, "has been modified", error);
    if (!stored && !may_create)
        return refuse(NOT_FOUND, resource, request->name, "not found", error);
    if (!stored && *uid)
        return refuse(CONFLICT, resource, request->name, "has been deleted", error);
    return 0;
}

/* Makes `object` have the same member as `from`, or lack it too. False without memory. */
static bool take_member(json_t *object, const json_t *from, const char *key)
{
    const json_t *member = json_object_get(from, key);
    if (member)
        return json_object_set_new(object, key, json_deep_copy(member)) == 0;
    json_object_del(object, key);
    return true;
}

/* Changes a copy of the stored object, or an empty one. False without memory. */
static bool edit(json_t *object, const ksettle__stored *stored, const ksettle_request_opts *request,
                 json_t *body)
{
    if (request->verb == KSETTLE_UPDATE && request->subresource)
        return take_member(object, body, "status");
    if (request->subresource) {
        json_t *status = json_object_get(body, "status");
        return !status || ksettle__merge(ksettle__member_object(object, "status"), status);
    }
    if (request->verb == KSETTLE_UPDATE)
        json_object_clear(object);
    if (request->verb == KSETTLE_APPLY && stored && stored->applied) {
        json_t *removals = ksettle__merge_patch(stored->applied, body);
        const bool removed = removals && ksettle__merge(object, removals);
        json_decref(removals);
        if (!removed)
            return false;
    }
    return ksettle__merge(object, body) && (!stored || take_member(object, stored->json, "status"));
}

static bool mark_deleted(json_t *object)
{
    char now[KSETTLE__TIMESTAMP_SIZE];
    ksettle__timestamp_format(now, ksettle__timestamp_now_us() / 1000000);
    json_t *marks =
        json_pack("{s:s, s:i}", "deletionTimestamp", now, "deletionGracePeriodSeconds", 0);
    const bool marked = json_object_update_missing(json_object_get(object, "metadata"), marks) == 0;
    json_decref(marks);
    return marked;
}

/* The object as the request leaves it. NULL without memory. */
static json_t *result_of(const ksettle__objects *objects, const ksettle__stored *stored,
                         const ksettle_request_opts *request, json_t *body)
{
    json_t *object = stored ? json_deep_copy(stored->json) : json_object();
    bool complete = object != NULL;
    if (complete && request->verb != KSETTLE_DELETE)
        complete = edit(object, stored, request, body);
    if (complete &&
        (request->verb == KSETTLE_DELETE || *ksettle__metadata_text(object, "deletionTimestamp")))
        complete = mark_deleted(object);
    const char *stem = ksettle__metadata_text(object, "generateName");
    json_t *name = *request->name ? json_string(request->name)
                                  : json_sprintf("%s%05" PRIu64, stem, objects->version);
    if (json_object_set_new(ksettle__member_object(object, "metadata"), "name", name) == 0 &&
        complete)
        return object;
    json_decref(object);
    return NULL;
}

static int write_object(ksettle__objects *objects, const ksettle_resource *resource,
                        ksettle__stored *stored, const ksettle_request_opts *request, json_t **body,
                        ksettle_error **error)
{
    json_t *sent = json_deep_copy(request->body);
    json_t *object = sent || !request->body ? result_of(objects, stored, request, sent) : NULL;
    int rc = object ? 0 : KSETTLE__NOMEM(error);
    if (rc == 0 && param(request, "dryRun")) {
        *body = json_incref(object);
    } else if (rc == 0 && (rc = ksettle__objects_store(objects, resource, request->ns, object,
                                                       &stored, error)) == 0) {
        *body = json_incref(stored->json);
        if (request->verb == KSETTLE_APPLY && !request->subresource) {
            json_decref(stored->applied);
            stored->applied = json_incref(sent);
        }
        const ksettle_object *whole = stored->at[KSETTLE_DETAIL_WHOLE];
        if (ksettle_object_deletion_time(whole) != 0 && !ksettle_object_finalizer_at(whole, 0))
            ksettle__objects_remove(objects, stored);
    }
    json_decref(sent);
    json_decref(object);
    return rc;
}

int ksettle__test_answer(ksettle__objects *objects, const ksettle_resource *resource,
                         const ksettle_request_opts *request, json_t **body, ksettle_error **error)
{
    if (request->verb == KSETTLE_LIST_PAGE) {
        *body = list(objects, resource, request);
        return *body ? 0 : KSETTLE__NOMEM(error);
    }
    ksettle__stored *stored = ksettle__objects_find(objects, resource, request->ns, request->name);
    const int rc = check_preconditions(resource, stored, request, error);
    if (rc != 0)
        return rc;
    const bool changes_nothing =
        request->verb == KSETTLE_GET || request->verb == KSETTLE_JSON_PATCH ||
        request->verb == KSETTLE_STRATEGIC_PATCH ||
        (request->subresource && strcmp(request->subresource, "status") != 0);
    if (!stored || !changes_nothing)
        return write_object(objects, resource, stored, request, body, error);
    *body = json_incref(stored->json);
    return 0;
}
