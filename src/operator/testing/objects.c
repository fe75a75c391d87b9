#include "operator/testing/objects.h"

#include "base/error.h"
#include "base/json.h"
#include "base/spelling.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "object/kinds/decoder.h"
#include "operator/cache.h"
#include "operator/run/compare.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct address {
    const ksettle_resource *resource;
    const char *ns;
    const char *name;
} address;

static void stored_clear(ksettle__stored *stored)
{
    for (size_t i = 0; i <= KSETTLE_DETAIL_WHOLE; i++)
        ksettle_object_unref(stored->at[i]);
    json_decref(stored->json);
    json_decref(stored->applied);
}

void ksettle__objects_free(ksettle__objects *objects)
{
    size_t cursor = 0;
    for (ksettle__slot *slot; (slot = ksettle__table_next(&objects->stored, &cursor));) {
        stored_clear(slot->item);
        free(slot->item);
    }
    ksettle__table_free(&objects->stored);
    ksettle__catalog_free(&objects->catalog);
    json_decref(objects->discovery);
}

const ksettle_resource *ksettle__objects_resource(const ksettle__objects *objects, const char *name)
{
    return name ? ksettle__catalog_find(&objects->catalog, name) : NULL;
}

/* Takes over `api_version` and `entry`. False without memory. */
static bool serve(ksettle__objects *objects, json_t *api_version, json_t *entry)
{
    if (!objects->discovery)
        objects->discovery = json_array();
    json_t *list = json_pack("{s:O, s:[O]}", "groupVersion", api_version, "resources", entry);
    json_decref(api_version);
    json_decref(entry);
    return json_array_append_new(objects->discovery, list) == 0 &&
           ksettle__catalog_replace(&objects->catalog, objects->discovery);
}

static bool serve_definition(ksettle__objects *objects, const json_t *definition)
{
    const json_t *spec = json_object_get(definition, "spec");
    const json_t *names = json_object_get(spec, "names");
    const json_t *versions = json_object_get(spec, "versions");
    for (size_t i = 0; i < json_array_size(versions); i++) {
        const char *version = ksettle__member_text(json_array_get(versions, i), "name");
        json_t *entry = json_pack(
            "{s:s, s:s, s:O?, s:b}", "name", ksettle__member_text(names, "plural"), "kind",
            ksettle__member_text(names, "kind"), "shortNames", json_object_get(names, "shortNames"),
            "namespaced", strcmp(ksettle__member_text(spec, "scope"), "Cluster") != 0);
        if (!serve(objects, json_sprintf("%s/%s", ksettle__member_text(spec, "group"), version),
                   entry))
            return false;
    }
    return true;
}

/* Site, Ingress, Policy and Gateway give sites, ingresses, policies and gateways. */
static json_t *regular_plural(const char *kind)
{
    char stem[64];
    ksettle__text_format(stem, sizeof stem, "%s", kind);
    const size_t length = strlen(stem);
    for (size_t i = 0; i < length; i++)
        stem[i] = (char)tolower((unsigned char)stem[i]);
    if (length > 1 && stem[length - 1] == 'y' && !strchr("aeiou", stem[length - 2]))
        return json_sprintf("%.*sies", (int)length - 1, stem);
    if (length > 0 && strchr("sx", stem[length - 1]))
        return json_sprintf("%ses", stem);
    return json_sprintf("%ss", stem);
}

int ksettle__objects_resource_of(ksettle__objects *objects, const json_t *object,
                                 const ksettle_resource **resource, ksettle_error **error)
{
    const char *api_version = ksettle__member_text(object, "apiVersion");
    const char *kind = ksettle__member_text(object, "kind");
    char name[KSETTLE__SPELLING_SIZE];
    ksettle__spell_kind(name, api_version, kind);
    if ((*resource = ksettle__objects_resource(objects, name)))
        return 0;
    if (!serve(objects, json_string(api_version),
               json_pack("{s:o, s:s, s:b}", "name", regular_plural(kind), "kind", kind,
                         "namespaced", true)))
        return KSETTLE__NOMEM(error);
    if ((*resource = ksettle__objects_resource(objects, name)))
        return 0;
    return KSETTLE__FAIL(error, KSETTLE_ENOKIND, "there is no kind %s in %s", kind, api_version);
}

static bool has_address(const void *item, const void *key)
{
    const ksettle__stored *stored = item;
    const address *wanted = key;
    return ksettle__same_resource(stored->resource, wanted->resource) &&
           strcmp(ksettle__metadata_text(stored->json, "namespace"), wanted->ns) == 0 &&
           strcmp(ksettle__metadata_text(stored->json, "name"), wanted->name) == 0;
}

static uint32_t hash_of(const char *ns, const char *name)
{
    return ksettle__hash_text(name, ksettle__hash_text(ns, 0));
}

static ksettle__slot *find_slot(const ksettle__objects *objects, const ksettle_resource *resource,
                                const char *ns, const char *name)
{
    const address wanted = {resource, resource->namespaced ? ns : "", name};
    return ksettle__table_find(&objects->stored, hash_of(wanted.ns, name), has_address, &wanted);
}

ksettle__stored *ksettle__objects_find(const ksettle__objects *objects,
                                       const ksettle_resource *resource, const char *ns,
                                       const char *name)
{
    const ksettle__slot *slot = resource && name ? find_slot(objects, resource, ns, name) : NULL;
    return slot ? slot->item : NULL;
}

/* The one thing that is not stored as sent, since a run that reads a Secret back needs its data. */
static bool fold_string_data(json_t *secret)
{
    const char *key;
    json_t *value;
    json_object_foreach (json_object_get(secret, "stringData"), key, value) {
        json_t *encoded = ksettle_base64(json_string_value(value), json_string_length(value));
        if (json_object_set_new(ksettle__member_object(secret, "data"), key, encoded) != 0)
            return false;
    }
    json_object_del(secret, "stringData");
    return true;
}

/* Sets what the server would, but for a new resource version. False without memory. */
static bool fill_metadata(const ksettle__objects *objects, const ksettle_resource *resource,
                          const char *ns, json_t *object, json_t *before)
{
    json_t *metadata = ksettle__member_object(object, "metadata");
    json_t *old = json_object_get(before, "metadata");
    json_object_del(metadata, "namespace");
    json_object_del(metadata, "resourceVersion");
    char now[KSETTLE__TIMESTAMP_SIZE];
    char uid[40];
    char version[24];
    ksettle__timestamp_format(now, ksettle__timestamp_now_us() / 1000000);
    ksettle__text_format(uid, sizeof uid, "00000000-0000-4000-8000-%012" PRIx64, objects->version);
    ksettle__text_format(version, sizeof version, "%" PRIu64, objects->version);
    const json_int_t generation = json_integer_value(json_object_get(old, "generation"));
    if (json_equal(json_object_get(metadata, "generation"), json_object_get(old, "generation")))
        json_object_del(metadata, "generation");
    const bool respecified =
        ksettle__digest_content(object, NULL) != ksettle__digest_content(before, NULL);
    json_t *defaults =
        json_pack("{s:s, s:s, s:s, s:I}", "uid", old ? ksettle__member_text(old, "uid") : uid,
                  "creationTimestamp", old ? ksettle__member_text(old, "creationTimestamp") : now,
                  "resourceVersion", old ? ksettle__member_text(old, "resourceVersion") : version,
                  "generation", generation + respecified);
    const bool filled = json_object_update_missing(metadata, defaults) == 0;
    json_decref(defaults);
    return filled && (!resource->namespaced ||
                      json_object_set_new(metadata, "namespace", json_string(ns)) == 0);
}

static int decode(const ksettle_resource *resource, ksettle__span text, ksettle_detail detail,
                  const ksettle_object **object, ksettle_error **error)
{
    ksettle__decoder *decoder = ksettle__decoder_new(resource->api_version, resource->kind, detail);
    if (!decoder)
        return KSETTLE__NOMEM(error);
    ksettle__scan scan;
    ksettle__document document;
    ksettle__scratch scratch = {0};
    ksettle__draft *draft;
    int rc = ksettle__document_from_json(&document, &scan, text, error);
    if (rc == 0)
        rc = ksettle__decode_draft(decoder, &document, &scratch.arena, &draft, error);
    if (rc == 0)
        rc = ksettle__decode_record(decoder, &document, draft, &scratch, object, error);
    ksettle__decoder_release(decoder);
    ksettle__scratch_free(&scratch);
    return rc;
}

static int decode_all(ksettle__stored *stored, ksettle_error **error)
{
    static const ksettle_detail details[] = {KSETTLE_DETAIL_METADATA, KSETTLE_DETAIL_STATUS,
                                             KSETTLE_DETAIL_WHOLE};
    ksettle__buffer text = {0};
    int rc = ksettle__buffer_put_json(&text, stored->json, 0) ? 0 : KSETTLE__NOMEM(error);
    for (size_t i = 0; rc == 0 && i < sizeof details / sizeof *details; i++)
        rc = decode(stored->resource, (ksettle__span){text.data, text.size}, details[i],
                    &stored->at[details[i]], error);
    ksettle__buffer_free(&text);
    return rc;
}

/* Takes over the contents of `made`, which replace those of `*stored`, or become a new one. */
static int keep(ksettle__objects *objects, ksettle__stored *made, ksettle__stored **stored,
                ksettle_error **error)
{
    if (*stored) {
        made->applied = json_incref((*stored)->applied);
        stored_clear(*stored);
        **stored = *made;
        return 0;
    }
    const uint32_t hash = hash_of(ksettle__metadata_text(made->json, "namespace"),
                                  ksettle__metadata_text(made->json, "name"));
    ksettle__stored *added = malloc(sizeof *added);
    if (!added || !ksettle__table_add(&objects->stored, hash, added)) {
        free(added);
        stored_clear(made);
        return KSETTLE__NOMEM(error);
    }
    *added = *made;
    *stored = added;
    return 0;
}

int ksettle__objects_store(ksettle__objects *objects, const ksettle_resource *resource,
                           const char *ns, json_t *object, ksettle__stored **stored,
                           ksettle_error **error)
{
    *stored = ksettle__objects_find(objects, resource, ns, ksettle__metadata_text(object, "name"));
    json_t *before = *stored ? (*stored)->json : NULL;
    objects->version = objects->version > 0 ? objects->version + 1 : 2; /* as etcd begins */
    if ((strcmp(resource->name, "secrets.v1.") == 0 && !fold_string_data(object)) ||
        !fill_metadata(objects, resource, ns, object, before))
        return KSETTLE__NOMEM(error);
    if (json_equal(object, before))
        return 0;
    if (json_object_set_new(json_object_get(object, "metadata"), "resourceVersion",
                            json_sprintf("%" PRIu64, objects->version)) != 0 ||
        (strcmp(resource->kind, "CustomResourceDefinition") == 0 &&
         !serve_definition(objects, object)))
        return KSETTLE__NOMEM(error);
    ksettle__stored made = {.resource = resource, .json = json_incref(object)};
    const int rc = decode_all(&made, error);
    if (rc == 0)
        return keep(objects, &made, stored, error);
    stored_clear(&made);
    return rc;
}

void ksettle__objects_remove(ksettle__objects *objects, ksettle__stored *stored)
{
    ksettle__table_remove(&objects->stored,
                          find_slot(objects, stored->resource,
                                    ksettle__metadata_text(stored->json, "namespace"),
                                    ksettle__metadata_text(stored->json, "name")));
    stored_clear(stored);
    free(stored);
}

const ksettle__stored *ksettle__objects_next(const ksettle__objects *objects,
                                             const ksettle_resource *resource, size_t *cursor)
{
    for (const ksettle__slot *slot; (slot = ksettle__table_next(&objects->stored, cursor));) {
        const ksettle__stored *stored = slot->item;
        if (ksettle__same_resource(stored->resource, resource))
            return stored;
    }
    return NULL;
}
