/* The input is tried as a Helm release, as a Helm record, and as a GitOps object. */
#include "gate/sources/helm.h"
#include "gate/sources/parent.h"
#include "support/helm_record.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A source gives whole names or an error, and never both. */
static void check(int rc, json_t *objects)
{
    if ((rc == 0) != (objects != NULL))
        abort();
    for (size_t i = 0; i < json_array_size(objects); i++) {
        const json_t *object = json_array_get(objects, i);
        if (json_object_size(object) != 3 || !*ksettle__json_text_at(object, "metadata.name"))
            abort();
    }
    json_decref(objects);
}

static void read_record(const json_t *record)
{
    ksettle__helm_release release;
    const int rc = ksettle__helm_read(record, &release, NULL);
    check(rc, release.objects);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_t *record = helm_record_new("Secret", data, size, 0);
    read_record(record);
    json_decref(record);

    json_t *object = json_loadb((const char *)data, size, 0, NULL);
    read_record(object);
    if (ksettle__is_parent(ksettle__json_text_at(object, "apiVersion"),
                           ksettle__json_text_at(object, "kind"))) {
        ksettle__children children;
        char applied[16];
        const int rc = ksettle__parent_children(object, &children, NULL);
        check(rc, children.objects);
        ksettle__parent_commit(object, "0123abc", applied, sizeof applied);
        if (ksettle__parents_share_source(object, object) && !ksettle__parent_has_commits(object))
            abort();
    }
    json_decref(object);
    return 0;
}
