#include "controller/owner.h"

#include "base/error.h"
#include "controller/compare.h"

#include <ksettle/run.h>
#include <string.h>

bool ksettle__controls(const ksettle_object *owner, const ksettle_object *object)
{
    const ksettle_owner *found = owner && object ? ksettle_object_controlling_owner(object) : NULL;
    return found && strcmp(found->uid, ksettle_object_uid(owner)) == 0;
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
