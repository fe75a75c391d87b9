#include "object/kinds/custom.h"

#include "base/macros.h"
#include "base/text.h"
#include "object/codec/json.h"
#include "object/kinds/conditions.h"
#include "object/kinds/keywords.h"
#include "object/object.h"

#include <inttypes.h>
#include <string.h>

enum {
    NAME_SIZE = 64,
    SENTENCE_SIZE = 256,
};

/* Summarizing the status, in one walk over its keys. */

static const char state_nouns[] = "health phase state status";

/* What is counted, as in `readyInstances` and `expectedNodes`, or a DaemonSet's `numberReady`. */
static const char *const counted_nouns[] = {"instances", "members", "nodes",
                                            "number",    "pods",    "replicas"};

/* Lists whose entries are parts as they are now. Most other lists are histories. */
static const char part_nouns[] = "brokers components instances listeners members nodes pods "
                                 "replicas servers shards";

typedef struct replica_count {
    int64_t value;
    ksettle__span key; /* empty if there is no such count */
} replica_count;

typedef struct walker {
    ksettle__json json;
    const ksettle__draft *draft;
    ksettle__arena *arena;
    ksettle__status_summary *summary;
    ksettle__words kind;
    bool has_ready;      /* the condition */
    bool runs_once;      /* by the kind's name, by a start time, or as in `syncState: Running` */
    const char *running; /* the sentence for a phase such as Running */
    replica_count least_ready[KSETTLE__COUNT(counted_nouns)];
    replica_count most_wanted[KSETTLE__COUNT(counted_nouns)];
    ksettle__span revisions[2];
    char contents[SENTENCE_SIZE];
} walker;

/* A key of the status, of a map directly inside it, or of an entry in a list of its parts. */
typedef struct status_key {
    ksettle__span key;
    ksettle__words words;
    const struct status_key *parent;
    bool is_whole; /* it speaks for the object */
} status_key;

bool ksettle__is_plain_name(const char *text)
{
    return *text && !text[strspn(text, "abcdefghijklmnopqrstuvwxyz"
                                       "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 _-./")];
}

/* Empty without memory, which the arena remembers. */
static const char *keep(walker *walk, const char *format, ...) KSETTLE_PRINTF(2, 3);

static const char *keep(walker *walk, const char *format, ...)
{
    char text[SENTENCE_SIZE];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat(text, sizeof text, format, args);
    va_end(args);
    const char *kept = ksettle__arena_text(walk->arena, text, strlen(text));
    return ksettle__text_or(kept, "");
}

static const char *path_of(walker *walk, const status_key *at)
{
    const char *parent = "status";
    if (at->parent)
        parent = path_of(walk, at->parent);
    return keep(walk, "%s.%.*s", parent, (int)at->key.size, at->key.data);
}

static void note(ksettle__finding *finding, ksettle__reported_health health, const char *text)
{
    if (health > finding->health)
        *finding = (ksettle__finding){text, health};
}

static const char *read_text(walker *walk)
{
    const ksettle__span raw = ksettle__json_string(&walk->json);
    char *text = ksettle__arena_take(walk->arena, raw.size + 1);
    if (!text)
        return "";
    *ksettle__json_unescape(text, raw, "?") = '\0';
    return text;
}

/* Values are listed only where they are states: any other may be a secret. */
static void list_field(walker *walk, const status_key *at, const char *state)
{
    const size_t used = strlen(walk->contents);
    if (at->parent || walk->has_ready || used + NAME_SIZE > sizeof walk->contents)
        return;
    ksettle__text_format(walk->contents + used, NAME_SIZE, "%s%.*s%s%s", used ? ", " : "",
                         (int)at->key.size, at->key.data, state ? "=" : "",
                         ksettle__text_or(state, ""));
}

static void suggest(walker *walk, const status_key *at, const char *value)
{
    const char *path = path_of(walk, at);
    if (ksettle__is_plain_name(path) && !strchr(path, ' ') &&
        !memchr(at->key.data, '.', at->key.size) && ksettle__is_plain_name(value))
        walk->summary->test = keep(walk, "%s==\"%s\"", path, value);
}

static ksettle__reported_health health_of(const walker *walk, ksettle__keyword keyword,
                                          const char *phase)
{
    const bool runs_once = ksettle__kind_runs_once(&walk->kind);
    ksettle__words words;
    switch (keyword.meaning) {
    case KSETTLE__MEANS_FAILED:
        /* A service's "Error" is retried, but its plain "Failed" seldom is. */
        ksettle__words_split(&words, phase, strlen(phase));
        if (runs_once || (words.count == 1 && ksettle__words_end_in(&words, "failed")))
            return KSETTLE__REPORTED_FAILED;
        return KSETTLE__REPORTED_DEGRADED;
    case KSETTLE__MEANS_DEGRADED:
        return KSETTLE__REPORTED_DEGRADED;
    case KSETTLE__MEANS_PAUSED:
        return KSETTLE__REPORTED_PAUSED;
    case KSETTLE__MEANS_PROGRESSING:
        return KSETTLE__REPORTED_PROGRESSING;
    case KSETTLE__MEANS_DONE:
    case KSETTLE__MEANS_READY:
    case KSETTLE__MEANS_RUNNING:
        if (keyword.is_whole)
            return KSETTLE__REPORTED_READY;
        break;
    case KSETTLE__MEANS_APPLIED:
        if (keyword.is_whole && !runs_once)
            return KSETTLE__REPORTED_APPLIED;
        break;
    case KSETTLE__MEANS_STEP:
    case KSETTLE__MEANS_UNKNOWN:
        break;
    }
    return KSETTLE__REPORTED_UNCLEAR;
}

static void read_phase(walker *walk, const status_key *at, const char *phase)
{
    const ksettle__keyword keyword = ksettle__keyword_of(phase, &walk->kind);
    const ksettle__reported_health health = health_of(walk, keyword, phase);
    if (health < KSETTLE__REPORTED_PROGRESSING && (walk->has_ready || !at->is_whole))
        return;
    const char *text = keep(walk, "%s is \"%s\"", path_of(walk, at), phase);
    if (!at->is_whole) {
        note(&walk->summary->parts, KSETTLE__MIN(health, KSETTLE__REPORTED_DEGRADED), text);
        return;
    }
    note(&walk->summary->whole, health, text);
    if (keyword.meaning == KSETTLE__MEANS_RUNNING) {
        walk->running = text;
        walk->runs_once |= ksettle__words_name_an_action(&at->words);
    }
    if (health == KSETTLE__REPORTED_UNCLEAR)
        suggest(walk, at, phase);
}

static bool names_an_error(const status_key *at)
{
    return !at->parent && ksettle__word_is_in(at->words.word[0], "err error failure") &&
           ksettle__words_end_in(&at->words, "description error message msg reason");
}

/* Such as `ready: true`. */
static void read_flag(walker *walk, const status_key *at, bool value)
{
    if (at->parent) {
        if (!value && ksettle__span_is(at->key, "ready"))
            note(&walk->summary->parts, KSETTLE__REPORTED_PROGRESSING,
                 keep(walk, "%s is false", path_of(walk, at)));
        return;
    }
    const char *name = keep(walk, "%.*s", (int)at->key.size, at->key.data);
    ksettle__keyword keyword = ksettle__keyword_of(name, &walk->kind);
    keyword.is_whole |= strcmp(name, "readyToUse") == 0;
    const char *text = keep(walk, "status.%s is %s", name, value ? "true" : "false");
    const bool is_goal =
        keyword.meaning == KSETTLE__MEANS_READY || keyword.meaning == KSETTLE__MEANS_DONE;
    const bool says_ready = keyword.meaning == KSETTLE__MEANS_READY && keyword.is_whole;
    if (says_ready && value)
        note(&walk->summary->whole, KSETTLE__REPORTED_READY, text);
    else if (says_ready)
        note(&walk->summary->whole, KSETTLE__REPORTED_PROGRESSING, text);
    else if ((!value && is_goal) || (value && keyword.meaning == KSETTLE__MEANS_PROGRESSING))
        note(&walk->summary->parts, KSETTLE__REPORTED_PROGRESSING, text);
    else if (value && ksettle__meaning_is_bad(keyword.meaning))
        note(&walk->summary->parts, KSETTLE__REPORTED_DEGRADED, text);
    else if (value && !walk->summary->test)
        suggest(walk, at, "true");
}

static void read_string(walker *walk, const status_key *at)
{
    const char *value = read_text(walk);
    const bool is_state = ksettle__words_end_in(&at->words, state_nouns);
    const bool is_true = ksettle__word_is_in(value, "true True");
    const bool is_flag = is_true || ksettle__word_is_in(value, "false False");
    if (is_state || is_flag)
        list_field(walk, at, value);
    else
        list_field(walk, at, NULL);
    if (!*value)
        return;
    if (is_state)
        read_phase(walk, at, value);
    else if (is_flag)
        read_flag(walk, at, is_true);
    else if (names_an_error(at))
        note(&walk->summary->parts, KSETTLE__REPORTED_DEGRADED,
             keep(walk, "%s is \"%s\"", path_of(walk, at), value));
    else if (at->parent)
        return;
    else if (ksettle__span_is(at->key, "message"))
        walk->summary->message = keep(walk, "%s", value);
    else if (ksettle__span_is(at->key, "currentRevision"))
        walk->revisions[0] = (ksettle__span){value, strlen(value)};
    else if (ksettle__span_is(at->key, "updateRevision"))
        walk->revisions[1] = (ksettle__span){value, strlen(value)};
    else if (ksettle__word_is_in(at->words.word[0], "start started"))
        walk->runs_once = true;
}

/* Whether each word of the key is the noun, or in the list. */
static bool is_count(const status_key *at, const char *noun, const char *list)
{
    for (size_t i = 0; i < at->words.count; i++)
        if (strcmp(at->words.word[i], noun) != 0 && !ksettle__word_is_in(at->words.word[i], list))
            return false;
    return ksettle__words_include(&at->words, noun);
}

static void read_number(walker *walk, const status_key *at, int64_t value)
{
    for (size_t i = 0; i < KSETTLE__COUNT(counted_nouns); i++) {
        replica_count *ready = &walk->least_ready[i];
        replica_count *wanted = &walk->most_wanted[i];
        if (is_count(at, counted_nouns[i], "desired expected scheduled total")) {
            if (value > wanted->value)
                *wanted = (replica_count){value, at->key};
        } else if (is_count(at, counted_nouns[i], "available ready scheduled updated")) {
            if (!ready->key.size || value < ready->value)
                *ready = (replica_count){value, at->key};
        } else if (value > 0 && is_count(at, counted_nouns[i], "unavailable unready")) {
            note(&walk->summary->parts, KSETTLE__REPORTED_PROGRESSING,
                 keep(walk, "%s is %" PRId64, path_of(walk, at), value));
        }
    }
    if (value < walk->draft->generation &&
        is_count(at, "generation", "applied evaluated last observed processed reconciled synced"))
        note(&walk->summary->parts, KSETTLE__REPORTED_PROGRESSING,
             keep(walk, "%s is %" PRId64 ", not yet %" PRId64, path_of(walk, at), value,
                  walk->draft->generation));
}

static void read_scalar(walker *walk, const status_key *at)
{
    const ksettle__span text = ksettle__json_scalar(&walk->json);
    const bool is_true = ksettle__span_is(text, "true");
    int64_t number;
    if (is_true || ksettle__span_is(text, "false")) {
        list_field(walk, at, is_true ? "true" : "false");
        read_flag(walk, at, is_true);
    } else if (!ksettle__span_is(text, "null")) {
        list_field(walk, at, NULL);
        if (!at->parent && ksettle__json_integer(text, &number))
            read_number(walk, at, number);
    }
}

/* The target of a list, and an entry in a list of what a policy or a route is attached to. */
typedef struct list_holder {
    uint64_t present;
    void *list;
} list_holder;

static const ksettle__field part_conditions[] = {
    KSETTLE__FIELD("conditions", 0, LIST, offsetof(list_holder, list),
                   .fields = ksettle__custom_condition, .item_size = sizeof(ksettle_condition),
                   .lenient = true),
    {0},
};

/* Reads the next value as such a list. NULL if it does not fit. */
static const void *project_list(walker *walk, const ksettle__field *list)
{
    ksettle__document part = *walk->json.document;
    part.bytes.data = walk->json.at;
    ksettle__json_skip(&walk->json);
    part.bytes.size = (size_t)(walk->json.at - part.bytes.data);
    list_holder read = {0};
    const char *flaw;
    if (ksettle__project_value(&part, list, &read, walk->arena, &flaw, NULL) || flaw)
        return NULL;
    return read.list;
}

/* Gateway API's convention for policies and routes: conditions for each thing attached to. */
static void read_attachment(walker *walk, const status_key *at, const ksettle_condition *conditions)
{
    ksettle__finding found = {keep(walk, "an entry of %s is not accepted yet", path_of(walk, at)),
                              KSETTLE__REPORTED_PROGRESSING};
    for (size_t i = 0; i < ksettle__arena_count(conditions); i++) {
        const ksettle_condition *it = &conditions[i];
        if (!it->type ||
            !ksettle__word_is_in(it->type, "Accepted Attached Programmed ResolvedRefs") ||
            (it->observed_generation && it->observed_generation < walk->draft->generation))
            continue;
        ksettle__reported_health health = KSETTLE__REPORTED_PROGRESSING;
        if (ksettle__text_equal(it->status, "False") && !ksettle__text_equal(it->reason, "Pending"))
            health = KSETTLE__REPORTED_DEGRADED;
        if (!ksettle__text_equal(it->status, "True"))
            note(&walk->summary->parts, health,
                 keep(walk, "%s is not True in %s: %s", it->type, path_of(walk, at),
                      ksettle__text_or(it->message, "")));
        else if (strcmp(it->type, "Accepted") == 0)
            found = (ksettle__finding){keep(walk, "each of %s accepts it", path_of(walk, at)),
                                       KSETTLE__REPORTED_APPLIED};
    }
    if (found.health == KSETTLE__REPORTED_APPLIED)
        note(&walk->summary->whole, found.health, found.text);
    else
        note(&walk->summary->parts, found.health, found.text);
}

static void read_attachments(walker *walk, const status_key *at)
{
    static const ksettle__field list =
        KSETTLE__FIELD("ancestors", 0, LIST, offsetof(list_holder, list), .fields = part_conditions,
                       .item_size = sizeof(list_holder), .lenient = true);
    const list_holder *attachments = project_list(walk, &list);
    for (size_t i = 0; i < ksettle__arena_count(attachments); i++)
        read_attachment(walk, at, attachments[i].list);
}

/* The conditions of a part, such as those copied from a pod. */
static void read_part_conditions(walker *walk, const status_key *at)
{
    const ksettle_condition *conditions = project_list(walk, part_conditions);
    for (size_t i = 0; i < ksettle__arena_count(conditions); i++) {
        const ksettle_condition *it = &conditions[i];
        if (!it->type || !ksettle__text_equal(it->status, "False"))
            continue;
        ksettle__words type;
        ksettle__words_split(&type, it->type, strlen(it->type));
        if (ksettle__words_end_in(&type, "accepted available healthy programmed ready") &&
            !ksettle__words_include(&type, "not update upgrade"))
            note(&walk->summary->parts, KSETTLE__REPORTED_PROGRESSING,
                 keep(walk, "%s is False in %s", it->type, path_of(walk, at)));
    }
}

static void read_members(walker *walk, const status_key *parent);

static void read_parts(walker *walk, const status_key *at)
{
    ksettle__json *json = &walk->json;
    for (bool more = ksettle__json_enter(json); more; more = ksettle__json_next(json, ']')) {
        if (ksettle__json_peek(json) == '{')
            read_members(walk, at);
        else
            ksettle__json_skip(json);
    }
}

/* The parts of what has run to its end are not ready any more, and some may have been retried. */
static void read_list(walker *walk, const status_key *at)
{
    const bool lasts = !ksettle__kind_runs_once(&walk->kind);
    ksettle__json ahead = walk->json;
    if (!at->parent && ksettle__span_is(at->key, "errors") && ksettle__json_enter(&ahead))
        note(&walk->summary->parts, KSETTLE__REPORTED_DEGRADED, "status.errors is not empty");
    if (at->parent && lasts && ksettle__span_is(at->key, "conditions"))
        read_part_conditions(walk, at);
    else if (!at->parent && ksettle__word_is_in(at->words.word[0], "ancestors parents"))
        read_attachments(walk, at);
    else if (!at->parent && lasts && ksettle__words_end_in(&at->words, part_nouns))
        read_parts(walk, at);
    else
        ksettle__json_skip(&walk->json);
}

static void read_value(walker *walk, const status_key *at)
{
    const char first = ksettle__json_peek(&walk->json);
    if (first == '"') {
        read_string(walk, at);
        return;
    }
    if (first != '{' && first != '[') {
        read_scalar(walk, at);
        return;
    }
    if (!ksettle__span_is(at->key, "conditions"))
        list_field(walk, at, NULL);
    if (first == '{' && !at->parent)
        read_members(walk, at);
    else if (first == '[')
        read_list(walk, at);
    else
        ksettle__json_skip(&walk->json);
}

/* False for keys such as `lastBackupStatus` and `desiredState`. `lastOperation` may be running. */
static bool is_about_the_present(const ksettle__words *key)
{
    if (ksettle__words_include(key, "generation operation"))
        return true;
    if (ksettle__words_include(key, "desired"))
        return !ksettle__words_end_in(key, state_nouns);
    return !ksettle__word_is_in(key->word[0], "last latest previous target");
}

static bool counts_beside_ready(const status_key *at)
{
    return at->is_whole ||
           (!at->parent && (ksettle__span_is(at->key, "message") ||
                            ksettle__words_end_in(&at->words, "available healthy ready use")));
}

static void read_members(walker *walk, const status_key *parent)
{
    ksettle__json *json = &walk->json;
    for (bool more = ksettle__json_enter(json); more; more = ksettle__json_next(json, '}')) {
        status_key at = {.key = ksettle__json_key(json), .parent = parent};
        ksettle__words_split(&at.words, at.key.data, at.key.size);
        walk->summary->has_fields = true;
        at.is_whole = (!parent || parent->is_whole) &&
                      ksettle__words_end_in(&at.words, state_nouns) &&
                      ksettle__words_are_about(&at.words, &walk->kind);
        if ((!walk->has_ready || counts_beside_ready(&at)) && is_about_the_present(&at.words)) {
            read_value(walk, &at);
        } else {
            list_field(walk, &at, NULL);
            ksettle__json_skip(json);
        }
    }
}

/* What only shows once all fields have been seen. */
static void compare_fields(walker *walk)
{
    ksettle__finding *parts = &walk->summary->parts;
    if (walk->running && walk->runs_once)
        note(parts, KSETTLE__REPORTED_PROGRESSING, walk->running);
    for (size_t i = 0; i < KSETTLE__COUNT(counted_nouns); i++) {
        const replica_count *ready = &walk->least_ready[i];
        const replica_count *wanted = &walk->most_wanted[i];
        if (ready->key.size && wanted->key.size && ready->value < wanted->value)
            note(parts, KSETTLE__REPORTED_PROGRESSING,
                 keep(walk, "status.%.*s is %" PRId64 ", and status.%.*s is %" PRId64,
                      (int)ready->key.size, ready->key.data, ready->value, (int)wanted->key.size,
                      wanted->key.data, wanted->value));
    }
    const ksettle__span *revisions = walk->revisions;
    if (revisions[0].size && revisions[1].size &&
        !ksettle__span_is(revisions[0], revisions[1].data))
        note(parts, KSETTLE__REPORTED_PROGRESSING,
             "status.currentRevision is not yet updateRevision");
}

static bool has_ready_condition(const ksettle__draft *draft)
{
    for (size_t i = 0; i < ksettle__arena_count(draft->conditions); i++)
        if (ksettle__text_equal(draft->conditions[i].type, "Ready"))
            return true;
    return false;
}

/* Beside a Ready condition only a bad phase is ever reported, so then nothing else is kept. */
static void summarize_status(const ksettle__document *status, const ksettle__draft *draft,
                             ksettle__status_summary *summary)
{
    walker walk = {.json = ksettle__json_open(status),
                   .draft = draft,
                   .arena = draft->arena,
                   .summary = summary};
    ksettle__words_split(&walk.kind, draft->kind, strlen(draft->kind));
    walk.runs_once = ksettle__kind_runs_once(&walk.kind);
    walk.has_ready = has_ready_condition(draft);
    if (ksettle__json_peek(&walk.json) == '{')
        read_members(&walk, NULL);
    if (walk.has_ready) {
        const ksettle__status_summary all = *summary;
        *summary = (ksettle__status_summary){.has_fields = true};
        if (all.whole.health >= KSETTLE__REPORTED_PROGRESSING) {
            summary->whole = all.whole;
            summary->message = all.message;
        }
        return;
    }
    compare_fields(&walk);
    summary->contents = keep(&walk, "%s", walk.contents);
}

/* The kind of every custom resource, and of unlisted kinds in groups like theirs. */

#define AT(member) offsetof(ksettle__custom_body, member)

static const ksettle__field spec_fields[] = {
    KSETTLE__FIELD("replicas", 0, COUNT, KSETTLE__DRAFT(replicas)),
    KSETTLE__FIELD("paused", 0, BOOL, KSETTLE__DRAFT(paused)),
    KSETTLE__FIELD("suspend", 0, BOOL, AT(suspend)),
    {0},
};

static const ksettle__field status_fields[] = {
    KSETTLE__FIELD("observedGeneration", 0, INT64, AT(body.observed_generation)),
    KSETTLE__FIELD("replicas", 0, COUNT, AT(replicas)),
    KSETTLE__FIELD("updatedReplicas", 0, COUNT, AT(updated_replicas)),
    KSETTLE__FIELD("readyReplicas", 0, COUNT, AT(ready_replicas)),
    KSETTLE__FIELD("availableReplicas", 0, COUNT, AT(available_replicas)),
    KSETTLE__CONDITIONS(0, ksettle__custom_condition),
    {0},
};

/* No table can list the keys that a summary reads, so the status is first only set aside. */
static const ksettle__field raw_status =
    KSETTLE__FIELD("status", 0, RAW, AT(status), .lenient = true);

static void read_status(ksettle__draft *draft)
{
    static const ksettle__field typed =
        KSETTLE__FIELD("status", 0, MESSAGE, 0, .fields = status_fields, .lenient = true);
    ksettle__custom_body *body = (void *)draft;
    ksettle__scan scan;
    ksettle__document status;
    const char *flaw;
    if (ksettle__document_from_json(&status, &scan, body->status, NULL) ||
        ksettle__project_value(&status, &typed, draft, draft->arena, &flaw, NULL)) {
        draft->problem = "the status is not JSON";
        return;
    }
    summarize_status(&status, draft, &body->summary);
}

static void finish(ksettle__draft *draft)
{
    ksettle__custom_body *body = (void *)draft;
    if (body->status.size > 0)
        read_status(draft);
    const bool reports = KSETTLE__BODY_HAS(body, replicas);
    draft->paused |= body->suspend;
    body->wanted_replicas = body->replicas;
    if (KSETTLE_HAS(draft, replicas))
        body->wanted_replicas = draft->replicas;
    if (!reports && !KSETTLE_HAS(draft, replicas))
        return;
    ksettle__draft_count(draft, (ksettle_counts){.desired = ksettle__draft_replicas(draft),
                                                 .current = body->replicas,
                                                 .updated = body->updated_replicas,
                                                 .ready = body->ready_replicas,
                                                 .available = body->available_replicas});
    draft->counts_show_rollout = reports || KSETTLE_HAS(draft, observed_generation);
}

const ksettle__kind ksettle__custom = {
    .spec = spec_fields,
    .status = status_fields,
    .in_place_of_status = &raw_status,
    .json_only = true,
    .lenient = true,
    .kept_size = AT(status),
    .texts = {AT(summary.whole.text), AT(summary.parts.text), AT(summary.message),
              AT(summary.contents), AT(summary.test)},
    .finish = finish,
};

bool ksettle__object_status_is_empty(const ksettle_object *object)
{
    const ksettle__custom_body *body = ksettle__object_body(object, &ksettle__custom);
    return body && !body->summary.has_fields;
}
