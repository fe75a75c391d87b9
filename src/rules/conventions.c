/*
 * The verdict on a custom resource that has no rule. An overall condition such as Ready counts,
 * unless something else that speaks for the whole object is worse. Without one, lesser evidence
 * will do: a phase, a condition such as Synced, or full counts. Then any doubt about a part counts.
 */
#include "base/macros.h"
#include "base/text.h"
#include "object/kinds/conditions.h"
#include "object/kinds/custom.h"
#include "object/kinds/keywords.h"
#include "rules/judge.h"

#include <assert.h>
#include <string.h>

enum {
    CONDITIONS_NAMED = 8
};

static const char *const overall_types[] = {"Ready", "Available", "Healthy", "Succeeded",
                                            "Complete"};

typedef struct context {
    const ksettle_object *object;
    const ksettle__custom_body *body;
    ksettle__words kind;
    bool is_behind; /* only conditions that name the present generation count */
    ksettle_verdict *verdict;
    bool cites_old_condition; /* the verdict is only that a condition is behind */
} context;

static bool is_true(const ksettle_condition *condition)
{
    return strcmp(condition->status, "True") == 0;
}

static bool is_overall(const ksettle_condition *condition)
{
    for (size_t i = 0; i < KSETTLE__COUNT(overall_types); i++)
        if (strcmp(condition->type, overall_types[i]) == 0)
            return true;
    return false;
}

/* Gives the verdict from a condition, or progressing if that is behind. False if it is unusable. */
static bool cite(context *ctx, const ksettle_condition *condition, ksettle_state state,
                 const char *reason)
{
    if (!condition || (ctx->is_behind && !ksettle__condition_is_current(ctx->object, condition)))
        return false;
    ctx->cites_old_condition = ksettle__condition_is_behind(ctx->object, condition);
    if (ctx->cites_old_condition)
        ksettle__verdict_behind(ctx->verdict, ctx->object, condition);
    else
        ksettle__verdict_cite(ctx->verdict, state, reason, condition);
    return true;
}

static bool cite_if_true(context *ctx, const char *type, ksettle_state state, const char *reason)
{
    return cite(ctx, ksettle__condition_with(ctx->object, type, "True"), state, reason);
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
static ksettle__keyword keyword_of_type(const context *ctx, const ksettle_condition *condition)
{
    const char *slash = strrchr(condition->type, '/');
    if (slash)
        return ksettle__keyword_of(slash + 1, &ctx->kind);
    return ksettle__keyword_of(condition->type, &ctx->kind);
}

static ksettle__meaning meaning_of_reason(const context *ctx, const ksettle_condition *condition)
{
    return ksettle__keyword_of(condition->reason, &ctx->kind).meaning;
}

/* What runs once reports its end as Tekton does, or as a Job does. */
static bool judge_failed_run(context *ctx)
{
    const ksettle_condition *unsucceeded =
        ksettle__condition_with(ctx->object, "Succeeded", "False");
    if (unsucceeded && !ksettle_object_condition(ctx->object, "Ready") &&
        (meaning_of_reason(ctx, unsucceeded) != KSETTLE__MEANS_PROGRESSING) &&
        (meaning_of_reason(ctx, unsucceeded) != KSETTLE__MEANS_RUNNING))
        return cite(ctx, unsucceeded, KSETTLE_STATE_FAILED, "Failed");
    const ksettle_condition *complete = ksettle__condition_with(ctx->object, "Complete", "True");
    if (complete && meaning_of_reason(ctx, complete) == KSETTLE__MEANS_FAILED)
        return cite(ctx, complete, KSETTLE_STATE_FAILED, "Failed");
    return ksettle__kind_runs_once(&ctx->kind) && !ksettle_object_condition(ctx->object, "Ready") &&
           cite_if_true(ctx, "Failed", KSETTLE_STATE_FAILED, "Failed");
}

static bool judge_pause(context *ctx)
{
    if (cite_if_true(ctx, "Paused", KSETTLE_STATE_PAUSED, "Paused") ||
        cite_if_true(ctx, "Suspended", KSETTLE_STATE_PAUSED, "Paused"))
        return true;
    if (ctx->is_behind || !ksettle__object_paused(ctx->object))
        return false;
    ksettle_verdict_set(ctx->verdict, KSETTLE_STATE_PAUSED, "Paused",
                        "it is paused or suspended in its spec");
    return true;
}

static bool judge_trouble(context *ctx)
{
    if (cite_if_true(ctx, "Stalled", KSETTLE_STATE_FAILED, "Stalled") ||
        cite_if_true(ctx, "Reconciling", KSETTLE_STATE_PROGRESSING, "Reconciling") ||
        judge_failed_run(ctx) || judge_pause(ctx) ||
        cite_if_true(ctx, "Degraded", KSETTLE_STATE_DEGRADED, "Degraded") ||
        cite_if_true(ctx, "Failed", KSETTLE_STATE_DEGRADED, "Failed"))
        return true;
    const ksettle_condition *synced = worst_of_type(ctx->object, "Synced");
    if (synced &&
        (strcmp(synced->status, "False") == 0 ||
         ksettle__condition_is_behind(ctx->object, synced)) &&
        cite(ctx, synced, KSETTLE_STATE_DEGRADED, "NotSynced"))
        return true;
    const ksettle_condition *condition;
    for (size_t i = 0; (condition = ksettle_object_condition_at(ctx->object, i)); i++) {
        if (!is_true(condition) || is_overall(condition) ||
            ksettle__condition_is_behind(ctx->object, condition))
            continue;
        const ksettle__keyword keyword = keyword_of_type(ctx, condition);
        if (keyword.is_whole && ksettle__meaning_is_bad(keyword.meaning) &&
            cite(ctx, condition, KSETTLE_STATE_DEGRADED, "Degraded"))
            return true;
        if (keyword.is_whole && keyword.meaning == KSETTLE__MEANS_PAUSED &&
            !ksettle__kind_runs_once(&ctx->kind) &&
            cite(ctx, condition, KSETTLE_STATE_PAUSED, "Paused"))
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
static bool judge_updated(const context *ctx)
{
    const ksettle__custom_body *body = ctx->body;
    return KSETTLE__BODY_HAS(body, updated_replicas) &&
           falls_short(body->updated_replicas, KSETTLE__MAX(body->wanted_replicas, body->replicas),
                       "Updating", "updated", ctx->verdict);
}

static bool judge_counts(const context *ctx)
{
    const ksettle__custom_body *body = ctx->body;
    const int32_t wanted = body->wanted_replicas;
    return judge_updated(ctx) ||
           (KSETTLE__BODY_HAS(body, available_replicas) &&
            falls_short(body->available_replicas, wanted, "Unavailable", "available",
                        ctx->verdict)) ||
           (KSETTLE__BODY_HAS(body, ready_replicas) &&
            falls_short(body->ready_replicas, wanted, "Unavailable", "ready", ctx->verdict));
}

/*
 * Available holds all through a rollout. Progressing=True tells of one, except where it is copied
 * from a Deployment, whose reason then says that the rollout has ended.
 */
static bool judge_rollout(context *ctx)
{
    const ksettle_condition *progress = ksettle_object_condition(ctx->object, "Progressing");
    if (!progress)
        return judge_counts(ctx);
    const ksettle__meaning reason = meaning_of_reason(ctx, progress);
    if (strcmp(progress->reason, "ProgressDeadlineExceeded") == 0)
        return cite(ctx, progress, KSETTLE_STATE_DEGRADED, progress->reason);
    if (ksettle__meaning_is_bad(reason))
        return cite(ctx, progress, KSETTLE_STATE_DEGRADED, "Degraded");
    const bool has_ended = reason == KSETTLE__MEANS_READY || reason == KSETTLE__MEANS_DONE;
    if (strcmp(progress->status, "False") != 0 && !(is_true(progress) && has_ended))
        return cite(ctx, progress, KSETTLE_STATE_PROGRESSING, "Updating");
    return judge_counts(ctx);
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
static bool judge_upgrade(context *ctx)
{
    const ksettle_condition *progress = ksettle__condition_with(ctx->object, "Progressing", "True");
    if (progress && meaning_of_reason(ctx, progress) == KSETTLE__MEANS_PROGRESSING)
        return cite(ctx, progress, KSETTLE_STATE_PROGRESSING, "Updating");
    const ksettle_condition *condition;
    for (size_t i = 0; (condition = ksettle_object_condition_at(ctx->object, i)); i++) {
        if (!is_true(condition) || is_overall(condition))
            continue;
        ksettle__words type;
        ksettle__words_split(&type, condition->type, strlen(condition->type));
        if (names_a_change(&type) &&
            keyword_of_type(ctx, condition).meaning == KSETTLE__MEANS_PROGRESSING)
            return cite(ctx, condition, KSETTLE_STATE_PROGRESSING, "Updating");
    }
    return false;
}

/*
 * An overall condition that is True, but whose reason says otherwise, or beside which the spec is
 * not in force, as with Installed=False. Kubebuilder's scaffold gives the reason Reconciling when
 * all is done.
 */
static bool judge_contradiction(context *ctx, const ksettle_condition *overall)
{
    if (ksettle__word_is_in(overall->reason, "Degraded Error Failed ReconcileError ReconcileFailed "
                                             "UpdateFailed UpgradeFailed"))
        return cite(ctx, overall, KSETTLE_STATE_DEGRADED, "Degraded");
    if (ksettle__word_is_in(overall->reason, "InProgress Pending Progressing Updating Upgrading"))
        return cite(ctx, overall, KSETTLE_STATE_PROGRESSING, "Updating");
    const ksettle_condition *condition;
    for (size_t i = 0; (condition = ksettle_object_condition_at(ctx->object, i)); i++) {
        if (strcmp(condition->status, "False") != 0 ||
            ksettle__condition_is_behind(ctx->object, condition))
            continue;
        const ksettle__keyword type = keyword_of_type(ctx, condition);
        if (!type.is_whole || !ksettle__meaning_is_good(type.meaning))
            continue;
        if (ksettle__meaning_is_bad(meaning_of_reason(ctx, condition)))
            return cite(ctx, condition, KSETTLE_STATE_DEGRADED, "Degraded");
        if (type.meaning == KSETTLE__MEANS_APPLIED)
            return cite(ctx, condition, KSETTLE_STATE_PROGRESSING, "NotReady");
    }
    return false;
}

/* False if it has no overall condition. The first decides, unless another is False. */
static bool judge_overall(context *ctx)
{
    const ksettle_condition *first = NULL;
    for (size_t i = 0; i < KSETTLE__COUNT(overall_types); i++) {
        const ksettle_condition *condition = worst_of_type(ctx->object, overall_types[i]);
        if (!condition)
            continue;
        if (strcmp(condition->status, "False") == 0 || (!first && !is_true(condition)))
            return cite(ctx, condition, KSETTLE_STATE_PROGRESSING, "NotReady");
        if (!first)
            first = condition;
    }
    if (!first)
        return false;
    return (strcmp(first->type, "Available") == 0 && judge_rollout(ctx)) || judge_upgrade(ctx) ||
           judge_contradiction(ctx, first) ||
           (!ksettle__kind_runs_once(&ctx->kind) && judge_updated(ctx)) ||
           cite(ctx, first, KSETTLE_STATE_READY, first->type);
}

static void report_finding(context *ctx, const ksettle__finding *finding)
{
    static const struct {
        ksettle_state state;
        const char *reason;
    } endings[] = {
        [KSETTLE__REPORTED_APPLIED] = {KSETTLE_STATE_READY, "Ready"},
        [KSETTLE__REPORTED_READY] = {KSETTLE_STATE_READY, "Ready"},
        [KSETTLE__REPORTED_PROGRESSING] = {KSETTLE_STATE_PROGRESSING, "NotReady"},
        [KSETTLE__REPORTED_PAUSED] = {KSETTLE_STATE_PAUSED, "Paused"},
        [KSETTLE__REPORTED_DEGRADED] = {KSETTLE_STATE_DEGRADED, "Degraded"},
        [KSETTLE__REPORTED_FAILED] = {KSETTLE_STATE_FAILED, "Failed"},
    };
    const ksettle_state state = endings[finding->health].state;
    ksettle_verdict_set(ctx->verdict, state, endings[finding->health].reason, "%s", finding->text);
    if (state != KSETTLE_STATE_READY)
        ksettle__verdict_append(ctx->verdict, ": ", ctx->body->summary.message);
    ctx->cites_old_condition = false;
}

/* The worst that a lesser condition shows. */
static ksettle__reported_health health_of(const context *ctx, const ksettle_condition *condition)
{
    const ksettle__keyword type = keyword_of_type(ctx, condition);
    if (strcmp(condition->type, "Progressing") == 0)
        return KSETTLE__REPORTED_NONE;
    if (!is_true(condition)) {
        if (ksettle__meaning_is_bad(type.meaning) || type.meaning == KSETTLE__MEANS_PAUSED)
            return KSETTLE__REPORTED_NONE;
        if (ksettle__meaning_is_bad(meaning_of_reason(ctx, condition)))
            return KSETTLE__REPORTED_DEGRADED;
        /* Running is False again once a run has ended, and Active whenever there is no work. */
        if (ksettle__meaning_is_good(type.meaning) && type.meaning != KSETTLE__MEANS_RUNNING)
            return KSETTLE__REPORTED_PROGRESSING;
        return KSETTLE__REPORTED_NONE;
    }
    if (ksettle__meaning_is_bad(type.meaning))
        return KSETTLE__REPORTED_DEGRADED;
    if (type.meaning == KSETTLE__MEANS_PROGRESSING || type.meaning == KSETTLE__MEANS_PAUSED)
        return KSETTLE__REPORTED_PROGRESSING;
    /* Crossplane says this of any pass without an error, even before it has written Ready. */
    if (!type.is_whole || (strcmp(condition->type, "Synced") == 0 &&
                           strcmp(condition->reason, "ReconcileSuccess") == 0))
        return KSETTLE__REPORTED_NONE;
    if (type.meaning == KSETTLE__MEANS_DONE &&
        ksettle__meaning_is_bad(meaning_of_reason(ctx, condition)))
        return KSETTLE__REPORTED_DEGRADED;
    if (type.meaning == KSETTLE__MEANS_READY || type.meaning == KSETTLE__MEANS_DONE)
        return KSETTLE__REPORTED_READY;
    if (type.meaning == KSETTLE__MEANS_APPLIED && !ksettle__kind_runs_once(&ctx->kind))
        return KSETTLE__REPORTED_APPLIED;
    return KSETTLE__REPORTED_NONE;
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

/* For a status that follows no convention: unknown, with what it holds and how to wait for it. */
static void advise(const ksettle_object *object, const ksettle__status_summary *summary,
                   ksettle_verdict *verdict)
{
    if (!summary->has_fields) {
        ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "NoCondition",
                            "it has no status; if it never gets one, use --for=create, or a rule "
                            "with `ready: true`");
        return;
    }
    ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "NoCondition",
                        "its status does not say whether it is ready; it has %s",
                        summary->contents);
    char test[sizeof verdict->warning];
    ksettle__text_format(test, sizeof test, "%s", summary->test);
    const ksettle_condition *condition;
    /* No condition that a run has before its end says that it is ready. */
    const bool may_be_a_run =
        ksettle_object_condition(object, "Created") && ksettle_object_condition(object, "Running");
    const char *separator = "the conditions ";
    if (*summary->contents)
        separator = ", and the conditions ";
    size_t i = 0;
    for (; i < CONDITIONS_NAMED && (condition = ksettle_object_condition_at(object, i)); i++) {
        char named[48];
        ksettle__text_format(named, sizeof named, "%s=%s", condition->type, condition->status);
        ksettle__verdict_append(verdict, separator, named);
        separator = ", ";
        if (!*summary->test && strcmp(condition->status, "True") == 0 && !may_be_a_run &&
            ksettle__is_plain_name(condition->type))
            ksettle__text_format(test, sizeof test, "condition=%s", condition->type);
    }
    if (!i && !*summary->contents)
        ksettle__verdict_append(verdict, "", "nothing in it");
    if (*test)
        ksettle_verdict_set(verdict, verdict->state, verdict->reason,
                            "%s; if this is ready, use --for='%s', or that as `ready` in a rule",
                            verdict->message, test);
    else
        ksettle__verdict_append(verdict, "; ",
                                "say what is ready with --for='status.FIELD==VALUE', or in a rule");
}

static void judge_lesser_evidence(context *ctx)
{
    const ksettle__status_summary *summary = &ctx->body->summary;
    const ksettle_condition *worst = NULL;
    ksettle__reported_health health = KSETTLE__REPORTED_NONE;
    const ksettle_condition *condition;
    for (size_t i = 0; (condition = ksettle_object_condition_at(ctx->object, i)); i++) {
        ksettle__reported_health next = health_of(ctx, condition);
        if (next && ksettle__condition_is_behind(ctx->object, condition))
            next = KSETTLE__REPORTED_PROGRESSING;
        if (next > health) {
            health = next;
            worst = condition;
        }
    }
    if (health == KSETTLE__REPORTED_DEGRADED &&
        cite(ctx, worst, KSETTLE_STATE_DEGRADED, "Degraded"))
        return;
    if (cite(ctx, outdated_conditions(ctx->object), KSETTLE_STATE_PROGRESSING, "NotReady"))
        return;
    if (summary->parts.health < KSETTLE__REPORTED_PAUSED &&
        (judge_rollout(ctx) || (health == KSETTLE__REPORTED_PROGRESSING &&
                                cite(ctx, worst, KSETTLE_STATE_PROGRESSING, "NotReady"))))
        return;
    if (summary->parts.health) {
        /* A part that is paused does not make the whole wait for a person. */
        ksettle__finding part = summary->parts;
        if (part.health == KSETTLE__REPORTED_PAUSED)
            part.health = KSETTLE__REPORTED_PROGRESSING;
        report_finding(ctx, &part);
        return;
    }

    /* That a workload's spec was applied does not show that its pods run. */
    ksettle__reported_health enough = KSETTLE__REPORTED_APPLIED;
    if (ctx->body->wanted_replicas > 0)
        enough = KSETTLE__REPORTED_READY;
    const bool is_clear =
        summary->whole.health <= KSETTLE__REPORTED_READY && !omits_ready_count(ctx->body);
    if (is_clear && summary->whole.health >= enough)
        report_finding(ctx, &summary->whole);
    else if (is_clear && health >= enough)
        cite(ctx, worst, KSETTLE_STATE_READY, "Ready");
    else if (is_clear && has_all_replicas(ctx->body) && !ksettle__kind_runs_once(&ctx->kind))
        ksettle_verdict_set(ctx->verdict, KSETTLE_STATE_READY, "Available",
                            "%d of %d replicas ready", ctx->body->wanted_replicas,
                            ctx->body->wanted_replicas);
    else
        advise(ctx->object, summary, ctx->verdict);
}

static ksettle__reported_health health_of_state(ksettle_state state)
{
    switch (state) {
    case KSETTLE_STATE_FAILED:
        return KSETTLE__REPORTED_FAILED;
    case KSETTLE_STATE_DEGRADED:
        return KSETTLE__REPORTED_DEGRADED;
    case KSETTLE_STATE_PAUSED:
        return KSETTLE__REPORTED_PAUSED;
    case KSETTLE_STATE_PROGRESSING:
        return KSETTLE__REPORTED_PROGRESSING;
    default:
        return KSETTLE__REPORTED_UNCLEAR;
    }
}

static void init_context(context *ctx, const ksettle_object *object, ksettle_verdict *verdict)
{
    *ctx = (context){.object = object,
                     .body = ksettle__object_body(object, &ksettle__custom),
                     .verdict = verdict};
    assert(ctx->body);
    const char *kind = ksettle_object_kind(object);
    ksettle__words_split(&ctx->kind, kind, strlen(kind));
}

bool ksettle__conventions_judge(const ksettle_object *object, ksettle_verdict *verdict)
{
    context ctx;
    init_context(&ctx, object, verdict);
    if (!judge_trouble(&ctx) && !judge_overall(&ctx))
        judge_lesser_evidence(&ctx);

    /* A failed phase that is being retried is not final. One beside old conditions is old too. */
    ksettle__finding phase = ctx.body->summary.whole;
    if (phase.health == KSETTLE__REPORTED_FAILED &&
        ksettle__condition_with(object, "Reconciling", "True"))
        phase.health = KSETTLE__REPORTED_DEGRADED;
    const bool is_old = outdated_conditions(object) && verdict->state == KSETTLE_STATE_PROGRESSING;
    if (phase.health > health_of_state(verdict->state) && !is_old)
        report_finding(&ctx, &phase);
    return !ctx.cites_old_condition;
}

void ksettle__conventions_judge_behind(const ksettle_object *object, ksettle_verdict *verdict)
{
    ksettle_verdict trouble = {0};
    context ctx;
    init_context(&ctx, object, &trouble);
    ctx.is_behind = true;
    if (judge_trouble(&ctx) && trouble.state != KSETTLE_STATE_PROGRESSING) {
        *verdict = trouble;
        return;
    }
    const ksettle_condition *ready = worst_of_type(object, "Ready");
    if (ready && !is_true(ready) && cite(&ctx, ready, KSETTLE_STATE_PROGRESSING, "NotReady"))
        ksettle__verdict_append(verdict, "; ", trouble.message);
}
