/*
 * Stands in for the API server in a test. Of the server's ways it copies only those that the write
 * logic depends on: versions, generations, preconditions and finalizers.
 */
#include "operator/testing/objects.h"

#include "base/error.h"
#include "base/json.h"
#include "base/macros.h"
#include "base/text.h"
#include "base/time.h"
#include "client/kube/message.h"
#include "object/kinds/reader.h"
#include "object/object.h"
#include "operator/cache.h"
#include "operator/run/compare.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    OK = 200,
    NOT_FOUND = 404,
    CONFLICT = 409,
};

typedef struct stored_key {
    const ksettle__resource *resource;
    const char *ns;
    const char *name;
} stored_key;

static void stored_clear(ksettle__stored *stored)
{
    ksettle_object_unref(stored->whole);
    json_decref(stored->json);
    ksettle__buffer_free(&stored->text);
    json_decref(stored->applied);
}

void ksettle__objects_free(ksettle__objects *objects)
{
    size_t cursor = 0;
    for (ksettle__slot *slot; (slot = ksettle__table_next(&objects->stored, &cursor));) {
        stored_clear(slot->item);
        free(slot->item);
    }
    ksettle__table_free(&objects->stored);
    ksettle__catalog_free(&objects->catalog);
    json_decref(objects->discovery);
    json_decref(objects->failures);
}

/* Resources */

const ksettle__resource *ksettle__objects_resource(const ksettle__objects *objects,
                                                   const char *name)
{
    if (!name)
        return NULL;
    return ksettle__catalog_find(&objects->catalog, name);
}

/* Takes over `api_version` and `entry`. False without memory. */
static bool serve(ksettle__objects *objects, json_t *api_version, json_t *entry)
{
    if (!objects->discovery)
        objects->discovery = json_array();
    json_t *list = json_pack("{s:O, s:[O]}", "groupVersion", api_version, "resources", entry);
    json_decref(api_version);
    json_decref(entry);
    return json_array_append_new(objects->discovery, list) == 0 &&
           ksettle__catalog_replace(&objects->catalog, objects->discovery);
}

static bool serve_definition(ksettle__objects *objects, const json_t *definition)
{
    const json_t *spec = json_object_get(definition, "spec");
    const json_t *names = json_object_get(spec, "names");
    const json_t *versions = json_object_get(spec, "versions");
    for (size_t i = 0; i < json_array_size(versions); i++) {
        const char *version = ksettle__json_text_at(json_array_get(versions, i), "name");
        json_t *entry =
            json_pack("{s:s, s:s, s:O?, s:b}", "name", ksettle__json_text_at(names, "plural"),
                      "kind", ksettle__json_text_at(names, "kind"), "shortNames",
                      json_object_get(names, "shortNames"), "namespaced",
                      strcmp(ksettle__json_text_at(spec, "scope"), "Cluster") != 0);
        if (!serve(objects, json_sprintf("%s/%s", ksettle__json_text_at(spec, "group"), version),
                   entry))
            return false;
    }
    return true;
}

/* Site, Ingress, Policy and Gateway give sites, ingresses, policies and gateways. */
static json_t *regular_plural(const char *kind)
{
    char stem[64];
    ksettle__text_format(stem, sizeof stem, "%s", kind);
    const size_t length = strlen(stem);
    for (size_t i = 0; i < length; i++)
        stem[i] = (char)tolower((unsigned char)stem[i]);
    if (length > 1 && stem[length - 1] == 'y' && !strchr("aeiou", stem[length - 2]))
        return json_sprintf("%.*sies", (int)length - 1, stem);
    if (length > 0 && strchr("sx", stem[length - 1]))
        return json_sprintf("%ses", stem);
    return json_sprintf("%ss", stem);
}

/* The resource of an object, which is made up if its kind is new. */
static int resource_of(ksettle__objects *objects, const json_t *object,
                       const ksettle__resource **resource, ksettle_error **error)
{
    const char *api_version = ksettle__json_text_at(object, "apiVersion");
    const char *kind = ksettle__json_text_at(object, "kind");
    char name[KSETTLE__SPELLING_SIZE];
    ksettle__spell_kind(name, api_version, kind);
    if ((*resource = ksettle__objects_resource(objects, name)))
        return 0;
    if (!serve(objects, json_string(api_version),
               json_pack("{s:o, s:s, s:b}", "name", regular_plural(kind), "kind", kind,
                         "namespaced", true)))
        return KSETTLE__NOMEM(error);
    if ((*resource = ksettle__objects_resource(objects, name)))
        return 0;
    return KSETTLE__FAIL(error, KSETTLE_ENOKIND, "there is no kind %s in %s", kind, api_version);
}

/* Objects */

static bool has_key(const void *item, const void *key)
{
    const ksettle__stored *stored = item;
    const stored_key *wanted = key;
    return ksettle__same_resource(stored->resource, wanted->resource) &&
           strcmp(ksettle_object_namespace(stored->whole), wanted->ns) == 0 &&
           strcmp(ksettle_object_name(stored->whole), wanted->name) == 0;
}

static ksettle__slot *find_slot(const ksettle__objects *objects, const ksettle__resource *resource,
                                const char *ns, const char *name)
{
    const stored_key wanted = {resource, resource->namespaced ? ns : "", name};
    return ksettle__table_find(&objects->stored, ksettle__hash_name(wanted.ns, name), has_key,
                               &wanted);
}

static ksettle__stored *find(const ksettle__objects *objects, const ksettle__resource *resource,
                             const char *ns, const char *name)
{
    if (!resource || !name)
        return NULL;
    const ksettle__slot *slot = find_slot(objects, resource, ns, name);
    if (!slot)
        return NULL;
    return slot->item;
}

ksettle__stored *ksettle__objects_find(const ksettle__objects *objects, const char *resource,
                                       const char *ns, const char *name)
{
    return find(objects, ksettle__objects_resource(objects, resource), ns, name);
}

/* Sets what the server would, but for a new resource version. False without memory. */
static bool fill_metadata(const ksettle__objects *objects, const ksettle__resource *resource,
                          const char *ns, json_t *object, json_t *before)
{
    json_t *metadata = ksettle__member_object(object, "metadata");
    json_t *old = json_object_get(before, "metadata");
    json_object_del(metadata, "namespace");
    json_object_del(metadata, "resourceVersion");
    char now[KSETTLE__TIMESTAMP_SIZE];
    char uid[40];
    char version[24];
    ksettle__timestamp_format(now, ksettle__timestamp_now_us() / 1000000);
    ksettle__text_format(uid, sizeof uid, "00000000-0000-4000-8000-%012" PRIx64, objects->version);
    ksettle__text_format(version, sizeof version, "%" PRIu64, objects->version);
    const json_int_t generation = json_integer_value(json_object_get(old, "generation"));
    if (json_equal(json_object_get(metadata, "generation"), json_object_get(old, "generation")))
        json_object_del(metadata, "generation");
    json_t *changes = ksettle__merge_patch(before, object);
    if (!changes)
        return false;
    json_object_del(changes, "metadata");
    json_object_del(changes, "status");
    const bool spec_changed = json_object_size(changes) > 0;
    json_decref(changes);
    const char *const keys[] = {"uid", "creationTimestamp", "resourceVersion"};
    const char *values[] = {uid, now, version};
    for (size_t i = 0; old && i < KSETTLE__COUNT(keys); i++)
        values[i] = ksettle__json_text_at(old, keys[i]);
    json_t *defaults = json_pack("{s:s, s:s, s:s, s:I}", keys[0], values[0], keys[1], values[1],
                                 keys[2], values[2], "generation", generation + spec_changed);
    const bool filled = json_object_update_missing(metadata, defaults) == 0;
    json_decref(defaults);
    return filled &&
           (!resource->namespaced || ksettle__json_put(metadata, "namespace", json_string(ns)));
}

/* Takes over the contents of `made`, which replace those of `*stored`, or become a new one. */
static int keep(ksettle__objects *objects, ksettle__stored *made, ksettle__stored **stored,
                ksettle_error **error)
{
    if (*stored) {
        made->applied = json_incref((*stored)->applied);
        stored_clear(*stored);
    } else {
        const uint32_t hash = ksettle__hash_name(ksettle_object_namespace(made->whole),
                                                 ksettle_object_name(made->whole));
        *stored = malloc(sizeof **stored);
        if (!*stored || !ksettle__table_add(&objects->stored, hash, *stored)) {
            free(*stored);
            stored_clear(made);
            return KSETTLE__NOMEM(error);
        }
    }
    **stored = *made;
    objects->on_change(objects, *stored, false);
    return 0;
}

/*
 * Stores a new version of `*stored`, which may be NULL, unless nothing has changed. It fills in the
 * metadata of `object`, and keeps a reference. A CustomResourceDefinition also defines its
 * resource.
 */
static int store(ksettle__objects *objects, const ksettle__resource *resource, const char *ns,
                 json_t *object, ksettle__stored **stored, ksettle_error **error)
{
    json_t *before = *stored ? (*stored)->json : NULL;
    objects->version = KSETTLE__MAX(objects->version + 1, 2); /* as etcd begins */
    /* The one thing that is not stored as sent, since a run that reads a Secret needs its data. */
    int rc = ksettle__fold_string_data(object, error);
    if (rc != 0)
        return rc;
    if (!fill_metadata(objects, resource, ns, object, before))
        return KSETTLE__NOMEM(error);
    if (json_equal(object, before))
        return 0;
    if (json_object_set_new(json_object_get(object, "metadata"), "resourceVersion",
                            json_sprintf("%" PRIu64, objects->version)) != 0 ||
        (strcmp(resource->kind, "CustomResourceDefinition") == 0 &&
         !serve_definition(objects, object)))
        return KSETTLE__NOMEM(error);
    ksettle__stored made = {.resource = resource, .json = json_incref(object)};
    if (ksettle__buffer_put_json(&made.text, object, 0))
        rc = ksettle__decode_json(resource->api_version, resource->kind, KSETTLE_DETAIL_WHOLE,
                                  made.text.data, made.text.size, &made.whole, error);
    else
        rc = KSETTLE__NOMEM(error);
    if (rc == 0)
        return keep(objects, &made, stored, error);
    stored_clear(&made);
    return rc;
}

int ksettle__objects_put(ksettle__objects *objects, json_t *given, ksettle_error **error)
{
    const ksettle__resource *resource;
    int rc = resource_of(objects, given, &resource, error);
    if (rc != 0)
        return rc;
    const char *ns =
        ksettle__text_or(ksettle__json_text_at(given, "metadata.namespace"), KSETTLE__TEST_NS);
    ksettle__stored *stored =
        find(objects, resource, ns, ksettle__json_text_at(given, "metadata.name"));
    json_t *object = stored ? json_deep_copy(stored->json) : json_object();
    if (object && ksettle__merge(object, given))
        rc = store(objects, resource, ns, object, &stored, error);
    else
        rc = KSETTLE__NOMEM(error);
    json_decref(object);
    return rc;
}

void ksettle__objects_remove(ksettle__objects *objects, ksettle__stored *stored)
{
    ksettle__table_remove(&objects->stored, find_slot(objects, stored->resource,
                                                      ksettle_object_namespace(stored->whole),
                                                      ksettle_object_name(stored->whole)));
    objects->on_change(objects, stored, true);
    stored_clear(stored);
    free(stored);
}

ksettle__stored *ksettle__objects_next(const ksettle__objects *objects,
                                       const ksettle__resource *resource, size_t *cursor)
{
    for (const ksettle__slot *slot; (slot = ksettle__table_next(&objects->stored, cursor));) {
        ksettle__stored *stored = slot->item;
        if (ksettle__same_resource(stored->resource, resource))
            return stored;
    }
    return NULL;
}

/* Requests */

/* Fails as the real client would for this HTTP status. */
static int refuse(int http_status, const ksettle__resource *resource, const char *name,
                  const char *why, ksettle_error **error)
{
    char message[512];
    if (resource)
        ksettle__text_format(message, sizeof message, "%s \"%s\" %s", resource->plural, name, why);
    else
        ksettle__text_format(message, sizeof message, "%s", why);
    *error = ksettle__reply_to_error(http_status, 0, message, strlen(message));
    return (*error)->code;
}

static const char *param(const ksettle_request_opts *request, const char *name)
{
    for (const char *const *at = request->params; at && *at; at += 2)
        if (strcmp(*at, name) == 0)
            return at[1];
    return NULL;
}

/* NULL without memory. */
static json_t *list(const ksettle__objects *objects, const ksettle__resource *resource,
                    const ksettle_request_opts *request)
{
    static const char by_name[] = "metadata.name=";
    const bool anywhere = !resource->namespaced || strcmp(request->ns, KSETTLE_ALL_NAMESPACES) == 0;
    const char *labels = param(request, "labelSelector");
    const char *fields = ksettle__text_or(param(request, "fieldSelector"), "");
    json_t *items = json_array();
    bool complete = true;
    size_t cursor = 0;
    const ksettle__stored *stored;
    /* A run looks a child up so after each conflict, which must not take a walk over all. */
    if (ksettle__text_starts_with(fields, by_name) && !strpbrk(fields + strlen(by_name), ",=") &&
        !labels && !(anywhere && resource->namespaced)) {
        stored = find(objects, resource, request->ns, fields + strlen(by_name));
        complete = !stored || json_array_append(items, stored->json) == 0;
    } else {
        while (complete && (stored = ksettle__objects_next(objects, resource, &cursor)))
            if ((anywhere || strcmp(ksettle_object_namespace(stored->whole), request->ns) == 0) &&
                ksettle__selectors_match(labels, fields, stored->whole))
                complete = json_array_append(items, stored->json) == 0;
    }
    return json_pack("{s:s, s:s, s:o}", "apiVersion", "v1", "kind", "List", "items",
                     ksettle__json_finish(items, complete));
}

static bool differs(const char *wanted, const ksettle__stored *stored, const char *path)
{
    return !ksettle__text_empty(wanted) &&
           strcmp(wanted, ksettle__json_text_at(stored->json, path)) != 0;
}

static int check_preconditions(const ksettle__resource *resource, const ksettle__stored *stored,
                               const ksettle_request_opts *request, ksettle_error **error)
{
    const char *uid = request->if_uid;
    const char *version = request->if_resource_version;
    if (request->verb != KSETTLE_DELETE) {
        uid = ksettle__json_text_at(request->body, "metadata.uid");
        version = ksettle__json_text_at(request->body, "metadata.resourceVersion");
    }
    const bool creates = !request->subresource && request->verb == KSETTLE_CREATE;
    const bool may_create = creates || (!request->subresource && request->verb == KSETTLE_APPLY);
    if (stored && creates)
        return refuse(CONFLICT, resource, request->name, "already exists", error);
    if (stored && (differs(uid, stored, "metadata.uid") ||
                   differs(version, stored, "metadata.resourceVersion")))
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
        return ksettle__json_put(object, key, json_deep_copy(member));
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
    if (complete && (request->verb == KSETTLE_DELETE ||
                     *ksettle__json_text_at(object, "metadata.deletionTimestamp")))
        complete = mark_deleted(object);
    const char *stem = ksettle__json_text_at(object, "metadata.generateName");
    json_t *name;
    if (*request->name)
        name = json_string(request->name);
    else
        name = json_sprintf("%s%05" PRIu64, stem, objects->version);
    return ksettle__json_finish(
        object,
        ksettle__json_put(ksettle__member_object(object, "metadata"), "name", name) && complete);
}

static int write_object(ksettle__objects *objects, const ksettle__resource *resource,
                        ksettle__stored *stored, const ksettle_request_opts *request, json_t **body,
                        ksettle_error **error)
{
    json_t *sent = json_deep_copy(request->body);
    json_t *object = NULL;
    int rc = 0;
    if ((request->body && !sent) || !(object = result_of(objects, stored, request, sent))) {
        rc = KSETTLE__NOMEM(error);
    } else if (param(request, "dryRun")) {
        *body = json_incref(object);
    } else if ((rc = store(objects, resource, request->ns, object, &stored, error)) == 0) {
        *body = json_incref(stored->json);
        if (request->verb == KSETTLE_APPLY && !request->subresource) {
            json_decref(stored->applied);
            stored->applied = json_incref(sent);
        }
        if (ksettle_object_deletion_time(stored->whole) != 0 &&
            !ksettle__object_finalizer_at(stored->whole, 0))
            ksettle__objects_remove(objects, stored);
    }
    json_decref(sent);
    json_decref(object);
    return rc;
}

/* The HTTP statuses that are planned for such a write, in order. NULL without memory. */
static json_t *planned_for(ksettle__objects *objects, const ksettle__resource *resource,
                           const char *subresource, const char *name)
{
    char key[KSETTLE__SPELLING_SIZE];
    ksettle__text_format(key, sizeof key, "%s.%s/%s/%s", resource->plural, resource->group,
                         ksettle__text_or(subresource, ""), ksettle__text_or(name, ""));
    return ksettle__member_array(objects->failures, key);
}

int ksettle__objects_plan_failure(ksettle__objects *objects, const char *target, const char *name,
                                  int http_status, ksettle_error **error)
{
    char spelling[KSETTLE__SPELLING_SIZE];
    const size_t length = strcspn(target, "/");
    const char *subresource = target + length + (target[length] == '/');
    ksettle__text_format(spelling, sizeof spelling, "%.*s", (int)length, target);
    const ksettle__resource *resource = ksettle__objects_resource(objects, spelling);
    if (!resource)
        return KSETTLE__FAIL(error, KSETTLE_ENOKIND, "the test knows no resource \"%s\"", spelling);
    if (!objects->failures)
        objects->failures = json_object();
    if (!ksettle__json_append(planned_for(objects, resource, subresource, name),
                              json_integer(http_status)))
        return KSETTLE__NOMEM(error);
    return 0;
}

/* The status of a failure that was planned for this write, which is then spent; or 0. */
static int take_failure(ksettle__objects *objects, const ksettle__resource *resource,
                        const ksettle_request_opts *request)
{
    if (!objects->failures)
        return 0;
    json_t *planned = planned_for(objects, resource, request->subresource, request->name);
    if (json_array_size(planned) == 0)
        planned = planned_for(objects, resource, request->subresource, NULL);
    const int http_status = (int)json_integer_value(json_array_get(planned, 0));
    json_array_remove(planned, 0);
    return http_status;
}

int ksettle__objects_resolve(ksettle__objects *objects, ksettle_request_opts *request,
                             const ksettle__resource **resource, ksettle_error **error)
{
    ksettle__message message;
    const int rc = ksettle__message_init(&message, request, KSETTLE__TEST_NS, NULL, error);
    *resource = NULL;
    if (rc == 0)
        *resource = ksettle__objects_resource(objects, message.resource);
    ksettle__message_free(&message);
    request->ns = ksettle__text_or(request->ns, KSETTLE__TEST_NS);
    if (!request->name)
        request->name = ksettle__json_text_at(request->body, "metadata.name");
    if (rc != 0 || *resource || request->path)
        return rc;
    if (*ksettle__json_text_at(request->body, "kind") && request->verb != KSETTLE_DELETE)
        return resource_of(objects, request->body, resource, error);
    return KSETTLE__FAIL(error, KSETTLE_ENOKIND, "the test knows no resource \"%s\"",
                         request->resource);
}

/* `body` receives a new reference, on success. */
static int serve_request(ksettle__objects *objects, const ksettle__resource *resource,
                         const ksettle_request_opts *request, json_t **body, ksettle_error **error)
{
    if (!resource)
        return refuse(NOT_FOUND, NULL, NULL, "a test serves no paths", error);
    if (request->verb == KSETTLE_LIST_PAGE) {
        if (!(*body = list(objects, resource, request)))
            return KSETTLE__NOMEM(error);
        return 0;
    }
    int planned;
    if (request->verb != KSETTLE_GET && (planned = take_failure(objects, resource, request)))
        return refuse(planned, NULL, NULL, "the test fails this write", error);
    ksettle__stored *stored = find(objects, resource, request->ns, request->name);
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

void ksettle__objects_answer(ksettle__objects *objects, const ksettle__resource *resource,
                             const ksettle_request_opts *request, ksettle_reply *reply)
{
    json_t *body = NULL;
    if (serve_request(objects, resource, request, &body, &reply->error) == 0 &&
        !ksettle__buffer_put_json(&reply->body, body, 0))
        reply->error = ksettle__error_nomem();
    json_decref(body);
    reply->http_status = OK;
    if (reply->error)
        reply->http_status = reply->error->http_status;
}
