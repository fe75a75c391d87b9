/*
 * Works out how far the release has come down the chain, at the end of each step that changed it.
 *
 * It assesses every link, and then tells each item the state of the worst link above it. The checks
 * use that so that only this release can fail: beneath a link that is behind, trouble is shown and
 * does not count, and beneath one that is applying, a failure counts only as being degraded.
 */
#include "base/error.h"
#include "gate/engine/internal.h"

static ksettle__link *live_link(const ksettle_item *item)
{
    ksettle__link *link = item->subject.link;
    return link && link->json ? link : NULL;
}

static bool has_role(const ksettle_item *item, ksettle__link_role role)
{
    return live_link(item) && item->subject.link->kind->role == role;
}

/* A wait that follows goes on with a later spec, if that is surely not the one from before. */
static void check_history(const ksettle_item *item)
{
    const ksettle__spec_history *history = &item->history;
    const bool is_followed = item->subject.kind->settings->follows &&
                             item->subject.kind->detail >= KSETTLE_DETAIL_WHOLE &&
                             history->first_seen == KSETTLE__LINK_BEHIND;
    if (history->change == KSETTLE__SPEC_TAKEN_BACK)
        ksettle__inventory_moved_on(item, "taken back");
    else if (history->change == KSETTLE__SPEC_MOVED_ON && !is_followed)
        ksettle__inventory_moved_on(item, "changed");
}

/* What a link and its own children learn from one another. */
static void meet_children(const ksettle_item *item)
{
    ksettle__link *link = item->subject.link;
    const bool stands_in =
        link->kind->role == KSETTLE__GENERATES && ksettle__item_is_own_target(item);
    if (!item->inventory || (!stands_in && !link->chain->commit))
        return;
    for (size_t i = 0; i < item->inventory->members.count; i++) {
        const ksettle_item *child = ksettle__member_item(item->inventory->members.items[i]);
        if (child && has_role(child, KSETTLE__APPLIES)) {
            child->subject.link->is_listed = true;
            child->subject.link->is_target |= stands_in;
        }
        link->changed_child |= child && child->history.change == KSETTLE__SPEC_RELEASED;
    }
}

static uint32_t hash_link(const ksettle__link *link)
{
    return ksettle__hash_text(link->why, (link->state * 16 + link->trouble) * 2 + link->is_used);
}

/* What one link learns of the commit may concern any other. */
static void assess_links(ksettle__engine *engine)
{
    /* A sweep drops the hidden items that no link has read since. */
    KSETTLE__RING_EACH (link, &engine->items) {
        ksettle_item *item = KSETTLE__CONTAINER(link, ksettle_item, link);
        item->is_input &= !item->is_hidden;
    }
    EACH_ITEM (item, engine) {
        item->next_above = KSETTLE__LINK_CURRENT;
        if (!live_link(item))
            continue;
        item->link_hash = hash_link(item->subject.link);
        item->subject.link->is_used = false;
    }
    for (bool learnt = true; learnt;) {
        EACH_ITEM (item, engine) {
            check_history(item);
            if (live_link(item))
                meet_children(item);
        }
        EACH_ITEM (item, engine) {
            if (!live_link(item))
                continue;
            ksettle__item_tally(item, false);
            ksettle__link_update(item);
            ksettle__item_tally(item, true);
        }
        learnt = false;
        EACH_CONTEXT (context, engine) {
            learnt |= context->chain.learnt;
            context->chain.learnt = false;
        }
    }
}

/* Parents often list themselves, so `top` is passed over. */
static void mark_beneath(const ksettle_item *item, const ksettle_item *top, uint8_t state)
{
    for (size_t i = 0; item->inventory && i < item->inventory->members.count; i++) {
        ksettle_item *child = ksettle__member_item(item->inventory->members.items[i]);
        if (!child || child == top || child->next_above >= state)
            continue;
        child->next_above = state;
        mark_beneath(child, top, state);
    }
}

static void mark(ksettle_item *item, uint8_t state)
{
    item->next_above = KSETTLE__MAX(item->next_above, state);
    mark_beneath(item, item, state);
}

/* Whether the release has yet to reach the spec of its source, or of that one's source. */
static bool awaits_source_spec(const ksettle_item *item)
{
    if (!item->inventory || !item->inventory->sources.count)
        return false;
    const ksettle_item *source = ksettle__member_item(item->inventory->sources.items[0]);
    return source && (source->next_above == KSETTLE__LINK_BEHIND || awaits_source_spec(source));
}

static void mark_items(ksettle__engine *engine)
{
    uint8_t targets = KSETTLE__LINK_CURRENT;
    EACH_ITEM (item, engine) {
        const ksettle__link *link = item->subject.link;
        if (!has_role(item, KSETTLE__APPLIES) && !has_role(item, KSETTLE__GENERATES))
            continue;
        mark_beneath(item, item, (uint8_t)link->state);
        if (link->is_target && engine->settings.commit)
            targets = KSETTLE__MAX(targets, (uint8_t)link->state);
    }
    EACH_ITEM (item, engine) {
        const ksettle__link *link = item->subject.link;
        /* A target often lists its own source, whose trouble must still count. */
        if (has_role(item, KSETTLE__APPLIES)) {
            if (!(link->is_target && link->state == KSETTLE__LINK_BEHIND) &&
                awaits_source_spec(item))
                mark(item, KSETTLE__LINK_BEHIND);
        } else if (targets && ksettle__item_is_own_target(item) &&
                   !has_role(item, KSETTLE__FETCHES) && !has_role(item, KSETTLE__GENERATES)) {
            mark(item, targets);
        }
    }
}

/* Until the first lists are in, a link may be behind only because its source has not been seen. */
static void date_histories(ksettle__engine *engine)
{
    engine->histories_dated = true;
    EACH_ITEM (item, engine)
        if (!item->history.change && !ksettle__item_is_own_target(item))
            item->history.first_seen = item->next_above;
}

void ksettle__chain_work(ksettle__engine *engine)
{
    engine->chain_due = false;
    assess_links(engine);
    mark_items(engine);
    if (engine->listed && !engine->histories_dated)
        date_histories(engine);
    EACH_ITEM (item, engine) {
        const bool link_changed =
            live_link(item) && hash_link(item->subject.link) != item->link_hash;
        if (!link_changed && item->subject.above == item->next_above)
            continue;
        item->subject.above = item->next_above;
        if (ksettle__subject_object(&item->subject))
            ksettle__rejudge(item, link_changed);
    }
}

/* Whether all that was named is there, and none of it can report a commit. */
static bool is_never_met(const ksettle__context *context)
{
    const ksettle__engine *engine = context->engine;
    const ksettle__gate_settings *settings = &engine->settings;
    if (!settings->commit || settings->selects || settings->shard_count ||
        settings->mode != KSETTLE_GATE_WAIT || ksettle__worst_release(engine))
        return false;
    EACH_ITEM (item, engine) {
        const ksettle__link *link = item->subject.link;
        if (ksettle__context_of(item) == context && ksettle__item_is_own_target(item) &&
            item->subject.kind->link_kind &&
            (!link || link->has_commits || link->kind->role == KSETTLE__GENERATES))
            return false;
    }
    return engine->coverage == KSETTLE__COVERAGE_FULL;
}

void ksettle__chain_end_if_hopeless(ksettle__engine *engine)
{
    EACH_CONTEXT (context, engine) {
        if (*context->moved_on && !engine->settings.follows)
            ksettle__end(engine, KSETTLE_OUTCOME_SUPERSEDED, "%s", context->moved_on);
        else if (is_never_met(context))
            ksettle__end_in_error(
                context, ksettle__error_new(
                             KSETTLE_EINVAL,
                             "the commit %s can never be met: no target is a Flux or Argo CD "
                             "object whose source reports commits. Name the one that applies it",
                             engine->settings.commit));
    }
}

bool ksettle__chain_confirms_failure(ksettle_item *item)
{
    ksettle__context *context = ksettle__context_of(item);
    const ksettle__engine *engine = context->engine;
    if (engine->settings.mode == KSETTLE_GATE_WAIT &&
        (engine->settings.commit || engine->settings.follows_children)) {
        const bool was_asked = item->failure_confirming;
        item->failure_confirming = true;
        if (was_asked ? context->health.unconfirmed : ksettle__watches_confirm(context) > 0)
            return false;
    }
    /* A rollback takes away the pods that would have explained the failure. */
    const ksettle_item *troubled = context->troubled;
    if (item->subject.link && troubled &&
        (troubled == item ||
         (troubled->state != KSETTLE_STATE_DEGRADED && troubled->state != KSETTLE_STATE_FAILED)))
        ksettle__notice(context->engine, "earlier in the wait, %s", context->trouble);
    return true;
}
