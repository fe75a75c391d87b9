#include "gate/engine/verdict.h"

#include "base/duration.h"
#include "base/text.h"
#include "gate/brief.h"
#include "gate/engine/deletion.h"
#include "gate/engine/pin.h"
#include "object/object.h"
#include "rules/judge.h"

#include <inttypes.h>
#include <string.h>

static void apply_causes(const ksettle_item *item, bool brief, ksettle_verdict *verdict)
{
    const ksettle__pod_report *report = ksettle__item_report(item);
    const bool undecided =
        verdict->state == KSETTLE_STATE_PROGRESSING || verdict->state == KSETTLE_STATE_UNKNOWN;
    if (!undecided || !report || !report->causes.count)
        return;
    const ksettle__cause *cause = report->causes.items[0];
    if (!cause->shown.harmful)
        return;
    if (brief) {
        ksettle_verdict_set(verdict, KSETTLE_STATE_DEGRADED, cause->reason, "%s", verdict->message);
        return;
    }
    ksettle_verdict_set(verdict, KSETTLE_STATE_DEGRADED, cause->reason, "%s; %s%s%s%s",
                        verdict->message, cause->pods[0] ? "pod " : "",
                        cause->pods[0] ? cause->pods[0] : "", cause->pods[0] ? ": " : "",
                        cause->message);
}

static void apply_fail_on(const ksettle_item *item, ksettle__judgement *judgement,
                          ksettle_verdict *verdict)
{
    const ksettle__vector *expressions = &ksettle__settings_of(item)->fail_on;
    for (size_t i = 0; i < expressions->count; i++) {
        ksettle_verdict test;
        const int rc = ksettle__expression_judge(expressions->items[i], item->object, &test);
        if (rc == KSETTLE_ENOMEM) {
            judgement->out_of_memory = true;
            return;
        }
        const char *text = ksettle__expression_text(expressions->items[i]);
        if (test.state == KSETTLE_STATE_READY) {
            ksettle_verdict_set(verdict, KSETTLE_STATE_FAILED, "FailOn", "fails on %s: %s", text,
                                test.message);
            break;
        }
        const bool too_long = rc == KSETTLE_ELIMIT && verdict->state != KSETTLE_STATE_FAILED;
        const bool would_pass = judgement->held || verdict->state == KSETTLE_STATE_READY;
        if (!judgement->too_long && test.state == KSETTLE_STATE_UNKNOWN && (would_pass || too_long))
            ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, test.reason,
                                "cannot rule out %s: %s", text, test.message);
        judgement->too_long |= too_long;
    }
}

static void judge_absent(const ksettle_item *item, ksettle_verdict *verdict)
{
    const bool wanted = ksettle__settings_of(item)->until_deleted;
    if (!item->looked_for)
        ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "NotListed", "not looked for yet");
    else if (item->kind->absent && !(wanted && item->kind->removable))
        ksettle_verdict_set(verdict, KSETTLE_STATE_MISSING, "KindNotServed",
                            "the cluster does not serve its kind");
    else
        ksettle_verdict_set(verdict, wanted ? KSETTLE_STATE_READY : KSETTLE_STATE_MISSING,
                            item->gone ? "Deleted" : "NotFound",
                            item->gone ? "was deleted" : "does not exist");
}

static ksettle__judgement judge_present(const ksettle_item *item, bool brief,
                                        ksettle_verdict *verdict)
{
    const ksettle__gate_settings *settings = ksettle__settings_of(item);
    ksettle__judgement judgement = {0};
    if (settings->until_deleted)
        ksettle__judge_undeleted(item->object, verdict);
    else
        judgement = ksettle__judge_goals(item, verdict);
    if (!judgement.held && !judgement.too_long)
        apply_causes(item, brief, verdict);
    if (item->overdue && verdict->state == KSETTLE_STATE_DEGRADED) {
        char duration[KSETTLE__DURATION_SIZE];
        ksettle_verdict_set(verdict, KSETTLE_STATE_FAILED, verdict->reason, "degraded for %s: %s",
                            ksettle__duration_format(duration, settings->fail_after_ms),
                            verdict->message);
    }
    apply_fail_on(item, &judgement, verdict);
    judgement.too_long &= verdict->state == KSETTLE_STATE_UNKNOWN;
    judgement.held &= verdict->state == KSETTLE_STATE_PROGRESSING;
    return judgement;
}

static ksettle__judgement judge(const ksettle_item *item, bool brief, ksettle_verdict *verdict)
{
    const ksettle_object *object = ksettle__item_subject(item);
    ksettle__judgement judgement = {0};
    verdict->warning[0] = '\0';
    if (!object)
        judge_absent(item, verdict);
    else if (ksettle__object_problem(object))
        ksettle_judge(object, verdict);
    else if (ksettle__item_behind_manifest(item))
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "BehindManifest",
                            "generation %" PRId64 " is older than the manifest's %" PRId64,
                            ksettle_object_generation(object), item->target->generation);
    else if (item->awaiting || item->superseded)
        judgement.out_of_memory = !ksettle__judge_release(item, verdict);
    else
        judgement = judge_present(item, brief, verdict);
    if (!judgement.out_of_memory)
        return judgement;
    ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "OutOfMemory", "out of memory");
    return (ksettle__judgement){.out_of_memory = true};
}

ksettle__judgement ksettle__item_judge(const ksettle_item *item, ksettle_verdict *verdict)
{
    return judge(item, false, verdict);
}

void ksettle__item_brief_verdict(const ksettle_item *item, ksettle_verdict *verdict)
{
    judge(item, true, verdict);
}

void ksettle_item_verdict(const ksettle_item *item, ksettle_verdict *verdict)
{
    ksettle__item_judge(item, verdict);
}
