/* A line for each of a gate's textual options, and then an object to judge and to diagnose. */
#include "gate/diagnosis.h"
#include "gate/image.h"
#include "gate/ledger.h"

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

static bool find_itself(const char *uid, const ksettle_object ***events, void *object)
{
    (void)uid;
    if ((*events = calloc(2, sizeof **events)))
        **events = object;
    return *events != NULL;
}

/* The object also stands for its own pods, ReplicaSets and events. */
static void judge(ksettle__ledger *ledger, const ksettle_object *object)
{
    ksettle__target_kind *kind = ledger->kinds.items[0];
    if (!ksettle__target_kind_describe(kind, ksettle_object_api_version(object),
                                       ksettle_object_kind(object)))
        abort();
    kind->detail = KSETTLE_DETAIL_WHOLE;
    ksettle__ledger_see(ledger, kind, object, 1);
    ksettle_item *item = ksettle__ledger_find(ledger, kind, ksettle_object_namespace(object),
                                              ksettle_object_name(object));
    const ksettle_object *const list[] = {object, NULL};
    const ksettle__evidence evidence = {list, list, list, find_itself, (void *)object, false};
    ksettle__ledger_see_findings(ledger, item, ksettle__diagnose(item, &evidence), 1);
    ksettle__ledger_set_sight(ledger, KSETTLE__SIGHT_FULL, 1);
    ksettle__ledger_decide(ledger, 1);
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
    ksettle__ledger ledger = {0};
    const ksettle_object *object = NULL;
    if (!ksettle__ledger_init(&ledger, &opts, 1, NULL) &&
        !ksettle__ledger_add_targets(&ledger, &opts, "default", NULL) &&
        !ksettle_object_parse(rest, strlen(rest), &object, NULL))
        judge(&ledger, object);
    ksettle_object_unref(object);
    ksettle__ledger_free(&ledger);
    free(text);
    return 0;
}
