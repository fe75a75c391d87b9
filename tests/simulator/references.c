/* The Secrets and ConfigMaps that a pod cannot start without. */
#include "kubelet.h"

static json_t *check(const pod_view *view, const char *kind, const json_t *reference)
{
    if (!reference || json_is_true(json_object_get(reference, "optional")))
        return NULL;
    const char *name = text_at(reference, "secretName");
    if (!*name)
        name = text_at(reference, "name");
    return view->exists(view, kind, name) ? NULL : json_sprintf("%s \"%s\" not found", kind, name);
}

static json_t *check_source(const pod_view *view, const json_t *source, const char *secret_key,
                            const char *config_map_key)
{
    json_t *missing = check(view, "secret", json_object_get(source, secret_key));
    return missing ? missing : check(view, "configmap", json_object_get(source, config_map_key));
}

json_t *missing_for_container(const pod_view *view, const json_t *container)
{
    size_t i;
    json_t *entry;
    json_t *missing;
    json_array_foreach (json_object_get(container, "envFrom"), i, entry)
        if ((missing = check_source(view, entry, "secretRef", "configMapRef")))
            return missing;
    json_array_foreach (json_object_get(container, "env"), i, entry)
        if ((missing = check_source(view, json_object_get(entry, "valueFrom"), "secretKeyRef",
                                    "configMapKeyRef")))
            return missing;
    return NULL;
}

json_t *missing_for_volume(const pod_view *view, const json_t *volume)
{
    size_t i;
    json_t *source;
    json_t *missing;
    json_array_foreach (json_at(volume, "projected", "sources"), i, source)
        if ((missing = check_source(view, source, "secret", "configMap")))
            return missing;
    return check_source(view, volume, "secret", "configMap");
}
