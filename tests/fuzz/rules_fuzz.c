#include "rules/judge.h"

#include <ksettle/rules.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char sample[] =
    "{\"apiVersion\":\"example.com/v1\",\"kind\":\"Widget\",\"metadata\":{\"name\":\"a\"},"
    "\"spec\":{\"size\":1},\"status\":{\"size\":1,\"error\":\"e\",\"parts\":[{\"ok\":false}],"
    "\"conditions\":[{\"type\":\"Ready\",\"status\":\"True\"}]}}";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const ksettle_object *object;
    ksettle_rules *rules;
    if ((!object && ksettle_object_parse(sample, strlen(sample), &object, NULL)) ||
        ksettle_rules_new(&rules, NULL))
        abort();

    ksettle_error *error = NULL;
    if (ksettle__rules_add_text(rules, data, size, "f.yaml", &error) &&
        !strstr(ksettle_error_message(error), "f.yaml:"))
        abort();
    ksettle_verdict verdict;
    ksettle_rules_judge(rules, object, &verdict);
    ksettle_error_free(error);
    ksettle_rules_unref(rules);
    return 0;
}
