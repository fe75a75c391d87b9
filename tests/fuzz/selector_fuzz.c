/* Selectors and resource names, as users type them. */
#include "client/kube/catalog.h"
#include "client/kube/selector.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *lookup(const void *subject, const char *key)
{
    return strlen(key) % 2 ? subject : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    if (!text)
        return 0;
    if ((ksettle__labels_match(text, lookup, "10") && ksettle__labels_check(text, NULL)) ||
        (ksettle__fields_match(text, lookup, "10") && ksettle__fields_check(text, NULL)))
        abort();
    const ksettle__catalog builtins = {0};
    if (!ksettle__resource_check_spelling(text, NULL) && !ksettle__catalog_find(&builtins, text))
        ksettle_error_free(ksettle__catalog_miss(&builtins, text));
    free(text);
    return 0;
}
