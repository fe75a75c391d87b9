/* Listening addresses, queries and the values of labels. Each line is a parameter. */
#include "sidecar/address.h"
#include "sidecar/metrics.h"
#include "sidecar/query.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_address(const char *text)
{
    sidecar_address address;
    char once[SIDECAR_ADDRESS_SIZE];
    char twice[SIDECAR_ADDRESS_SIZE];
    if (!sidecar_address_parse(text, &address))
        return;
    sidecar_address_format(&address, once);
    if (!sidecar_address_parse(once, &address))
        abort();
    sidecar_address_format(&address, twice);
    if (strcmp(once, twice) != 0)
        abort();
}

/* It must be valid UTF-8 on one line, and only its last quote may end it. */
static void check_label(const char *text)
{
    ksettle__buffer out = {0};
    sidecar_put_label(&out, "", text, strlen(text));
    json_t *string = json_loads(ksettle__buffer_text(&out) + strlen("="), JSON_DECODE_ANY, NULL);
    if (!json_is_string(string))
        abort();
    json_decref(string);
    ksettle__buffer_free(&out);
}

static void check_query(char *text)
{
    const char *parameters[4] = {0};
    char *rest = NULL;
    for (size_t i = 0; i + 1 < KSETTLE__COUNT(parameters); i++)
        parameters[i] = strtok_r(i ? NULL : text, "\n", &rest);
    sidecar_query query;
    if (sidecar_query_parse(parameters, true, &query, NULL) == 0 && query.target && !*query.target)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    if (!text)
        return 0;
    check_address(text);
    check_label(text);
    check_query(text);
    free(text);
    return 0;
}
