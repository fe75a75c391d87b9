#include "rules/judge.h"

#include <ksettle/rules.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char sample[] =
    "{\"apiVersion\":\"a/v1\",\"kind\":\"A\",\"metadata\":{\"name\":\"a\",\"generation\":2},"
    "\"a\":[1,-2.5,\"3\",null,true,[{\"a\":\"2026-01-01T00:00:00Z\"}]],\"spec\":{\"replicas\":0},"
    "\"status\":{\"conditions\":[{\"type\":\"A\",\"status\":\"True\"},"
    "{\"type\":\"B\",\"status\":\"False\",\"observedGeneration\":1}]}}";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const ksettle_object *object;
    if (!object && ksettle_object_parse(sample, strlen(sample), &object, NULL))
        abort();

    char *text = strndup((const char *)data, size);
    ksettle__expression *expression;
    ksettle_error *error = NULL;
    int rc = ksettle__expression_parse(text, &expression, &error);
    free(text);
    if ((rc != 0) != (error != NULL))
        abort();
    if (!rc) {
        ksettle_verdict verdict;
        ksettle__expression_judge(expression, object, &verdict);
        if (!*verdict.message)
            abort();
    }
    ksettle__expression_free(expression);
    ksettle_error_free(error);
    return 0;
}
