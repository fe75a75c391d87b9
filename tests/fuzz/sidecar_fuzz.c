/* Listening addresses, queries and the values of labels. Each line is a parameter. */
#include "base/macros.h"
#include "base/metrics.h"
#include "server/address.h"
#include "sidecar/query.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_address(const char *text)
{
    ksettle__address address;
    char once[KSETTLE__HOST_PORT_SIZE];
    char twice[KSETTLE__HOST_PORT_SIZE];
    if (!ksettle__address_parse(text, &address))
        return;
    ksettle__address_format(&address, once);
    if (!ksettle__address_parse(once, &address))
        abort();
    ksettle__address_format(&address, twice);
    if (strcmp(once, twice) != 0)
        abort();
}

/* It must be valid UTF-8 on one line, and only its last quote may end it. */
static void check_label(const char *text)
{
    ksettle__buffer out = {0};
    ksettle__metric_put(&out, "m", KSETTLE_LIST("l", text), 0);
    json_t *string = json_loadb(out.data + strlen("m{l="), out.size - strlen("m{l=} 0\n"),
                                JSON_DECODE_ANY, NULL);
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
