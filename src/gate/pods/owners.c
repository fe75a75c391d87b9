#include "gate/pods/owners.h"

#include "base/text.h"
#include "client/kube/selector.h"

#include <stdio.h>
#include <string.h>

bool ksettle__deployment_of(const ksettle_object *pod, char name[KSETTLE__NAME_SIZE])
{
    const ksettle_owner *owner = ksettle_object_controlling_owner(pod);
    const char *dash =
        owner && strcmp(owner->kind, "ReplicaSet") == 0 ? strrchr(owner->name, '-') : NULL;
    if (!dash || !ksettle__text_equal(dash + 1, ksettle_object_label(pod, "pod-template-hash")))
        return false;
    ksettle__text_format(name, KSETTLE__NAME_SIZE, "%.*s", (int)(dash - owner->name), owner->name);
    return true;
}

const char *ksettle__name_key(char out[KSETTLE__KEY_SIZE], const char *ns, const char *kind,
                              const char *name)
{
    ksettle__text_format(out, KSETTLE__KEY_SIZE, "%s/%s/%s", ns, kind, name);
    return out;
}

static void add_key(ksettle__keys *keys, const char *key)
{
    ksettle__text_format(keys->text[keys->count++], KSETTLE__KEY_SIZE, "%s", key);
}

const char *ksettle__claim_key(char out[KSETTLE__KEY_SIZE], const char *ns, const char *name)
{
    return ksettle__name_key(out, ns, "PersistentVolumeClaim", name);
}

void ksettle__add_claim_keys(const ksettle_object *pod, ksettle__keys *keys)
{
    const char *ns = ksettle_object_namespace(pod);
    char path[96];
    for (int i = 0; ksettle_object_pod_phase(pod) == KSETTLE_POD_PENDING; i++) {
        snprintf(path, sizeof path, "spec.volumes.%d.name", i);
        const char *volume = ksettle_object_string(pod, path, NULL);
        if (!volume)
            return;
        snprintf(path, sizeof path, "spec.volumes.%d.persistentVolumeClaim.claimName", i);
        const char *claim = ksettle_object_string(pod, path, NULL);
        char own[KSETTLE__NAME_SIZE];
        snprintf(path, sizeof path,
                 "spec.volumes.%d.ephemeral.volumeClaimTemplate.spec.accessModes.0", i);
        if (ksettle_object_string(pod, path, NULL)) {
            ksettle__text_format(own, sizeof own, "%s-%s", ksettle_object_name(pod), volume);
            claim = own;
        }
        if (claim && keys->count == KSETTLE__MAX_KEYS - 1) {
            ksettle__claim_key(keys->text[keys->count++], ns, KSETTLE__ANY_CLAIM);
            return;
        }
        if (claim)
            ksettle__claim_key(keys->text[keys->count++], ns, claim);
    }
}

void ksettle__owner_keys(const ksettle_object *object, ksettle__keys *keys)
{
    const ksettle_owner *owner = ksettle_object_controlling_owner(object);
    const char *ns = ksettle_object_namespace(object);
    const char *service = ksettle_object_label(object, KSETTLE__SERVICE_LABEL);
    char deployment[KSETTLE__NAME_SIZE];
    keys->count = 0;
    if (strcmp(ksettle_object_kind(object), "Event") == 0) {
        add_key(keys, ksettle_object_string(object, "involvedObject.uid", ""));
        if (ksettle__is_about_claim(object))
            ksettle__claim_key(keys->text[keys->count++], ns,
                               ksettle_object_string(object, "involvedObject.name", ""));
    } else if (service && strcmp(ksettle_object_kind(object), "EndpointSlice") == 0) {
        ksettle__name_key(keys->text[keys->count++], ns, "Service", service);
    } else if (!owner) {
        add_key(keys, ns);
    } else {
        add_key(keys, owner->uid);
        ksettle__name_key(keys->text[keys->count++], ns, owner->kind, owner->name);
        if (ksettle__deployment_of(object, deployment))
            ksettle__name_key(keys->text[keys->count++], ns, "Deployment", deployment);
    }
}

bool ksettle__is_about_claim(const ksettle_object *event)
{
    return strcmp(ksettle_object_string(event, "involvedObject.kind", ""),
                  "PersistentVolumeClaim") == 0;
}

bool ksettle__is_controlled_by(const ksettle_object *pod, const ksettle_object *workload)
{
    const ksettle_owner *owner = ksettle_object_controlling_owner(pod);
    return owner && strcmp(owner->uid, ksettle_object_uid(workload)) == 0;
}

static const char *label_of(const void *object, const char *key)
{
    return ksettle_object_label(object, key);
}

bool ksettle__selects(const char *selector, const ksettle_object *object)
{
    return selector && ksettle__labels_match(selector, label_of, object);
}

/* By name, as the workload may have replaced the object that the reference was made for. */
static bool is_named_by(const ksettle_owner *owner, const ksettle_object *workload)
{
    return strcmp(owner->kind, ksettle_object_kind(workload)) == 0 &&
           strcmp(owner->name, ksettle_object_name(workload)) == 0;
}

/* A set that was adopted may have any name, and selectors often overlap, as a canary's does. */
static bool descends_from_set(const ksettle_object *pod, ksettle__parent parent,
                              const ksettle_object *workload, const char *selector)
{
    const ksettle_owner *owner = parent.set ? ksettle_object_controlling_owner(parent.set) : NULL;
    if (owner)
        return is_named_by(owner, workload);
    char maker[KSETTLE__NAME_SIZE];
    const bool has_maker = ksettle__deployment_of(pod, maker);
    if (has_maker && strcmp(maker, ksettle_object_name(workload)) == 0)
        return true;
    const bool unclaimed = parent.looked_for ? !parent.set : !has_maker;
    return (unclaimed || ksettle_object_deletion_time(pod)) && ksettle__selects(selector, pod);
}

bool ksettle__descends(const ksettle_object *pod, ksettle__parent parent,
                       const ksettle_object *workload, const char *selector)
{
    const ksettle_owner *owner = ksettle_object_controlling_owner(pod);
    if (strcmp(ksettle_object_namespace(pod), ksettle_object_namespace(workload)) != 0)
        return false;
    if (!owner)
        return ksettle_object_problem(pod) || ksettle__selects(selector, pod);
    if (strcmp(ksettle_object_kind(workload), "Deployment") != 0)
        return is_named_by(owner, workload);
    return strcmp(owner->kind, "ReplicaSet") == 0 &&
           descends_from_set(pod, parent, workload, selector);
}
