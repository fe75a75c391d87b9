/* What a resource is, and how kubectl's spellings name one. */
#ifndef KSETTLE_KUBE_RESOURCE_H
#define KSETTLE_KUBE_RESOURCE_H

#include <ksettle/client.h>

struct ksettle_resource {
    const char *name; /* plural.version.group */
    const char *group;
    const char *version;
    const char *api_version;
    const char *plural;
    const char *kind;
    const char *aliases; /* short names, and the singular if it is not the kind; space-separated */
    bool namespaced;
};

/* Fails with KSETTLE_EINVAL unless `spelling` could name a resource. */
int ksettle__resource_check_spelling(const char *spelling, ksettle_error **error);

/* Whether the word before the first dot is the plural, the kind or (if allowed) an alias. */
bool ksettle__resource_matches(const ksettle_resource *resource, const char *spelling,
                               bool by_alias);

/* Whether a spelling that matches the resource names its version too. */
bool ksettle__resource_names_version(const ksettle_resource *resource, const char *spelling);

/* Whether it has a group, with or without a version, that is among the space-separated `groups`. */
bool ksettle__spelling_names_group(const char *spelling, const char *groups);

/* How many typing slips lie between the two; SIZE_MAX if too many. */
size_t ksettle__resource_distance(const ksettle_resource *resource, const char *spelling);

/* The resources that every supported cluster serves, preferred first. NULL past the last. */
const ksettle_resource *ksettle__builtin_at(size_t index);

#endif
