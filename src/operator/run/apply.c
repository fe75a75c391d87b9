/*
 * Applying or creating an object, unless that would change nothing.
 *
 * The cached object must have our metadata, which includes the digest of our field names; so a
 * field that we have stopped setting forces a write, even after a restart. For the rest, a memo of
 * the last write is exact: it knows the server's defaults and spellings, and notices additions.
 * Without one, every value that we set must be there.
 *
 * A cache may lag, or select too little, to show who has a child's name. So the write of a child
 * holds only for the object that the cache shows, or for none. If the server refuses that, the
 * object is read, and the same choice is made again from what is really there.
 */
#include "base/error.h"
#include "base/spelling.h"
#include "base/text.h"
#include "operator/run/compare.h"
#include "operator/run/owner.h"
#include "operator/run/write.h"

#include <inttypes.h>
#include <string.h>

typedef enum mode {
    APPLY,
    APPLY_OWNED,
    APPLY_CHILD,
    CREATE_CHILD,
} mode;

enum {
    ANNOTATION_SIZE = 40
};

/* Managers that share an object would fight over one annotation without end. */
static const char *applied_annotation(const ksettle_run *run, char key[ANNOTATION_SIZE])
{
    ksettle__text_format(key, ANNOTATION_SIZE, "ksettle/applied-%016" PRIx64,
                         ksettle__digest_texts(KSETTLE_LIST(run->context->name)));
    return key;
}

static uint64_t digest_result(const ksettle__write *write, json_t *result)
{
    return ksettle__digest_content(result, write->body);
}

static bool would_change(ksettle_run *run, const ksettle_object *cached, json_t *body,
                         ksettle__memo memo)
{
    json_t *live = ksettle_object_json(cached);
    bool same = live && ksettle__contains_metadata(live, body);
    if (same) {
        const ksettle__memo *last = ksettle__memo_find(*run->memos, memo.subject);
        memo.found = ksettle__digest_content(live, body);
        if (last)
            same = !last->unsure && last->wanted == memo.wanted && last->found == memo.found;
        else
            same = ksettle__contains_content(live, body);
    }
    if (same)
        ksettle__memo_keep(run->memos, memo);
    json_decref(live);
    return !same;
}

/* An earlier object of the owner's name is no rival: its dependents are as good as orphans. */
static int check_owner(const ksettle_object *owner, const ksettle_object *existing, mode how,
                       ksettle_error **error)
{
    const ksettle_owner *other = ksettle_object_controlling_owner(existing);
    const char *kind = ksettle_object_kind(existing);
    const char *name = ksettle_object_name(existing);
    if (other && (strcmp(other->name, ksettle_object_name(owner)) != 0 ||
                  strcmp(other->kind, ksettle_object_kind(owner)) != 0 ||
                  !ksettle__same_group(other->api_version, ksettle_object_api_version(owner))))
        return KSETTLE__FAIL(error, KSETTLE_ECONFLICT, "%s %s is controlled by %s %s", kind, name,
                             other->kind, other->name);
    if (how == APPLY_CHILD && existing && !other && !ksettle__was_child_of(owner, existing))
        return KSETTLE__FAIL(error, KSETTLE_ECONFLICT,
                             "%s %s exists already, and does not belong to %s %s", kind, name,
                             ksettle_object_kind(owner), ksettle_object_name(owner));
    return 0;
}

/*
 * Makes an apply hold only for `existing`, or only if there is no object. The server ignores the
 * resource version of an object that it creates, and etcd gives none the version 1.
 */
static int pin(json_t *body, const ksettle_object *existing, ksettle_error **error)
{
    json_t *metadata = json_object_get(body, "metadata");
    json_object_del(metadata, "uid");
    json_object_del(metadata, "resourceVersion");
    int failed;
    if (existing)
        failed = json_object_set_new(metadata, "uid", json_string(ksettle_object_uid(existing)));
    else
        failed = json_object_set_new(metadata, "resourceVersion", json_string("1"));
    return failed ? KSETTLE__NOMEM(error) : 0;
}

/*
 * What has lost its owner may have been orphaned by a deletion that the owner's cache has yet to
 * show. Adopting it would have the garbage collector delete it after all. Returns the read that
 * rules this out, or NULL if there is to be no adoption.
 */
static ksettle__write *prepare_adoption(ksettle_run *run, const ksettle_object *orphan)
{
    if (!run->latest || ksettle_object_deletion_time(run->latest) != 0)
        return NULL;
    char key[ANNOTATION_SIZE];
    ksettle__write *check = ksettle__run_require_alive(run);
    if (check && !ksettle_object_annotation(orphan, applied_annotation(run, key)) &&
        !ksettle__was_child_of(run->latest, orphan))
        ksettle_run_log(run, KSETTLE_LOG_WARNING,
                        "adopting %s %s, which this controller did not make",
                        ksettle_object_kind(orphan), ksettle_object_name(orphan));
    return check;
}

static int reconsider_apply(ksettle_run *run, ksettle__write *write, const ksettle_object *found,
                            ksettle_error **error)
{
    int rc = check_owner(run->object, found, APPLY_CHILD, error);
    if (rc != 0 || (rc = pin(write->body, found, error)) != 0)
        return rc;
    if (!found || ksettle_object_controlling_owner(found))
        return 0;
    /* The write waits aside, as it is dropped if the orphan may not be taken back. */
    ksettle__ring_remove(&write->link);
    ksettle__ring_append(&run->answered, &write->link);
    ksettle__write *check = prepare_adoption(run, found);
    if (check) {
        ksettle__write_put_first(run, write);
        ksettle__write_put_first(run, check);
    }
    return 0;
}

static int reconsider_create(ksettle_run *run, ksettle__write *write, const ksettle_object *found,
                             ksettle_error **error)
{
    if (found)
        ksettle__write_skip(write, found);
    return check_owner(run->object, found, CREATE_CHILD, error);
}

/* Adds the owner, the namespace and the annotations. */
static int complete(const ksettle_run *run, json_t *body, const ksettle_resource *resource,
                    mode how, ksettle_error **error)
{
    const bool namespaced = !resource || ksettle_resource_namespaced(resource);
    if (how != APPLY && *run->ns && !namespaced)
        return KSETTLE__FAIL(
            error, KSETTLE_EINVAL, "%s %s/%s cannot own a %s, which has no namespace",
            ksettle_object_kind(run->latest), run->ns, run->name, ksettle_resource_kind(resource));
    const int rc = how == APPLY ? 0 : ksettle_set_owner(body, run->latest, error);
    if (rc != 0)
        return rc;
    json_t *metadata = json_object_get(body, "metadata");
    if (!namespaced)
        json_object_del(metadata, "namespace");
    else if (!*ksettle__metadata_text(body, "namespace") &&
             json_object_set_new(metadata, "namespace", json_string(ksettle__run_default_ns(run))))
        return KSETTLE__NOMEM(error);
    if (!ksettle__mark_child(body, run->object))
        return KSETTLE__NOMEM(error);
    if (how == CREATE_CHILD)
        return 0;
    char key[ANNOTATION_SIZE];
    json_t *fields = json_sprintf("%016" PRIx64, ksettle__digest_fields(body));
    if (json_object_set_new(ksettle__member_object(metadata, "annotations"),
                            applied_annotation(run, key), fields) != 0)
        return KSETTLE__NOMEM(error);
    return 0;
}

/* A copy, as the caller may share parts of the object, such as one map of labels used twice. */
static json_t *take_body(ksettle_run *run, json_t *object)
{
    json_t *body = NULL;
    if (!object)
        ksettle__run_seal(
            run, ksettle__error_new(KSETTLE_EINVAL, "the object to apply could not be built"));
    else if (!*ksettle__member_text(object, "apiVersion") ||
             !*ksettle__member_text(object, "kind") || !*ksettle__metadata_text(object, "name"))
        ksettle__run_seal(
            run, ksettle__error_new(KSETTLE_EINVAL,
                                    "the object to apply lacks an apiVersion, a kind or a name"));
    else if (!run->sealed && !(body = json_deep_copy(object)))
        ksettle__run_seal(run, ksettle__error_nomem());
    json_decref(object);
    return body;
}

static const ksettle__write_type *type_for(mode how, const json_t *body)
{
    static const ksettle__write_type apply = {.digest_result = digest_result};
    static const ksettle__write_type apply_child = {.digest_result = digest_result,
                                                    .reconsider = reconsider_apply};
    static const ksettle__write_type create_child = {.reconsider = reconsider_create};
    if (how == CREATE_CHILD)
        return &create_child;
    const bool pinned_by_caller =
        *ksettle__metadata_text(body, "uid") || *ksettle__metadata_text(body, "resourceVersion");
    return how == APPLY_CHILD && !pinned_by_caller ? &apply_child : &apply;
}

/* Takes over `body`, which is complete. */
static ksettle__write *add_write(ksettle_run *run, json_t *body, const ksettle_resource *resource,
                                 mode how)
{
    const char *api_version = ksettle__member_text(body, "apiVersion");
    const char *kind = ksettle__member_text(body, "kind");
    const char *ns = ksettle__metadata_text(body, "namespace");
    const char *name = ksettle__metadata_text(body, "name");
    const ksettle_object *cached = NULL;
    if (!ksettle__run_touches(run, resource, ns, name))
        cached = ksettle__caches_get(&run->context->caches, resource, ns, name);

    ksettle_error *refusal = NULL;
    const bool may_own = how != APPLY && check_owner(run->latest, cached, how, &refusal) == 0;
    if (may_own && how != CREATE_CHILD && cached && !ksettle_object_controlling_owner(cached) &&
        !prepare_adoption(run, cached)) {
        json_decref(body);
        return NULL;
    }
    char spelling[KSETTLE__SPELLING_SIZE];
    ksettle__write *write = ksettle__write_add_request(
        run, type_for(how, body),
        KSETTLE_OPTS(ksettle_request_opts, .force = how != CREATE_CHILD,
                     .verb = how == CREATE_CHILD ? KSETTLE_CREATE : KSETTLE_APPLY,
                     .resource = ksettle__spell_kind(spelling, api_version, kind), .ns = ns,
                     .name = name),
        body);
    if (!write) {
        ksettle_error_free(refusal);
        return NULL;
    }
    write->refusal = refusal;
    write->memo.subject = ksettle__digest_texts(KSETTLE_LIST(api_version, kind, ns, name));
    write->memo.wanted = ksettle__digest(body);
    if (cached && (how == CREATE_CHILD || !would_change(run, cached, body, write->memo)))
        ksettle__write_skip(write, cached);
    else if (!refusal && write->type->reconsider == reconsider_apply)
        pin(body, cached, &write->refusal);
    return write;
}

/* The garbage collector is deleting the dependents, or orphaning them. */
static bool is_being_collected(const ksettle_object *owner)
{
    return ksettle_object_deletion_time(owner) != 0 &&
           (ksettle_object_has_finalizer(owner, "foregroundDeletion") ||
            ksettle_object_has_finalizer(owner, "orphan"));
}

static bool write_object(ksettle_run *run, json_t *object, mode how, ksettle_write_cb on_written,
                         void *arg)
{
    if (how != APPLY && (!run->latest || is_being_collected(run->latest))) {
        json_decref(object);
        return false;
    }
    json_t *body = take_body(run, object);
    if (!body)
        return false;
    const ksettle_resource *resource = ksettle__run_resource_of(
        run, ksettle__member_text(body, "apiVersion"), ksettle__member_text(body, "kind"));
    ksettle_error *error = NULL;
    if (complete(run, body, resource, how, &error) != 0) {
        json_decref(body);
        ksettle__run_seal(run, error);
        return false;
    }
    return ksettle__write_set_callback(add_write(run, body, resource, how), on_written, arg);
}

bool ksettle_run_apply(ksettle_run *run, json_t *object, ksettle_write_cb on_written, void *arg)
{
    return write_object(run, object, APPLY, on_written, arg);
}

bool ksettle_run_apply_owned(ksettle_run *run, json_t *object, ksettle_write_cb on_written,
                             void *arg)
{
    return write_object(run, object, APPLY_OWNED, on_written, arg);
}

bool ksettle_run_apply_child(ksettle_run *run, json_t *object, ksettle_write_cb on_written,
                             void *arg)
{
    return write_object(run, object, APPLY_CHILD, on_written, arg);
}

bool ksettle_run_create_child(ksettle_run *run, json_t *object, ksettle_write_cb on_written,
                              void *arg)
{
    return write_object(run, object, CREATE_CHILD, on_written, arg);
}
