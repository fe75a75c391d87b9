#include "gate/engine/pattern.h"

#include "base/text.h"
#include "client/kube/catalog.h"
#include "gate/engine/context.h"

#include <string.h>
#include <strings.h>

void ksettle__pattern_read(ksettle__pattern *pattern, const char *text)
{
    ksettle__text_format(pattern->kind, sizeof pattern->kind, "%s", text);
    char *first = strchr(pattern->kind, '/');
    char *last = strrchr(pattern->kind, '/');
    pattern->ns = first != last ? first + 1 : NULL;
    pattern->name = last ? last + 1 : NULL;
    pattern->last_kind = NULL;
    if (first && last)
        *first = *last = '\0';
}

static const ksettle_resource *find_resource(const ksettle__context *context, const char *spelling)
{
    static const ksettle__catalog built_in;
    if (context->find_resource)
        return context->find_resource(context, spelling);
    return ksettle__catalog_find(&built_in, spelling);
}

/* "service" is the built-in kind, and no other of that name. */
static bool is_spelt(const ksettle__target_kind *kind, const char *spelling)
{
    const ksettle_resource *wanted = find_resource(kind->context, spelling);
    const ksettle_resource *own = find_resource(kind->context, kind->unversioned);
    if (wanted && (own || *kind->api_version))
        return strcmp(wanted->kind, own ? own->kind : kind->name) == 0 &&
               strcmp(wanted->group, own ? own->group : kind->group) == 0;
    return strcasecmp(spelling, kind->name) == 0 || strcasecmp(spelling, kind->spelling) == 0 ||
           strcasecmp(spelling, kind->unversioned) == 0 ||
           (kind->plural && strcasecmp(spelling, kind->plural) == 0);
}

bool ksettle__pattern_matches(ksettle__pattern *pattern, const ksettle__target_kind *kind,
                              const char *ns, const char *name)
{
    if ((pattern->name && (!name || strcmp(pattern->name, name) != 0)) ||
        (pattern->ns && strcmp(pattern->ns, ns) != 0))
        return false;
    if (pattern->last_kind != kind || !kind->resolved) {
        pattern->last_kind = kind->resolved ? kind : NULL;
        pattern->last_matched = is_spelt(kind, pattern->kind);
    }
    return pattern->last_matched;
}
