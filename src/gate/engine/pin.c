#include "gate/engine/pin.h"

#include "gate/engine/goals.h"
#include "gate/engine/template.h"
#include "gate/sources/parent.h"
#include "object/object.h"

#include <string.h>

bool ksettle__item_behind_manifest(const ksettle_item *item)
{
    const ksettle__target *target = item->target;
    return target && target->uid && strcmp(target->uid, ksettle_object_uid(item->object)) == 0 &&
           ksettle_object_generation(item->object) < target->generation;
}

static bool is_child(const ksettle_item *item)
{
    return item->target && item->target->origin == KSETTLE__FROM_PARENT && !item->selected;
}

/*
 * What a controller selected may be replaced at any time. What a named release does not concern may
 * be applied just after the rest of it.
 */
static bool wants_pin(const ksettle__gate_settings *settings, const ksettle_item *item)
{
    return settings->pins && item->seen_alive && !item->awaiting && !is_child(item) &&
           (item->target || !ksettle_object_controlling_owner(item->object)) &&
           (item->carried || !settings->release.count);
}

void ksettle__move_pin(ksettle_item *item, const ksettle_object *object)
{
    ksettle_object_ref(object);
    ksettle_object_unref(item->pin);
    item->pin = object;
}

/*
 * A Job's template can change only in where it runs, which queues set as they admit it. A custom
 * resource's controller may write a template back in its own form when it first meets it.
 */
static bool compare_with_pin(const ksettle_item *item, bool *same)
{
    const ksettle_object *pin = item->pin;
    *same = true;
    if (!pin || item->kind->detail != KSETTLE_DETAIL_WHOLE ||
        item->kind->workload == KSETTLE__JOB ||
        ksettle_object_generation(pin) == ksettle_object_generation(item->object))
        return true;
    const bool unmet =
        item->kind->role == KSETTLE__OTHER_OWNER && !ksettle__generation_observed(pin);
    return ksettle__same_template(pin, item->object, unmet, same);
}

/* An old ReplicaSet, or a CronJob's last Job, is kept as a record and never gets a new release. */
static bool is_kept_record(const ksettle_item *item)
{
    if (item->target || !ksettle_object_controlling_owner(item->object))
        return false;
    if (item->kind->workload == KSETTLE__REPLICA_SET)
        return ksettle_object_counts(item->object)->desired == 0;
    return (item->kind->workload == KSETTLE__JOB &&
            ksettle__condition_true(item->object, "Complete")) ||
           ksettle_object_pod_phase(item->object) == KSETTLE_POD_SUCCEEDED ||
           ksettle__may_be_history(item);
}

/* A commit concerns a child that follows the source of one of the gate's own parents. */
static bool takes_commit(const ksettle_item *item, const json_t *json)
{
    const ksettle__vector *parents = &item->kind->context->own_parents;
    if (!is_child(item) || !item->kind->is_parent || !json)
        return true;
    for (size_t i = 0; i < parents->count; i++)
        if (ksettle__parents_share_source(json, parents->items[i]))
            return true;
    return false;
}

/* Keeps one parent for each source. False without memory. */
static bool note_source(const ksettle_item *item, json_t *json)
{
    ksettle__vector *parents = &item->kind->context->own_parents;
    if (!item->kind->is_parent || !json || is_child(item) ||
        !ksettle__settings_of(item)->follows_children)
        return true;
    json_t *source =
        json_pack("{sOsOsOsO*}", "apiVersion", json_object_get(json, "apiVersion"), "kind",
                  json_object_get(json, "kind"), "metadata", json_object_get(json, "metadata"),
                  "spec", json_object_get(json, "spec"));
    bool known = !source || !ksettle__parents_share_source(source, source);
    for (size_t i = 0; !known && i < parents->count; i++)
        known = ksettle__parents_share_source(source, parents->items[i]);
    const bool complete = source && (known || ksettle__vector_push(parents, source));
    if (known || !complete)
        json_decref(source);
    return complete;
}

/* How an item stands to the release, and to the images of its manifest. */
typedef struct comparison {
    json_t *json;
    ksettle__release_match match;
    const char *lacked; /* an image of the manifest, or NULL */
    const char *found;  /* what it has in that one's place, or NULL; lies in `json` */
} comparison;

/* The caller releases `json`. False without memory. */
static bool compare(const ksettle_item *item, comparison *out)
{
    const ksettle__gate_settings *settings = ksettle__settings_of(item);
    const ksettle__target *target = item->target;
    const bool has_images = target && target->images && !settings->until_deleted &&
                            (settings->matches_images || !target->images_noted);
    *out = (comparison){0};
    if (!settings->release.count && !has_images)
        return true;
    if (item->kind->detail == KSETTLE_DETAIL_WHOLE &&
        !(out->json = ksettle_object_json(item->object)))
        return false;
    const ksettle__release_subject subject = {item->kind, item->object, out->json,
                                              settings->follows, takes_commit(item, out->json)};
    ksettle__release_compare(&settings->release, &subject, &out->match);
    if (has_images && out->json)
        out->lacked = ksettle__lacked_image(target->images, out->json, &out->found);
    return true;
}

/* Scripts run `set image` after `apply`, so a difference is worth a note and no more. */
static void note_images(ksettle_item *item, const comparison *found)
{
    char label[KSETTLE__LABEL_SIZE];
    if (!item->target || found->match.awaited)
        return;
    if (found->lacked && !item->carried)
        ksettle__engine_notice(item->kind->engine, "%s has the image %s, where its manifest has %s",
                               ksettle__item_label(item, label),
                               found->found ? found->found : "(none)", found->lacked);
    item->target->images_noted = true;
}

bool ksettle__check_release(ksettle_item *item)
{
    const ksettle__gate_settings *settings = ksettle__settings_of(item);
    if (ksettle__object_problem(item->object) || ksettle__item_behind_manifest(item))
        return true;
    comparison found;
    bool same;
    if (!compare(item, &found) || !note_source(item, found.json) ||
        !compare_with_pin(item, &same)) {
        json_decref(found.json);
        return false;
    }
    const bool lacks_image = found.lacked && settings->matches_images;
    const bool lacks = lacks_image || found.match.awaited;
    item->carried = found.match.carried;
    item->awaiting = lacks && !is_kept_record(item);
    item->unapplied = found.match.unapplied;
    if (!settings->matches_images)
        note_images(item, &found);
    if (!same || found.match.overtaken || (item->pin && lacks && !found.match.undecided))
        item->superseded = true;
    else if (item->pin || wants_pin(settings, item))
        ksettle__move_pin(item, item->object);
    json_decref(found.json);
    return true;
}

bool ksettle__judge_release(const ksettle_item *item, ksettle_verdict *verdict)
{
    const ksettle_state state = item->superseded ? KSETTLE_STATE_FAILED : KSETTLE_STATE_PROGRESSING;
    const char *reason = item->superseded ? "Superseded" : "AwaitingRelease";
    const char *lead = item->superseded ? "has moved on from" : "waiting for";
    comparison found;
    if (!compare(item, &found))
        return false;
    const ksettle__release_match *match = &found.match;
    if (match->awaited && !(item->superseded && match->undecided))
        ksettle_verdict_set(verdict, state, reason, "%s %s %s%s%s", lead,
                            ksettle__mark_noun(match->awaited), match->awaited->text,
                            *match->found ? "; it has " : "", match->found);
    else if (found.lacked && ksettle__settings_of(item)->matches_images)
        ksettle_verdict_set(verdict, state, reason, "%s image %s%s%s", lead, found.lacked,
                            found.found ? "; it has " : "", found.found ? found.found : "");
    else
        ksettle_verdict_set(verdict, state, reason,
                            "its pod template was changed by a rollback or a newer rollout");
    json_decref(found.json);
    return true;
}
