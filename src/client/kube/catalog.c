#include "client/kube/catalog.h"

#include "base/buffer.h"
#include "base/error.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct harvest {
    ksettle__catalog *catalog;
    ksettle__vector served;
    ksettle__buffer broken;
    bool failed;
} harvest;

void ksettle__catalog_free(ksettle__catalog *catalog)
{
    size_t cursor = 0;
    for (ksettle__slot *slot; (slot = ksettle__table_next(&catalog->ever_seen, &cursor));)
        free(slot->item);
    ksettle__table_free(&catalog->ever_seen);
    ksettle__vector_free(&catalog->served);
    ksettle__buffer_free(&catalog->broken);
}

static const ksettle_resource *find_builtin(const char *spelling)
{
    const ksettle_resource *resource;
    for (size_t i = 0; (resource = ksettle__builtin_at(i)); i++) {
        if (ksettle__resource_matches(resource, spelling, true))
            break;
    }
    return resource;
}

static const ksettle_resource *find_served(const ksettle__catalog *catalog, const char *spelling,
                                           bool by_alias)
{
    for (size_t i = 0; i < catalog->served.count; i++) {
        if (ksettle__resource_matches(catalog->served.items[i], spelling, by_alias))
            return catalog->served.items[i];
    }
    return NULL;
}

const ksettle_resource *ksettle__catalog_find(const ksettle__catalog *catalog, const char *spelling)
{
    const ksettle_resource *found = find_builtin(spelling);
    if (!found)
        found = find_served(catalog, spelling, false);
    return found ? found : find_served(catalog, spelling, true);
}

static void keep_nearer(const ksettle_resource *candidate, const char *spelling,
                        const ksettle_resource **nearest, size_t *fewest)
{
    const size_t slips = ksettle__resource_distance(candidate, spelling);
    if (slips < *fewest) {
        *fewest = slips;
        *nearest = candidate;
    }
}

ksettle_error *ksettle__catalog_miss(const ksettle__catalog *catalog, const char *spelling)
{
    if (ksettle__spelling_names_group(spelling, ksettle__buffer_text(&catalog->broken)))
        return ksettle__error_new(KSETTLE_ESERVER,
                                  "the API that would serve \"%s\" is not answering", spelling);
    const ksettle_resource *nearest = NULL;
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; ksettle__builtin_at(i); i++)
        keep_nearer(ksettle__builtin_at(i), spelling, &nearest, &fewest);
    for (size_t i = 0; i < catalog->served.count; i++)
        keep_nearer(catalog->served.items[i], spelling, &nearest, &fewest);
    if (!nearest)
        return ksettle__error_new(KSETTLE_ENOKIND, "the cluster has no resource type \"%s\"",
                                  spelling);
    /* With the word right, it is the group or the version that is wrong. */
    return ksettle__error_new(KSETTLE_ENOKIND,
                              "the cluster has no resource type \"%s\"; did you mean \"%s\"?",
                              spelling, fewest == 0 ? nearest->name : nearest->plural);
}

static const char *member(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static bool same_resource(const void *item, const void *key)
{
    const ksettle_resource *a = item;
    const ksettle_resource *b = key;
    return strcmp(a->name, b->name) == 0 && strcmp(a->kind, b->kind) == 0 &&
           strcmp(a->aliases, b->aliases) == 0 && a->namespaced == b->namespaced;
}

static const char *next_string(const char *text)
{
    return text + strlen(text) + 1;
}

/* One block: the struct, and then its strings in the order of its fields. */
static ksettle_resource *make_resource(const ksettle_resource *parts, const char *singular,
                                       const json_t *short_names)
{
    ksettle__buffer block = {0};
    ksettle__buffer_append(&block, parts, sizeof *parts);
    ksettle__buffer_printf(&block, "%s.%s.%s%c", parts->plural, parts->version, parts->group, 0);
    ksettle__buffer_printf(&block, "%s%c%s%c", parts->group, 0, parts->version, 0);
    ksettle__buffer_printf(&block, "%s%s%s%c", parts->group, *parts->group ? "/" : "",
                           parts->version, 0);
    ksettle__buffer_printf(&block, "%s%c%s%c", parts->plural, 0, parts->kind, 0);
    for (size_t i = 0; i < json_array_size(short_names); i++) {
        const char *short_name = json_string_value(json_array_get(short_names, i));
        ksettle__buffer_printf(&block, "%s ", short_name ? short_name : "");
    }
    ksettle__buffer_puts(&block, singular);

    ksettle_resource *resource = (void *)ksettle__buffer_take(&block);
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
static ksettle_resource *intern(ksettle__catalog *catalog, ksettle_resource *made)
{
    const uint32_t hash = ksettle__hash_text(made->name, 0);
    const ksettle__slot *slot = ksettle__table_find(&catalog->ever_seen, hash, same_resource, made);
    if (!slot && ksettle__table_add(&catalog->ever_seen, hash, made))
        return made;
    free(made);
    return slot ? slot->item : NULL;
}

static bool is_name(const char *text)
{
    return ksettle__resource_check_spelling(text, NULL) == 0;
}

static void add(harvest *crop, const ksettle_resource *parts, const char *singular,
                const json_t *entry)
{
    /* These go into URLs. The check also leaves out subresources, such as "pods/log". */
    if (!is_name(parts->group) || !is_name(parts->version) || !is_name(parts->plural) ||
        !is_name(parts->kind))
        return;
    ksettle_resource *resource =
        make_resource(parts, singular, json_object_get(entry, "shortNames"));
    if (resource && find_builtin(resource->name)) {
        free(resource);
        return;
    }
    if (!resource || !(resource = intern(crop->catalog, resource)) ||
        !ksettle__vector_push(&crop->served, resource))
        crop->failed = true;
}

static void add_broken(harvest *crop, const char *group_version)
{
    ksettle__buffer_printf(&crop->broken, " %.*s", (int)strcspn(group_version, "/"), group_version);
}

static void add_group(harvest *crop, const json_t *group)
{
    const char *name = member(json_object_get(group, "metadata"), "name");
    const json_t *versions = json_object_get(group, "versions");
    for (size_t v = 0; v < json_array_size(versions); v++) {
        const json_t *version = json_array_get(versions, v);
        const json_t *entries = json_object_get(version, "resources");
        if (strcmp(member(version, "freshness"), "Stale") == 0)
            add_broken(crop, name);
        for (size_t i = 0; i < json_array_size(entries); i++) {
            const json_t *entry = json_array_get(entries, i);
            const ksettle_resource parts = {
                .group = name,
                .version = member(version, "version"),
                .plural = member(entry, "resource"),
                .kind = member(json_object_get(entry, "responseKind"), "kind"),
                .namespaced = strcmp(member(entry, "scope"), "Namespaced") == 0,
            };
            add(crop, &parts, member(entry, "singularResource"), entry);
        }
    }
}

static void add_resource_list(harvest *crop, const json_t *list)
{
    const char *api_version = member(list, "groupVersion");
    const char *slash = strchr(api_version, '/');
    if (!slash)
        return;
    char group[256];
    ksettle__text_format(group, sizeof group, "%.*s", (int)(slash - api_version), api_version);
    const json_t *entries = json_object_get(list, "resources");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const ksettle_resource parts = {
            .group = group,
            .version = slash + 1,
            .plural = member(entry, "name"),
            .kind = member(entry, "kind"),
            .namespaced = json_is_true(json_object_get(entry, "namespaced")),
        };
        add(crop, &parts, member(entry, "singularName"), entry);
    }
}

bool ksettle__catalog_replace(ksettle__catalog *catalog, const json_t *documents)
{
    harvest crop = {.catalog = catalog};
    for (size_t d = 0; d < json_array_size(documents); d++) {
        const json_t *document = json_array_get(documents, d);
        const json_t *groups = json_object_get(document, "items");
        for (size_t i = 0; i < json_array_size(groups); i++)
            add_group(&crop, json_array_get(groups, i));
        add_resource_list(&crop, document);
        if (json_is_string(document))
            add_broken(&crop, json_string_value(document));
    }
    if (crop.failed || crop.broken.failed) {
        ksettle__vector_free(&crop.served);
        ksettle__buffer_free(&crop.broken);
        return false;
    }
    ksettle__vector_free(&catalog->served);
    ksettle__buffer_free(&catalog->broken);
    catalog->served = crop.served;
    catalog->broken = crop.broken;
    return true;
}
