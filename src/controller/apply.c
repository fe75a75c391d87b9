/*
 * Applying an object, unless that would change nothing.
 *
 * The cached object must have our metadata, which includes the digest of our field names; so a
 * field that we have stopped setting forces a write, even after a restart. For the rest, a memo of
 * the last write is exact: it knows the server's defaults and spellings, and notices additions.
 * Without one, every value that we set must be there.
 */
#include "base/error.h"
#include "base/text.h"
#include "controller/compare.h"
#include "controller/owner.h"
#include "controller/run.h"

#include <inttypes.h>
#include <string.h>

static uint64_t digest_result(const ksettle__write *write, json_t *result)
{
    return ksettle__digest_content(result, write->body);
}

static const ksettle__write_type apply_type = {.digest_result = digest_result};

void ksettle__resource_name_of(char name[KSETTLE__RESOURCE_NAME_SIZE], const char *api_version,
                               const char *kind)
{
    const char *slash = strchr(api_version, '/');
    ksettle__text_format(name, KSETTLE__RESOURCE_NAME_SIZE, "%s.%s.%.*s", kind,
                         slash ? slash + 1 : api_version, slash ? (int)(slash - api_version) : 0,
                         api_version);
}

const ksettle_resource *ksettle__resource_of(ksettle_client *client, const char *api_version,
                                             const char *kind)
{
    char name[KSETTLE__RESOURCE_NAME_SIZE];
    ksettle__resource_name_of(name, api_version, kind);
    return ksettle_resource_find(client, name);
}

static const char *metadata_text(const json_t *body, const char *key)
{
    return ksettle__member_text(json_object_get(body, "metadata"), key);
}

/* Whether an earlier write of the run may have made the cached object of this name old. */
static bool was_written(const ksettle__ring *writes, const ksettle_resource *resource,
                        const char *name, ksettle_client *client)
{
    KSETTLE__RING_EACH (node, writes) {
        const ksettle__write *write = KSETTLE__CONTAINER(node, ksettle__write, link);
        const ksettle_request_opts *request = &write->request;
        if (!write->needless && request->resource && request->verb != KSETTLE_GET &&
            ksettle__text_equal(request->name, name) &&
            ksettle_resource_find(client, request->resource) == resource)
            return true;
    }
    return false;
}

static bool would_change(ksettle__key *key, const ksettle_object *cached, json_t *body,
                         ksettle__memo memo)
{
    json_t *live = ksettle_object_json(cached);
    bool same = live && ksettle__contains_metadata(live, body);
    if (same) {
        const ksettle__memo *last = ksettle__memo_find(key, memo.subject);
        memo.found = ksettle__digest_content(live, body);
        same = last ? last->wanted == memo.wanted && last->found == memo.found
                    : ksettle__contains_content(live, body);
    }
    if (same)
        ksettle__memo_keep(key, memo);
    json_decref(live);
    return !same;
}

/* An earlier object of the owner's name does not count: its dependents are as good as orphans. */
static ksettle_error *rival_of(const ksettle_object *owner, const ksettle_object *cached)
{
    const ksettle_owner *other = cached ? ksettle__controlling_owner(cached) : NULL;
    if (!other || (strcmp(other->name, ksettle_object_name(owner)) == 0 &&
                   strcmp(other->kind, ksettle_object_kind(owner)) == 0 &&
                   ksettle__same_group(other->api_version, ksettle_object_api_version(owner))))
        return NULL;
    return ksettle__error_new(KSETTLE_ECONFLICT, "%s %s is controlled by %s %s",
                              ksettle_object_kind(cached), ksettle_object_name(cached), other->kind,
                              other->name);
}

/* Adds the owner, the namespace and the digest of the fields. */
static int complete(const ksettle_run *run, json_t *body, const ksettle_resource *resource,
                    const ksettle_object *owner, ksettle_error **error)
{
    const bool namespaced = !resource || ksettle_resource_namespaced(resource);
    if (owner && *run->ns && !namespaced)
        return KSETTLE__FAIL(
            error, KSETTLE_EINVAL, "%s %s/%s cannot own a %s, which has no namespace",
            ksettle_object_kind(owner), run->ns, run->name, ksettle_resource_kind(resource));
    const int rc = owner ? ksettle_set_owner(body, owner, error) : 0;
    if (rc != 0)
        return rc;
    json_t *metadata = json_object_get(body, "metadata");
    const char *ns = *run->ns ? run->ns : ksettle_client_namespace(run->controller->client);
    if (namespaced && !*metadata_text(body, "namespace") &&
        json_object_set_new(metadata, "namespace", json_string(ns)) != 0)
        return KSETTLE__NOMEM(error);
    json_t *fields = json_sprintf("%016" PRIx64, ksettle__digest_fields(body));
    return json_object_set_new(ksettle__member_object(metadata, "annotations"),
                               "ksettle/applied-fields", fields)
               ? KSETTLE__NOMEM(error)
               : 0;
}

/* A copy, as the caller may share parts of the object, such as one map of labels used twice. */
static json_t *take_body(ksettle_run *run, json_t *object)
{
    const bool named = *ksettle__member_text(object, "apiVersion") &&
                       *ksettle__member_text(object, "kind") && *metadata_text(object, "name");
    json_t *body = named && !run->sealed ? json_deep_copy(object) : NULL;
    if (!body && !run->sealed)
        ksettle__run_seal(
            run, named ? ksettle__error_nomem()
                       : ksettle__error_new(KSETTLE_EINVAL, "the object to apply %s",
                                            object ? "lacks an apiVersion, a kind or a name"
                                                   : "could not be built"));
    json_decref(object);
    return body;
}

static bool apply(ksettle_run *run, json_t *object, const ksettle_object *owner,
                  ksettle_write_cb on_written, void *arg)
{
    json_t *body = take_body(run, object);
    if (!body)
        return false;
    ksettle_client *client = run->controller->client;
    const char *api_version = ksettle__member_text(body, "apiVersion");
    const char *kind = ksettle__member_text(body, "kind");
    const char *name = metadata_text(body, "name");
    const ksettle_resource *resource = ksettle__resource_of(client, api_version, kind);
    ksettle_error *error = NULL;
    if (complete(run, body, resource, owner, &error) != 0) {
        json_decref(body);
        ksettle__run_seal(run, error);
        return false;
    }
    const char *ns = metadata_text(body, "namespace");
    const ksettle_object *cached = ksettle__run_cached(run, resource, ns, name);
    const bool trusted = cached && !was_written(&run->waiting, resource, name, client) &&
                         !was_written(&run->answered, resource, name, client);
    ksettle__write *write = ksettle__write_add_request(
        run, &apply_type,
        KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_APPLY, .force = true, .name = name,
                     .resource = resource ? ksettle_resource_name(resource) : NULL),
        body);
    if (!write)
        return false;
    write->on_written = on_written;
    write->arg = arg;
    write->memo.subject = ksettle__digest_texts(KSETTLE_LIST(api_version, kind, ns, name));
    write->memo.wanted = ksettle__digest(body);
    write->refusal = owner && trusted ? rival_of(owner, cached) : NULL;
    write->needless = trusted && !would_change(run->key, cached, body, write->memo);
    write->standing = write->needless ? ksettle_object_ref(cached) : NULL;
    return !write->needless && !write->refusal;
}

bool ksettle_run_apply(ksettle_run *run, json_t *object, ksettle_write_cb on_written, void *arg)
{
    return apply(run, object, NULL, on_written, arg);
}

bool ksettle_run_apply_owned(ksettle_run *run, json_t *object, ksettle_write_cb on_written,
                             void *arg)
{
    const ksettle_object *owner = run->latest;
    const bool collecting = owner && ksettle_object_deletion_time(owner) != 0 &&
                            (ksettle_object_has_finalizer(owner, "foregroundDeletion") ||
                             ksettle_object_has_finalizer(owner, "orphan"));
    if (owner && !collecting)
        return apply(run, object, owner, on_written, arg);
    json_decref(object);
    return false;
}
