/*
 * The verdict on a custom resource that has no rule. A summary condition such as Ready is believed,
 * unless something else that speaks for the whole object is worse. Without one, lesser evidence
 * will do: a phase, a condition such as Synced, or full counts. Then any doubt about a part counts.
 */
#include "base/macros.h"
#include "object/kinds/conditions.h"
#include "object/kinds/custom.h"
#include "object/kinds/words.h"

#include <string.h>

static const char *const summaries[] = {"Ready", "Available", "Healthy", "Succeeded", "Complete"};

typedef struct trial {
    const ksettle_object *object;
    const ksettle__custom_body *body;
    ksettle__words kind;
    bool is_behind; /* only conditions that name the present generation count */
    ksettle_verdict *verdict;
} trial;

static bool is_true(const ksettle_condition *condition)
{
    return strcmp(condition->status, "True") == 0;
}

static bool is_summary(const ksettle_condition *condition)
{
    for (size_t i = 0; i < KSETTLE__COUNT(summaries); i++)
        if (strcmp(condition->type, summaries[i]) == 0)
            return true;
    return false;
}

static bool is_current(const trial *on, const ksettle_condition *condition)
{
    return condition->observed_generation >= ksettle_object_generation(on->object);
}

/* Any condition that tells of an older generation is no evidence, for better or for worse. */
static bool cite(const trial *on, const ksettle_condition *condition, ksettle_state state,
                 const char *reason)
{
    if (!condition || (on->is_behind && !is_current(on, condition)))
        return false;
    if (ksettle__condition_is_behind(on->object, condition))
        ksettle__verdict_behind(on->verdict, on->object, condition);
    else
        ksettle__verdict_cite(on->verdict, state, reason, condition);
    return true;
}

static bool cite_if_true(const trial *on, const char *type, ksettle_state state, const char *reason)
{
    return cite(on, ksettle__condition_with(on->object, type, "True"), state, reason);
}

/* Some controllers append to their conditions. Of several of one type, the worst counts. */
static const ksettle_condition *worst_of_type(const ksettle_object *object, const char *type)
{
    const ksettle_condition *worst = NULL;
    const ksettle_condition *next;
    for (size_t i = 0; (next = ksettle_object_condition_at(object, i)); i++) {
        if (strcmp(next->type, type) == 0 &&
            (!worst || !is_true(next) || ksettle__condition_is_behind(object, next)))
            worst = next;
    }
    return worst;
}

/* A type may have a domain before it, as in "example.com/Ready". */
static ksettle__sense sense_of_type(const trial *on, const ksettle_condition *condition)
{
    const char *slash = strrchr(condition->type, '/');
    return ksettle__sense_of(slash ? slash + 1 : condition->type, &on->kind);
}

static ksettle__meaning meaning_of_reason(const trial *on, const ksettle_condition *condition)
{
    return ksettle__sense_of(condition->reason, &on->kind).meaning;
}

/* What runs once reports its end as Tekton does, or as a Job does. */
static bool judge_bad_end(const trial *on)
{
    const ksettle_condition *unsucceeded =
        ksettle__condition_with(on->object, "Succeeded", "False");
    if (unsucceeded && !ksettle_object_condition(on->object, "Ready") &&
        (meaning_of_reason(on, unsucceeded) != KSETTLE__MEANS_UNDER_WAY) &&
        (meaning_of_reason(on, unsucceeded) != KSETTLE__MEANS_RUNNING))
        return cite(on, unsucceeded, KSETTLE_STATE_FAILED, "Failed");
    const ksettle_condition *complete = ksettle__condition_with(on->object, "Complete", "True");
    if (complete && meaning_of_reason(on, complete) == KSETTLE__MEANS_BAD_END)
        return cite(on, complete, KSETTLE_STATE_FAILED, "Failed");
    return ksettle__kind_runs_once(&on->kind) && !ksettle_object_condition(on->object, "Ready") &&
           cite_if_true(on, "Failed", KSETTLE_STATE_FAILED, "Failed");
}

static bool judge_pause(const trial *on)
{
    if (cite_if_true(on, "Paused", KSETTLE_STATE_PAUSED, "Paused") ||
        cite_if_true(on, "Suspended", KSETTLE_STATE_PAUSED, "Paused"))
        return true;
    if (on->is_behind || !ksettle__object_paused(on->object))
        return false;
    ksettle_verdict_set(on->verdict, KSETTLE_STATE_PAUSED, "Paused",
                        "it is paused or suspended in its spec");
    return true;
}

static bool judge_trouble(const trial *on)
{
    if (cite_if_true(on, "Stalled", KSETTLE_STATE_FAILED, "Stalled") ||
        cite_if_true(on, "Reconciling", KSETTLE_STATE_PROGRESSING, "Reconciling") ||
        judge_bad_end(on) || judge_pause(on) ||
        cite_if_true(on, "Degraded", KSETTLE_STATE_DEGRADED, "Degraded") ||
        cite_if_true(on, "Failed", KSETTLE_STATE_DEGRADED, "Failed"))
        return true;
    const ksettle_condition *synced = worst_of_type(on->object, "Synced");
    if (synced &&
        (strcmp(synced->status, "False") == 0 ||
         ksettle__condition_is_behind(on->object, synced)) &&
        cite(on, synced, KSETTLE_STATE_DEGRADED, "NotSynced"))
        return true;
    const ksettle_condition *condition;
    for (size_t i = 0; (condition = ksettle_object_condition_at(on->object, i)); i++) {
        if (!is_true(condition) || is_summary(condition) ||
            ksettle__condition_is_behind(on->object, condition))
            continue;
        const ksettle__sense sense = sense_of_type(on, condition);
        if (sense.is_whole && ksettle__means_ill(sense.meaning) &&
            cite(on, condition, KSETTLE_STATE_DEGRADED, "Degraded"))
            return true;
        if (sense.is_whole && sense.meaning == KSETTLE__MEANS_PAUSED &&
            !ksettle__kind_runs_once(&on->kind) &&
            cite(on, condition, KSETTLE_STATE_PAUSED, "Paused"))
            return true;
    }
    return false;
}

static bool falls_short(int32_t count, int32_t wanted, const char *reason, const char *word,
                        ksettle_verdict *verdict)
{
    if (count < wanted)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, reason, "%d of %d replicas %s",
                            count, wanted, word);
    return count < wanted;
}

/* Only the counts that it gives: an absent one may be 0, or unknown to its controller. */
static bool judge_updated(const trial *on)
{
    const ksettle__custom_body *body = on->body;
    return KSETTLE__BODY_HAS(body, updated_replicas) &&
           falls_short(body->updated_replicas, KSETTLE__MAX(body->wanted_replicas, body->replicas),
                       "Updating", "updated", on->verdict);
}

static bool judge_counts(const trial *on)
{
    const ksettle__custom_body *body = on->body;
    const int32_t wanted = body->wanted_replicas;
    return judge_updated(on) ||
           (KSETTLE__BODY_HAS(body, available_replicas) &&
            falls_short(body->available_replicas, wanted, "Unavailable", "available",
                        on->verdict)) ||
           (KSETTLE__BODY_HAS(body, ready_replicas) &&
            falls_short(body->ready_replicas, wanted, "Unavailable", "ready", on->verdict));
}

/*
 * Available holds all through a rollout. Progressing=True tells of one, except where it is copied
 * from a Deployment, whose reason then says that the rollout has ended.
 */
static bool judge_rollout(const trial *on)
{
    const ksettle_condition *progress = ksettle_object_condition(on->object, "Progressing");
    if (!progress)
        return judge_counts(on);
    const ksettle__meaning reason = meaning_of_reason(on, progress);
    if (strcmp(progress->reason, "ProgressDeadlineExceeded") == 0)
        return cite(on, progress, KSETTLE_STATE_DEGRADED, progress->reason);
    if (ksettle__means_ill(reason))
        return cite(on, progress, KSETTLE_STATE_DEGRADED, "Degraded");
    const bool has_ended = reason == KSETTLE__MEANS_READY || reason == KSETTLE__MEANS_DONE;
    if (strcmp(progress->status, "False") != 0 && !(is_true(progress) && has_ended))
        return cite(on, progress, KSETTLE_STATE_PROGRESSING, "Updating");
    return judge_counts(on);
}

/* Types such as Creating are left out: some operators keep those True, as a history. */
static bool names_a_change(const ksettle__words *type)
{
    if (type->count == 1 &&
        ksettle__words_end_in(type, "deleting disrupting draining migrating resizing restarting "
                                    "terminating"))
        return true;
    if (ksettle__words_end_in(type, "down up"))
        return ksettle__words_include(type, "scaling");
    return ksettle__words_end_in(type, "out progress progressing updating upgrading") &&
           ksettle__words_include(type, "rolling rollout update updating upgrade upgrading");
}

/* Even Ready may hold through an upgrade. */
static bool judge_upgrade(const trial *on)
{
    const ksettle_condition *progress = ksettle__condition_with(on->object, "Progressing", "True");
    if (progress && meaning_of_reason(on, progress) == KSETTLE__MEANS_UNDER_WAY)
        return cite(on, progress, KSETTLE_STATE_PROGRESSING, "Updating");
    const ksettle_condition *condition;
    for (size_t i = 0; (condition = ksettle_object_condition_at(on->object, i)); i++) {
        if (!is_true(condition) || is_summary(condition))
            continue;
        ksettle__words type;
        ksettle__words_split(&type, condition->type, strlen(condition->type));
        if (names_a_change(&type) &&
            sense_of_type(on, condition).meaning == KSETTLE__MEANS_UNDER_WAY)
            return cite(on, condition, KSETTLE_STATE_PROGRESSING, "Updating");
    }
    return false;
}

/*
 * A summary that is True, but whose reason says otherwise, or beside which the spec is not in
 * force, as with Installed=False. Kubebuilder's scaffold gives the reason Reconciling when all is
 * done.
 */
static bool judge_contradiction(const trial *on, const ksettle_condition *summary)
{
    if (ksettle__word_is_in(summary->reason, "Degraded Error Failed ReconcileError ReconcileFailed "
                                             "UpdateFailed UpgradeFailed"))
        return cite(on, summary, KSETTLE_STATE_DEGRADED, "Degraded");
    if (ksettle__word_is_in(summary->reason, "InProgress Pending Progressing Updating Upgrading"))
        return cite(on, summary, KSETTLE_STATE_PROGRESSING, "Updating");
    const ksettle_condition *condition;
    for (size_t i = 0; (condition = ksettle_object_condition_at(on->object, i)); i++) {
        if (strcmp(condition->status, "False") != 0 ||
            ksettle__condition_is_behind(on->object, condition))
            continue;
        const ksettle__sense type = sense_of_type(on, condition);
        if (!type.is_whole || !ksettle__means_well(type.meaning))
            continue;
        if (ksettle__means_ill(meaning_of_reason(on, condition)))
            return cite(on, condition, KSETTLE_STATE_DEGRADED, "Degraded");
        if (type.meaning == KSETTLE__MEANS_APPLIED)
            return cite(on, condition, KSETTLE_STATE_PROGRESSING, "NotReady");
    }
    return false;
}

/* False if it has no summary condition. The first decides, unless another is False. */
static bool judge_summaries(const trial *on)
{
    const ksettle_condition *first = NULL;
    for (size_t i = 0; i < KSETTLE__COUNT(summaries); i++) {
        const ksettle_condition *condition = worst_of_type(on->object, summaries[i]);
        if (!condition)
            continue;
        if (first ? strcmp(condition->status, "False") == 0 : !is_true(condition))
            return cite(on, condition, KSETTLE_STATE_PROGRESSING, "NotReady");
        if (!first)
            first = condition;
    }
    if (!first)
        return false;
    return (strcmp(first->type, "Available") == 0 && judge_rollout(on)) || judge_upgrade(on) ||
           judge_contradiction(on, first) ||
           (!ksettle__kind_runs_once(&on->kind) && judge_updated(on)) ||
           cite(on, first, KSETTLE_STATE_READY, first->type);
}

static void tell_finding(const trial *on, const ksettle__finding *finding)
{
    static const struct {
        ksettle_state state;
        const char *reason;
    } endings[] = {
        [KSETTLE__SIGN_APPLIED] = {KSETTLE_STATE_READY, "Ready"},
        [KSETTLE__SIGN_READY] = {KSETTLE_STATE_READY, "Ready"},
        [KSETTLE__SIGN_UNDER_WAY] = {KSETTLE_STATE_PROGRESSING, "NotReady"},
        [KSETTLE__SIGN_PAUSED] = {KSETTLE_STATE_PAUSED, "Paused"},
        [KSETTLE__SIGN_TROUBLE] = {KSETTLE_STATE_DEGRADED, "Degraded"},
        [KSETTLE__SIGN_FAILED] = {KSETTLE_STATE_FAILED, "Failed"},
    };
    const bool is_ready = endings[finding->sign].state == KSETTLE_STATE_READY;
    ksettle__verdict_quote(on->verdict, endings[finding->sign].state, endings[finding->sign].reason,
                           finding->text, "", is_ready ? "" : on->body->survey.message);
}

/* The worst that a lesser condition shows. */
static ksettle__sign sign_of(const trial *on, const ksettle_condition *condition)
{
    const ksettle__sense type = sense_of_type(on, condition);
    if (strcmp(condition->type, "Progressing") == 0)
        return KSETTLE__SIGN_NONE;
    if (!is_true(condition)) {
        if (ksettle__means_ill(type.meaning) || type.meaning == KSETTLE__MEANS_PAUSED)
            return KSETTLE__SIGN_NONE;
        if (ksettle__means_ill(meaning_of_reason(on, condition)))
            return KSETTLE__SIGN_TROUBLE;
        /* Running is False again once a run has ended, and Active whenever there is no work. */
        const bool is_needed =
            ksettle__means_well(type.meaning) && type.meaning != KSETTLE__MEANS_RUNNING;
        return is_needed ? KSETTLE__SIGN_UNDER_WAY : KSETTLE__SIGN_NONE;
    }
    if (ksettle__means_ill(type.meaning))
        return KSETTLE__SIGN_TROUBLE;
    if (type.meaning == KSETTLE__MEANS_UNDER_WAY || type.meaning == KSETTLE__MEANS_PAUSED)
        return KSETTLE__SIGN_UNDER_WAY;
    /* Crossplane says this of any pass without an error, even before it has written Ready. */
    if (!type.is_whole || (strcmp(condition->type, "Synced") == 0 &&
                           strcmp(condition->reason, "ReconcileSuccess") == 0))
        return KSETTLE__SIGN_NONE;
    if (type.meaning == KSETTLE__MEANS_DONE && ksettle__means_ill(meaning_of_reason(on, condition)))
        return KSETTLE__SIGN_TROUBLE;
    if (type.meaning == KSETTLE__MEANS_READY || type.meaning == KSETTLE__MEANS_DONE)
        return KSETTLE__SIGN_READY;
    if (type.meaning == KSETTLE__MEANS_APPLIED && !ksettle__kind_runs_once(&on->kind))
        return KSETTLE__SIGN_APPLIED;
    return KSETTLE__SIGN_NONE;
}

static bool has_all_replicas(const ksettle__custom_body *body)
{
    return body->wanted_replicas > 0 && body->replicas <= body->wanted_replicas &&
           KSETTLE__MAX(body->ready_replicas, body->available_replicas) == body->wanted_replicas;
}

/* Whoever counts updated replicas counts ready ones too, and leaves the count out while it is 0. */
static bool omits_ready_count(const ksettle__custom_body *body)
{
    return body->wanted_replicas > 0 && KSETTLE__BODY_HAS(body, updated_replicas) &&
           !KSETTLE__BODY_HAS(body, ready_replicas) && !KSETTLE__BODY_HAS(body, available_replicas);
}

/* A condition about an older generation, unless another names the present one. */
static const ksettle_condition *outdated_conditions(const ksettle_object *object)
{
    const ksettle_condition *old = NULL;
    const ksettle_condition *condition;
    for (size_t i = 0; (condition = ksettle_object_condition_at(object, i)); i++) {
        if (ksettle__condition_is_behind(object, condition))
            old = condition;
        else if (condition->observed_generation)
            return NULL;
    }
    return old;
}

static void judge_lesser_evidence(const trial *on)
{
    const ksettle__survey *survey = &on->body->survey;
    const ksettle_condition *worst = NULL;
    ksettle__sign sign = KSETTLE__SIGN_NONE;
    const ksettle_condition *condition;
    for (size_t i = 0; (condition = ksettle_object_condition_at(on->object, i)); i++) {
        ksettle__sign next = sign_of(on, condition);
        if (next && ksettle__condition_is_behind(on->object, condition))
            next = KSETTLE__SIGN_UNDER_WAY;
        if (next > sign) {
            sign = next;
            worst = condition;
        }
    }
    if (sign == KSETTLE__SIGN_TROUBLE && cite(on, worst, KSETTLE_STATE_DEGRADED, "Degraded"))
        return;
    if (cite(on, outdated_conditions(on->object), KSETTLE_STATE_PROGRESSING, "NotReady"))
        return;
    if (survey->parts.sign < KSETTLE__SIGN_PAUSED &&
        (judge_rollout(on) || (sign == KSETTLE__SIGN_UNDER_WAY &&
                               cite(on, worst, KSETTLE_STATE_PROGRESSING, "NotReady"))))
        return;
    if (survey->parts.sign) {
        /* A part that is paused does not make the whole wait for a person. */
        ksettle__finding part = survey->parts;
        if (part.sign == KSETTLE__SIGN_PAUSED)
            part.sign = KSETTLE__SIGN_UNDER_WAY;
        tell_finding(on, &part);
        return;
    }

    /* That a workload's spec was applied does not show that its pods run. */
    const ksettle__sign enough =
        on->body->wanted_replicas > 0 ? KSETTLE__SIGN_READY : KSETTLE__SIGN_APPLIED;
    const bool is_clear = survey->whole.sign <= KSETTLE__SIGN_READY && !omits_ready_count(on->body);
    if (is_clear && survey->whole.sign >= enough)
        tell_finding(on, &survey->whole);
    else if (is_clear && sign >= enough)
        cite(on, worst, KSETTLE_STATE_READY, "Ready");
    else if (is_clear && has_all_replicas(on->body) && !ksettle__kind_runs_once(&on->kind))
        ksettle_verdict_set(on->verdict, KSETTLE_STATE_READY, "Available",
                            "%d of %d replicas ready", on->body->wanted_replicas,
                            on->body->wanted_replicas);
    else
        ksettle__conventions_advise(on->object, survey, on->verdict);
}

static ksettle__sign sign_of_state(ksettle_state state)
{
    switch (state) {
    case KSETTLE_STATE_FAILED:
        return KSETTLE__SIGN_FAILED;
    case KSETTLE_STATE_DEGRADED:
        return KSETTLE__SIGN_TROUBLE;
    case KSETTLE_STATE_PAUSED:
        return KSETTLE__SIGN_PAUSED;
    case KSETTLE_STATE_PROGRESSING:
        return KSETTLE__SIGN_UNDER_WAY;
    default:
        return KSETTLE__SIGN_UNCLEAR;
    }
}

static void open_trial(trial *on, const ksettle_object *object, ksettle_verdict *verdict)
{
    *on = (trial){.object = object,
                  .body = ksettle__object_body(object, &ksettle__custom),
                  .verdict = verdict};
    const char *kind = ksettle_object_kind(object);
    ksettle__words_split(&on->kind, kind, strlen(kind));
}

void ksettle__conventions_judge(const ksettle_object *object, ksettle_verdict *verdict)
{
    trial on;
    open_trial(&on, object, verdict);
    if (!judge_trouble(&on) && !judge_summaries(&on))
        judge_lesser_evidence(&on);

    /* A phase is as old as the conditions beside it, and a failure that is retried is no end. */
    ksettle__finding phase = on.body->survey.whole;
    if (phase.sign == KSETTLE__SIGN_FAILED &&
        ksettle__condition_with(object, "Reconciling", "True"))
        phase.sign = KSETTLE__SIGN_TROUBLE;
    const bool is_old = outdated_conditions(object) && verdict->state == KSETTLE_STATE_PROGRESSING;
    if (phase.sign > sign_of_state(verdict->state) && !is_old)
        tell_finding(&on, &phase);
}

void ksettle__conventions_judge_behind(const ksettle_object *object, ksettle_verdict *verdict)
{
    ksettle_verdict trouble = {0};
    trial on;
    open_trial(&on, object, &trouble);
    on.is_behind = true;
    if (judge_trouble(&on) && trouble.state != KSETTLE_STATE_PROGRESSING) {
        *verdict = trouble;
        return;
    }
    const ksettle_condition *ready = worst_of_type(object, "Ready");
    if (ready && !is_true(ready) && cite(&on, ready, KSETTLE_STATE_PROGRESSING, "NotReady"))
        ksettle_verdict_set(verdict, verdict->state, verdict->reason, "%s; %s", verdict->message,
                            trouble.message);
}
