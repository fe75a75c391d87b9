/*
 * Two checks on a link of the chain from a commit to a workload; see sources/parent.h.
 *
 * current: the link's status is about this release. If it is not, the kind's verdict is not asked.
 * applied: it has applied all of its children, and they are known.
 */
#include "base/text.h"
#include "gate/checks/check.h"
#include "gate/sources/parent.h"

/* A source is judged by its kind. The link that is built from it waits for it. */
static bool applies(const ksettle__subject *subject)
{
    return subject->link && subject->link->kind->role != KSETTLE__FETCHES;
}

/* The commit may be let pass for a paused child, but never for a target. */
static bool is_let_pass(const ksettle__subject *subject)
{
    return subject->link->trouble == KSETTLE_STATE_PAUSED &&
           subject->kind->settings->on_paused == KSETTLE_PAUSED_PASS &&
           !(subject->link->is_target && subject->kind->settings->commit);
}

static bool counts_for_readiness(const ksettle__subject *subject)
{
    const ksettle__gate_settings *settings = subject->kind->settings;
    return (settings->until_ready || settings->commit) && !is_let_pass(subject);
}

static void run_current(const ksettle__subject *subject, ksettle__judgement *judgement)
{
    const ksettle__link *link = subject->link;
    const ksettle__gate_settings *settings = subject->kind->settings;
    judgement->weaker[KSETTLE__CHECK_CURRENT] = link->weaker;
    if (link->state != KSETTLE__LINK_BEHIND || !counts_for_readiness(subject) ||
        ksettle_object_deletion_time(subject->object))
        return;
    ksettle_state state = link->trouble;
    if (state == KSETTLE_STATE_PAUSED && settings->on_paused == KSETTLE_PAUSED_FAIL)
        state = KSETTLE_STATE_FAILED;

    ksettle_verdict own = {0};
    if (state == KSETTLE_STATE_PROGRESSING)
        ksettle_rules_judge(settings->rules, subject->object, &own);
    if (own.state == KSETTLE_STATE_FAILED || own.state == KSETTLE_STATE_DEGRADED)
        ksettle_verdict_set(&judgement->verdict, state, "AwaitingRelease", "%s; until then: %s",
                            link->why, own.message);
    else
        ksettle_verdict_set(&judgement->verdict, state,
                            state == KSETTLE_STATE_PROGRESSING ? "AwaitingRelease"
                                                               : "ReleaseBlocked",
                            "%s", link->why);
}

static void run_applied(const ksettle__subject *subject, ksettle__judgement *judgement)
{
    const ksettle__link *link = subject->link;
    ksettle_verdict *verdict = &judgement->verdict;
    const bool passes_paused = judgement->own_state == KSETTLE_STATE_PAUSED &&
                               !(link->is_target && subject->kind->settings->commit);
    if (link->state != KSETTLE__LINK_CURRENT && counts_for_readiness(subject) && !passes_paused)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "AwaitingRelease", "%s", link->why);
    else if (!ksettle__text_empty(subject->children_why))
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "ChildrenUnknown", "%s",
                            subject->children_why);
    else
        return;
    if (judgement->own_state == KSETTLE_STATE_FAILED && !subject->kind->settings->expects_failure)
        ksettle_rules_judge(subject->kind->settings->rules, subject->object, verdict);
}

const ksettle__check ksettle__check_current = {"current", applies, run_current};
const ksettle__check ksettle__check_applied = {"applied", applies, run_applied};

void ksettle__explain_link(const ksettle__subject *subject, ksettle__judgement *judgement)
{
    const ksettle__link *link = subject->link;
    ksettle_verdict *verdict = &judgement->verdict;
    if (!link || link->kind->role == KSETTLE__DELIVERS || !*link->why ||
        judgement->unmet != KSETTLE__CHECK_ROLLED_OUT || subject->kind->settings->until.count)
        return;
    if (verdict->state == KSETTLE_STATE_PROGRESSING ||
        (verdict->state == KSETTLE_STATE_DEGRADED && link->state == KSETTLE__LINK_CURRENT))
        ksettle_verdict_set(verdict, verdict->state, verdict->reason, "%s", link->why);
}

void ksettle__weigh_chain(const ksettle__subject *subject, ksettle__judgement *judgement)
{
    const ksettle__link *link = subject->link;
    ksettle_verdict *verdict = &judgement->verdict;
    if (verdict->state != KSETTLE_STATE_FAILED && verdict->state != KSETTLE_STATE_DEGRADED)
        return;

    if (link && link->is_used) {
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, verdict->reason,
                            "it is not ready; see what is built from it");
    } else if (subject->above == KSETTLE__LINK_BEHIND) {
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "AwaitingRelease",
                            "before this release: %s", verdict->message);
    } else if ((subject->above == KSETTLE__LINK_APPLYING || subject->only_explains) &&
               !subject->overdue) {
        verdict->state = KSETTLE_STATE_DEGRADED;
    } else {
        return;
    }
    judgement->by_progress_deadline = false;
    if (verdict->state == KSETTLE_STATE_PROGRESSING)
        judgement->cause_at = 0;
}
