/*
 * release: the object's spec is the one that was asked for, and still the one that was pinned.
 *
 * --image, --annotation, --revision and --commit each give a matcher. A matcher concerns some
 * objects and not others. An object awaits the release until it meets all that concern it, and
 * agrees with any manifest that names it. A wait then pins it, and a later version that has another
 * template, or meets fewer, supersedes it.
 */
#include "gate/checks/release.h"

#include "base/json.h"
#include "base/macros.h"
#include "base/table.h"
#include "base/text.h"
#include "gate/checks/manifest.h"
#include "gate/pods/image.h"
#include "object/codec/packed.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* One version of an object on its way through the matchers. */
typedef struct comparison {
    const ksettle__subject *subject;
    json_t *json;           /* NULL unless the object is whole, and something needs it */
    const json_t *template; /* or NULL */
    uint32_t matched;
    char awaited[600]; /* the first thing that it lacks, and what it has in its place; or "" */
    bool overtaken;    /* its revision is a later one */
    bool undecided;    /* its controller has yet to say which revision it is */
    const char *weaker;
} comparison;

const json_t *ksettle__pod_template(const json_t *object)
{
    const json_t *const candidates[] = {
        ksettle__json_at(object, "spec.template"),
        ksettle__json_at(object, "spec.jobTemplate.spec.template"),
        object,
    };
    for (size_t i = 0; i < KSETTLE__COUNT(candidates); i++)
        if (json_is_array(ksettle__json_at(candidates[i], "spec.containers")))
            return candidates[i];
    return NULL;
}

/* The image of each container and then of each init container; NULL past the last. */
static const char *image_at(const json_t *template, size_t index)
{
    const json_t *containers = ksettle__json_at(template, "spec.containers");
    if (index >= json_array_size(containers)) {
        index -= json_array_size(containers);
        containers = ksettle__json_at(template, "spec.initContainers");
    }
    const json_t *container = json_array_get(containers, index);
    return container ? ksettle__json_text_at(container, "image") : NULL;
}

static void await(comparison *self, const char *noun, const char *wanted, const char *found)
{
    if (*self->awaited)
        return;
    if (!found || !*found)
        ksettle__text_format(self->awaited, sizeof self->awaited, "%s %s", noun, wanted);
    else
        ksettle__text_format(self->awaited, sizeof self->awaited, "%s %s; it has %s", noun, wanted,
                             found);
}

/* The first of the template's images for which `test` holds, or NULL. */
static const char *find_image(const json_t *template, const char *wanted,
                              bool (*test)(const char *wanted, const char *image))
{
    const char *image;
    for (size_t i = 0; (image = image_at(template, i)); i++)
        if (test(wanted, image))
            return image;
    return NULL;
}

static void match_images(comparison *self)
{
    const ksettle__gate_settings *settings = self->subject->kind->settings;
    const ksettle__matcher *matchers = settings->matchers;
    for (unsigned i = 0; i < settings->matcher_count; i++)
        if (matchers[i].type == KSETTLE__MATCH_IMAGE &&
            find_image(self->template, matchers[i].text, ksettle__image_matches))
            self->matched |= UINT32_C(1) << i;

    for (unsigned i = 0; i < settings->matcher_count; i++) {
        if (matchers[i].type != KSETTLE__MATCH_IMAGE || (self->matched >> i & 1))
            continue;
        const char *found =
            find_image(self->template, matchers[i].text, ksettle__image_same_repository);
        /* A release may hold two tags of one repository, each for workloads of its own. */
        for (unsigned other = 0; found && other < settings->matcher_count; other++)
            if ((self->matched >> other & 1) &&
                ksettle__image_same_repository(matchers[other].text, found))
                found = NULL;
        if (found)
            await(self, "image", matchers[i].text, found);
    }
}

static bool match_annotation(comparison *self, const char *text)
{
    const size_t key_size = strcspn(text, "=");
    const char *wanted = text + key_size + 1;
    char key[KSETTLE__ANNOTATION_KEY_SIZE] = "";
    assert(text[key_size] && key_size < sizeof key);
    memcpy(key, text, key_size);

    const char *own = ksettle_object_annotation(self->subject->object, key);
    const char *inner = json_string_value(
        json_object_get(ksettle__json_at(self->template, "metadata.annotations"), key));
    if ((own && strcmp(own, wanted) == 0) || (inner && strcmp(inner, wanted) == 0))
        return true;
    if (own || self->template)
        await(self, "annotation", text, own ? own : inner);
    return false;
}

static bool is_number(const char *text)
{
    return !text[strspn(text, "0123456789")];
}

bool ksettle__revision_concerns(const char *revision, ksettle__workload workload)
{
    if (is_number(revision))
        return workload == KSETTLE__DEPLOYMENT || workload == KSETTLE__DAEMON_SET;
    return workload == KSETTLE__STATEFUL_SET;
}

static bool match_revision(comparison *self, const char *wanted)
{
    const ksettle__gate_kind *kind = self->subject->kind;
    const ksettle_object *object = self->subject->object;
    const ksettle_stateful_set_status *set = ksettle_object_stateful_set_status(object);
    const bool numbered = is_number(wanted);
    if (!ksettle__revision_concerns(wanted, kind->workload) || (!numbered && !set))
        return false;

    const char *found =
        set ? set->update_revision : ksettle__revision_number(kind->workload, object);
    if (!found || !ksettle__generation_observed(object)) {
        self->undecided = !*self->awaited;
        await(self, "revision", wanted, NULL);
        return false;
    }
    const bool later = numbered && strtoull(found, NULL, 10) > strtoull(wanted, NULL, 10);
    if (strcmp(found, wanted) == 0 || (later && kind->settings->follows))
        return true;
    self->overtaken = later;
    await(self, "revision", wanted, found);
    return false;
}

static bool is_child(const ksettle__subject *subject)
{
    return subject->target && subject->target->origin == KSETTLE__FROM_PARENT && !subject->selected;
}

static void match_all(comparison *self)
{
    const ksettle__gate_settings *settings = self->subject->kind->settings;
    match_images(self);
    for (unsigned i = 0; i < settings->matcher_count; i++) {
        const ksettle__matcher *matcher = &settings->matchers[i];
        bool met = false;
        if (matcher->type == KSETTLE__MATCH_ANNOTATION)
            met = match_annotation(self, matcher->text);
        else if (matcher->type == KSETTLE__MATCH_REVISION)
            met = match_revision(self, matcher->text);
        else if (matcher->type == KSETTLE__MATCH_COMMIT)
            met = self->subject->matched >> i & 1; /* see engine/links.c */
        self->matched |= (uint32_t)met << i;
    }
}

static void match_manifest_images(comparison *self, const json_t *template)
{
    const char *wanted;
    for (size_t i = 0; (wanted = image_at(template, i)); i++) {
        if (!*wanted || find_image(self->template, wanted, ksettle__image_matches))
            continue;
        const char *found = find_image(self->template, wanted, ksettle__image_same_repository);
        await(self, "image", wanted, found ? found : image_at(self->template, i));
    }
}

/* An image that is named outranks the manifest's. False without memory. */
static bool match_manifest(comparison *self)
{
    const ksettle__gate_settings *settings = self->subject->kind->settings;
    const ksettle__gate_target *target = self->subject->target;
    json_t *manifest = ksettle__json_load(target->manifest, strlen(target->manifest));
    const char *images[KSETTLE__MAX_MATCHERS + 1] = {0};
    ksettle__manifest_comparison found = {.is_from_helm = target->origin == KSETTLE__FROM_HELM,
                                          .named_images = images};
    for (unsigned i = 0, count = 0; i < settings->matcher_count; i++)
        if (settings->matchers[i].type == KSETTLE__MATCH_IMAGE)
            images[count++] = settings->matchers[i].text;
    if (settings->matches_images)
        match_manifest_images(self, ksettle__pod_template(manifest));
    const bool complete = manifest && (!settings->compares_manifests ||
                                       ksettle__compare_manifest(manifest, self->json, &found));
    if (*found.difference && !*self->awaited)
        ksettle__text_format(self->awaited, sizeof self->awaited, "its manifest: %s",
                             found.difference);
    self->weaker = found.weaker;
    json_decref(manifest);
    return complete;
}

/*
 * A Job's template can change only in where it runs, which queues set as they admit it. A custom
 * resource's controller may write a template back in its own form when it first meets it.
 */
static bool compare_with_pin(const ksettle__subject *subject, bool *same)
{
    const ksettle__gate_kind *kind = subject->kind;
    const ksettle_object *pin = subject->pin;
    *same = true;
    if (!pin || kind->detail < KSETTLE_DETAIL_WHOLE || kind->workload == KSETTLE__JOB ||
        ksettle_object_generation(pin) == ksettle_object_generation(subject->object))
        return true;
    json_t *pinned = ksettle_object_json(pin);
    json_t *live = ksettle_object_json(subject->object);
    json_t *before = ksettle__table_item(ksettle__pod_template(pinned));
    json_t *after = ksettle__table_item(ksettle__pod_template(live));
    bool complete = pinned && live;
    *same = !before || before == pinned || json_equal(before, after);
    if (!*same && after && kind->role == KSETTLE__OTHER_OWNER && !ksettle__generation_observed(pin))
        complete = ksettle__is_normal_form(before, after, same);
    json_decref(pinned);
    json_decref(live);
    return complete;
}

/* An old ReplicaSet, or a CronJob's last Job, is kept as a record and never gets a new release. */
static bool is_kept_record(const ksettle__subject *subject)
{
    const ksettle_object *object = subject->object;
    const ksettle__workload workload = subject->kind->workload;
    if (subject->target || !ksettle_object_controlling_owner(object))
        return false;
    if (workload == KSETTLE__REPLICA_SET)
        return ksettle_object_counts(object)->desired == 0;
    return (workload == KSETTLE__JOB && ksettle__condition_true(object, "Complete")) ||
           ksettle_object_pod_phase(object) == KSETTLE_POD_SUCCEEDED ||
           ksettle__subject_may_be_replaced(subject);
}

/*
 * A selected object that has a controller may be replaced at any time. What a named release does
 * not concern may be applied just after the rest of it.
 */
static bool wants_pin(const ksettle__subject *subject)
{
    const ksettle__gate_settings *settings = subject->kind->settings;
    return settings->pins && subject->seen_alive && !is_child(subject) &&
           (subject->target || !ksettle_object_controlling_owner(subject->object)) &&
           (subject->matched || !settings->matcher_count);
}

static void move_pin(ksettle__subject *subject, const ksettle_object *object)
{
    ksettle_object_ref(object);
    ksettle_object_unref(subject->pin);
    subject->pin = object;
}

/* Takes `why`. False if that is NULL where it is needed. */
static bool set_state(ksettle__subject *subject, ksettle__release_state state, char *why)
{
    free(subject->release_why);
    subject->release_why = why;
    subject->release = (uint8_t)state;
    return why || state == KSETTLE__RELEASE_CURRENT;
}

static bool conclude(ksettle__subject *subject, const comparison *found, bool same_template)
{
    const bool lacks = *found->awaited != '\0';
    const bool lost = lacks && !found->undecided;
    subject->matched = found->matched;
    subject->release_weaker = found->weaker;
    if (found->overtaken || (lost && subject->pin))
        return set_state(subject, KSETTLE__RELEASE_SUPERSEDED,
                         ksettle__text_new("has moved on from %s", found->awaited));
    if (!same_template)
        return set_state(subject, KSETTLE__RELEASE_SUPERSEDED,
                         strdup("its pod template was changed by a rollback or a newer rollout"));

    const bool awaits = lacks && !is_kept_record(subject);
    if (subject->pin || (!awaits && wants_pin(subject)))
        move_pin(subject, subject->object);
    if (awaits)
        return set_state(subject, KSETTLE__RELEASE_AWAITED,
                         ksettle__text_new("waiting for %s", found->awaited));
    return set_state(subject, KSETTLE__RELEASE_CURRENT, NULL);
}

static bool is_behind_manifest(const ksettle__subject *subject)
{
    const ksettle__gate_target *target = subject->target;
    return target && target->uid && strcmp(target->uid, ksettle_object_uid(subject->object)) == 0 &&
           ksettle_object_generation(subject->object) < target->generation;
}

bool ksettle__release_update(ksettle__subject *subject)
{
    const ksettle__gate_settings *settings = subject->kind->settings;
    const ksettle__gate_target *target = subject->target;
    assert(subject->presence == KSETTLE__PRESENT);
    if (subject->release == KSETTLE__RELEASE_SUPERSEDED ||
        ksettle__object_problem(subject->object) || is_behind_manifest(subject))
        return true;

    const bool has_manifest = target && target->manifest;
    comparison found = {.subject = subject};
    bool complete = true;
    if ((settings->matcher_count || has_manifest) &&
        subject->kind->detail >= KSETTLE_DETAIL_WHOLE) {
        found.json = ksettle_object_json(subject->object);
        found.template = ksettle__pod_template(found.json);
        complete = found.json != NULL;
    }
    match_all(&found);
    if (has_manifest && found.json)
        complete = match_manifest(&found);
    else if (has_manifest)
        found.weaker = "it was not compared with its manifest, which came after its watch began";

    bool same_template;
    complete = complete && compare_with_pin(subject, &same_template) &&
               conclude(subject, &found, same_template);
    json_decref(found.json);
    if (!complete)
        set_state(subject, KSETTLE__RELEASE_AWAITED, NULL);
    return complete;
}

void ksettle__release_forget(ksettle__subject *subject)
{
    move_pin(subject, NULL);
    subject->matched = 0;
    if (subject->release != KSETTLE__RELEASE_SUPERSEDED)
        set_state(subject, KSETTLE__RELEASE_CURRENT, NULL);
}

static bool applies(const ksettle__subject *subject)
{
    const ksettle__gate_settings *settings = subject->kind->settings;
    return settings->matcher_count || settings->pins || subject->target ||
           subject->release != KSETTLE__RELEASE_CURRENT;
}

static void run(const ksettle__subject *subject, ksettle__judgement *judgement)
{
    ksettle_verdict *verdict = &judgement->verdict;
    judgement->weaker[KSETTLE__CHECK_RELEASE] = subject->release_weaker;
    if (is_behind_manifest(subject))
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "BehindManifest",
                            "generation %" PRId64 " is older than the manifest's %" PRId64,
                            ksettle_object_generation(subject->object),
                            subject->target->generation);
    else if (subject->release == KSETTLE__RELEASE_CURRENT)
        return;
    else if (!subject->release_why)
        judgement->error = KSETTLE_ENOMEM;
    else if (subject->release == KSETTLE__RELEASE_AWAITED)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "AwaitingRelease", "%s",
                            subject->release_why);
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_FAILED, "Superseded", "%s",
                            subject->release_why);
}

const ksettle__check ksettle__check_release = {"release", applies, run};
