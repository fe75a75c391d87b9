/* A line for each of a gate's textual options, and then an object to judge and to diagnose. */
#include "gate/engine/items.h"
#include "gate/engine/targets.h"
#include "gate/pods/examine.h"
#include "gate/pods/image.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* NULL for an empty line. */
static const char *take_line(char **rest)
{
    char *line = *rest;
    *rest += strcspn(line, "\n");
    if (**rest)
        *(*rest)++ = '\0';
    return *line ? line : NULL;
}

/* The object also stands for its own pods, ReplicaSets and events. */
static void judge(ksettle__engine *engine, const ksettle_object *object)
{
    ksettle__target_kind *kind = engine->kinds.items[0];
    if (!ksettle__target_kind_describe(kind, ksettle_object_api_version(object),
                                       ksettle_object_kind(object)))
        abort();
    kind->detail = KSETTLE_DETAIL_WHOLE;
    ksettle__engine_see(engine, kind, object, 1);
    ksettle_item *item =
        ksettle__items_find(kind, ksettle_object_namespace(object), ksettle_object_name(object));
    ksettle__pod_index index = {0};
    if (!ksettle__pod_index_put(&index, object))
        abort();
    ksettle__evidence evidence = {
        .object = object, .workload = kind->workload, .selector = "", .finds_causes = true};
    for (size_t i = 0; i < KSETTLE__EVIDENCE_TYPES; i++)
        evidence.indexes[i] = &index;
    ksettle__engine_see_report(engine, item, ksettle__examine(&evidence, &(ksettle__effort){0}), 1);
    ksettle__pod_index_free(&index);
    ksettle__engine_set_coverage(engine, KSETTLE__COVERAGE_FULL, 1);
    ksettle__engine_decide(engine, 1);
    json_t *record = ksettle_item_json(item);
    if (!record)
        abort();
    json_decref(record);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    char *rest = text;
    const char *lines[7];
    for (size_t i = 0; i < KSETTLE__COUNT(lines); i++)
        lines[i] = take_line(&rest);
    const ksettle_gate_opts opts = {.targets = KSETTLE_LIST(lines[0], lines[1]),
                                    .until = KSETTLE_LIST(lines[2]),
                                    .images = KSETTLE_LIST(lines[3]),
                                    .annotations = KSETTLE_LIST(lines[4]),
                                    .revision = lines[5],
                                    .min_available = lines[6]};
    if (lines[3] && !ksettle__image_matches(lines[3], lines[3]))
        abort();
    ksettle__engine engine = {0};
    const ksettle_object *object = NULL;
    if (!ksettle__engine_init(&engine, &opts, 1, NULL) &&
        !ksettle__engine_add_targets(&engine, &opts, "", "default", &(ksettle__context *){NULL},
                                     NULL) &&
        !ksettle_object_parse(rest, strlen(rest), &object, NULL))
        judge(&engine, object);
    ksettle_object_unref(object);
    ksettle__engine_free(&engine);
    free(text);
    return 0;
}
