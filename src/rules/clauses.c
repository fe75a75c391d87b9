/* Judging by a rule from a file. A test's outcome is ready, progressing or unknown. */
#include "object/object.h"
#include "rules/rule.h"

#include "base/text.h"

#include <string.h>

static void run_test(const ksettle__test *test, ksettle__subject *subject,
                     ksettle_verdict *outcome);

/*
 * One part with the `decisive` state settles the matter, and explains it. Failing that, an unknown
 * part makes the whole unknown; else the first part explains.
 */
static void run_parts(const ksettle__test *test, ksettle_state decisive, ksettle__subject *subject,
                      ksettle_verdict *outcome)
{
    run_test(&test->parts[0], subject, outcome);
    for (size_t i = 1; i < test->part_count && outcome->state != decisive; i++) {
        ksettle_verdict part = {0};
        run_test(&test->parts[i], subject, &part);
        if (part.state == decisive || part.state == KSETTLE_STATE_UNKNOWN)
            *outcome = part;
    }
}

static void run_test(const ksettle__test *test, ksettle__subject *subject, ksettle_verdict *outcome)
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

static const char *own_words(const ksettle__clauses *clauses, ksettle__subject *subject)
{
    for (size_t i = 0; i < clauses->message_path_count; i++) {
        json_t *found =
            ksettle__path_select(clauses->message_paths[i], &subject->scope, NULL).first;
        if (!ksettle__text_empty(json_string_value(found)))
            return json_string_value(found);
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

static void judge_subject(const ksettle__clauses *clauses, ksettle__subject *subject,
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
                     own_words(clauses, subject));
            return;
        }
    }
    conclude(verdict, KSETTLE_STATE_PROGRESSING, "NotReady", outcome.message,
             own_words(clauses, subject));
}

int ksettle__clauses_judge(const ksettle__clauses *clauses, const ksettle_object *object,
                           ksettle_verdict *verdict)
{
    ksettle__subject subject;
    if (!ksettle__subject_open(&subject, object, clauses->detail, verdict))
        return KSETTLE_ENOMEM;
    if (ksettle__object_status_is_behind(object))
        ksettle__subject_drop_old_status(&subject);
    judge_subject(clauses, &subject, verdict);
    return ksettle__subject_close(&subject, verdict);
}

bool ksettle__clauses_pod_image(const ksettle__clauses *clauses, const ksettle_object *object,
                                char *image, size_t size)
{
    ksettle__subject subject;
    ksettle_verdict exempt = {.state = KSETTLE_STATE_PROGRESSING};
    if (!clauses->pod_image)
        return true;
    if (!ksettle__subject_open(&subject, object, clauses->detail, &exempt))
        return false;
    if (clauses->pod_image_unless)
        run_test(clauses->pod_image_unless, &subject, &exempt);
    const json_t *found = ksettle__path_select(clauses->pod_image, &subject.scope, NULL).first;
    if (exempt.state != KSETTLE_STATE_READY && json_is_string(found))
        ksettle__text_format(image, size, "%s", json_string_value(found));
    ksettle__subject_close(&subject, &exempt);
    return true;
}
