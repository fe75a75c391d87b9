#include "gate/pods/report.h"

#include "base/macros.h"
#include "base/table.h"
#include "base/text.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

ksettle__pod_report *ksettle__report_new(int64_t generation)
{
    ksettle__pod_report *report = calloc(1, sizeof *report);
    if (report) {
        report->generation = generation;
        report->recheck_ms = UINT64_MAX;
        report->admitted_at = INT64_MAX;
    }
    return report;
}

static void free_cause(ksettle__cause *cause)
{
    for (size_t i = 0; i < KSETTLE__PODS_LISTED; i++) {
        free(cause->pods[i]);
        free(cause->nodes[i]);
    }
    free(cause->reason);
    free(cause->container);
    free(cause->message);
    free(cause->log);
    free(cause);
}

void ksettle__report_free(ksettle__pod_report *report)
{
    if (!report)
        return;
    for (size_t i = 0; i < report->causes.count; i++)
        free_cause(report->causes.items[i]);
    ksettle__vector_free(&report->causes);
    free(report->replica_set);
    free(report->leftover);
    free(report->hold_message);
    free(report->idle_service);
    free(report->rejection);
    free(report);
}

/*
 * A hash of what a message says. Each pod has its own name, address and IDs, so of a word that has
 * digits only a first part that has none counts, such as the "data" of "data-web-0".
 */
static uint32_t gist_of(const char *message)
{
    uint32_t gist = 0;
    while (*message) {
        const size_t size = strcspn(message, " ");
        const size_t first_part = strcspn(message, "-0123456789");
        if (strcspn(message, "0123456789") >= size)
            gist = ksettle__hash(message, size, gist);
        else if (message[first_part] == '-')
            gist = ksettle__hash(message, first_part, gist);
        message += size + (message[size] != '\0');
    }
    return gist;
}

static bool is_same_trouble(const ksettle_cause *a, const ksettle_cause *b)
{
    return strcmp(a->reason, b->reason) == 0 && a->harmful == b->harmful &&
           strcmp(a->container, b->container) == 0 && a->exit_code == b->exit_code;
}

static ksettle__cause *find(const ksettle__pod_report *report, const ksettle__cause *like)
{
    for (size_t i = 0; i < report->causes.count; i++) {
        ksettle__cause *cause = report->causes.items[i];
        if (is_same_trouble(&cause->shown, &like->shown) &&
            (cause->vague || like->vague || cause->gist == like->gist))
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
    cause->gist = gist_of(copy);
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

/* The strings of `model` are borrowed. */
static ksettle__cause *add_cause(ksettle__pod_report *report, const ksettle__cause *model)
{
    ksettle__cause *cause = calloc(1, sizeof *cause);
    if (!cause)
        return NULL;
    cause->shown = model->shown;
    cause->shown.reason = cause->reason = strdup(model->shown.reason);
    cause->shown.container = cause->container = strdup(model->shown.container);
    cause->shown.pods = (const char *const *)cause->pods;
    cause->shown.nodes = (const char *const *)cause->nodes;
    cause->shown.pod_count = 0;
    cause->shown.log = "";
    cause->hopeless_ms = model->hopeless_ms;
    cause->is_crash = model->is_crash;
    cause->sticky = model->sticky;
    cause->is_stage = model->is_stage;
    cause->has_log = model->has_log;
    if (cause->reason && cause->container &&
        set_message(cause, model->shown.message, model->vague) && insert(&report->causes, cause))
        return cause;
    free_cause(cause);
    return NULL;
}

static size_t count_named(const ksettle__cause *cause)
{
    return ksettle__list_count(cause->shown.pods);
}

static bool add_pod(ksettle__cause *cause, const char *pod, const char *node, uint32_t others)
{
    if (!pod)
        return true;
    if (!node)
        node = "";
    const size_t index = count_named(cause);
    if (index < KSETTLE__PODS_LISTED &&
        (!(cause->pods[index] = strdup(pod)) || !(cause->nodes[index] = strdup(node))))
        return false;
    cause->shown.pod_count += 1 + others;
    return true;
}

/* The limit never hides the first harmful cause, on which the verdict turns. */
static bool has_room(const ksettle__pod_report *report, bool harmful)
{
    if (report->causes.count < KSETTLE__MAX_CAUSES)
        return true;
    const ksettle__cause *first = report->causes.items[0];
    return harmful && !first->shown.harmful;
}

/* The message of a cause is that of its first pod. */
static void put_newest_pod_first(ksettle__cause *cause)
{
    const size_t last = count_named(cause) - 1;
    char *const pod = cause->pods[last];
    char *const node = cause->nodes[last];
    cause->pods[last] = cause->pods[0];
    cause->nodes[last] = cause->nodes[0];
    cause->pods[0] = pod;
    cause->nodes[0] = node;
}

static void add_like(ksettle__pod_report *report, const ksettle__cause *model, uint32_t others)
{
    ksettle__cause *cause = find(report, model);
    report->has_crashed |= model->is_crash;
    if (model->shown.harmful)
        report->hopeless_ms = KSETTLE__MAX(report->hopeless_ms, model->hopeless_ms);
    if (report->failed || (model->is_stage && report->hides_stages) ||
        (!cause && !has_room(report, model->shown.harmful)))
        return;
    if (!cause)
        cause = add_cause(report, model);
    const bool is_named = cause && count_named(cause) < KSETTLE__PODS_LISTED;
    report->failed = !cause || !add_pod(cause, model->shown.pods[0], model->shown.nodes[0], others);
    if (report->failed || !cause->vague || model->vague || !is_named)
        return;
    report->failed = !set_message(cause, model->shown.message, false);
    put_newest_pod_first(cause);
}

void ksettle__report_hold(ksettle__pod_report *report, ksettle__hold hold, char *message)
{
    assert(!report->hold_message);
    report->hold = hold;
    report->hold_message = message;
    report->failed |= !message;
}

void ksettle__report_add(ksettle__pod_report *report, const ksettle__symptom *symptom)
{
    const char *container = symptom->container;
    if (!container)
        container = "";
    const ksettle__cause model = {
        .shown.reason = symptom->reason,
        .shown.message = symptom->message,
        .shown.container = container,
        .shown.pods = &symptom->pod,
        .shown.nodes = &symptom->node,
        .shown.previous_log = symptom->previous_log,
        .shown.exit_code = symptom->exit_code,
        .shown.harmful = symptom->harmful,
        .gist = gist_of(symptom->message),
        .hopeless_ms = symptom->hopeless_ms,
        .is_crash = symptom->is_crash,
        .vague = symptom->vague,
        .sticky = symptom->sticky,
        .is_stage = symptom->is_stage,
        .has_log = symptom->has_log,
    };
    add_like(report, &model, symptom->others);
}

void ksettle__report_merge(ksettle__pod_report *report, const ksettle__pod_report *of_pod,
                           uint32_t others)
{
    report->failed |= of_pod->failed;
    for (size_t i = 0; i < of_pod->causes.count; i++)
        add_like(report, of_pod->causes.items[i], others);
}

void ksettle__report_put_likeness(ksettle__buffer *out, const ksettle__pod_report *of_pod)
{
    for (size_t i = 0; of_pod && i < of_pod->causes.count; i++) {
        const ksettle__cause *cause = of_pod->causes.items[i];
        ksettle__buffer_printf(out, " %s %s %u %d %u %d %d", cause->reason, cause->container,
                               cause->gist, cause->shown.exit_code, cause->hopeless_ms,
                               cause->shown.harmful, cause->vague);
    }
}

static void add_rejection(ksettle__pod_report *report, const ksettle__pod_report *before)
{
    const ksettle__rejection *earlier = NULL;
    if (before)
        earlier = before->rejection;
    if (earlier && earlier->made_at > report->admitted_at) {
        ksettle__rejection *own = report->rejection;
        if (own)
            own->is_repeated |= earlier->is_repeated || own->uid_hash != earlier->uid_hash;
        else if ((report->rejection = malloc(sizeof *earlier)))
            *report->rejection = *earlier;
        report->failed |= !report->rejection;
    }
    const ksettle__rejection *rejection = report->rejection;
    if (!rejection)
        return;
    ksettle__symptom symptom = {.reason = "Rejected",
                                .pod = rejection->pod,
                                .node = rejection->node,
                                .harmful = rejection->is_repeated};
    memcpy(symptom.message, rejection->message, sizeof symptom.message);
    ksettle__report_add(report, &symptom);
}

/* False without memory. */
static bool recall_message(ksettle__cause *cause, const ksettle__pod_report *earlier)
{
    for (size_t i = 0; cause->sticky && i < earlier->causes.count; i++) {
        const ksettle__cause *before = earlier->causes.items[i];
        if (before->vague || !is_same_trouble(&before->shown, &cause->shown))
            continue;
        for (size_t p = 0; before->pods[p]; p++)
            if (ksettle__text_equal(before->pods[p], cause->pods[0]))
                return set_message(cause, before->message, false);
    }
    return true;
}

void ksettle__report_recall(ksettle__pod_report *report, const ksettle__pod_report *earlier)
{
    if (earlier && earlier->generation != report->generation)
        earlier = NULL;
    add_rejection(report, earlier);
    if (!earlier)
        return;
    if (earlier->hopeless_ms)
        report->hopeless_since_ms = earlier->hopeless_since_ms;
    report->retried_by_ms = KSETTLE__MAX(report->retried_by_ms, earlier->retried_by_ms);
    for (size_t i = 0; i < report->causes.count; i++)
        report->failed |= !recall_message(report->causes.items[i], earlier);
}

void ksettle__cause_set_log(ksettle__cause *cause, const char *lines)
{
    assert(!cause->log);
    cause->log = strdup(lines);
    if (cause->log)
        cause->shown.log = cause->log;
}

bool ksettle__report_has_log(const ksettle__pod_report *report)
{
    for (size_t i = 0; report && i < report->causes.count; i++)
        if (((const ksettle__cause *)report->causes.items[i])->has_log)
            return true;
    return false;
}

static bool causes_alike(const ksettle__cause *a, const ksettle__cause *b)
{
    for (size_t i = 0; i < KSETTLE__PODS_LISTED; i++)
        if (!ksettle__text_equal(a->pods[i], b->pods[i]) ||
            !ksettle__text_equal(a->nodes[i], b->nodes[i]))
            return false;
    return strcmp(a->reason, b->reason) == 0 && strcmp(a->message, b->message) == 0 &&
           a->shown.pod_count == b->shown.pod_count && a->shown.harmful == b->shown.harmful;
}

bool ksettle__report_alike(const ksettle__pod_report *a, const ksettle__pod_report *b)
{
    static const ksettle__pod_report nothing;
    if (!a)
        a = &nothing;
    if (!b)
        b = &nothing;
    if (a->causes.count != b->causes.count || a->pods_counted != b->pods_counted ||
        a->leftover_count != b->leftover_count || !ksettle__text_equal(a->leftover, b->leftover) ||
        !ksettle__text_equal(a->idle_service, b->idle_service) ||
        !ksettle__text_equal(a->note, b->note))
        return false;
    for (size_t i = 0; i < a->causes.count; i++)
        if (!causes_alike(a->causes.items[i], b->causes.items[i]))
            return false;
    return true;
}
