/*
 * Which objects are items: naming and selecting them, leaving them out, and removing them.
 * An item that is left out can still be found by name, but is in no order or total. So it is with a
 * hidden one, which lies above the targets and is only read.
 */
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "gate/checks/manifest.h"
#include "gate/engine/internal.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_LEFT_OUT_NOTICES = 20,
    LONGEST_TTL_S = 600,
};

#define BY_ANNOTATION "by its annotation " KSETTLE__IGNORE_ANNOTATION

static void free_target(ksettle__gate_target *target)
{
    if (!target)
        return;
    free(target->ns);
    free(target->name);
    free(target->uid);
    free(target->manifest);
    free(target);
}

void ksettle__inventory_end_read(ksettle__inventory *inventory)
{
    ksettle__helm_reader *helm = &inventory->helm;
    ksettle__cancel(&helm->request);
    ksettle_error_free(helm->error);
    helm->error = NULL;
    helm->failures = 0;
    helm->retry_ms = 0;
}

void ksettle__inventory_free(ksettle__inventory *inventory)
{
    if (!inventory)
        return;
    ksettle__vector_remove(&inventory->context->helm_releases, inventory);
    ksettle__inventory_end_read(inventory);
    ksettle_error_free(inventory->helm.denial);
    ksettle__vector_free_all(&inventory->members);
    ksettle__vector_free_all(&inventory->sources);
    free(inventory);
}

/* The kind wants watches for its named items, and may have to be looked up for them. */
static void want_watch(ksettle_item *item)
{
    ksettle__gate_kind *kind = item->subject.kind;
    kind->named++;
    ksettle__ring_append(&kind->unwatched, &item->subject.target->link);
    ksettle__kind_changed(kind);
}

static void leave_watch(ksettle_item *item)
{
    ksettle__gate_target *target = item->subject.target;
    assert(item->subject.kind->named > 0);
    item->subject.kind->named--;
    ksettle__ring_remove(&target->link);
    if (target->watch && ksettle__ring_empty(&target->watch->targets))
        ksettle__watch_free(&target->watch->watch);
    target->watch = NULL;
    ksettle__kind_changed(item->subject.kind);
}

static void emit_end(ksettle_item *item)
{
    ksettle__engine *engine = ksettle__engine_of(item);
    item->stays = false;
    if (item->subject.presence == KSETTLE__NOT_LISTED || item->told == KSETTLE__TOLD_NOTHING ||
        item->left_out)
        return;
    engine->leaving = item;
    ksettle__emit(engine, &(ksettle_event){.type = KSETTLE_EVENT_DELETED,
                                           .item = item,
                                           .message = "is no longer a target"});
    engine->leaving = NULL;
}

/* Takes the item out of the totals, and forgets all but which object it is. */
static void retire(ksettle_item *item)
{
    ksettle__subject *subject = &item->subject;
    ksettle__item_tally(item, false);
    ksettle__timers_stop(item);
    ksettle__tracker_drop(item);
    ksettle__engine_of(item)->sweep_due |= item->inventory != NULL;
    ksettle__engine_of(item)->chain_due |= item->inventory || item->is_input;
    if (ksettle__context_of(item)->troubled == item)
        ksettle__context_of(item)->troubled = NULL;
    ksettle__link_free(subject->link);
    ksettle__inventory_free(item->inventory);
    ksettle__report_free(subject->report);
    ksettle_object_unref(subject->pin);
    free(subject->release_why);
    *item = (ksettle_item){.link = item->link,
                           .subject = {.kind = subject->kind,
                                       .target = subject->target,
                                       .object = subject->object,
                                       .selected = subject->selected},
                           .again_ms = KSETTLE__NO_TIME,
                           .listed = item->listed,
                           .is_input = item->is_input};
}

/* `why` completes "is left out". */
static void leave_out(ksettle_item *item, ksettle__left_out how, const char *why)
{
    ksettle__engine *engine = ksettle__engine_of(item);
    const bool was_in = !item->left_out;
    if (item == engine->lost || item->left_out >= how)
        return;
    if (was_in) {
        emit_end(item);
        retire(item);
        ksettle__context_of(item)->left_out_any = true;
        engine->left_out_count++;
    }
    item->left_out = (uint8_t)how;
    /* It needs no watch, and so no permission. */
    if (how == KSETTLE__LEFT_OUT_FOR_GOOD && item->subject.target)
        leave_watch(item);

    char label[KSETTLE__LABEL_SIZE];
    if (was_in && engine->left_out_count <= MAX_LEFT_OUT_NOTICES)
        ksettle__notice(engine, "%s is left out, %s", ksettle__item_label(item, label), why);
    else if (was_in)
        ksettle__notice(engine, "more objects are left out, and are not named here");
}

static bool says_to_ignore(const char *annotation)
{
    return annotation && strcasecmp(annotation, "true") == 0;
}

static bool is_from(const ksettle_item *item, ksettle__origin origin)
{
    return item->subject.target && item->subject.target->origin == origin;
}

/* The view role reads no Secrets, Roles or definitions. None of those has a rollout to wait for. */
static bool may_take_on_trust(const ksettle_item *item)
{
    const ksettle__gate_kind *kind = item->subject.kind;
    return (is_from(item, KSETTLE__FROM_PARENT) || item->is_hidden) &&
           (kind->detail == KSETTLE_DETAIL_METADATA || item->subject.only_explains ||
            strcmp(kind->group, "apiextensions.k8s.io") == 0);
}

bool ksettle__targets_do_without(ksettle__ring *targets, bool on_trust)
{
    size_t count = 0;
    KSETTLE__RING_EACH (link, targets) {
        const ksettle_item *item = ksettle__target_of(link)->item;
        if (!(on_trust ? may_take_on_trust(item) : item->is_hidden))
            return false;
        count++;
    }
    /* The last to leave frees any watch, and the ring with it. */
    for (size_t i = 0; i < count; i++)
        leave_out(ksettle__target_of(targets->next)->item, KSETTLE__LEFT_OUT_FOR_GOOD,
                  "as it may not be read; its parent's word is taken");
    return count > 0;
}

bool ksettle__item_heed_annotation(ksettle_item *item, const ksettle_object *object)
{
    ksettle__engine *engine = ksettle__engine_of(item);
    if (item->is_hidden)
        return true;
    if (!is_from(item, KSETTLE__FROM_ARGUMENT) &&
        says_to_ignore(ksettle_object_annotation(object, KSETTLE__IGNORE_ANNOTATION))) {
        leave_out(item, KSETTLE__LEFT_OUT_FOR_NOW, BY_ANNOTATION);
    } else if (is_from(item, KSETTLE__FROM_PARENT) && ksettle__parent_ignores(object)) {
        leave_out(item, KSETTLE__LEFT_OUT_FOR_NOW, "as it tells its parent to ignore it");
    } else if (item->left_out == KSETTLE__LEFT_OUT_FOR_NOW) {
        item->left_out = KSETTLE__NOT_LEFT_OUT;
        item->stays = item->subject.target != NULL;
        engine->left_out_count--;
        engine->chain_due |= is_from(item, KSETTLE__FROM_PARENT);
        ksettle__item_tally(item, true);
    }
    return item->left_out != KSETTLE__NOT_LEFT_OUT;
}

/* With a NULL name, whether the whole kind is. */
static bool is_excluded(const ksettle__gate_kind *kind, const char *ns, const char *name)
{
    const ksettle__engine *engine = kind->context->engine;
    for (size_t i = 0; i < engine->exclusion_count; i++)
        if (ksettle__pattern_matches(&engine->exclusions[i], kind, ns, name))
            return true;
    return false;
}

static void apply_exclusions(ksettle_item *item)
{
    const ksettle__gate_target *target = item->subject.target;
    if (target && target->ignored && !is_from(item, KSETTLE__FROM_ARGUMENT))
        leave_out(item, KSETTLE__LEFT_OUT_FOR_GOOD, target->ignored);
    else if (is_excluded(item->subject.kind, ksettle_item_namespace(item), ksettle_item_name(item)))
        leave_out(item, KSETTLE__LEFT_OUT_FOR_GOOD, "as it is excluded");
}

void ksettle__targets_select(ksettle__gate_kind *kind)
{
    kind->selected = !is_excluded(kind, "", NULL);
    ksettle__kind_changed(kind);
    if (kind->selected)
        return;
    kind->context->left_out_any = true;
    ksettle__notice(kind->context->engine, "all of the kind %s are left out, as they are excluded",
                    kind->name);
}

ksettle_item *ksettle__item_add(ksettle__subject subject)
{
    ksettle_item *item = malloc(sizeof *item);
    if (!item)
        return NULL;
    *item = (ksettle_item){
        .subject = subject, .again_ms = KSETTLE__NO_TIME, .stays = subject.target != NULL};
    if (!ksettle__item_index(item)) {
        free(item);
        return NULL;
    }
    ksettle_object_ref(subject.object);
    ksettle__ring_append(&ksettle__engine_of(item)->items, &item->link);
    item->is_hidden = is_from(item, KSETTLE__FROM_LINK);
    if (item->is_hidden)
        item->left_out = KSETTLE__LEFT_OUT_FOR_NOW;
    else
        ksettle__item_tally(item, true);
    if (subject.target) {
        subject.target->item = item;
        want_watch(item);
    }
    apply_exclusions(item);
    return item;
}

void ksettle__item_unhide(ksettle_item *item)
{
    ksettle__subject *subject = &item->subject;
    assert(item->is_hidden);
    if (item->left_out != KSETTLE__LEFT_OUT_FOR_GOOD)
        leave_watch(item);
    ksettle__link_free(subject->link);
    ksettle_object_unref(subject->object);
    subject->link = NULL;
    subject->object = NULL;
    subject->target->origin = KSETTLE__MIN(subject->target->origin, KSETTLE__FROM_PARENT);
    item->is_hidden = false;
    item->left_out = KSETTLE__NOT_LEFT_OUT;
    ksettle__engine_of(item)->chain_due = true;
    ksettle__item_tally(item, true);
    want_watch(item);
    apply_exclusions(item);
}

/* An object is named twice. The later generation counts, and else the later manifest. */
static void name_again(ksettle_item *item, ksettle__gate_target *other)
{
    ksettle__gate_target *kept = item->subject.target;
    if (other->origin == KSETTLE__FROM_LINK)
        return;
    ksettle__engine_of(item)->sweep_due |= item->is_hidden;
    if (!kept) {
        item->listed = true;
        return;
    }
    kept->origin = KSETTLE__MIN(kept->origin, other->origin);
    if (kept->uid && (!other->uid || kept->generation >= other->generation))
        return;
    const ksettle__gate_target before = *kept;
    if (other->manifest && !ksettle__text_equal(other->manifest, kept->manifest)) {
        kept->manifest = other->manifest;
        other->manifest = before.manifest;
        kept->manifest_is_new = ksettle__engine_of(item)->manifests_changed = true;
    }
    kept->may_be_gone &= other->may_be_gone;
    kept->uid = other->uid;
    kept->generation = other->generation;
    other->uid = before.uid;
}

/* Whether a target is one more item of its kind, and not another shard's or a second name. */
static bool is_new_item(const ksettle__gate_kind *kind, ksettle__gate_target *target)
{
    const ksettle__gate_settings *settings = kind->settings;
    ksettle_item *known = ksettle__item_find(kind, target->ns, target->name);
    if (known && known != target->item) {
        name_again(known, target);
        return false;
    }
    if (!kind->resource || !settings->shard_count)
        return true;
    const char *ns = kind->namespaced ? target->ns : "";
    if (ksettle_shard_of(ns, target->name, settings->shard_count) == settings->shard)
        return true;
    const ksettle__label_parts parts = {.kind = kind->name, .name = target->name, .ns = ns};
    if (settings->mode == KSETTLE_GATE_WATCH)
        ksettle__label(kind->context->elsewhere, KSETTLE__LABEL_PROSE, &parts);
    return false;
}

/*
 * `helm template` prints hooks, of which only some run in an install or an upgrade, and those may
 * then be removed. A parent that is ready has applied the Jobs that it lists.
 */
static void read_lifetime(ksettle__gate_target *target, const ksettle__gate_kind *kind,
                          const json_t *manifest)
{
    const json_t *annotations = ksettle__json_at(manifest, "metadata.annotations");
    const char *hook = json_string_value(json_object_get(annotations, "helm.sh/hook"));
    if (says_to_ignore(json_string_value(json_object_get(annotations, KSETTLE__IGNORE_ANNOTATION))))
        target->ignored = BY_ANNOTATION;
    else if (hook && !strstr(hook, "-install") && !strstr(hook, "-upgrade"))
        target->ignored = "as it is a Helm hook that no install or upgrade runs";
    /* A wait follows its apply, so what is kept for long cannot have come and gone meanwhile. */
    const json_t *ttl = ksettle__json_at(manifest, "spec.ttlSecondsAfterFinished");
    const bool has_had_time = target->origin == KSETTLE__FROM_HELM ||
                              kind->settings->mode != KSETTLE_GATE_WAIT ||
                              json_integer_value(ttl) <= LONGEST_TTL_S;
    target->may_be_gone =
        hook || (kind->workload == KSETTLE__JOB && (target->origin == KSETTLE__FROM_PARENT ||
                                                    (json_is_integer(ttl) && has_had_time)));
}

int ksettle__target_add(ksettle__gate_kind *kind, const char *ns, const char *name,
                        const json_t *manifest, ksettle__origin origin, ksettle_error **error)
{
    /* A pattern, a list or an unexpanded variable names nothing, and so would count as deleted. */
    if (!*name || strpbrk(name, origin == KSETTLE__FROM_ARGUMENT ? "/*?,${" : "/"))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "\"%s\" cannot be the name of a %s", name,
                             kind->name);
    if (strpbrk(ns, "*/%") || !ns[strspn(ns, ".")])
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "\"%s\" cannot be the namespace of %s %s", ns,
                             kind->name, name);
    if (kind->resource && !kind->namespaced)
        ns = "";

    ksettle__gate_target *target = calloc(1, sizeof *target);
    if (!target)
        return KSETTLE__NOMEM(error);
    const char *uid = json_string_value(ksettle__json_at(manifest, "metadata.uid"));
    target->origin = origin;
    read_lifetime(target, kind, manifest);
    const bool is_compared = origin < KSETTLE__FROM_PARENT &&
                             (kind->settings->compares_manifests || kind->settings->matches_images);
    target->generation = json_integer_value(ksettle__json_at(manifest, "metadata.generation"));
    bool complete = ksettle__text_copy(&target->ns, ns) &&
                    ksettle__text_copy(&target->name, name) &&
                    ksettle__text_copy(&target->uid, uid) &&
                    (!is_compared || ksettle__manifest_text(manifest, &target->manifest));
    kind->has_manifests |= target->manifest != NULL;

    if (complete && is_new_item(kind, target)) {
        if (ksettle__item_add((ksettle__subject){.kind = kind, .target = target}))
            return 0;
        complete = false;
    }
    free_target(target);
    return complete ? 0 : KSETTLE__NOMEM(error);
}

int ksettle__manifest_kind(ksettle__context *context, const json_t *manifest, size_t index,
                           const ksettle__spelling **spelling, ksettle_error **error)
{
    const char *api_version = ksettle__json_text_at(manifest, "apiVersion");
    const char *kind = ksettle__json_text_at(manifest, "kind");
    if (!*api_version || !*kind || !*ksettle__json_text_at(manifest, "metadata.name"))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "manifest %zu lacks an apiVersion, a kind or a metadata.name",
                             index + 1);
    char text[KSETTLE__SPELLING_SIZE];
    ksettle__spell_kind(text, api_version, kind);
    *spelling = ksettle__kinds_spell(context, text, api_version, kind);
    return *spelling ? 0 : KSETTLE__NOMEM(error);
}

void ksettle__item_remove(ksettle_item *item)
{
    ksettle__engine *engine = ksettle__engine_of(item);
    assert(item != engine->lost);
    if (item->subject.target && item->left_out != KSETTLE__LEFT_OUT_FOR_GOOD)
        leave_watch(item);
    if (item->is_hidden)
        ksettle__link_free(item->subject.link);
    else if (item->left_out)
        engine->left_out_count--;
    else
        retire(item);
    ksettle__item_unindex(item);
    ksettle__ring_remove(&item->link);
    free_target(item->subject.target);
    ksettle_object_unref(item->subject.object);
    free(item);
}

void ksettle__item_drop(ksettle_item *item)
{
    emit_end(item);
    ksettle__item_remove(item);
}

void ksettle__targets_move(ksettle__gate_kind *kind, ksettle__gate_kind *resolved)
{
    assert(resolved->resource);
    resolved->has_manifests |= kind->has_manifests;
    for (size_t left = kind->named; left > 0; left--) {
        ksettle__gate_target *target = ksettle__target_of(ksettle__ring_shift(&kind->unwatched));
        ksettle_item *item = target->item;
        if (!is_new_item(resolved, target)) {
            ksettle__item_drop(item);
            continue;
        }
        leave_watch(item);
        ksettle__item_unindex(item);
        item->subject.kind = resolved;
        if (!resolved->namespaced)
            target->ns[0] = '\0';
        ksettle__item_index(item);
        want_watch(item);
        apply_exclusions(item);
    }
    if (kind->selected) {
        kind->selected = false;
        ksettle__kind_changed(kind);
        ksettle__targets_select(resolved);
    }
}
