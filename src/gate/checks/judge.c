/* Makes one verdict of the checks, the causes and --fail-on. */
#include "rules/judge.h"
#include "base/time.h"
#include "gate/checks/check.h"

#include <assert.h>
#include <string.h>

const ksettle__check *const ksettle__checks[KSETTLE__CHECK_COUNT] = {
    [KSETTLE__CHECK_EXISTS] = &ksettle__check_exists,
    [KSETTLE__CHECK_RELEASE] = &ksettle__check_release,
    [KSETTLE__CHECK_CURRENT] = &ksettle__check_current,
    [KSETTLE__CHECK_DELETED] = &ksettle__check_deleted,
    [KSETTLE__CHECK_ROLLED_OUT] = &ksettle__check_rolled_out,
    [KSETTLE__CHECK_OBSERVED] = &ksettle__check_observed,
    [KSETTLE__CHECK_APPLIED] = &ksettle__check_applied,
    [KSETTLE__CHECK_DRAINED] = &ksettle__check_drained,
    [KSETTLE__CHECK_SERVING] = &ksettle__check_serving,
    [KSETTLE__CHECK_STAYS_UP] = &ksettle__check_stays_up,
};

/* Causes can make a verdict worse, and never better. */
static void weigh_causes(const ksettle__subject *subject, ksettle__judgement *judgement)
{
    const ksettle__pod_report *report = ksettle__subject_report(subject);
    ksettle_verdict *verdict = &judgement->verdict;
    const ksettle_cause *cause = NULL;
    if (report && report->causes.count && judgement->unmet != KSETTLE__CHECK_CURRENT &&
        (verdict->state == KSETTLE_STATE_PROGRESSING || verdict->state == KSETTLE_STATE_UNKNOWN ||
         (verdict->state == KSETTLE_STATE_PAUSED && subject->link)))
        cause = &((const ksettle__cause *)report->causes.items[0])->shown;
    if (cause && cause->harmful)
        ksettle_verdict_set(verdict, KSETTLE_STATE_DEGRADED, cause->reason, "%s", verdict->message);

    if (subject->overdue && verdict->state == KSETTLE_STATE_DEGRADED && report &&
        report->hopeless_ms) {
        ksettle_verdict_set(verdict, KSETTLE_STATE_FAILED, verdict->reason,
                            "only a new release can mend it: %s", verdict->message);
    } else if (subject->overdue && verdict->state == KSETTLE_STATE_DEGRADED) {
        char duration[KSETTLE__DURATION_SIZE];
        ksettle__duration_format(duration, subject->kind->settings->fail_after_ms);
        ksettle_verdict_set(verdict, KSETTLE_STATE_FAILED, verdict->reason, "degraded for %s: %s",
                            duration, verdict->message);
    }
    if (!cause || !cause->harmful)
        return;
    judgement->cause_at = strlen(verdict->message);
    if (cause->pods[0])
        ksettle_verdict_set(verdict, verdict->state, verdict->reason, "%s; pod %s: %s",
                            verdict->message, cause->pods[0], cause->message);
    else
        ksettle_verdict_set(verdict, verdict->state, verdict->reason, "%s; %s", verdict->message,
                            cause->message);
}

/* An expression that cannot be decided keeps the item from passing. */
static void weigh_fail_on(const ksettle__subject *subject, ksettle__judgement *judgement)
{
    const ksettle__vector *expressions = &subject->kind->settings->fail_on;
    ksettle_verdict *verdict = &judgement->verdict;
    for (size_t i = 0; i < expressions->count; i++) {
        const char *text = ksettle__expression_text(expressions->items[i]);
        ksettle_verdict test;
        const int rc = ksettle__expression_judge(expressions->items[i], subject->object, &test);
        if (rc == KSETTLE_ENOMEM) {
            judgement->error = rc;
            return;
        }
        if (test.state == KSETTLE_STATE_READY) {
            ksettle_verdict_set(verdict, KSETTLE_STATE_FAILED, "FailOn", "fails on %s: %s", text,
                                test.message);
            judgement->by_progress_deadline = false;
            judgement->cause_at = 0;
            return;
        }
        if (test.state != KSETTLE_STATE_UNKNOWN || judgement->error ||
            verdict->state == KSETTLE_STATE_FAILED)
            continue;
        if (rc || judgement->too_soon || verdict->state == KSETTLE_STATE_READY)
            ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, test.reason,
                                "cannot rule out %s: %s", text, test.message);
        judgement->error = rc;
    }
}

static void weigh_trouble(const ksettle__subject *subject, ksettle__judgement *judgement)
{
    ksettle_verdict *verdict = &judgement->verdict;
    ksettle__explain_link(subject, judgement);
    if (!judgement->too_soon && !judgement->error)
        weigh_causes(subject, judgement);
    if (judgement->unmet != KSETTLE__CHECK_CURRENT)
        weigh_fail_on(subject, judgement);
    ksettle__weigh_chain(subject, judgement);
    judgement->too_soon &= verdict->state == KSETTLE_STATE_PROGRESSING;
    if (judgement->error == KSETTLE_ELIMIT && verdict->state != KSETTLE_STATE_UNKNOWN)
        judgement->error = 0;
    if (verdict->state == KSETTLE_STATE_UNKNOWN)
        judgement->cause_at = 0;
}

void ksettle__judge_subject(const ksettle__subject *subject, uint64_t now_ms,
                            ksettle__judgement *judgement)
{
    ksettle_verdict *verdict = &judgement->verdict;
    const bool has_object = ksettle__subject_object(subject) != NULL;
    *judgement = (ksettle__judgement){.now_ms = now_ms, .again_ms = KSETTLE__NO_TIME};

    for (; judgement->unmet < KSETTLE__CHECK_COUNT; judgement->unmet++) {
        const ksettle__check *check = ksettle__checks[judgement->unmet];
        if ((has_object || judgement->unmet == KSETTLE__CHECK_EXISTS) && check->applies(subject))
            check->run(subject, judgement);
        if (verdict->state != KSETTLE_STATE_READY || judgement->error)
            break;
    }
    /* Trouble counts only in an object that is there, and is of this release. */
    if (has_object && judgement->unmet > KSETTLE__CHECK_RELEASE &&
        judgement->error != KSETTLE_ENOMEM)
        weigh_trouble(subject, judgement);

    if (judgement->error == KSETTLE_ENOMEM) {
        ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "OutOfMemory", "out of memory");
        judgement->too_soon = false;
    }
    /* A user's rule may have made a state up. */
    if ((unsigned)verdict->state > KSETTLE_STATE_MISSING)
        verdict->state = KSETTLE_STATE_UNKNOWN;
    assert(verdict->state != KSETTLE_STATE_READY || judgement->unmet == KSETTLE__CHECK_COUNT);
    assert(judgement->again_ms > now_ms);
}
