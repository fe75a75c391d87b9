#include "rules/rule.h"

#include "base/text.h"

#include <string.h>
#include <strings.h>

#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz0123456789-"

const char *ksettle__rule_check_group(const char *group)
{
    const char *domain = ksettle__text_starts_with(group, "*.") && group[2] ? group + 2 : group;
    if (!domain[strspn(domain, LOWER_CASE ".")] && *domain != '.')
        return NULL;
    return "a group in lower case and without a version, such as example.com or *.example.com";
}

const char *ksettle__rule_check_kind(const char *kind)
{
    const char *name = kind + (*kind == '*');
    if (*kind && !name[strspn(name, LOWER_CASE "ABCDEFGHIJKLMNOPQRSTUVWXYZ")])
        return NULL;
    return "a kind such as Widget, *Template or *";
}

bool ksettle__rule_list_add(ksettle__rule_list *list, const ksettle_rule_opts *opts)
{
    ksettle__rule *rule = ksettle__region_alloc(&list->region, sizeof *rule);
    if (!rule)
        return false;
    rule->opts = *opts;
    rule->opts.group = ksettle__region_text(&list->region, opts->group, strlen(opts->group));
    rule->opts.kind = ksettle__region_text(&list->region, opts->kind, strlen(opts->kind));
    if (!rule->opts.group || !rule->opts.kind)
        return false;
    rule->earlier = list->latest;
    list->latest = rule;
    return true;
}

bool ksettle__group_is_below(const char *group, const char *domain, size_t size)
{
    size_t group_size = strlen(group);
    return group_size > size && group[group_size - size - 1] == '.' &&
           !memcmp(group + group_size - size, domain, size);
}

static bool kind_matches(const char *pattern, const char *kind)
{
    if (*pattern != '*')
        return strcasecmp(pattern, kind) == 0;
    const size_t ending = strlen(pattern + 1);
    return ending <= strlen(kind) && strcasecmp(pattern + 1, kind + strlen(kind) - ending) == 0;
}

static bool covers(const ksettle_rule_opts *rule, const char *group, const char *kind)
{
    if (!kind_matches(rule->kind, kind))
        return false;
    if (*rule->group == '*')
        return ksettle__group_is_below(group, rule->group + 2, strlen(rule->group + 2));
    return !strcmp(rule->group, group);
}

const ksettle_rule_opts *ksettle__rule_list_find(const ksettle__rule_list *list, const char *group,
                                                 const char *kind)
{
    for (const ksettle__rule *rule = list->latest; rule; rule = rule->earlier)
        if (covers(&rule->opts, group, kind))
            return &rule->opts;
    return NULL;
}

void ksettle__rule_list_free(ksettle__rule_list *list)
{
    ksettle__region_free(&list->region);
    list->latest = NULL;
}
