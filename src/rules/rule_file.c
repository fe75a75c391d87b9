#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"
#include "object/yaml/yaml.h"
#include "rules/rule.h"

#include <assert.h>
#include <string.h>
#include <strings.h>

#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz0123456789-"

/* Lists of rules, and which kinds a rule covers. */

const char *ksettle__rule_check_group(const char *group)
{
    const char *domain = group;
    if (ksettle__text_starts_with(group, "*.") && group[2])
        domain += 2;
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
    ksettle__rule *rule = ksettle__arena_zeroed(&list->arena, sizeof *rule);
    if (!rule)
        return false;
    assert(opts->group && opts->kind);
    rule->opts = *opts;
    rule->opts.group = ksettle__arena_copy(&list->arena, opts->group, strlen(opts->group));
    rule->opts.kind = ksettle__arena_copy(&list->arena, opts->kind, strlen(opts->kind));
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

/* Version 1 of the rule file. What it accepts must be accepted, with the same meaning, for good. */

typedef struct rule_reader {
    const ksettle__yaml *yaml;
    ksettle__rule_list *list;
    ksettle__clauses *clauses; /* of the rule being read */
    size_t parts;
    ksettle_error **error;
} rule_reader;

/* A value, with what it takes to find its line: true, false and null have none of their own. */
typedef struct entry {
    json_t *value;
    const json_t *map;
    const char *key;
} entry;

#define REFUSE_AS(code, in, at, ...)                                                               \
    KSETTLE__YAML_FAIL((in)->error, (in)->yaml, (at).map, (at).key, code, __VA_ARGS__)
#define REFUSE(in, at, ...) REFUSE_AS(KSETTLE_EINVAL, in, at, __VA_ARGS__)

static entry member(entry map, const char *key)
{
    return (entry){json_object_get(map.value, key), map.value, key};
}

/* Where one value or a list of them may stand, a lone value counts as a list of one. */
static size_t item_count(entry list)
{
    if (!json_is_array(list.value))
        return 1;
    return json_array_size(list.value);
}

static entry item(entry list, size_t index)
{
    if (!json_is_array(list.value))
        return list;
    json_t *value = json_array_get(list.value, index);
    if (json_is_boolean(value) || json_is_null(value))
        return (entry){value, list.map, list.key};
    return (entry){value, value, NULL};
}

static int check_keys(rule_reader *in, entry map, const char *const *known, const char *in_words)
{
    const char *key;
    json_t *value;
    json_object_foreach (map.value, key, value) {
        const char *nearest = NULL;
        size_t fewest = SIZE_MAX;
        for (const char *const *name = known; *name; name++) {
            size_t edits = ksettle__text_distance(key, *name);
            if (edits < fewest) {
                fewest = edits;
                nearest = *name;
            }
        }
        if (!nearest)
            return REFUSE(in, member(map, key), "unknown key \"%s\"; expected %s", key, in_words);
        if (strcmp(key, nearest) != 0)
            return REFUSE(in, member(map, key), "unknown key \"%s\"; did you mean \"%s\"?", key,
                          nearest);
        if (ksettle__yaml_repeated(in->yaml, map.value, key))
            return REFUSE(in, member(map, key), "\"%s\" is given twice", key);
    }
    return 0;
}

/* Aliases can make a small file stand for a huge one. */
static int count_parts(rule_reader *in, entry at, size_t count)
{
    if ((in->parts += count) > KSETTLE__RULES_MAX_PARTS)
        return REFUSE_AS(KSETTLE_ELIMIT, in, at, "more than %d tests, kinds and paths in one file",
                         KSETTLE__RULES_MAX_PARTS);
    return 0;
}

static void *allocate(rule_reader *in, size_t size)
{
    return ksettle__arena_zeroed(&in->list->arena, size);
}

/* NULL unless it is text, without a NUL that would hide its end. */
static const char *text_of(entry at)
{
    const char *text = json_string_value(at.value);
    if (!text || strlen(text) != json_string_length(at.value))
        return NULL;
    return text;
}

/* Passes on the failure of an expression or a path, with its file and line. Frees `cause`. */
static int relay(rule_reader *in, entry at, int code, ksettle_error *cause)
{
    if (code == KSETTLE_ENOMEM)
        ksettle__error_give(in->error, ksettle__error_nomem());
    else if (code)
        code = REFUSE_AS(code, in, at, "%s", ksettle_error_message(cause));
    ksettle_error_free(cause);
    return code;
}

static int read_expression(rule_reader *in, entry at, ksettle__test *test)
{
    /* A YAML block leaves a line break at the end. */
    const char *text = text_of(at);
    size_t size = strlen(text);
    while (size && strchr(" \n", text[size - 1]))
        size--;
    if (size <= KSETTLE__PARSER_MAX_BYTES && text[size] &&
        !(text = ksettle__arena_copy(&in->list->arena, text, size)))
        return KSETTLE__NOMEM(in->error);

    ksettle_error *cause = NULL;
    test->type = KSETTLE__TEST_EXPRESSION;
    int rc = ksettle__expression_parse_into(text, &in->list->arena, &test->expression, &cause);
    in->clauses->detail =
        KSETTLE__MAX(in->clauses->detail, ksettle__expression_detail(&test->expression));
    return relay(in, at, rc, cause);
}

static int read_test(rule_reader *in, entry at, unsigned depth, ksettle__test *test);

static int read_parts(rule_reader *in, entry parts, unsigned depth, ksettle__test *test)
{
    bool negation = test->type == KSETTLE__TEST_NOT;
    if (!negation && !json_array_size(parts.value))
        return REFUSE(in, parts, "\"%s\" takes a list of one or more tests", parts.key);
    test->part_count = 1;
    if (!negation)
        test->part_count = item_count(parts);
    int rc = count_parts(in, parts, test->part_count);
    if (!rc && !(test->parts = allocate(in, test->part_count * sizeof *test->parts)))
        return KSETTLE__NOMEM(in->error);
    if (!rc && negation)
        return read_test(in, parts, depth + 1, test->parts);
    for (size_t i = 0; !rc && i < test->part_count; i++)
        rc = read_test(in, item(parts, i), depth + 1, &test->parts[i]);
    return rc;
}

static int read_test(rule_reader *in, entry at, unsigned depth, ksettle__test *test)
{
    if (text_of(at))
        return read_expression(in, at, test);
    if (depth == KSETTLE__RULES_MAX_DEPTH)
        return REFUSE_AS(KSETTLE_ELIMIT, in, at, "tests are nested more than %d deep",
                         KSETTLE__RULES_MAX_DEPTH);
    int rc = check_keys(in, at, KSETTLE_LIST("all", "any", "not"),
                        "all, any or not, or an expression such as condition=Ready");
    if (rc)
        return rc;
    if (json_object_size(at.value) != 1)
        return REFUSE(in, at,
                      "expected an expression such as condition=Ready, or a map with just "
                      "one of all, any and not");

    const char *key = json_object_iter_key(json_object_iter(at.value));
    if (!strcmp(key, "all"))
        test->type = KSETTLE__TEST_ALL;
    else if (!strcmp(key, "any"))
        test->type = KSETTLE__TEST_ANY;
    else
        test->type = KSETTLE__TEST_NOT;
    return read_parts(in, member(at, key), depth, test);
}

static int read_clause(rule_reader *in, entry at, size_t clause)
{
    if (!at.value)
        return 0;
    int rc = count_parts(in, at, 1);
    if (rc)
        return rc;
    ksettle__test *test = in->clauses->tests[clause] = allocate(in, sizeof *test);
    if (!test)
        return KSETTLE__NOMEM(in->error);
    if (clause != KSETTLE__CLAUSE_READY || !json_is_true(at.value))
        return read_test(in, at, 0, test);
    test->type = KSETTLE__TEST_ALWAYS;
    return 0;
}

static int read_path(rule_reader *in, entry at, const char *usage, const ksettle__path_step **path)
{
    if (!text_of(at))
        return REFUSE(in, at, "%s", usage);
    ksettle_error *cause = NULL;
    const int rc = ksettle__path_parse(text_of(at), &in->list->arena, path, &cause);
    return relay(in, at, rc, cause);
}

static int read_message(rule_reader *in, entry paths)
{
    size_t count = item_count(paths);
    if (!paths.value || !count)
        return 0;
    ksettle__clauses *clauses = in->clauses;
    clauses->detail = KSETTLE_DETAIL_WHOLE;
    clauses->message_path_count = count;
    int rc = count_parts(in, paths, count);
    if (!rc && !(clauses->message_paths = allocate(in, count * sizeof *clauses->message_paths)))
        return KSETTLE__NOMEM(in->error);
    for (size_t i = 0; !rc && i < count; i++)
        rc = read_path(in, item(paths, i),
                       "\"message\" takes a path such as status.message, or a list of them",
                       &clauses->message_paths[i]);
    return rc;
}

static int read_pod_image(rule_reader *in, entry path, entry unless)
{
    ksettle__clauses *clauses = in->clauses;
    if (!path.value && unless.value)
        return REFUSE(in, unless, "\"podImageUnless\" needs \"podImage\"");
    if (!path.value)
        return 0;
    clauses->detail = KSETTLE_DETAIL_WHOLE;
    int rc = count_parts(in, path, 2);
    if (!rc)
        rc = read_path(in, path, "\"podImage\" takes a path such as spec.image",
                       &clauses->pod_image);
    if (rc || !unless.value)
        return rc;
    if (!(clauses->pod_image_unless = allocate(in, sizeof *clauses->pod_image_unless)))
        return KSETTLE__NOMEM(in->error);
    return read_test(in, unless, 0, clauses->pod_image_unless);
}

static int check_name(rule_reader *in, entry at, const char *(*check)(const char *))
{
    const char *name = text_of(at);
    if (!name || strlen(name) > KSETTLE__RULES_MAX_NAME)
        name = "?"; /* which no check accepts */
    const char *expected = check(name);
    if (expected)
        return REFUSE(in, at, "expected %s", expected);
    return 0;
}

static int add_kinds(rule_reader *in, entry group, entry kinds)
{
    if (!item_count(kinds))
        return REFUSE(in, kinds, "the list of kinds is empty");
    int rc = check_name(in, group, ksettle__rule_check_group);
    if (rc || (rc = count_parts(in, kinds, item_count(kinds))))
        return rc;
    for (size_t i = 0; i < item_count(kinds); i++) {
        if ((rc = check_name(in, item(kinds, i), ksettle__rule_check_kind)))
            return rc;
        ksettle_rule_opts rule = {.group = text_of(group),
                                  .kind = text_of(item(kinds, i)),
                                  .arg = in->clauses,
                                  .detail = in->clauses->detail};
        if (!ksettle__rule_list_add(in->list, &rule))
            return KSETTLE__NOMEM(in->error);
    }
    return 0;
}

static int read_rule(rule_reader *in, entry rule)
{
    /* The clauses come first, in their order. */
    static const char *const keys[] = {
        "failed",   "paused",         "degraded",          "ready", "group", "kind", "message",
        "podImage", "podImageUnless", "observesOnSuccess", NULL};
    static const char *const required[] = {"group", "kind", "ready"};
    int rc = check_keys(in, rule, keys, "group, kind, ready, degraded, paused, failed or message");
    for (size_t i = 0; !rc && i < KSETTLE__COUNT(required); i++)
        if (!member(rule, required[i]).value)
            rc = REFUSE(in, rule, "a rule needs \"%s\"", required[i]);
    if (rc)
        return rc;

    if (!(in->clauses = allocate(in, sizeof *in->clauses)))
        return KSETTLE__NOMEM(in->error);
    in->clauses->detail = KSETTLE_DETAIL_METADATA;
    for (size_t i = 0; i < KSETTLE__CLAUSE_COUNT; i++)
        if ((rc = read_clause(in, member(rule, keys[i]), i)))
            return rc;
    if ((rc = read_message(in, member(rule, "message"))) ||
        (rc = read_pod_image(in, member(rule, "podImage"), member(rule, "podImageUnless"))))
        return rc;
    const entry observes = member(rule, "observesOnSuccess");
    if (observes.value && !json_is_boolean(observes.value))
        return REFUSE(in, observes, "\"observesOnSuccess\" takes true or false");
    in->clauses->observes_on_success = json_is_true(observes.value);
    return add_kinds(in, member(rule, "group"), member(rule, "kind"));
}

static int read_document(rule_reader *in, entry document)
{
    /* The version comes first, as a later one explains any key that is unknown. */
    entry version = member(document, "version");
    const char *text = ksettle__text_or(text_of(version), "");
    if (version.value && json_number_value(version.value) != 1 &&
        ksettle__value_number(text, strlen(text)).real != 1)
        return REFUSE(in, version,
                      "ksettle %s reads only \"version: 1\"; a later version needs a "
                      "newer ksettle",
                      KSETTLE_VERSION);
    int rc = check_keys(in, document, KSETTLE_LIST("version", "rules"), "version or rules");
    if (rc)
        return rc;
    if (!version.value)
        return REFUSE(in, document, "a rule file needs \"version: 1\"");

    entry rules = member(document, "rules");
    if (!json_is_array(rules.value))
        return REFUSE(in, rules, "expected \"rules\" with a list of rules");
    for (size_t i = 0; !rc && i < item_count(rules); i++)
        rc = read_rule(in, item(rules, i));
    return rc;
}

int ksettle__rule_file_parse(const void *data, size_t size, const char *file_name,
                             ksettle__rule_list *list, ksettle_error **error)
{
    ksettle__yaml *yaml;
    int rc = ksettle__yaml_parse(data, size, file_name, &yaml, error);
    if (rc)
        return rc;

    const ksettle__rule *before = list->latest;
    rule_reader in = {.yaml = yaml, .list = list, .error = error};
    json_t *all = ksettle__yaml_documents(yaml);
    entry documents = {all, all, NULL};
    if (!item_count(documents))
        rc = KSETTLE__FAIL(error, KSETTLE_EINVAL, "%s:1: the rule file is empty", file_name);
    for (size_t i = 0; !rc && i < item_count(documents); i++)
        rc = read_document(&in, item(documents, i));
    ksettle__yaml_free(yaml);
    if (rc)
        list->latest = before;
    return rc;
}
