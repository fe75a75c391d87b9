#include "client/kube/catalog.h"

#include "base/buffer.h"
#include "base/error.h"
#include "base/json.h"
#include "base/macros.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define NAMESPACED true
#define CLUSTER false
#define LOWER_CASE 0x20 /* the bit of a letter */

#define CORE(plural, kind, aliases, scope)                                                         \
    {                                                                                              \
        plural ".v1.", "", "v1", "v1", plural, kind, aliases, scope, false                         \
    }
#define GROUP(group, version, plural, kind, aliases, scope)                                        \
    {                                                                                              \
        plural "." version "." group, group, version, group "/" version, plural, kind, aliases,    \
            scope, false                                                                           \
    }

#define ADMISSION "admissionregistration.k8s.io"
#define NETWORKING "networking.k8s.io"
#define RBAC "rbac.authorization.k8s.io"
#define STORAGE "storage.k8s.io"

/* Knowing these spares most programs the round trip, and the parsing, of discovery. */
static const ksettle__resource builtins[] = {
    CORE("componentstatuses", "ComponentStatus", "cs", CLUSTER),
    CORE("configmaps", "ConfigMap", "cm", NAMESPACED),
    CORE("endpoints", "Endpoints", "ep", NAMESPACED),
    CORE("events", "Event", "ev", NAMESPACED),
    CORE("limitranges", "LimitRange", "limits", NAMESPACED),
    CORE("namespaces", "Namespace", "ns", CLUSTER),
    CORE("nodes", "Node", "no", CLUSTER),
    CORE("persistentvolumeclaims", "PersistentVolumeClaim", "pvc", NAMESPACED),
    CORE("persistentvolumes", "PersistentVolume", "pv", CLUSTER),
    CORE("pods", "Pod", "po", NAMESPACED),
    CORE("podtemplates", "PodTemplate", "", NAMESPACED),
    CORE("replicationcontrollers", "ReplicationController", "rc", NAMESPACED),
    CORE("resourcequotas", "ResourceQuota", "quota", NAMESPACED),
    CORE("secrets", "Secret", "", NAMESPACED),
    CORE("serviceaccounts", "ServiceAccount", "sa", NAMESPACED),
    CORE("services", "Service", "svc", NAMESPACED),
    GROUP("apps", "v1", "deployments", "Deployment", "deploy", NAMESPACED),
    GROUP("apps", "v1", "statefulsets", "StatefulSet", "sts", NAMESPACED),
    GROUP("apps", "v1", "daemonsets", "DaemonSet", "ds", NAMESPACED),
    GROUP("apps", "v1", "replicasets", "ReplicaSet", "rs", NAMESPACED),
    GROUP("apps", "v1", "controllerrevisions", "ControllerRevision", "", NAMESPACED),
    GROUP("autoscaling", "v2", "horizontalpodautoscalers", "HorizontalPodAutoscaler", "hpa",
          NAMESPACED),
    GROUP("autoscaling", "v1", "horizontalpodautoscalers", "HorizontalPodAutoscaler", "hpa",
          NAMESPACED),
    GROUP("batch", "v1", "jobs", "Job", "", NAMESPACED),
    GROUP("batch", "v1", "cronjobs", "CronJob", "cj", NAMESPACED),
    GROUP("policy", "v1", "poddisruptionbudgets", "PodDisruptionBudget", "pdb", NAMESPACED),
    GROUP("apiextensions.k8s.io", "v1", "customresourcedefinitions", "CustomResourceDefinition",
          "crd crds", CLUSTER),
    GROUP("apiregistration.k8s.io", "v1", "apiservices", "APIService", "", CLUSTER),
    GROUP("certificates.k8s.io", "v1", "certificatesigningrequests", "CertificateSigningRequest",
          "csr", CLUSTER),
    GROUP("coordination.k8s.io", "v1", "leases", "Lease", "", NAMESPACED),
    GROUP("discovery.k8s.io", "v1", "endpointslices", "EndpointSlice", "", NAMESPACED),
    GROUP("events.k8s.io", "v1", "events", "Event", "ev", NAMESPACED),
    GROUP("node.k8s.io", "v1", "runtimeclasses", "RuntimeClass", "", CLUSTER),
    GROUP("scheduling.k8s.io", "v1", "priorityclasses", "PriorityClass", "pc", CLUSTER),
    GROUP(ADMISSION, "v1", "mutatingwebhookconfigurations", "MutatingWebhookConfiguration", "",
          CLUSTER),
    GROUP(ADMISSION, "v1", "validatingwebhookconfigurations", "ValidatingWebhookConfiguration", "",
          CLUSTER),
    GROUP(NETWORKING, "v1", "ingresses", "Ingress", "ing", NAMESPACED),
    GROUP(NETWORKING, "v1", "ingressclasses", "IngressClass", "", CLUSTER),
    GROUP(NETWORKING, "v1", "networkpolicies", "NetworkPolicy", "netpol", NAMESPACED),
    GROUP(RBAC, "v1", "roles", "Role", "", NAMESPACED),
    GROUP(RBAC, "v1", "rolebindings", "RoleBinding", "", NAMESPACED),
    GROUP(RBAC, "v1", "clusterroles", "ClusterRole", "", CLUSTER),
    GROUP(RBAC, "v1", "clusterrolebindings", "ClusterRoleBinding", "", CLUSTER),
    GROUP(STORAGE, "v1", "storageclasses", "StorageClass", "sc", CLUSTER),
    GROUP(STORAGE, "v1", "csidrivers", "CSIDriver", "", CLUSTER),
};

const ksettle__resource *ksettle__builtin_at(size_t index)
{
    if (index < KSETTLE__COUNT(builtins))
        return &builtins[index];
    return NULL;
}

int ksettle__resource_check_spelling(const char *spelling, ksettle_error **error)
{
    if (ksettle__text_empty(spelling))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "no resource is named");
    for (const char *at = spelling; *at; at++) {
        if (!isalnum((unsigned char)*at) && (at == spelling || !strchr(".-", *at)))
            return KSETTLE__FAIL(error, KSETTLE_EINVAL, "\"%s\" is not a resource name", spelling);
    }
    return 0;
}

static bool has_word(const char *words, const char *word, size_t size)
{
    while (*words) {
        const size_t length = strcspn(words, " ");
        if (length == size && strncasecmp(words, word, size) == 0)
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

/* `qualifier` is "", ".GROUP" or ".VERSION.GROUP". */
static bool is_qualified_by(const ksettle__resource *resource, const char *qualifier)
{
    if (!*qualifier++ || strcasecmp(qualifier, resource->group) == 0)
        return true;
    const size_t size = strcspn(qualifier, ".");
    const char *group = qualifier + size + (qualifier[size] == '.');
    return has_word(resource->version, qualifier, size) && strcasecmp(group, resource->group) == 0;
}

static bool is_word(const char *known, const char *word, size_t size)
{
    return strncasecmp(known, word, size) == 0 && known[size] == '\0';
}

/* Whether the word before the first dot is the plural, the kind or (if allowed) an alias. */
static bool is_spelt(const ksettle__resource *resource, const char *spelling, bool by_alias)
{
    /* Each write looks its resource up several times, and the first letter rules most out. */
    const int first = *spelling | LOWER_CASE;
    if (first != *resource->plural && first != (*resource->kind | LOWER_CASE) &&
        !(by_alias && strchr(resource->aliases, first)))
        return false;
    const size_t size = strcspn(spelling, ".");
    return (is_word(resource->plural, spelling, size) || is_word(resource->kind, spelling, size) ||
            (by_alias && has_word(resource->aliases, spelling, size))) &&
           is_qualified_by(resource, spelling + size);
}

bool ksettle__resource_names_version(const ksettle__resource *resource, const char *spelling)
{
    const char *dot = strchr(spelling, '.');
    return dot && strcasecmp(dot + 1, resource->group) != 0;
}

/* Whether it has a group, with or without a version, that is among the space-separated `groups`. */
static bool names_group(const char *spelling, const char *groups)
{
    const char *dot = strchr(spelling, '.');
    for (int tries = 0; dot && dot[1] && tries < 2; tries++, dot = strchr(dot + 1, '.')) {
        if (has_word(groups, dot + 1, strlen(dot + 1)))
            return true;
    }
    return false;
}

/* How many edits lie between the two; SIZE_MAX if too many. */
static size_t typo_distance(const ksettle__resource *resource, const char *spelling)
{
    char typed[128] = "";
    char alias[64] = "";
    memcpy(typed, spelling, KSETTLE__MIN(strcspn(spelling, "."), sizeof typed - 1));
    memcpy(alias, resource->aliases,
           KSETTLE__MIN(strcspn(resource->aliases, " "), sizeof alias - 1));
    const size_t from_plural = ksettle__text_distance(typed, resource->plural);
    const size_t from_kind = ksettle__text_distance(typed, resource->kind);
    const size_t distance = KSETTLE__MIN(from_plural, from_kind);
    if (strlen(alias) <= 2)
        return distance; /* any two letters are one edit from some two-letter name */
    const size_t from_alias = ksettle__text_distance(typed, alias);
    return KSETTLE__MIN(distance, from_alias);
}

/* What ksettle__catalog_replace() has read so far. */
typedef struct catalog_update {
    ksettle__catalog *catalog;
    ksettle__vector served;
    ksettle__buffer broken;
    bool failed;
} catalog_update;

void ksettle__catalog_free(ksettle__catalog *catalog)
{
    size_t cursor = 0;
    for (ksettle__slot *slot; (slot = ksettle__table_next(&catalog->ever_seen, &cursor));)
        free(slot->item);
    ksettle__table_free(&catalog->ever_seen);
    ksettle__vector_free(&catalog->served);
    ksettle__buffer_free(&catalog->broken);
}

/* The built-in resources, and then those that were discovered. NULL past the last. */
static const ksettle__resource *resource_at(const ksettle__catalog *catalog, size_t index)
{
    if (index < KSETTLE__COUNT(builtins))
        return &builtins[index];
    index -= KSETTLE__COUNT(builtins);
    if (index < catalog->served.count)
        return catalog->served.items[index];
    return NULL;
}

/* A discovered resource's alias gives way to another's real name. */
const ksettle__resource *ksettle__catalog_find(const ksettle__catalog *catalog,
                                               const char *spelling)
{
    const ksettle__resource *by_alias = NULL;
    const ksettle__resource *resource;
    for (size_t i = 0; (resource = resource_at(catalog, i)); i++) {
        if (is_spelt(resource, spelling, i < KSETTLE__COUNT(builtins)))
            return resource;
        if (!by_alias && i >= KSETTLE__COUNT(builtins) && is_spelt(resource, spelling, true))
            by_alias = resource;
    }
    return by_alias;
}

ksettle_error *ksettle__catalog_miss(const ksettle__catalog *catalog, const char *spelling)
{
    if (names_group(spelling, ksettle__buffer_text(&catalog->broken)))
        return ksettle__error_new(KSETTLE_ESERVER,
                                  "the API that would serve \"%s\" is not answering", spelling);
    const ksettle__resource *nearest = NULL;
    size_t least = SIZE_MAX;
    const ksettle__resource *resource;
    for (size_t i = 0; (resource = resource_at(catalog, i)); i++) {
        const size_t distance = typo_distance(resource, spelling);
        if (distance < least) {
            least = distance;
            nearest = resource;
        }
    }
    if (!nearest)
        return ksettle__error_new(KSETTLE_ENOKIND, "the cluster has no resource type \"%s\"",
                                  spelling);
    /* With the word right, it is the group or the version that is wrong. */
    return ksettle__error_new(KSETTLE_ENOKIND,
                              "the cluster has no resource type \"%s\"; did you mean \"%s\"?",
                              spelling, least == 0 ? nearest->name : nearest->plural);
}

static bool same_resource(const void *item, const void *key)
{
    const ksettle__resource *a = item;
    const ksettle__resource *b = key;
    return strcmp(a->name, b->name) == 0 && strcmp(a->kind, b->kind) == 0 &&
           strcmp(a->aliases, b->aliases) == 0 && a->namespaced == b->namespaced &&
           a->in_all == b->in_all;
}

static const char *next_string(const char *text)
{
    return text + strlen(text) + 1;
}

/* One block: the struct, and then its strings in the order of its fields. It has a group. */
static ksettle__resource *make_resource(const ksettle__resource *parts, const char *singular,
                                        const json_t *short_names)
{
    ksettle__buffer block = {0};
    ksettle__buffer_append(&block, parts, sizeof *parts);
    ksettle__buffer_printf(&block, "%s.%s.%s%c", parts->plural, parts->version, parts->group, 0);
    ksettle__buffer_printf(&block, "%s%c%s%c", parts->group, 0, parts->version, 0);
    ksettle__buffer_printf(&block, "%s/%s%c", parts->group, parts->version, 0);
    ksettle__buffer_printf(&block, "%s%c%s%c", parts->plural, 0, parts->kind, 0);
    for (size_t i = 0; i < json_array_size(short_names); i++) {
        const char *short_name = json_string_value(json_array_get(short_names, i));
        ksettle__buffer_printf(&block, "%s ", ksettle__text_or(short_name, ""));
    }
    ksettle__buffer_puts(&block, singular);

    ksettle__resource *resource = (void *)ksettle__buffer_take(&block);
    if (!resource)
        return NULL;
    resource->name = (const char *)(resource + 1);
    resource->group = next_string(resource->name);
    resource->version = next_string(resource->group);
    resource->api_version = next_string(resource->version);
    resource->plural = next_string(resource->api_version);
    resource->kind = next_string(resource->plural);
    resource->aliases = next_string(resource->kind);
    return resource;
}

/* Takes `made`, and gives the catalog's one copy of it. */
static ksettle__resource *intern(ksettle__catalog *catalog, ksettle__resource *made)
{
    const uint32_t hash = ksettle__hash_text(made->name, 0);
    const ksettle__slot *slot = ksettle__table_find(&catalog->ever_seen, hash, same_resource, made);
    if (!slot && ksettle__table_add(&catalog->ever_seen, hash, made))
        return made;
    free(made);
    if (!slot)
        return NULL;
    return slot->item;
}

static bool is_name(const char *text)
{
    return ksettle__resource_check_spelling(text, NULL) == 0;
}

static void add_resource(catalog_update *update, const ksettle__resource *parts,
                         const char *singular, const json_t *entry)
{
    /* These go into URLs. The check also leaves out subresources, such as "pods/log". */
    if (!is_name(parts->group) || !is_name(parts->version) || !is_name(parts->plural) ||
        !is_name(parts->kind))
        return;
    ksettle__resource *resource =
        make_resource(parts, singular, json_object_get(entry, "shortNames"));
    const json_t *categories = json_object_get(entry, "categories");
    for (size_t i = 0; resource && i < json_array_size(categories); i++)
        resource->in_all |=
            ksettle__text_equal(json_string_value(json_array_get(categories, i)), "all");
    /* An empty catalog has just the built-in ones. */
    if (resource && ksettle__catalog_find(&(ksettle__catalog){0}, resource->name)) {
        free(resource);
        return;
    }
    if (!resource || !(resource = intern(update->catalog, resource)) ||
        !ksettle__vector_push(&update->served, resource))
        update->failed = true;
}

static void add_broken(catalog_update *update, const char *group_version)
{
    ksettle__buffer_printf(&update->broken, " %.*s", (int)strcspn(group_version, "/"),
                           group_version);
}

static void add_group(catalog_update *update, const json_t *group)
{
    const char *name = ksettle__json_text_at(group, "metadata.name");
    const json_t *versions = json_object_get(group, "versions");
    for (size_t v = 0; v < json_array_size(versions); v++) {
        const json_t *version = json_array_get(versions, v);
        const json_t *entries = json_object_get(version, "resources");
        if (strcmp(ksettle__json_text_at(version, "freshness"), "Stale") == 0)
            add_broken(update, name);
        for (size_t i = 0; i < json_array_size(entries); i++) {
            const json_t *entry = json_array_get(entries, i);
            const ksettle__resource parts = {
                .group = name,
                .version = ksettle__json_text_at(version, "version"),
                .plural = ksettle__json_text_at(entry, "resource"),
                .kind = ksettle__json_text_at(entry, "responseKind.kind"),
                .namespaced = strcmp(ksettle__json_text_at(entry, "scope"), "Namespaced") == 0,
            };
            add_resource(update, &parts, ksettle__json_text_at(entry, "singularResource"), entry);
        }
    }
}

static void add_resource_list(catalog_update *update, const json_t *list)
{
    const char *api_version = ksettle__json_text_at(list, "groupVersion");
    const char *slash = strchr(api_version, '/');
    if (!slash)
        return;
    char group[256];
    ksettle__text_format(group, sizeof group, "%.*s", (int)(slash - api_version), api_version);
    const json_t *entries = json_object_get(list, "resources");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const ksettle__resource parts = {
            .group = group,
            .version = slash + 1,
            .plural = ksettle__json_text_at(entry, "name"),
            .kind = ksettle__json_text_at(entry, "kind"),
            .namespaced = json_is_true(json_object_get(entry, "namespaced")),
        };
        add_resource(update, &parts, ksettle__json_text_at(entry, "singularName"), entry);
    }
}

bool ksettle__catalog_replace(ksettle__catalog *catalog, const json_t *documents)
{
    catalog_update update = {.catalog = catalog};
    for (size_t d = 0; d < json_array_size(documents); d++) {
        const json_t *document = json_array_get(documents, d);
        const json_t *groups = json_object_get(document, "items");
        for (size_t i = 0; i < json_array_size(groups); i++)
            add_group(&update, json_array_get(groups, i));
        add_resource_list(&update, document);
        if (json_is_string(document))
            add_broken(&update, json_string_value(document));
    }
    if (update.failed || update.broken.failed) {
        ksettle__vector_free(&update.served);
        ksettle__buffer_free(&update.broken);
        return false;
    }
    ksettle__vector_free(&catalog->served);
    ksettle__buffer_free(&catalog->broken);
    catalog->served = update.served;
    catalog->broken = update.broken;
    return true;
}
