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
    free(cause->strings);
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
        const size_t first_part = strcspn(message, " -0123456789");
        if (strcspn(message, " 0123456789") == size)
            gist = ksettle__hash(message, size, gist);
        else if (message[first_part] == '-')
            gist = ksettle__hash(message, first_part, gist);
        message += size + (message[size] != '\0');
    }
    return gist;
}

static bool is_same_trouble(const ksettle__symptom *a, const ksettle__symptom *b)
{
    return strcmp(a->reason, b->reason) == 0 && a->harmful == b->harmful &&
           ksettle__text_equal(a->container, b->container) && a->exit_code == b->exit_code;
}

static ksettle__cause *find(const ksettle__pod_report *report, const ksettle__symptom *like)
{
    const uint32_t gist = gist_of(like->message);
    for (size_t i = 0; i < report->causes.count; i++) {
        ksettle__cause *cause = report->causes.items[i];
        if (is_same_trouble(&cause->symptom, like) &&
            (cause->symptom.vague || like->vague || cause->gist == gist))
            return cause;
    }
    return NULL;
}

/* Gives the cause a copy of the symptom. False without memory. */
static bool set_symptom(ksettle__cause *cause, ksettle__symptom symptom)
{
    const char **strings = ksettle__list_copy(
        KSETTLE_LIST(symptom.reason, ksettle__text_or(symptom.container, ""), symptom.message));
    if (!strings)
        return false;
    free(cause->strings);
    cause->strings = strings;
    cause->shown.reason = symptom.reason = strings[0];
    cause->shown.container = symptom.container = strings[1];
    cause->shown.message = symptom.message = strings[2];
    cause->shown.exit_code = symptom.exit_code;
    cause->shown.harmful = symptom.harmful;
    cause->shown.previous_log = symptom.previous_log;
    symptom.pod = symptom.node = NULL;
    cause->symptom = symptom;
    cause->gist = gist_of(symptom.message);
    return true;
}

/* Harmful causes go before the rest. NULL without memory. */
static ksettle__cause *add_cause(ksettle__pod_report *report, const ksettle__symptom *symptom)
{
    ksettle__cause *cause = calloc(1, sizeof *cause);
    if (!cause)
        return NULL;
    cause->shown.pods = (const char *const *)cause->pods;
    cause->shown.nodes = (const char *const *)cause->nodes;
    cause->shown.log = "";
    if (!set_symptom(cause, *symptom) || !ksettle__vector_push(&report->causes, cause)) {
        free_cause(cause);
        return NULL;
    }
    void **causes = report->causes.items;
    size_t at = report->causes.count - 1;
    for (; at > 0 && symptom->harmful && !((ksettle__cause *)causes[at - 1])->shown.harmful; at--)
        causes[at] = causes[at - 1];
    causes[at] = cause;
    return cause;
}

/* The message of a cause is that of its first pod, so one that says more takes that place. */
static bool add_pod(ksettle__cause *cause, const ksettle__symptom *symptom)
{
    size_t at = ksettle__list_count(cause->shown.pods);
    cause->shown.pod_count += 1 + symptom->others;
    if (at == KSETTLE__PODS_LISTED)
        return true;
    if (cause->symptom.vague && !symptom->vague) {
        if (!set_symptom(cause, *symptom))
            return false;
        cause->pods[at] = cause->pods[0];
        cause->nodes[at] = cause->nodes[0];
        at = 0;
    }
    cause->pods[at] = strdup(symptom->pod);
    cause->nodes[at] = strdup(ksettle__text_or(symptom->node, ""));
    return cause->pods[at] && cause->nodes[at];
}

/* The limit never hides the first harmful cause, on which the verdict turns. */
static bool has_room(const ksettle__pod_report *report, bool harmful)
{
    if (report->causes.count < KSETTLE__MAX_CAUSES)
        return true;
    const ksettle__cause *first = report->causes.items[0];
    return harmful && !first->shown.harmful;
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
    ksettle__cause *cause = find(report, symptom);
    report->has_crashed |= symptom->is_crash;
    if (symptom->harmful)
        report->hopeless_ms = KSETTLE__MAX(report->hopeless_ms, symptom->hopeless_ms);
    if (report->failed || (symptom->is_stage && report->hides_stages) ||
        (!cause && !has_room(report, symptom->harmful)))
        return;
    if (!cause)
        cause = add_cause(report, symptom);
    report->failed = !cause || (symptom->pod && !add_pod(cause, symptom));
}

void ksettle__report_merge(ksettle__pod_report *report, const ksettle__pod_report *of_pod,
                           uint32_t others)
{
    report->failed |= of_pod->failed;
    for (size_t i = 0; i < of_pod->causes.count; i++) {
        const ksettle__cause *cause = of_pod->causes.items[i];
        ksettle__symptom symptom = cause->symptom;
        symptom.pod = cause->pods[0];
        symptom.node = cause->nodes[0];
        symptom.others = others;
        ksettle__report_add(report, &symptom);
    }
}

void ksettle__report_put_likeness(ksettle__buffer *out, const ksettle__pod_report *of_pod)
{
    for (size_t i = 0; of_pod && i < of_pod->causes.count; i++) {
        const ksettle__cause *cause = of_pod->causes.items[i];
        const ksettle__symptom *like = &cause->symptom;
        ksettle__buffer_printf(out, " %s %s %u %d %u %d%d%d%d%d", like->reason, like->container,
                               cause->gist, like->exit_code, like->hopeless_ms, like->harmful,
                               like->vague, like->is_crash, like->is_stage, like->has_log);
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
    if (rejection)
        ksettle__report_add(report, &(ksettle__symptom){.reason = "Rejected",
                                                        .message = rejection->message,
                                                        .pod = rejection->pod,
                                                        .node = rejection->node,
                                                        .harmful = rejection->is_repeated});
}

/* False without memory. */
static bool recall_message(ksettle__cause *cause, const ksettle__pod_report *earlier)
{
    for (size_t i = 0; cause->symptom.sticky && i < earlier->causes.count; i++) {
        const ksettle__cause *before = earlier->causes.items[i];
        if (before->symptom.vague || !is_same_trouble(&before->symptom, &cause->symptom))
            continue;
        ksettle__symptom recalled = cause->symptom;
        recalled.message = before->shown.message;
        recalled.vague = false;
        for (size_t p = 0; before->pods[p]; p++)
            if (ksettle__text_equal(before->pods[p], cause->pods[0]))
                return set_symptom(cause, recalled);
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

const ksettle__cause *ksettle__report_find_log(const ksettle__pod_report *report)
{
    for (size_t i = 0; report && i < report->causes.count; i++)
        if (((const ksettle__cause *)report->causes.items[i])->symptom.has_log)
            return report->causes.items[i];
    return NULL;
}

static bool causes_alike(const ksettle__cause *a, const ksettle__cause *b)
{
    for (size_t i = 0; i < KSETTLE__PODS_LISTED; i++)
        if (!ksettle__text_equal(a->pods[i], b->pods[i]) ||
            !ksettle__text_equal(a->nodes[i], b->nodes[i]))
            return false;
    return is_same_trouble(&a->symptom, &b->symptom) &&
           strcmp(a->shown.message, b->shown.message) == 0 &&
           a->shown.pod_count == b->shown.pod_count;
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
