#include "base/error.h"
#include "base/file.h"
#include "base/macros.h"
#include "base/text.h"
#include "object/codec/packed.h"
#include "object/kinds/conditions.h"
#include "object/object.h"
#include "rules/judge.h"
#include "rules/rule.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Judging by a rule from a file. A test's outcome is ready, progressing or unknown. */

static void run_test(const ksettle__test *test, ksettle__test_subject *subject,
                     ksettle_verdict *outcome);

/*
 * One part with the `decisive` state settles the matter, and explains it. Failing that, an unknown
 * part makes the whole unknown; else the first part explains.
 */
static void run_parts(const ksettle__test *test, ksettle_state decisive,
                      ksettle__test_subject *subject, ksettle_verdict *outcome)
{
    run_test(&test->parts[0], subject, outcome);
    for (size_t i = 1; i < test->part_count && outcome->state != decisive; i++) {
        ksettle_verdict part = {0};
        run_test(&test->parts[i], subject, &part);
        if (part.state == decisive || part.state == KSETTLE_STATE_UNKNOWN)
            *outcome = part;
    }
}

static void run_test(const ksettle__test *test, ksettle__test_subject *subject,
                     ksettle_verdict *outcome)
{
    switch (test->type) {
    case KSETTLE__TEST_ALWAYS:
        ksettle_verdict_set(outcome, KSETTLE_STATE_READY, "Exists", "it exists");
        break;
    case KSETTLE__TEST_EXPRESSION:
        ksettle__expression_test(&test->expression, subject, outcome);
        break;
    case KSETTLE__TEST_ALL:
        run_parts(test, KSETTLE_STATE_PROGRESSING, subject, outcome);
        break;
    case KSETTLE__TEST_ANY:
        run_parts(test, KSETTLE_STATE_READY, subject, outcome);
        break;
    case KSETTLE__TEST_NOT:
        run_test(&test->parts[0], subject, outcome);
        if (outcome->state == KSETTLE_STATE_READY)
            outcome->state = KSETTLE_STATE_PROGRESSING;
        else if (outcome->state == KSETTLE_STATE_PROGRESSING)
            outcome->state = KSETTLE_STATE_READY;
        break;
    }
}

static const char *own_message(const ksettle__clauses *clauses, ksettle__test_subject *subject)
{
    for (size_t i = 0; i < clauses->message_path_count; i++) {
        const char *text = ksettle__packed_string(
            ksettle__path_select(clauses->message_paths[i], &subject->scope, NULL).first, "");
        if (*text)
            return text;
    }
    return "";
}

static void conclude(ksettle_verdict *verdict, ksettle_state state, const char *reason,
                     const char *finding, const char *words)
{
    if (!*words || state == KSETTLE_STATE_READY || strstr(finding, words))
        ksettle_verdict_set(verdict, state, reason, "%s", finding);
    else
        ksettle_verdict_set(verdict, state, reason, "%s (%s)", words, finding);
}

static void judge_subject(const ksettle__clauses *clauses, ksettle__test_subject *subject,
                          ksettle_verdict *verdict)
{
    static const struct {
        ksettle_state state;
        const char *reason;
    } endings[KSETTLE__CLAUSE_COUNT] = {
        [KSETTLE__CLAUSE_FAILED] = {KSETTLE_STATE_FAILED, "Failed"},
        [KSETTLE__CLAUSE_PAUSED] = {KSETTLE_STATE_PAUSED, "Paused"},
        [KSETTLE__CLAUSE_DEGRADED] = {KSETTLE_STATE_DEGRADED, "Degraded"},
        [KSETTLE__CLAUSE_READY] = {KSETTLE_STATE_READY, "Ready"},
    };
    ksettle_verdict outcome = {0};
    for (size_t i = 0; i < KSETTLE__CLAUSE_COUNT; i++) {
        if (!clauses->tests[i])
            continue;
        if (subject->is_behind && i == KSETTLE__CLAUSE_READY)
            return;
        run_test(clauses->tests[i], subject, &outcome);
        if (outcome.state == KSETTLE_STATE_UNKNOWN && !subject->is_behind) {
            *verdict = outcome;
            return;
        }
        if (outcome.state == KSETTLE_STATE_READY) {
            conclude(verdict, endings[i].state, endings[i].reason, outcome.message,
                     own_message(clauses, subject));
            return;
        }
    }
    conclude(verdict, KSETTLE_STATE_PROGRESSING, "NotReady", outcome.message,
             own_message(clauses, subject));
}

/*
 * Returns as ksettle_rules_judge() does. Where the status is behind, it changes the verdict only
 * if the spec or a current condition shows trouble or a pause.
 */
static int judge_clauses(const ksettle__clauses *clauses, const ksettle_object *object,
                         ksettle_verdict *verdict)
{
    ksettle__test_subject subject = ksettle__test_subject_of(object);
    subject.is_for_rule = true;
    if (ksettle__object_status_is_behind(object)) {
        const ksettle__test *degraded = clauses->tests[KSETTLE__CLAUSE_DEGRADED];
        ksettle_verdict outcome = {.state = KSETTLE_STATE_PROGRESSING};
        if (clauses->observes_on_success && degraded)
            run_test(degraded, &subject, &outcome);
        if (outcome.state == KSETTLE_STATE_READY)
            conclude(verdict, KSETTLE_STATE_DEGRADED, "Degraded", outcome.message,
                     own_message(clauses, &subject));
        subject.is_behind = true;
        subject.scope.old_status = ksettle__object_value(object, "status");
    }
    judge_subject(clauses, &subject, verdict);
    return ksettle__test_failure(&subject, verdict);
}

/* Sets of rules. */

/* The files in rules/. DOMAIN.yaml holds the rules for that group and the groups below it. */
static const struct shipped_file {
    const char *name;
    const unsigned char *data;
    size_t size;
} shipped_files[] = {
#include "shipped_rules.inc"
};

struct ksettle_rules {
    size_t references;
    ksettle__rule_list added;
    ksettle__rule_list shipped[KSETTLE__COUNT(shipped_files)]; /* each empty until it is needed */
};

int ksettle_rules_new(ksettle_rules **rules, ksettle_error **error)
{
    if (!(*rules = calloc(1, sizeof **rules)))
        return KSETTLE__NOMEM(error);
    (*rules)->references = 1;
    return 0;
}

ksettle_rules *ksettle__rules_ref(ksettle_rules *rules)
{
    if (rules)
        rules->references++;
    return rules;
}

void ksettle_rules_unref(ksettle_rules *rules)
{
    if (!rules || --rules->references)
        return;
    ksettle__arena_free(&rules->added.arena);
    for (size_t i = 0; i < KSETTLE__COUNT(shipped_files); i++)
        ksettle__arena_free(&rules->shipped[i].arena);
    free(rules);
}

static int refuse_size(const char *file_name, ksettle_error **error)
{
    return KSETTLE__FAIL(error, KSETTLE_ELIMIT, "%s: a rule file may have at most %d bytes",
                         file_name, KSETTLE__RULES_MAX_BYTES);
}

int ksettle__rules_add_text(ksettle_rules *rules, const void *data, size_t size,
                            const char *file_name, ksettle_error **error)
{
    if (size > KSETTLE__RULES_MAX_BYTES)
        return refuse_size(file_name, error);
    return ksettle__rule_file_parse(data, size, file_name, &rules->added, error);
}

int ksettle_rules_add_file(ksettle_rules *rules, const char *path, ksettle_error **error)
{
    ksettle__buffer data = {0};
    int failure = ksettle__file_read(path, KSETTLE__RULES_MAX_BYTES, &data);
    int rc;
    if (failure == ENOMEM)
        rc = KSETTLE__NOMEM(error);
    else if (failure == EFBIG)
        rc = refuse_size(path, error);
    else if (failure)
        rc = KSETTLE__FAIL(error, KSETTLE_EINVAL, "cannot read %s: %s", path, strerror(failure));
    else
        rc = ksettle__rules_add_text(rules, ksettle__buffer_text(&data), data.size, path, error);
    ksettle__buffer_free(&data);
    return rc;
}

int ksettle_rules_add_callback(ksettle_rules *rules, const ksettle_rule_opts *opts,
                               ksettle_error **error)
{
    ksettle_rule_opts rule;
    int rc = ksettle__options_read(&rule, sizeof rule, opts, error);
    if (rc)
        return rc;
    if (!rule.kind || !rule.judge)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "a rule needs a kind and a callback");
    if ((unsigned)rule.detail > KSETTLE_DETAIL_WHOLE)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "a rule has options unknown to this version");
    if (!rule.group)
        rule.group = "";
    if (rule.detail == KSETTLE_DETAIL_DEFAULT)
        rule.detail = KSETTLE_DETAIL_WHOLE;

    const char *expected = ksettle__rule_check_group(rule.group);
    if (expected || (expected = ksettle__rule_check_kind(rule.kind)))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the rule for \"%s\" in \"%s\": expected %s",
                             rule.kind, rule.group, expected);
    if (!ksettle__rule_list_add(&rules->added, &rule))
        return KSETTLE__NOMEM(error);
    return 0;
}

static bool file_covers(const struct shipped_file *file, const char *group)
{
    size_t size = strlen(file->name) - strlen(".yaml");
    return (strlen(group) == size && !memcmp(group, file->name, size)) ||
           ksettle__group_is_below(group, file->name, size);
}

/* `*rule` is NULL if the kind has none. Fails if a shipped file could not be parsed this time. */
static int find_rule(ksettle_rules *rules, const char *group, const char *kind,
                     const ksettle_rule_opts **rule)
{
    *rule = ksettle__rule_list_find(&rules->added, group, kind);
    for (size_t i = 0; !*rule && i < KSETTLE__COUNT(shipped_files); i++) {
        const struct shipped_file *file = &shipped_files[i];
        ksettle__rule_list *list = &rules->shipped[i];
        int rc;
        if (!file_covers(file, group))
            continue;
        if (!list->latest &&
            (rc = ksettle__rule_file_parse(file->data, file->size, file->name, list, NULL)))
            return rc;
        *rule = ksettle__rule_list_find(list, group, kind);
    }
    return 0;
}

bool ksettle__rules_were_added(const ksettle_rules *rules, const char *group, const char *kind)
{
    return ksettle__rule_list_find(&rules->added, group, kind) != NULL;
}

ksettle_detail ksettle_rules_detail(ksettle_rules *rules, const char *group, const char *kind)
{
    const ksettle_rule_opts *rule;
    group = ksettle__text_or(group, "");
    kind = ksettle__text_or(kind, "");
    if (find_rule(rules, group, kind, &rule))
        return KSETTLE_DETAIL_WHOLE;
    if (rule)
        return rule->detail;
    return ksettle__judge_detail(group, kind);
}

static int find_rule_for(ksettle_rules *rules, const ksettle_object *object,
                         const ksettle_rule_opts **rule)
{
    const char *api_version = ksettle_object_api_version(object);
    const char *slash = strchr(api_version, '/');
    char group[KSETTLE__RULES_MAX_NAME + 1] = "";
    if (slash)
        ksettle__text_format(group, sizeof group, "%.*s", (int)(slash - api_version), api_version);
    return find_rule(rules, group, ksettle_object_kind(object), rule);
}

bool ksettle__rules_cover(ksettle_rules *rules, const ksettle_object *object)
{
    const ksettle_rule_opts *rule;
    return find_rule_for(rules, object, &rule) || rule;
}

bool ksettle__rules_pod_image(ksettle_rules *rules, const ksettle_object *object, char *image,
                              size_t size)
{
    const ksettle_rule_opts *rule;
    if (find_rule_for(rules, object, &rule))
        return false;
    if (!rule || rule->judge)
        return true;
    const ksettle__clauses *clauses = rule->arg;
    if (!clauses->pod_image)
        return true;
    ksettle__test_subject subject = ksettle__test_subject_of(object);
    ksettle_verdict exempt = {.state = KSETTLE_STATE_PROGRESSING};
    if (clauses->pod_image_unless)
        run_test(clauses->pod_image_unless, &subject, &exempt);
    const char *found = ksettle__packed_string(
        ksettle__path_select(clauses->pod_image, &subject.scope, NULL).first, NULL);
    if (exempt.state != KSETTLE_STATE_READY && found)
        ksettle__text_format(image, size, "%s", found);
    return subject.scope.root && subject.failure != KSETTLE_ENOMEM;
}

/* Whether a rule from a file has anything to go by in a status that is behind. */
static bool may_show_trouble(const ksettle__clauses *clauses, const ksettle_object *object)
{
    const ksettle_condition *condition;
    for (size_t i = 0; (condition = ksettle_object_condition_at(object, i)); i++)
        if (ksettle__condition_is_current(object, condition))
            return true;
    return clauses->observes_on_success;
}

int ksettle_rules_judge(ksettle_rules *rules, const ksettle_object *object,
                        ksettle_verdict *verdict)
{
    ksettle_judge(object, verdict);
    if (!object || ksettle__object_problem(object) || verdict->state == KSETTLE_STATE_TERMINATING)
        return 0;

    const ksettle_rule_opts *rule;
    if (find_rule_for(rules, object, &rule)) {
        ksettle__verdict_out_of_memory(verdict);
        return KSETTLE_ENOMEM;
    }
    if (!rule)
        return 0;
    /* Flux moves status.observedGeneration only on success, but its conditions name what failed. */
    const bool is_behind = ksettle__status_is_behind(object, verdict);
    if ((is_behind && (rule->judge || !may_show_trouble(rule->arg, object))) ||
        ksettle__detail_is_lacking(object, rule->detail, verdict))
        return 0;
    if (!is_behind)
        *verdict = (ksettle_verdict){0};
    if (!rule->judge)
        return judge_clauses(rule->arg, object, verdict);
    ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "NoVerdict",
                        "the rule for this kind gave no verdict");
    rule->judge(object, verdict, rule->arg);
    return 0;
}
