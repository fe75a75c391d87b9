/*
 * Keeps each item that is a link of the chain up to date with its object, and answers what links
 * ask: about other items, of Git, and of the server. The last two take time, so a link is first
 * told "not yet", and is assessed again when the answer is in. One question is under way at a time.
 *
 * With a commit, updating a link also climbs to the parents that apply it, its sources and its
 * values. Those that are no items yet become hidden ones, and the link is behind while one of them
 * has yet to apply the commit.
 */
#include "base/text.h"
#include "gate/checks/release.h"
#include "gate/engine/internal.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define PARENT_NOT_READ                                                                            \
    "the parent that applies it is not judged, so a change to its own spec is not waited for"

enum {
    RETRY_MS = 5000,
    MAX_ANSWERS = 50 * 1000, /* a gate that never ends then asks again */
};

static ksettle__context *context_of(ksettle__chain *chain)
{
    return KSETTLE__CONTAINER(chain, ksettle__context, chain);
}

static bool climbs(const ksettle__link *link)
{
    const ksettle__gate_settings *settings = &context_of(link->chain)->engine->settings;
    return settings->commit && settings->follows_children && !settings->shard_count &&
           link->kind->role != KSETTLE__DELIVERS;
}

static ksettle_item *find_item(const ksettle__context *context, const char *ns,
                               const ksettle__object_name *name)
{
    ksettle_item *item = NULL;
    for (size_t i = 0; !item && i < context->kinds.count; i++) {
        const ksettle__gate_kind *kind = context->kinds.items[i];
        if (strcmp(kind->name, name->kind) == 0 && strcmp(kind->group, name->group) == 0)
            item = ksettle__item_find(kind, ns, name->name);
    }
    return item;
}

/* A mark may hold any text. */
static bool is_name(const char *text)
{
    return *text != '.' && *text && !text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-.")];
}

/* Adds a hidden item where there is none, if the name gives a version. */
static ksettle_item *need_item(const ksettle__link *link, const ksettle__object_name *name)
{
    ksettle__context *context = context_of(link->chain);
    const char *ns = ksettle__text_or(name->ns, ksettle_object_namespace(link->object));
    ksettle_item *item = find_item(context, ns, name);
    if (!item && name->version && climbs(link) && is_name(ns) && is_name(name->name)) {
        json_t *names = json_array();
        const ksettle__spelling *spelling;
        context->engine->out_of_memory |=
            ksettle__names_add(names, name, NULL) ||
            ksettle__manifest_kind(context, json_array_get(names, 0), 0, &spelling, NULL) ||
            ksettle__target_add(spelling->kind, ns, name->name, NULL, KSETTLE__FROM_LINK, NULL);
        json_decref(names);
        context->engine->ready_since_ms = KSETTLE__NO_TIME;
        item = find_item(context, ns, name);
    }
    if (!item || (item->is_hidden && !climbs(link)))
        return NULL;
    item->is_input = true;
    return item;
}

/* It need not apply a later commit, once it has applied ours with the spec that it has. */
static bool holds_up(ksettle__link *applier)
{
    const int64_t generation = ksettle_object_generation(applier->object);
    if (applier->state == KSETTLE__LINK_CURRENT && applier->is_concerned)
        applier->current_generation = generation;
    else if (applier->state == KSETTLE__LINK_BEHIND)
        applier->current_generation = 0;
    const bool is_done = applier->chain->later && applier->current_generation == generation;
    return applier->is_concerned && applier->state != KSETTLE__LINK_CURRENT && !is_done;
}

/*
 * Gives the parent that applies an item, or NULL if none can be read. One that is judged answers
 * for itself. Parents often apply themselves, so a climb passes each only once.
 */
static const ksettle__link *climb(const ksettle__link *from, const ksettle_item *item)
{
    ksettle__context *context = ksettle__context_of(item);
    char text[KSETTLE__SOURCE_NAME_SIZE];
    ksettle__object_name name;
    const json_t *json = item->subject.link ? item->subject.link->json : NULL;
    if (!item->subject.object || !ksettle__name_applier(item->subject.object, json, &name, text))
        return NULL;
    const ksettle_item *parent = need_item(from, &name);
    ksettle__link *applier = parent ? parent->subject.link : NULL;
    if (!applier || !parent->is_hidden)
        return applier;
    applier->changed_child |= item->history.change == KSETTLE__SPEC_RELEASED;
    if (applier->climb == context->climb.number)
        return applier;

    applier->climb = context->climb.number;
    ksettle__link_assess(applier);
    const ksettle__link *next = climb(applier, parent);
    /* One that reads another branch is not waited for, though the commit may change its spec. */
    if ((!next && applier->is_concerned && ksettle__has_parent(applier->object)) ||
        (next && next->is_concerned && !applier->is_concerned))
        applier->weaker = ksettle__text_or(applier->weaker, PARENT_NOT_READ);
    context->climb.weaker = ksettle__text_or(context->climb.weaker, applier->weaker);
    if (holds_up(applier) && !context->climb.holdup)
        context->climb.holdup = parent;
    return applier;
}

static ksettle__found find(ksettle__link *link, const ksettle__object_name *name)
{
    const ksettle_item *item = need_item(link, name);
    if (!item)
        return (ksettle__found){0};
    const ksettle__subject *subject = &item->subject;
    if (item->left_out == KSETTLE__LEFT_OUT_FOR_NOW && !subject->kind->link_kind) {
        /* Values that no parent applies from the commit's branch are no part of the release. */
        const ksettle__link *applier = item->is_hidden ? climb(link, item) : NULL;
        if (item->is_hidden && !(applier && applier->is_concerned))
            return (ksettle__found){.is_item = applier != NULL};
        return (ksettle__found){.is_item = true, .object = subject->object};
    }
    if (item->left_out && (!item->is_hidden || item->left_out == KSETTLE__LEFT_OUT_FOR_GOOD)) {
        link->weaker = KSETTLE__INPUT_LEFT_OUT;
        return (ksettle__found){0};
    }

    ksettle__found found = {.is_item = true,
                            .awaits_release = subject->release == KSETTLE__RELEASE_AWAITED,
                            .object = ksettle__subject_object(subject)};
    if (subject->link && subject->link->json && subject->link->kind->role == KSETTLE__FETCHES) {
        if (climbs(link))
            climb(link, item);
        found.link = subject->link;
        ksettle__link_assess(found.link);
    }
    return found;
}

/* Takes `value`. A null is no answer, and the question is asked again later. */
static void answer(ksettle__context *context, json_t *value)
{
    ksettle__engine *engine = context->engine;
    if (json_is_null(value))
        context->chain.again_ms = KSETTLE__MIN(context->chain.again_ms, engine->now_ms + RETRY_MS);
    if (json_object_size(context->questions.answers) >= MAX_ANSWERS)
        json_object_clear(context->questions.answers);
    if (!context->questions.answers)
        context->questions.answers = json_object();
    if (!ksettle__json_put(context->questions.answers, context->questions.asked, value))
        engine->out_of_memory = true;
    engine->chain_due = true;
}

/* Whether to ask it now. If so, it is the one that the next answer is for. */
static bool may_ask(ksettle__context *context, const char *question)
{
    if (json_object_get(context->questions.answers, question) ||
        context->questions.channel.handle || context->engine->phase != KSETTLE__RUNNING)
        return false;
    ksettle__text_format(context->questions.asked, sizeof context->questions.asked, "%s", question);
    return true;
}

static void ask_git(ksettle__context *context, const char *const *words,
                    bool (*take)(ksettle__channel *channel, const ksettle__input *input))
{
    ksettle__channel *channel = &context->questions.channel;
    ksettle_error *error = NULL;
    *channel = (ksettle__channel){.cluster = context->cluster, .take = take};
    if (context->cluster->ops->ask_git(channel, context->engine->settings.git, words, &error))
        ksettle__end_in_error(context, error);
}

static bool take_revert(ksettle__channel *channel, const ksettle__input *input)
{
    ksettle__context *context = KSETTLE__CONTAINER(channel, ksettle__context, questions.channel);
    if (input->exit_status == 0)
        ksettle__text_format(context->moved_on, sizeof context->moved_on,
                             "Git says that a later commit has reverted %.12s",
                             context->chain.commit);
    answer(context, input->exit_status < 0 ? json_null() : json_boolean(input->exit_status));
    return true;
}

/* A descendant is then searched for the message that `git revert` writes. */
static bool take_ancestry(ksettle__channel *channel, const ksettle__input *input)
{
    ksettle__context *context = KSETTLE__CONTAINER(channel, ksettle__context, questions.channel);
    const char *later = context->questions.asked;
    char commit[KSETTLE__HASH_SIZE];
    char revert[2 * KSETTLE__QUESTION_SIZE];
    ksettle__text_format(revert, sizeof revert, "%s^{/This reverts commit %s}", later,
                         ksettle__revision_hash(context->chain.commit, commit));
    if (input->exit_status == 0) {
        ask_git(context, KSETTLE_LIST("git", "rev-parse", "--verify", "-q", revert), take_revert);
    } else if (input->exit_status == 1) {
        answer(context, json_false());
    } else {
        ksettle__notice(context->engine,
                        "Git cannot tell whether %.12s descends from %.12s; fetch both into %s",
                        later, context->chain.commit, context->engine->settings.git);
        answer(context, json_null());
    }
    return true;
}

static bool descends(ksettle__chain *chain, const char *hash)
{
    ksettle__context *context = context_of(chain);
    assert(ksettle__is_commit(hash)); /* so Git cannot take it for an option */
    if (context->engine->settings.git && may_ask(context, hash))
        ask_git(context, KSETTLE_LIST("git", "merge-base", "--is-ancestor", chain->commit, hash),
                take_ancestry);
    return json_is_true(json_object_get(context->questions.answers, hash));
}

int ksettle__request_config(ksettle__channel *channel, bool is_secret, const char *ns,
                            const char *name, ksettle_error **error)
{
    char selector[3 * KSETTLE__NAME_SIZE];
    ksettle__text_format(selector, sizeof selector, "metadata.name=%s", name);
    const ksettle_request_opts *opts =
        KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_LIST_PAGE,
                     .resource = is_secret ? "secrets.v1." : "configmaps.v1.", .ns = ns,
                     .params = KSETTLE_LIST("fieldSelector", selector));
    return channel->cluster->ops->request(channel, opts, error);
}

static bool take_config(ksettle__channel *channel, const ksettle__input *input)
{
    const json_t *object = json_array_get(json_object_get(input->body, "items"), 0);
    json_t *summary = json_null();
    if (!input->error)
        summary =
            json_pack("{sI sI}", "written", (json_int_t)ksettle__last_write_s(object, ""), "data",
                      (json_int_t)ksettle__json_hash(json_object_get(object, "data")));
    answer(KSETTLE__CONTAINER(channel, ksettle__context, questions.channel), summary);
    return true;
}

/* Their caches keep neither managedFields nor data. */
static const json_t *read_config(ksettle__chain *chain, const ksettle_object *sibling,
                                 const char *name, const ksettle_object *keeper)
{
    ksettle__context *context = context_of(chain);
    ksettle__channel *channel = &context->questions.channel;
    char question[KSETTLE__QUESTION_SIZE];
    ksettle__text_format(question, sizeof question, "%s %s %s", ksettle_object_uid(sibling),
                         ksettle_object_uid(keeper), ksettle_object_resource_version(keeper));
    ksettle__text_make_plain(question);
    if (may_ask(context, question)) {
        *channel = (ksettle__channel){.cluster = context->cluster, .take = take_config};
        if (ksettle__request_config(channel, strcmp(ksettle_object_kind(sibling), "Secret") == 0,
                                    ksettle_object_namespace(sibling), name, NULL))
            answer(context, json_null());
    }
    return json_object_get(context->questions.answers, question);
}

void ksettle__links_init(ksettle__context *context)
{
    const ksettle__gate_settings *settings = &context->engine->settings;
    context->chain = (ksettle__chain){.commit = settings->commit,
                                      .waits = settings->mode != KSETTLE_GATE_ONCE,
                                      .again_ms = KSETTLE__NO_TIME,
                                      .find = find,
                                      .descends = descends,
                                      .read_config = read_config};
}

void ksettle__links_retry(ksettle__context *context)
{
    const char *question;
    json_t *known;
    void *next;
    if (context->engine->now_ms < context->chain.again_ms)
        return;
    json_object_foreach_safe (context->questions.answers, next, question, known)
        if (json_is_null(known))
            json_object_del(context->questions.answers, question);
    context->chain.again_ms = KSETTLE__NO_TIME;
    context->engine->chain_due = true;
}

void ksettle__links_free(ksettle__context *context)
{
    json_decref(context->questions.answers);
    json_decref(context->chain.branches);
    json_decref(context->chain.later);
}

bool ksettle__item_is_own_target(const ksettle_item *item)
{
    const ksettle__subject *subject = &item->subject;
    return !subject->target || subject->target->origin != KSETTLE__FROM_PARENT || subject->selected;
}

/* The link's own trouble may be that of a spec which the commit replaces. */
static void wait_for_appliers(ksettle_item *item)
{
    const ksettle__context *context = ksettle__context_of(item);
    ksettle__link *link = item->subject.link;
    if (ksettle__item_is_own_target(item) && !link->is_listed && !climb(link, item) &&
        ksettle__has_parent(link->object))
        link->weaker = ksettle__text_or(link->weaker, PARENT_NOT_READ);
    link->weaker = ksettle__text_or(link->weaker, context->climb.weaker);
    if (!context->climb.holdup)
        return;

    char label[KSETTLE__LABEL_SIZE];
    const ksettle__link *applier = context->climb.holdup->subject.link;
    ksettle_state trouble = applier->trouble;
    if (trouble == KSETTLE_STATE_PAUSED &&
        context->engine->settings.on_paused == KSETTLE_PAUSED_PASS)
        trouble = KSETTLE_STATE_PROGRESSING;
    ksettle__link_set(link, KSETTLE__LINK_BEHIND, trouble, "above it, %s: %s",
                      ksettle__item_label(context->climb.holdup, label), applier->why);
}

void ksettle__link_update(ksettle_item *item)
{
    ksettle__context *context = ksettle__context_of(item);
    const ksettle__gate_settings *settings = &context->engine->settings;
    ksettle__link *link = item->subject.link;
    link->is_target |= link->kind->role == KSETTLE__APPLIES && ksettle__item_is_own_target(item);
    context->chain.now_ms = context->engine->now_ms;
    context->climb.number++;
    context->climb.holdup = NULL;
    context->climb.weaker = NULL;
    ksettle__link_assess(link);
    if (settings->commit && settings->follows_children &&
        (link->kind->role == KSETTLE__APPLIES || link->kind->role == KSETTLE__GENERATES))
        wait_for_appliers(item);
    if (link->is_target && *context->moved_on)
        ksettle__link_set(link, KSETTLE__LINK_BEHIND, KSETTLE_STATE_PROGRESSING, "%s",
                          context->moved_on);
    context->engine->out_of_memory |= context->chain.out_of_memory;

    /* The matcher of a commit says only whom it concerns. The checks wait for it. */
    for (unsigned i = 0; i < settings->matcher_count; i++) {
        if (settings->matchers[i].type != KSETTLE__MATCH_COMMIT)
            continue;
        item->subject.matched &= ~(UINT32_C(1) << i);
        item->subject.matched |= (uint32_t)(link->is_target && link->has_commits) << i;
    }
}

static bool is_chart(const ksettle_item *item)
{
    return item->subject.kind->link_kind && strcmp(item->subject.kind->name, "HelmChart") == 0;
}

/*
 * What a release sets in an object. Autoscalers change the rest of a workload's spec, a Job's
 * template is labelled with its UID, and a chart in Git changes under the same spec. Never 0.
 */
static uint32_t hash_spec(const ksettle_item *item)
{
    const ksettle_object *object = item->subject.object;
    const char *kind = item->subject.kind->name;
    if (item->subject.kind->detail < KSETTLE_DETAIL_WHOLE) {
        if (strcmp(kind, "ConfigMap") == 0 || strcmp(kind, "Secret") == 0)
            return ksettle__hash_text(ksettle_object_resource_version(object), 0) | 1;
        return (uint32_t)ksettle_object_generation(object) << 1 | 1;
    }
    json_t *json = ksettle_object_json(object);
    const json_t *spec = ksettle__pod_template(json);
    if (item->subject.kind->workload == KSETTLE__JOB)
        spec = json_object_get(spec, "spec");
    else if (is_chart(item))
        spec = ksettle__json_at(json, "status.artifact.revision");
    else if (!spec)
        spec = json_object_get(json, json_object_get(json, "data") ? "data" : "spec");
    const uint32_t hash = ksettle__json_hash(spec) | 1;
    ksettle__engine_of(item)->out_of_memory |= !json;
    json_decref(json);
    return hash;
}

/*
 * Watches lag by different amounts, so the time of a change does not show which commit made it.
 * But the first change to what was seen before the release is ours, and no change to what was seen
 * after it is. What has a controller changes by that one's hand, and a chart may get a new version
 * from any commit.
 */
static void follow_spec(ksettle_item *item)
{
    ksettle__context *context = ksettle__context_of(item);
    ksettle__engine *engine = context->engine;
    ksettle__spec_history *history = &item->history;
    if (ksettle_object_controlling_owner(item->subject.object))
        return;
    const uint32_t spec = hash_spec(item);
    if (spec == history->latest)
        return;

    if (!history->first) {
        history->first = spec;
        history->first_seen = item->subject.above;
        if (ksettle__item_is_own_target(item) || !engine->histories_dated)
            history->first_seen = KSETTLE__LINK_APPLYING;
    } else if (spec == history->first) {
        history->change = KSETTLE__SPEC_TAKEN_BACK;
    } else if (is_chart(item)) {
        history->change = KSETTLE__SPEC_UNCHANGED;
    } else if ((history->first_seen == KSETTLE__LINK_BEHIND && !history->change) ||
               (history->first_seen != KSETTLE__LINK_CURRENT && !context->chain.later)) {
        history->change = KSETTLE__SPEC_RELEASED;
    } else {
        history->change = KSETTLE__SPEC_MOVED_ON;
    }
    history->latest = spec;
    engine->chain_due |= history->change && context->chain.later;
}

static void read_link(ksettle_item *item)
{
    ksettle__subject *subject = &item->subject;
    ksettle__engine *engine = ksettle__engine_of(item);
    ksettle__children children = {0};
    ksettle_error *error = NULL;
    if (!subject->link && (subject->link = malloc(sizeof *subject->link)))
        *subject->link = (ksettle__link){.kind = subject->kind->link_kind,
                                         .chain = &ksettle__context_of(item)->chain,
                                         .is_hidden = item->is_hidden};
    if (subject->link)
        ksettle__link_read(subject->link, subject->object, &children, &error);
    if (!subject->link || !subject->link->json) {
        engine->out_of_memory = true;
        ksettle__link_free(subject->link);
        subject->link = NULL;
    } else if (!item->is_hidden) {
        ksettle__inventory_see_parent(item, &children, error);
        ksettle__link_update(item);
    }
    ksettle_error_free(error);
    json_decref(children.objects);
    json_decref(children.sources);
}

void ksettle__link_see(ksettle_item *item)
{
    ksettle__subject *subject = &item->subject;
    ksettle__engine *engine = ksettle__engine_of(item);
    const bool is_there =
        subject->presence == KSETTLE__PRESENT && !ksettle__object_problem(subject->object);
    engine->chain_due |= item->is_input || item->inventory;
    if (is_there && engine->settings.commit)
        follow_spec(item);
    if (!ksettle__kind_is_linked(subject->kind))
        return;

    if (is_there) {
        read_link(item);
    } else {
        ksettle__link_free(subject->link);
        subject->link = NULL;
        ksettle__inventory_see_parent(item, &(ksettle__children){0}, NULL);
    }
    /* Otherwise it stands alone, and nothing but its own object can change it. */
    if (item->inventory || engine->settings.commit) {
        engine->chain_due = true;
    } else if (subject->link) {
        json_decref(subject->link->json);
        subject->link->json = NULL;
    }
}

void ksettle__link_see_left_out(ksettle_item *item, const ksettle_object *object)
{
    ksettle_object_ref(object);
    ksettle_object_unref(item->subject.object);
    item->subject.object = object;
    ksettle__engine_of(item)->chain_due |= item->is_input;
    if (!item->is_hidden || !item->subject.kind->link_kind)
        return;
    if (object && !ksettle__object_problem(object)) {
        read_link(item);
    } else {
        ksettle__link_free(item->subject.link);
        item->subject.link = NULL;
    }
}

void ksettle__link_see_verdict(ksettle_item *item, const ksettle_verdict *verdict)
{
    char label[KSETTLE__LABEL_SIZE];
    ksettle__context *context = ksettle__context_of(item);
    if (verdict->state != KSETTLE_STATE_FAILED)
        item->failure_confirming = false;
    const ksettle__link *link = item->subject.link;
    const ksettle_cause *cause = link ? ksettle_item_cause_at(item, 0) : NULL;
    if (cause && ksettle__link_is_halted_by(link, cause->message))
        ksettle__text_format(context->trouble, sizeof context->trouble, "%s failed a check: %s",
                             ksettle__item_label(item, label), cause->message);
    else if (verdict->state == KSETTLE_STATE_DEGRADED && !link &&
             !ksettle__item_is_own_target(item))
        ksettle__text_format(context->trouble, sizeof context->trouble, "%s was degraded: %s",
                             ksettle__item_label(item, label), verdict->message);
    else
        return;
    context->troubled = item;
}
