#include "client/kube/url.h"

#include "base/error.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

int ksettle__url_check_segment(const char *what, const char *name, ksettle_error **error)
{
    if (ksettle__text_empty(name))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the %s is missing", what);
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || strpbrk(name, "/%"))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "\"%s\" is not a valid %s", name, what);
    return 0;
}

static void append_escaped(ksettle__buffer *url, const char *text)
{
    static const char unreserved[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~";
    while (*text) {
        const size_t plain = strspn(text, unreserved);
        ksettle__buffer_append(url, text, plain);
        text += plain;
        if (*text)
            ksettle__buffer_printf(url, "%%%02X", (unsigned char)*text++);
    }
}

void ksettle__url_collection(ksettle__buffer *url, const ksettle_resource *resource, const char *ns)
{
    ksettle__buffer_printf(url, "/%s/%s", *resource->group ? "apis" : "api", resource->api_version);
    if (resource->namespaced && !ksettle__text_empty(ns) &&
        strcmp(ns, KSETTLE_ALL_NAMESPACES) != 0) {
        ksettle__url_segment(url, "namespaces");
        ksettle__url_segment(url, ns);
    }
    ksettle__url_segment(url, resource->plural);
}

void ksettle__url_segment(ksettle__buffer *url, const char *name)
{
    if (ksettle__text_empty(name))
        return;
    ksettle__buffer_putc(url, '/');
    append_escaped(url, name);
}

void ksettle__url_param(ksettle__buffer *url, const char *key, const char *value)
{
    if (ksettle__text_empty(value))
        return;
    ksettle__buffer_putc(url, strchr(ksettle__buffer_text(url), '?') ? '&' : '?');
    append_escaped(url, key);
    ksettle__buffer_putc(url, '=');
    append_escaped(url, value);
}

void ksettle__url_param_number(ksettle__buffer *url, const char *key, uint32_t value)
{
    char digits[sizeof "4294967295"];
    ksettle__text_format(digits, sizeof digits, "%" PRIu32, value);
    ksettle__url_param(url, key, digits);
}
