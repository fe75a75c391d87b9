/* The controller's helpers that are pure functions of objects. */
#include "support/scratch.h"
#include "support/suite.h"

#include <ksettle/controller.h>

typedef struct version {
    int generation;
    int desired;
    int current;
    const char *metadata; /* more members, each after a comma */
} version;

static const ksettle_object *deployment(version shape)
{
    const char *text = textf(
        "{\"apiVersion\":\"apps/v1\",\"kind\":\"Deployment\",\"metadata\":{\"name\":\"web\","
        "\"namespace\":\"shop\",\"uid\":\"u\",\"generation\":%d%s},\"spec\":{\"replicas\":%d},"
        "\"status\":{\"replicas\":%d}}",
        shape.generation, shape.metadata, shape.desired, shape.current);
    const ksettle_object *object;
    ck_assert_int_eq(ksettle_object_parse(text, strlen(text), &object, NULL), 0);
    return object;
}

#define LABEL(key, value) ",\"labels\":{\"" key "\":\"" value "\"}"

static const struct {
    version before;
    version after;
    const char *passes; /* g, l and c: the filters of generation, labels and counts */
} changes[] = {
    {{1, 3, 3, LABEL("a", "1")}, {1, 3, 3, LABEL("a", "1")}, ""},
    {{1, 3, 3, ""}, {2, 5, 3, ""}, "gc"},
    {{2, 5, 3, ""}, {2, 5, 4, ""}, ""},
    {{2, 5, 4, ""}, {2, 5, 5, ""}, "c"},
    {{0, 3, 3, ""}, {0, 3, 3, ""}, "g"},
    {{1, 3, 3, ""}, {1, 3, 3, LABEL("a", "")}, "l"},
    {{1, 3, 3, LABEL("a", "1")}, {1, 3, 3, LABEL("a", "2")}, "l"},
    {{1, 3, 3, LABEL("a", "1")}, {1, 3, 3, ""}, "l"},
    {{1, 3, 3, ""}, {1, 3, 3, ",\"deletionTimestamp\":\"2026-01-01T00:00:00Z\""}, "glc"},
};

static const char *passes(const ksettle_object *before, const ksettle_object *after)
{
    return textf("%s%s%s", ksettle_filter_generation(before, after, NULL) ? "g" : "",
                 ksettle_filter_labels(before, after, NULL) ? "l" : "",
                 ksettle_filter_counts(before, after, NULL) ? "c" : "");
}

START_TEST(each_filter_passes_its_own_changes)
{
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        const ksettle_object *before = deployment(changes[i].before);
        const ksettle_object *after = deployment(changes[i].after);
        ck_assert_msg(strcmp(passes(before, after), changes[i].passes) == 0, "row %zu", i);
        ck_assert_str_eq(passes(NULL, after), "glc");
        ck_assert_str_eq(passes(before, NULL), "glc");
        ksettle_object_unref(before);
        ksettle_object_unref(after);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_filter_passes_its_own_changes);
}
