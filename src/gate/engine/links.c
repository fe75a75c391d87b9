/*
 * Keeps each item that is a link of the chain up to date with its object, and answers what links
 * ask: about other items, of Git, and of the server. The last two take time, so a link is first
 * told "not yet", and is assessed again when the answer is in. One question is under way at a time.
 */
#include "base/error.h"
#include "base/text.h"
#include "base/time.h"
#include "gate/checks/template.h"
#include "gate/engine/internal.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    RETRY_MS = 5000,
    MAX_ANSWERS = 50 * 1000, /* a gate that never ends then asks again */
    NO = -1,                 /* the answers are these, a time or a hash */
    UNANSWERED = 0,
    YES = 1,
};

static ksettle__context *context_of(ksettle__chain *chain)
{
    return KSETTLE__CONTAINER(chain, ksettle__context, chain);
}

static ksettle__found find(ksettle__chain *chain, const ksettle__object_name *name)
{
    const ksettle__context *context = context_of(chain);
    ksettle_item *item = NULL;
    for (size_t i = 0; !item && i < context->kinds.count; i++) {
        const ksettle__gate_kind *kind = context->kinds.items[i];
        if (strcmp(kind->name, name->kind) == 0 && strcmp(kind->group, name->group) == 0)
            item = ksettle__item_find(kind, name->ns, name->name);
    }
    if (!item || item->left_out)
        return (ksettle__found){0};

    const ksettle__subject *subject = &item->subject;
    ksettle__found found = {.is_item = true,
                            .awaits_release = subject->release == KSETTLE__RELEASE_AWAITED,
                            .object = ksettle__subject_object(subject)};
    item->is_input = true;
    if (subject->link && subject->link->json && subject->link->kind->role == KSETTLE__FETCHES) {
        found.link = subject->link;
        ksettle__link_assess(found.link, chain);
    }
    return found;
}

static void answer(ksettle__context *context, int64_t value)
{
    ksettle__engine *engine = context->engine;
    if (json_object_size(context->questions.answers) >= MAX_ANSWERS)
        json_object_clear(context->questions.answers);
    if (!context->questions.answers)
        context->questions.answers = json_object();
    if (!ksettle__json_put_number(context->questions.answers, context->questions.asked, value))
        engine->out_of_memory = true;
    if (value == UNANSWERED)
        context->questions.retry_ms = engine->now_ms + RETRY_MS;
    engine->chain_due = true;
    context->health_known = false;
}

/* Gives the answer if there is one. Otherwise `may_ask` says whether to ask now. */
static int64_t recall(ksettle__context *context, const char *question, bool *may_ask)
{
    const json_t *known = json_object_get(context->questions.answers, question);
    *may_ask = !known && !context->questions.request.handle && !context->questions.git.handle &&
               context->engine->phase == KSETTLE__RUNNING;
    if (*may_ask) {
        ksettle__text_format(context->questions.asked, sizeof context->questions.asked, "%s",
                             question);
        context->health_known = false;
    }
    return json_integer_value(known);
}

static bool take_ancestry(ksettle__channel *channel, const ksettle__input *input)
{
    ksettle__context *context = KSETTLE__CONTAINER(channel, ksettle__context, questions.git);
    if (input->exit_status == 0 || input->exit_status == 1) {
        answer(context, input->exit_status ? NO : YES);
        return true;
    }
    ksettle__notice(context->engine,
                    "Git cannot tell whether %.12s descends from %.12s; fetch both into %s",
                    context->questions.asked, context->chain.commit, context->engine->settings.git);
    answer(context, UNANSWERED);
    return true;
}

static bool descends(ksettle__chain *chain, const char *hash)
{
    ksettle__context *context = context_of(chain);
    const char *checkout = context->engine->settings.git;
    ksettle__channel *channel = &context->questions.git;
    ksettle_error *error = NULL;
    bool may_ask;
    assert(ksettle__is_commit(hash)); /* so Git cannot take it for an option */
    if (!checkout)
        return false;
    const int64_t known = recall(context, hash, &may_ask);
    if (may_ask) {
        *channel = (ksettle__channel){.cluster = context->cluster, .take = take_ancestry};
        if (context->cluster->ops->ask_git(channel, checkout, chain->commit, hash, &error))
            ksettle__end_in_error(context, error);
    }
    return known == YES;
}

/* An object with no managedFields was last written at some time after any that matters. */
static bool take_write_time(ksettle__channel *channel, const ksettle__input *input)
{
    const json_t *object = json_array_get(json_object_get(input->body, "items"), 0);
    const json_t *managers = ksettle__json_at(object, "metadata.managedFields");
    int64_t latest = json_array_size(managers) || !object || input->error ? UNANSWERED : INT64_MAX;
    for (size_t i = 0; !input->error && i < json_array_size(managers); i++) {
        const char *text = ksettle__json_text_at(json_array_get(managers, i), "time");
        int64_t seconds;
        if (ksettle__timestamp_parse(text, strlen(text), &seconds))
            latest = KSETTLE__MAX(latest, seconds);
    }
    answer(KSETTLE__CONTAINER(channel, ksettle__context, questions.request), latest);
    return true;
}

static bool take_data_hash(ksettle__channel *channel, const ksettle__input *input)
{
    const json_t *object = json_array_get(json_object_get(input->body, "items"), 0);
    const int64_t hash = ksettle__json_hash(json_object_get(object, "data")) | 1;
    answer(KSETTLE__CONTAINER(channel, ksettle__context, questions.request),
           input->error ? UNANSWERED : hash);
    return true;
}

/*
 * A cache keeps neither managedFields nor data, so this reads a ConfigMap or Secret that lies
 * beside `sibling`. It is a list of one, so that the right to watch is enough.
 */
static int64_t ask_server(ksettle__context *context, const char *question,
                          const ksettle_object *sibling, const char *name,
                          bool (*take)(ksettle__channel *channel, const ksettle__input *input))
{
    ksettle__channel *channel = &context->questions.request;
    char selector[3 * KSETTLE__NAME_SIZE];
    bool may_ask;
    const int64_t known = recall(context, question, &may_ask);
    if (!may_ask)
        return known;
    const bool is_secret = strcmp(ksettle_object_kind(sibling), "Secret") == 0;
    ksettle__text_format(selector, sizeof selector, "metadata.name=%s", name);
    *channel = (ksettle__channel){.cluster = context->cluster, .take = take};
    const ksettle_request_opts *opts = KSETTLE_OPTS(
        ksettle_request_opts, .verb = KSETTLE_LIST_PAGE,
        .resource = is_secret ? "secrets.v1." : "configmaps.v1.",
        .ns = ksettle_object_namespace(sibling), .params = KSETTLE_LIST("fieldSelector", selector));
    if (context->cluster->ops->request(channel, opts, NULL))
        answer(context, UNANSWERED);
    return UNANSWERED;
}

/* An answer stands until `keeper` changes. */
static const char *question_about(const char *topic, const ksettle_object *object,
                                  const ksettle_object *keeper, char out[KSETTLE__QUESTION_SIZE])
{
    ksettle__text_format(out, KSETTLE__QUESTION_SIZE, "%s %s %s", topic, ksettle_object_uid(object),
                         ksettle_object_resource_version(keeper));
    ksettle__text_make_plain(out);
    return out;
}

static int64_t written_at(ksettle__chain *chain, const ksettle_object *object)
{
    char question[KSETTLE__QUESTION_SIZE];
    return ask_server(context_of(chain), question_about("time", object, object, question), object,
                      ksettle_object_name(object), take_write_time);
}

static bool has_copy(ksettle__chain *chain, const ksettle_object *object, const char *copy,
                     const ksettle_object *keeper)
{
    ksettle__context *context = context_of(chain);
    char question[KSETTLE__QUESTION_SIZE];
    const int64_t own = ask_server(context, question_about("data", object, object, question),
                                   object, ksettle_object_name(object), take_data_hash);
    return own && own == ask_server(context, question_about("copy", object, keeper, question),
                                    object, copy, take_data_hash);
}

void ksettle__links_init(ksettle__context *context)
{
    const ksettle__gate_settings *settings = &context->engine->settings;
    context->chain = (ksettle__chain){.commit = settings->commit,
                                      .waits = settings->mode != KSETTLE_GATE_ONCE,
                                      .find = find,
                                      .descends = descends,
                                      .written_at = written_at,
                                      .has_copy = has_copy};
    context->questions.retry_ms = KSETTLE__NO_TIME;
}

void ksettle__links_retry(ksettle__context *context)
{
    const char *question;
    json_t *known;
    void *next;
    if (context->engine->now_ms < context->questions.retry_ms)
        return;
    json_object_foreach_safe (context->questions.answers, next, question, known)
        if (json_integer_value(known) == UNANSWERED)
            json_object_del(context->questions.answers, question);
    context->questions.retry_ms = KSETTLE__NO_TIME;
    context->engine->chain_due = true;
}

void ksettle__links_stop(ksettle__context *context)
{
    ksettle__cancel(&context->questions.request);
    if (context->questions.git.handle)
        context->cluster->ops->cancel_git(&context->questions.git);
    context->questions.git.handle = NULL;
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

void ksettle__link_update(ksettle_item *item)
{
    ksettle__context *context = ksettle__context_of(item);
    const ksettle__gate_settings *settings = &context->engine->settings;
    ksettle__link *link = item->subject.link;
    link->is_target |= link->kind->role == KSETTLE__APPLIES && ksettle__item_is_own_target(item);
    ksettle__link_assess(link, &context->chain);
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

/* What a release sets in an object. Autoscalers change the rest of a workload's spec. Never 0. */
static uint32_t hash_spec(const ksettle_item *item)
{
    const ksettle_object *object = item->subject.object;
    const char *kind = item->subject.kind->name;
    if (item->subject.kind->detail != KSETTLE_DETAIL_WHOLE) {
        if (strcmp(kind, "ConfigMap") == 0 || strcmp(kind, "Secret") == 0)
            return ksettle__hash_text(ksettle_object_resource_version(object), 0) | 1;
        return (uint32_t)ksettle_object_generation(object) << 1 | 1;
    }
    json_t *json = ksettle_object_json(object);
    const json_t *spec = ksettle__pod_template(json);
    if (!spec)
        spec = json_object_get(json, json_object_get(json, "data") ? "data" : "spec");
    const uint32_t hash = ksettle__json_hash(spec) | 1;
    ksettle__engine_of(item)->out_of_memory |= !json;
    json_decref(json);
    return hash;
}

/*
 * Watches lag by different amounts, so the time of a change does not show which commit made it.
 * But the first change to what was seen before the release is ours, and no change to what was seen
 * after it is. What has a controller changes by that one's hand.
 */
static void follow_spec(ksettle_item *item)
{
    ksettle__context *context = ksettle__context_of(item);
    ksettle__engine *engine = context->engine;
    ksettle__spec_history *history = &item->history;
    const ksettle__link *link = item->subject.link;
    if (ksettle_object_controlling_owner(item->subject.object) ||
        (link && link->kind->role == KSETTLE__FETCHES))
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
    } else if ((history->first_seen == KSETTLE__LINK_BEHIND && !history->change) ||
               (history->first_seen != KSETTLE__LINK_CURRENT && !context->chain.later)) {
        history->change = KSETTLE__SPEC_RELEASED;
    } else {
        history->change = KSETTLE__SPEC_MOVED_ON;
    }
    history->latest = spec;
    if (history->change) {
        engine->chain_due |= context->chain.later || !context->chain.spec_changed;
        context->chain.spec_changed = true;
    }
}

static void read_link(ksettle_item *item)
{
    ksettle__subject *subject = &item->subject;
    ksettle__engine *engine = ksettle__engine_of(item);
    ksettle__children children = {0};
    ksettle_error *error = NULL;
    if (!subject->link && (subject->link = calloc(1, sizeof *subject->link)))
        subject->link->kind = subject->kind->link_kind;
    if (subject->link)
        ksettle__link_read(subject->link, subject->object, &children, &error);
    if (!subject->link || !subject->link->json) {
        engine->out_of_memory = true;
    } else {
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
