/* The input is tried as a Helm release, as a Helm record, and as a GitOps object. */
#include "base/text.h"
#include "gate/sources/helm.h"
#include "gate/sources/parent.h"
#include "support/helm_record.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A source gives named objects or an error, and never both. No Secret keeps its data. */
static void check(int rc, json_t *objects, bool only_names)
{
    if ((rc == 0) != (objects != NULL))
        abort();
    for (size_t i = 0; i < json_array_size(objects); i++) {
        const json_t *object = json_array_get(objects, i);
        const bool has_data =
            json_object_get(object, "data") || json_object_get(object, "stringData");
        if (!*ksettle__json_text_at(object, "apiVersion") ||
            !*ksettle__json_text_at(object, "kind") ||
            !*ksettle__json_text_at(object, "metadata.name") ||
            (only_names && json_object_size(object) != 3) ||
            (has_data && ksettle__json_text_is(object, "kind", "Secret")))
            abort();
    }
    json_decref(objects);
}

static void read_record(const json_t *record)
{
    ksettle__helm_release release;
    const int rc = ksettle__helm_read(record, !ksettle__json_text_is(record, "kind", "ConfigMap"),
                                      &release, NULL);
    check(rc, release.objects, false);
}

static ksettle__found find_nothing(ksettle__link *link, const ksettle__object_name *name)
{
    (void)link;
    (void)name;
    return (ksettle__found){0};
}

/* Only a hash may reach Git. */
static bool descends(ksettle__chain *chain, const char *hash)
{
    (void)chain;
    if (!ksettle__is_commit(hash))
        abort();
    return *hash == 'a';
}

static void read_link(const uint8_t *data, size_t size)
{
    const ksettle_object *object;
    char group[KSETTLE__SOURCE_NAME_SIZE];
    if (ksettle_object_parse((const char *)data, size, &object, NULL))
        return;
    const char *api_version = ksettle_object_api_version(object);
    ksettle__text_format(group, sizeof group, "%.*s", (int)strcspn(api_version, "/"), api_version);
    ksettle__link link = {.kind = ksettle__link_kind_of(group, ksettle_object_kind(object)),
                          .is_target = true};
    ksettle__chain chain = {.commit = "0123abc", .find = find_nothing, .descends = descends};
    link.chain = &chain;
    if (link.kind) {
        ksettle__children children;
        const int rc = ksettle__link_read(&link, object, &children, NULL);
        check(rc, children.objects, true);
        check(rc, children.sources, true);
    }
    if (link.json)
        ksettle__link_assess(&link);
    json_decref(link.json);
    json_decref(chain.branches);
    json_decref(chain.later);
    ksettle_object_unref(object);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_t *record = helm_record_new("Secret", data, size, 0);
    read_record(record);
    json_decref(record);

    json_t *object = json_loadb((const char *)data, size, 0, NULL);
    read_record(object);
    read_link(data, size);
    json_decref(object);
    return 0;
}
