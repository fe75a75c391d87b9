/*
 * Resource names. Wherever the API takes one, it takes kubectl's spellings in any letter case:
 * plural, singular, kind or short name ("deployments", "Deployment", "deploy"), with a group
 * ("widgets.example.com") or a version and a group ("Widget.v1.example.com"; "Pod.v1." for the core
 * group). Built-in resources are known without asking; others are found through discovery.
 */
#ifndef KSETTLE_RESOURCE_H
#define KSETTLE_RESOURCE_H

#include <ksettle/request.h>

KSETTLE_BEGIN_DECLS

/* Lives until its client is closed. A client gives one pointer for one resource and version. */
typedef struct ksettle_resource ksettle_resource;

KSETTLE_API const char *ksettle_resource_group(const ksettle_resource *resource); /* "" for core */
KSETTLE_API const char *ksettle_resource_api_version(const ksettle_resource *resource);
KSETTLE_API const char *ksettle_resource_kind(const ksettle_resource *resource);
KSETTLE_API const char *ksettle_resource_plural(const ksettle_resource *resource);
KSETTLE_API bool ksettle_resource_namespaced(const ksettle_resource *resource);

/* The spelling that means exactly this resource, such as "deployments.v1.apps". */
KSETTLE_API const char *ksettle_resource_name(const ksettle_resource *resource);

/* The resource if it is built in or was found before, else NULL. Never asks the server. */
KSETTLE_API const ksettle_resource *ksettle_resource_find(ksettle_client *client, const char *name);

/* One of `resource` and `error` is NULL. */
typedef void (*ksettle_resource_cb)(const ksettle_resource *resource, const ksettle_error *error,
                                    void *arg);

/*
 * Finds a resource, asking the server if need be, and calls back exactly once. Lookups made
 * together share their requests. KSETTLE_ENOKIND suggests a near name, if there is one, in its
 * message; it is not remembered, so asking again finds a resource that was added meanwhile.
 * `request` may be NULL; it is for ksettle_request_cancel(), and valid until the callback returns.
 */
KSETTLE_API int ksettle_resource_resolve(ksettle_client *client, const char *name,
                                         ksettle_resource_cb on_resolved, void *arg,
                                         ksettle_request **request, ksettle_error **error);

KSETTLE_END_DECLS

#endif
