/*
 * Applying or creating an object, unless that would change nothing.
 *
 * The cached object must have our metadata, which includes the digest of our field names; so a
 * field that we have stopped setting forces a write, even after a restart. For the rest, a memo of
 * the last write is exact: it knows the server's defaults and spellings, and notices additions.
 * Without one, every value that we set must be there.
 *
 * A cache may lag, or select too little, to show who has a child's name, or that the child has been
 * orphaned. So the write of a child holds only for the version that the cache shows, or for none.
 * If the server refuses that, the object is read, and the same choice is made again from what is
 * there.
 */
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "client/kube/catalog.h"
#include "object/object.h"
#include "operator/run/compare.h"
#include "operator/run/write.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A child names its owner in this annotation too, as orphaning removes the owner reference. */
#define CHILD_OF "ksettle/child-of"

typedef enum apply_mode {
    APPLY,
    APPLY_CHILD,
    CREATE_CHILD,
} apply_mode;

enum {
    ANNOTATION_SIZE = 40,
    MARK_SIZE = 64 + 256 /* a kind and a name */
};

/* Owners */

static const char *mark_of(const ksettle_object *owner, char mark[MARK_SIZE])
{
    ksettle__text_format(mark, MARK_SIZE, "%s/%s", ksettle_object_kind(owner),
                         ksettle_object_name(owner));
    return mark;
}

bool ksettle__was_child_of(const ksettle_object *owner, const ksettle_object *object)
{
    char mark[MARK_SIZE];
    return !ksettle_object_controlling_owner(object) &&
           ksettle__text_equal(ksettle_object_annotation(object, CHILD_OF), mark_of(owner, mark));
}

/* Whether the body has a controlling reference to `owner`, which may be NULL. */
static bool names_controller(const json_t *metadata, const ksettle_object *owner)
{
    const json_t *references = json_object_get(metadata, "ownerReferences");
    for (size_t i = 0; owner && i < json_array_size(references); i++) {
        const json_t *reference = json_array_get(references, i);
        if (json_is_true(json_object_get(reference, "controller")))
            return strcmp(ksettle__json_text_at(reference, "uid"), ksettle_object_uid(owner)) == 0;
    }
    return false;
}

/* The garbage collector would delete a child whose owner is in another namespace. */
static int set_owner(json_t *metadata, const ksettle_object *owner, ksettle_error **error)
{
    const char *owner_ns = ksettle_object_namespace(owner);
    const char *ns = ksettle__json_text_at(metadata, "namespace");
    if (!*ksettle_object_uid(owner))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "an object with no UID cannot own another");
    if (*owner_ns && *ns && strcmp(ns, owner_ns) != 0)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "%s %s/%s cannot own an object in namespace %s",
                             ksettle_object_kind(owner), owner_ns, ksettle_object_name(owner), ns);
    char mark[MARK_SIZE];
    if (!ksettle__json_put_text(ksettle__member_object(metadata, "annotations"), CHILD_OF,
                                mark_of(owner, mark)))
        return KSETTLE__NOMEM(error);
    if (names_controller(metadata, owner))
        return 0;
    json_t *owners = ksettle__member_array(metadata, "ownerReferences");
    for (size_t i = json_array_size(owners); i-- > 0;) {
        const json_t *other = json_array_get(owners, i);
        if (strcmp(ksettle__json_text_at(other, "uid"), ksettle_object_uid(owner)) == 0)
            json_array_remove(owners, i);
        else if (json_is_true(json_object_get(other, "controller")))
            return KSETTLE__FAIL(error, KSETTLE_ECONFLICT, "the object is controlled by %s %s",
                                 ksettle__json_text_at(other, "kind"),
                                 ksettle__json_text_at(other, "name"));
    }
    json_t *reference =
        json_pack("{s:s, s:s, s:s, s:s, s:b, s:b}", "apiVersion", ksettle_object_api_version(owner),
                  "kind", ksettle_object_kind(owner), "name", ksettle_object_name(owner), "uid",
                  ksettle_object_uid(owner), "controller", true, "blockOwnerDeletion", true);
    if (!ksettle__json_append(owners, reference))
        return KSETTLE__NOMEM(error);
    return 0;
}

/* Owners are compared by name, so that a new owner takes the children of a deleted namesake. */
static int check_owner(const ksettle_object *owner, const ksettle_object *existing, apply_mode how,
                       ksettle_error **error)
{
    const ksettle_owner *other = ksettle_object_controlling_owner(existing);
    const char *kind = ksettle_object_kind(existing);
    const char *name = ksettle_object_name(existing);
    if (other && (strcmp(other->name, ksettle_object_name(owner)) != 0 ||
                  !ksettle__owner_has_kind(other, ksettle_object_api_version(owner),
                                           ksettle_object_kind(owner))))
        return KSETTLE__FAIL(error, KSETTLE_ECONFLICT, "%s %s is controlled by %s %s", kind, name,
                             other->kind, other->name);
    if (how == APPLY_CHILD && existing && !other && !ksettle__was_child_of(owner, existing))
        return KSETTLE__FAIL(error, KSETTLE_ECONFLICT,
                             "%s %s exists already, and does not belong to %s %s", kind, name,
                             ksettle_object_kind(owner), ksettle_object_name(owner));
    return 0;
}

/* Adoption */

static int check_alive(ksettle_run *run, ksettle__write *check, const ksettle_object *found,
                       ksettle_error **error)
{
    check->skipped = true;
    if (strcmp(ksettle_object_uid(found), ksettle_object_uid(run->object)) == 0 &&
        ksettle_object_deletion_time(found) == 0)
        return 0;
    return KSETTLE__FAIL(error, KSETTLE_ECONFLICT, "%s %s has been deleted, and adopts nothing",
                         ksettle_object_kind(run->object), run->name);
}

/*
 * What has lost its owner may have been orphaned by a deletion that the owner's cache has yet to
 * show. Adopting it would have the garbage collector delete it after all. Adds and returns the read
 * that rules this out, or returns NULL if there is to be no adoption.
 */
static ksettle__write *prepare_adoption(ksettle_run *run)
{
    static const ksettle__write_type type = {.reconsider = check_alive};
    if (!run->latest || ksettle_object_deletion_time(run->latest) != 0)
        return NULL;
    ksettle__write *check = ksettle__write_add_request(
        run, &type,
        KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_GET,
                     .resource = ksettle__run_own_resource(run), .ns = run->ns, .name = run->name),
        NULL);
    if (check && !ksettle__write_look_up(check))
        check->error = ksettle__error_nomem();
    return check;
}

/* Conflicts */

/*
 * Makes an apply hold only for `existing`, or only if there is no object. The server ignores the
 * resource version of an object that it creates, and etcd gives none the version 1.
 */
static int pin(json_t *body, const ksettle_object *existing, ksettle_error **error)
{
    const char *version = ksettle__text_or(ksettle_object_resource_version(existing), "1");
    if (!ksettle__json_put_text(json_object_get(body, "metadata"), "resourceVersion", version))
        return KSETTLE__NOMEM(error);
    return 0;
}

static int reconsider_apply(ksettle_run *run, ksettle__write *write, const ksettle_object *found,
                            ksettle_error **error)
{
    int rc = check_owner(run->object, found, APPLY_CHILD, error);
    if (rc != 0 || (rc = pin(write->body, found, error)) != 0)
        return rc;
    if (!found || ksettle__controls(run->object, found))
        return 0;
    /* The write waits aside, as it is dropped if the orphan may not be taken back. */
    ksettle__write_take(run, write);
    ksettle__write *check = prepare_adoption(run);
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

/* The write */

static uint64_t digest_result(const ksettle__write *write, const ksettle_object *result)
{
    return ksettle__digest_content(result, write->body);
}

static bool would_change(ksettle_run *run, const ksettle_object *cached, json_t *body,
                         ksettle__memo memo)
{
    if (!ksettle__object_packed(cached) || !ksettle__contains_metadata(cached, body))
        return true;
    const ksettle__memo *last = ksettle__memo_find(*run->memos, memo.subject);
    memo.found = ksettle__digest_content(cached, body);
    if (last)
        return last->unsure || last->wanted != memo.wanted || last->found != memo.found;
    if (!ksettle__contains_content(cached, body))
        return true;
    ksettle__memo_keep(run->memos, memo);
    return false;
}

/* Each controller has its own, or two that share an object would overwrite it in turn. */
static const char *applied_annotation(const ksettle_run *run, char key[ANNOTATION_SIZE])
{
    ksettle__text_format(key, ANNOTATION_SIZE, "ksettle/applied-%016" PRIx64,
                         ksettle__digest_texts(KSETTLE_LIST(run->context->name)));
    return key;
}

static bool is_own_object(const ksettle_run *run, const json_t *body,
                          const ksettle__resource *resource)
{
    return ksettle__cache_holds(run->context->caches.items[0], resource) &&
           strcmp(ksettle__json_text_at(body, "metadata.name"), run->name) == 0 &&
           strcmp(ksettle__json_text_at(body, "metadata.namespace"), run->ns) == 0;
}

/* Adds the owner, the namespace and the annotations. */
static int complete(const ksettle_run *run, json_t *body, const ksettle__resource *resource,
                    apply_mode how, ksettle_error **error)
{
    json_t *metadata = json_object_get(body, "metadata");
    const bool namespaced = !resource || resource->namespaced;
    int rc;
    if (how != APPLY) {
        if (*run->ns && !namespaced)
            return KSETTLE__FAIL(
                error, KSETTLE_EINVAL, "%s %s/%s cannot own a %s, which has no namespace",
                ksettle_object_kind(run->latest), run->ns, run->name, resource->kind);
        if ((rc = set_owner(metadata, run->latest, error)) != 0)
            return rc;
    }
    if (!namespaced)
        json_object_del(metadata, "namespace");
    else if (!*ksettle__json_text_at(metadata, "namespace") &&
             !ksettle__json_put_text(metadata, "namespace", ksettle__run_default_ns(run)))
        return KSETTLE__NOMEM(error);
    if (how == CREATE_CHILD)
        return 0;
    /* The server keeps no record of who set a key of stringData, so would never remove it. */
    if ((rc = ksettle__fold_string_data(body, error)) != 0)
        return rc;
    char key[ANNOTATION_SIZE];
    json_t *fields = json_sprintf("%016" PRIx64, ksettle__digest_fields(body));
    if (!ksettle__json_put(ksettle__member_object(metadata, "annotations"),
                           applied_annotation(run, key), fields))
        return KSETTLE__NOMEM(error);
    /* With its UID, an object that has been deleted meanwhile is not made anew. */
    if (is_own_object(run, body, resource) && !json_object_get(metadata, "uid") &&
        !ksettle__json_put_text(metadata, "uid", ksettle_object_uid(run->latest)))
        return KSETTLE__NOMEM(error);
    return 0;
}

/* The caller may share parts of the object, such as one map of labels used twice. */
static json_t *take_body(ksettle_run *run, json_t *object)
{
    ksettle_error *error;
    if (!object)
        error = ksettle__error_new(KSETTLE_EINVAL, "the object to apply could not be built");
    else if (!*ksettle__json_text_at(object, "apiVersion") ||
             !*ksettle__json_text_at(object, "kind") ||
             !*ksettle__json_text_at(object, "metadata.name"))
        error = ksettle__error_new(KSETTLE_EINVAL,
                                   "the object to apply lacks an apiVersion, a kind or a name");
    else if ((object = ksettle__json_unshare(object)))
        return object;
    else
        error = ksettle__error_nomem();
    json_decref(object);
    ksettle__run_seal(run, error);
    return NULL;
}

static const ksettle__write_type *type_for(apply_mode how, const json_t *body)
{
    static const ksettle__write_type apply = {.digest_result = digest_result};
    static const ksettle__write_type apply_child = {.digest_result = digest_result,
                                                    .reconsider = reconsider_apply};
    static const ksettle__write_type create_child = {.reconsider = reconsider_create};
    if (how == CREATE_CHILD)
        return &create_child;
    if (how == APPLY_CHILD && !*ksettle__json_text_at(body, "metadata.resourceVersion"))
        return &apply_child;
    return &apply;
}

/* Takes over `body`, which is complete. */
static ksettle__write *add_write(ksettle_run *run, json_t *body, const ksettle__resource *resource,
                                 apply_mode how)
{
    const char *api_version = ksettle__json_text_at(body, "apiVersion");
    const char *kind = ksettle__json_text_at(body, "kind");
    const char *ns = ksettle__json_text_at(body, "metadata.namespace");
    const char *name = ksettle__json_text_at(body, "metadata.name");
    const ksettle_object *cached = NULL;
    if (!ksettle__run_touches(run, resource, ns, name))
        cached = ksettle__caches_get(&run->context->caches, resource, ns, name);

    ksettle_error *conflict = NULL;
    const bool may_own = how != APPLY && check_owner(run->latest, cached, how, &conflict) == 0;
    const bool is_strange = cached && !ksettle__controls(run->latest, cached);
    /* The callback is owed the object's content, which a cache of children does not keep. */
    if (may_own && how == CREATE_CHILD && is_strange &&
        ksettle__object_detail(cached) != KSETTLE_DETAIL_WHOLE)
        cached = NULL;
    if (may_own && how == APPLY_CHILD && is_strange && !prepare_adoption(run)) {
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
        ksettle_error_free(conflict);
        return NULL;
    }
    write->error = conflict;
    write->memo.subject = ksettle__digest_texts(KSETTLE_LIST(api_version, kind, ns, name));
    write->memo.wanted = ksettle__digest(body);
    if (cached && (how == CREATE_CHILD || !would_change(run, cached, body, write->memo)))
        ksettle__write_skip(write, cached);
    else if (!conflict && write->type->reconsider == reconsider_apply)
        pin(body, cached, &write->error);
    return write;
}

/* The garbage collector is deleting the dependents, or orphaning them. */
static bool is_being_collected(const ksettle_object *owner)
{
    return ksettle_object_deletion_time(owner) != 0 &&
           (ksettle_object_has_finalizer(owner, "foregroundDeletion") ||
            ksettle_object_has_finalizer(owner, "orphan"));
}

static bool write_object(ksettle_run *run, json_t *object, apply_mode how,
                         ksettle_write_cb on_written, void *arg)
{
    /* A getter's mistake says more than the object that could not be built from its result. */
    ksettle__run_check_getters(run);
    if (run->state >= KSETTLE__RUN_SEALED ||
        (how != APPLY && (!run->latest || is_being_collected(run->latest)))) {
        json_decref(object);
        return false;
    }
    json_t *body = take_body(run, object);
    if (!body)
        return false;
    const ksettle__resource *resource = ksettle__run_resource_of(
        run, ksettle__json_text_at(body, "apiVersion"), ksettle__json_text_at(body, "kind"));
    ksettle_error *error = NULL;
    if (complete(run, body, resource, how, &error) != 0) {
        json_decref(body);
        ksettle__run_seal(run, error);
        return false;
    }
    if (!run->latest && is_own_object(run, body, resource)) {
        json_decref(body);
        return false;
    }
    return ksettle__write_set_callback(add_write(run, body, resource, how), on_written, arg);
}

bool ksettle_run_apply(ksettle_run *run, json_t *object, ksettle_write_cb on_written, void *arg)
{
    if (names_controller(json_object_get(object, "metadata"), run->object))
        return write_object(run, object, APPLY_CHILD, on_written, arg);
    return write_object(run, object, APPLY, on_written, arg);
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
