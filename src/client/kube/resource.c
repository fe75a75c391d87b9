#include "client/kube/resource.h"

#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

int ksettle__resource_check_spelling(const char *spelling, ksettle_error **error)
{
    if (ksettle__text_empty(spelling))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "no resource is named");
    for (const char *at = spelling; *at; at++) {
        if (!isalnum((unsigned char)*at) && (at == spelling || !strchr(".-", *at)))
            return KSETTLE__FAIL(error, KSETTLE_EINVAL, "\"%s\" is not a resource name", spelling);
    }
    return 0;
}

static bool has_word(const char *words, const char *word, size_t size)
{
    while (*words) {
        const size_t length = strcspn(words, " ");
        if (length == size && strncasecmp(words, word, size) == 0)
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

/* `qualifier` is "", ".GROUP" or ".VERSION.GROUP". */
static bool is_qualified_by(const ksettle_resource *resource, const char *qualifier)
{
    if (!*qualifier++ || strcasecmp(qualifier, resource->group) == 0)
        return true;
    const size_t size = strcspn(qualifier, ".");
    const char *group = qualifier + size + (qualifier[size] == '.');
    return has_word(resource->version, qualifier, size) && strcasecmp(group, resource->group) == 0;
}

static bool is_word(const char *known, const char *word, size_t size)
{
    return strncasecmp(known, word, size) == 0 && known[size] == '\0';
}

bool ksettle__resource_matches(const ksettle_resource *resource, const char *spelling,
                               bool by_alias)
{
    const size_t size = strcspn(spelling, ".");
    return (is_word(resource->plural, spelling, size) || is_word(resource->kind, spelling, size) ||
            (by_alias && has_word(resource->aliases, spelling, size))) &&
           is_qualified_by(resource, spelling + size);
}

bool ksettle__resource_names_version(const ksettle_resource *resource, const char *spelling)
{
    const char *dot = strchr(spelling, '.');
    return dot && strcasecmp(dot + 1, resource->group) != 0;
}

bool ksettle__spelling_names_group(const char *spelling, const char *groups)
{
    const char *dot = strchr(spelling, '.');
    for (int tries = 0; dot && dot[1] && tries < 2; tries++, dot = strchr(dot + 1, '.')) {
        if (has_word(groups, dot + 1, strlen(dot + 1)))
            return true;
    }
    return false;
}

size_t ksettle__resource_distance(const ksettle_resource *resource, const char *spelling)
{
    char typed[128] = "";
    char alias[64] = "";
    memcpy(typed, spelling, KSETTLE__MIN(strcspn(spelling, "."), sizeof typed - 1));
    memcpy(alias, resource->aliases,
           KSETTLE__MIN(strcspn(resource->aliases, " "), sizeof alias - 1));
    const size_t from_plural = ksettle__text_distance(typed, resource->plural);
    const size_t from_kind = ksettle__text_distance(typed, resource->kind);
    /* Any two letters are one slip from some two-letter name. */
    const size_t from_alias = strlen(alias) > 2 ? ksettle__text_distance(typed, alias) : SIZE_MAX;
    return KSETTLE__MIN(KSETTLE__MIN(from_plural, from_kind), from_alias);
}

const char *ksettle_resource_group(const ksettle_resource *resource)
{
    return resource->group;
}

const char *ksettle_resource_api_version(const ksettle_resource *resource)
{
    return resource->api_version;
}

const char *ksettle_resource_kind(const ksettle_resource *resource)
{
    return resource->kind;
}

const char *ksettle_resource_plural(const ksettle_resource *resource)
{
    return resource->plural;
}

bool ksettle_resource_namespaced(const ksettle_resource *resource)
{
    return resource->namespaced;
}

const char *ksettle_resource_name(const ksettle_resource *resource)
{
    return resource->name;
}
