/*
 * Applying an object, unless that would change nothing.
 *
 * The cached object must have our metadata, which includes the digest of our field names; so a
 * field that we have stopped setting forces a write, even after a restart. For the rest, a memo of
 * the last write is exact: it knows the server's defaults and spellings, and notices additions.
 * Without one, every value that we set must be there.
 */
#include "base/error.h"
#include "base/spelling.h"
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

const ksettle_resource *ksettle__resource_of(ksettle_client *client, const char *api_version,
                                             const char *kind)
{
    char name[KSETTLE__SPELLING_SIZE];
    ksettle__spell_kind(name, api_version, kind);
    return ksettle_resource_find(client, name);
}

static bool would_change(ksettle__key *key, const ksettle_object *cached, json_t *body,
                         ksettle__memo memo)
{
    json_t *live = ksettle_object_json(cached);
    bool same = live && ksettle__contains_metadata(live, body);
    if (same) {
        const ksettle__memo *last = ksettle__memo_find(key, memo.subject);
        memo.found = ksettle__digest_content(live, body);
        same = last ? !last->unsure && last->wanted == memo.wanted && last->found == memo.found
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
    const ksettle_owner *other = cached ? ksettle_object_controlling_owner(cached) : NULL;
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
    if (!namespaced)
        json_object_del(metadata, "namespace");
    else if (!*ksettle__metadata_text(body, "namespace") &&
             json_object_set_new(metadata, "namespace", json_string(ksettle__run_default_ns(run))))
        return KSETTLE__NOMEM(error);
    /* Managers that share an object would fight over one annotation without end. */
    char key[40];
    ksettle__text_format(key, sizeof key, "ksettle/applied-%016" PRIx64,
                         ksettle__digest_texts(KSETTLE_LIST(run->controller->name)));
    json_t *fields = json_sprintf("%016" PRIx64, ksettle__digest_fields(body));
    return json_object_set_new(ksettle__member_object(metadata, "annotations"), key, fields)
               ? KSETTLE__NOMEM(error)
               : 0;
}

/* A copy, as the caller may share parts of the object, such as one map of labels used twice. */
static json_t *take_body(ksettle_run *run, json_t *object)
{
    const bool named = *ksettle__member_text(object, "apiVersion") &&
                       *ksettle__member_text(object, "kind") &&
                       *ksettle__metadata_text(object, "name");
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

/*
 * What has lost its owner may have been orphaned by a deletion that the owner's cache has yet to
 * show. Adopting it would have the garbage collector delete it after all.
 */
static bool prepare_adoption(ksettle_run *run, const ksettle_object *owner)
{
    if (ksettle_object_deletion_time(owner) != 0)
        return false;
    ksettle__run_require_alive(run);
    return true;
}

/* Takes over `body`, which is complete. */
static ksettle__write *add_apply(ksettle_run *run, json_t *body, const ksettle_resource *resource,
                                 const ksettle_object *owner)
{
    const char *ns = ksettle__metadata_text(body, "namespace");
    const char *name = ksettle__metadata_text(body, "name");
    const ksettle_object *cached = ksettle__run_touches(run, resource, ns, name)
                                       ? NULL
                                       : ksettle__run_cached(run, resource, ns, name);
    const bool adopting = owner && cached && !ksettle_object_controlling_owner(cached);
    if (adopting && !prepare_adoption(run, owner)) {
        json_decref(body);
        return NULL;
    }
    ksettle__write *write = ksettle__write_add_request(
        run, &apply_type,
        KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_APPLY, .force = true, .ns = ns,
                     .name = name, .resource = resource ? ksettle_resource_name(resource) : NULL),
        body);
    if (!write)
        return NULL;
    write->memo.subject = ksettle__digest_texts(KSETTLE_LIST(
        ksettle__member_text(body, "apiVersion"), ksettle__member_text(body, "kind"), ns, name));
    write->memo.wanted = ksettle__digest(body);
    write->refusal = owner ? rival_of(owner, cached) : NULL;
    write->needless = cached && !would_change(run->key, cached, body, write->memo);
    write->standing = write->needless ? ksettle_object_ref(cached) : NULL;
    return write;
}

static bool apply(ksettle_run *run, json_t *object, const ksettle_object *owner,
                  ksettle_write_cb on_written, void *arg)
{
    json_t *body = take_body(run, object);
    if (!body)
        return false;
    const ksettle_resource *resource =
        ksettle__resource_of(run->controller->client, ksettle__member_text(body, "apiVersion"),
                             ksettle__member_text(body, "kind"));
    ksettle_error *error = NULL;
    if (complete(run, body, resource, owner, &error) != 0) {
        json_decref(body);
        ksettle__run_seal(run, error);
        return false;
    }
    ksettle__write *write = add_apply(run, body, resource, owner);
    if (!write)
        return false;
    write->on_written = on_written;
    write->arg = arg;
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
