#include "operator/run/owner.h"

#include "base/error.h"
#include "base/text.h"
#include "operator/run/compare.h"

#include <ksettle/controller.h>
#include <string.h>

#define CHILD_OF "ksettle/child-of"

enum {
    MARK_SIZE = 64 + 256 /* a kind and a name */
};

bool ksettle__controls(const ksettle_object *owner, const ksettle_object *object)
{
    const ksettle_owner *found = ksettle_object_controlling_owner(object);
    return owner && found && strcmp(found->uid, ksettle_object_uid(owner)) == 0;
}

bool ksettle__owns(const ksettle_object *owner, const ksettle_object *object)
{
    const ksettle_owner *found;
    for (size_t i = 0; owner && (found = ksettle_object_owner_at(object, i)); i++)
        if (strcmp(found->uid, ksettle_object_uid(owner)) == 0)
            return true;
    return false;
}

static const char *mark_of(const ksettle_object *owner, char mark[MARK_SIZE])
{
    ksettle__text_format(mark, MARK_SIZE, "%s/%s", ksettle_object_kind(owner),
                         ksettle_object_name(owner));
    return mark;
}

static bool names_controller(const json_t *metadata, const ksettle_object *owner)
{
    const json_t *references = json_object_get(metadata, "ownerReferences");
    for (size_t i = 0; owner && i < json_array_size(references); i++) {
        const json_t *reference = json_array_get(references, i);
        if (json_is_true(json_object_get(reference, "controller")))
            return strcmp(ksettle__member_text(reference, "uid"), ksettle_object_uid(owner)) == 0;
    }
    return false;
}

bool ksettle__mark_child(json_t *body, const ksettle_object *owner)
{
    json_t *metadata = json_object_get(body, "metadata");
    if (!names_controller(metadata, owner))
        return true;
    char mark[MARK_SIZE];
    json_t *annotations = ksettle__member_object(metadata, "annotations");
    return json_object_set_new(annotations, CHILD_OF, json_string(mark_of(owner, mark))) == 0;
}

bool ksettle__was_child_of(const ksettle_object *owner, const ksettle_object *object)
{
    char mark[MARK_SIZE];
    return !ksettle_object_controlling_owner(object) &&
           ksettle__text_equal(ksettle_object_annotation(object, CHILD_OF), mark_of(owner, mark));
}

static size_t group_length(const char *api_version)
{
    const char *slash = strchr(api_version, '/');
    return slash ? (size_t)(slash - api_version) : 0;
}

bool ksettle__same_group(const char *a, const char *b)
{
    return group_length(a) == group_length(b) && strncmp(a, b, group_length(a)) == 0;
}

static int share_namespace(json_t *metadata, const ksettle_object *owner, ksettle_error **error)
{
    const char *wanted = ksettle_object_namespace(owner);
    const char *given = ksettle__member_text(metadata, "namespace");
    if (!*wanted || strcmp(given, wanted) == 0)
        return 0;
    if (*given)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "%s %s/%s cannot own an object in namespace %s",
                             ksettle_object_kind(owner), wanted, ksettle_object_name(owner), given);
    return json_object_set_new(metadata, "namespace", json_string(wanted)) ? KSETTLE__NOMEM(error)
                                                                           : 0;
}

int ksettle_set_owner(json_t *object, const ksettle_object *owner, ksettle_error **error)
{
    if (!json_is_object(object) || !owner || !*ksettle_object_uid(owner))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "owning needs an object and an owner's UID");
    json_t *metadata = ksettle__member_object(object, "metadata");
    json_t *owners = ksettle__member_array(metadata, "ownerReferences");
    if (!owners)
        return KSETTLE__NOMEM(error);
    const int rc = share_namespace(metadata, owner, error);
    if (rc != 0)
        return rc;
    for (size_t i = json_array_size(owners); i-- > 0;) {
        const json_t *other = json_array_get(owners, i);
        if (strcmp(ksettle__member_text(other, "uid"), ksettle_object_uid(owner)) == 0)
            json_array_remove(owners, i);
        else if (json_is_true(json_object_get(other, "controller")))
            return KSETTLE__FAIL(error, KSETTLE_ECONFLICT, "the object is controlled by %s %s",
                                 ksettle__member_text(other, "kind"),
                                 ksettle__member_text(other, "name"));
    }
    json_t *reference =
        json_pack("{s:s, s:s, s:s, s:s, s:b, s:b}", "apiVersion", ksettle_object_api_version(owner),
                  "kind", ksettle_object_kind(owner), "name", ksettle_object_name(owner), "uid",
                  ksettle_object_uid(owner), "controller", true, "blockOwnerDeletion", true);
    return json_array_append_new(owners, reference) ? KSETTLE__NOMEM(error) : 0;
}
