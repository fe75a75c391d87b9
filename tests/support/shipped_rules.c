#include "support/shipped_rules.h"

#include <ksettle/rules.h>

static ksettle_rules *rules;
static const char *subject_version;
static const char *const *subject_kinds;

void shipped_set_up(void)
{
    ck_assert_int_eq(ksettle_rules_new(&rules, NULL), 0);
}

void shipped_tear_down(void)
{
    ksettle_rules_unref(rules);
}

void shipped_about(const char *api_version, const char *const *kinds)
{
    subject_version = api_version;
    subject_kinds = kinds;
}

void shipped_check(int line, ksettle_state state, const char *fields, const char *message)
{
    for (const char *const *kind = subject_kinds; *kind; kind++) {
        ksettle_verdict verdict;
        ksettle_rules_judge(rules, sketch(textf("%s %s", subject_version, *kind), fields),
                            &verdict);
        ck_assert_msg(verdict.state == state && strstr(verdict.message, message),
                      "line %d: %s is %s: %s", line, *kind, ksettle_state_name(verdict.state),
                      verdict.message);
    }
}

void follows_condition(const char *type)
{
    const char *status = textf("status: {conditions: [{type: %s, status: ", type);
    progressing("");
    progressing(textf("%s'Unknown'}]}", status));
    progressing(textf("%s'True', observedGeneration: 1}]}", status));
    ready(textf("%s'True', observedGeneration: 2}]}", status));
    degraded_saying("why", textf("%s'False', reason: Error, message: why}]}", status));
}
