#include "gate/findings.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

ksettle__findings *ksettle__findings_new(int64_t generation)
{
    ksettle__findings *findings = calloc(1, sizeof *findings);
    if (findings)
        findings->generation = generation;
    return findings;
}

static void free_cause(ksettle__cause *cause)
{
    for (char **pod = cause->pods; *pod; pod++)
        free(*pod);
    free(cause->reason);
    free(cause->container);
    free(cause->message);
    free(cause->log);
    free(cause);
}

void ksettle__findings_free(ksettle__findings *findings)
{
    if (!findings)
        return;
    for (size_t i = 0; i < findings->causes.count; i++)
        free_cause(findings->causes.items[i]);
    ksettle__vector_free(&findings->causes);
    free(findings->replica_set);
    free(findings->leftover);
    free(findings);
}

static ksettle__cause *find(const ksettle__findings *findings, const ksettle_cause *like)
{
    for (size_t i = 0; i < findings->causes.count; i++) {
        ksettle__cause *cause = findings->causes.items[i];
        if (strcmp(cause->reason, like->reason) == 0 && cause->shown.harmful == like->harmful &&
            strcmp(cause->container, like->container) == 0 &&
            cause->shown.exit_code == like->exit_code)
            return cause;
    }
    return NULL;
}

static bool set_message(ksettle__cause *cause, const char *message, bool vague)
{
    char *copy = strdup(message);
    if (!copy)
        return false;
    free(cause->message);
    cause->shown.message = cause->message = copy;
    cause->vague = vague;
    return true;
}

static bool insert(ksettle__vector *causes, ksettle__cause *cause)
{
    if (!ksettle__vector_push(causes, cause))
        return false;
    for (size_t i = causes->count - 1; i > 0 && cause->shown.harmful; i--) {
        ksettle__cause *before = causes->items[i - 1];
        if (before->shown.harmful)
            break;
        causes->items[i] = before;
        causes->items[i - 1] = cause;
    }
    return true;
}

static ksettle__cause *add_cause(ksettle__findings *findings, const ksettle_cause *model,
                                 const ksettle__symptom *symptom)
{
    ksettle__cause *cause = calloc(1, sizeof *cause);
    if (!cause)
        return NULL;
    cause->shown = *model;
    cause->shown.reason = cause->reason = strdup(model->reason);
    cause->shown.container = cause->container = strdup(model->container);
    cause->shown.pods = (const char *const *)cause->pods;
    cause->shown.log = "";
    cause->sticky = symptom->sticky;
    cause->crashed = symptom->crashed;
    cause->restarted = symptom->restarted;
    if (cause->reason && cause->container && set_message(cause, symptom->message, symptom->vague) &&
        insert(&findings->causes, cause))
        return cause;
    free_cause(cause);
    return NULL;
}

static bool add_pod(ksettle__cause *cause, const char *pod)
{
    if (!pod)
        return true;
    const uint32_t index = cause->shown.pod_count;
    if (index < KSETTLE__PODS_NAMED && !(cause->pods[index] = strdup(pod)))
        return false;
    cause->shown.pod_count++;
    return true;
}

/* The limit never hides the first harmful cause, on which the verdict turns. */
static bool has_room(const ksettle__findings *findings, bool harmful)
{
    if (findings->causes.count < KSETTLE__MAX_CAUSES)
        return true;
    const ksettle__cause *first = findings->causes.items[0];
    return harmful && !first->shown.harmful;
}

void ksettle__findings_add(ksettle__findings *findings, const ksettle__symptom *symptom)
{
    const ksettle_cause model = {.reason = symptom->reason,
                                 .container = symptom->container ? symptom->container : "",
                                 .exit_code = symptom->exit_code,
                                 .harmful = symptom->harmful};
    ksettle__cause *cause = find(findings, &model);
    if (findings->failed || (!cause && !has_room(findings, symptom->harmful)))
        return;
    if (!cause)
        cause = add_cause(findings, &model, symptom);
    findings->failed =
        !cause || !add_pod(cause, symptom->pod) ||
        (cause->vague && !symptom->vague && !set_message(cause, symptom->message, false));
}

void ksettle__findings_recall(ksettle__findings *findings, const ksettle__findings *earlier)
{
    if (!earlier || earlier->generation != findings->generation)
        return;
    for (size_t i = 0; i < findings->causes.count; i++) {
        ksettle__cause *cause = findings->causes.items[i];
        const ksettle__cause *before = find(earlier, &cause->shown);
        if (cause->sticky && before && !before->vague &&
            !set_message(cause, before->message, false))
            findings->failed = true;
    }
}

static bool causes_alike(const ksettle__cause *a, const ksettle__cause *b)
{
    for (size_t i = 0; i < KSETTLE__PODS_NAMED; i++)
        if (!ksettle__text_equal(a->pods[i], b->pods[i]))
            return false;
    return strcmp(a->reason, b->reason) == 0 && strcmp(a->message, b->message) == 0 &&
           a->shown.pod_count == b->shown.pod_count && a->shown.harmful == b->shown.harmful;
}

bool ksettle__findings_alike(const ksettle__findings *a, const ksettle__findings *b)
{
    static const ksettle__findings nothing;
    a = a ? a : &nothing;
    b = b ? b : &nothing;
    if (a->causes.count != b->causes.count || a->pods_counted != b->pods_counted ||
        a->leftover_count != b->leftover_count || !ksettle__text_equal(a->leftover, b->leftover))
        return false;
    for (size_t i = 0; i < a->causes.count; i++)
        if (!causes_alike(a->causes.items[i], b->causes.items[i]))
            return false;
    return true;
}
