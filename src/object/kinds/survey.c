#include "object/kinds/survey.h"

#include "base/macros.h"
#include "base/text.h"
#include "object/codec/json.h"
#include "object/kinds/conditions.h"
#include "object/kinds/words.h"

#include <inttypes.h>
#include <string.h>

enum {
    NAME_SIZE = 64,
    SENTENCE_SIZE = 256,
};

static const char state_nouns[] = "health phase state status";

/* What is counted, as in `readyInstances` and `expectedNodes`, or a DaemonSet's `numberReady`. */
static const char *const counted_nouns[] = {"instances", "members", "nodes",
                                            "number",    "pods",    "replicas"};

/* Lists whose entries are parts as they are now. Most other lists are histories. */
static const char part_nouns[] = "brokers components instances listeners members nodes pods "
                                 "replicas servers shards";

typedef struct count {
    int64_t value;
    ksettle__span key; /* empty if there is no such count */
} count;

typedef struct walker {
    ksettle__json json;
    const ksettle__draft *draft;
    ksettle__arena *arena;
    ksettle__survey *survey;
    ksettle__words kind;
    bool has_ready;      /* the condition */
    bool runs_once;      /* by the kind's name, by a start time, or as in `syncState: Running` */
    const char *running; /* the sentence for a phase such as Running */
    count least_ready[KSETTLE__COUNT(counted_nouns)];
    count most_wanted[KSETTLE__COUNT(counted_nouns)];
    ksettle__span revisions[2];
    char contents[SENTENCE_SIZE];
} walker;

/* A key of the status, of a map directly inside it, or of an entry in a list of its parts. */
typedef struct field {
    ksettle__span key;
    ksettle__words words;
    const struct field *parent;
    bool is_whole; /* it speaks for the object */
} field;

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
    return kept ? kept : "";
}

static const char *path_of(walker *walk, const field *at)
{
    return keep(walk, "%s.%.*s", at->parent ? path_of(walk, at->parent) : "status",
                (int)at->key.size, at->key.data);
}

static void note(ksettle__finding *finding, ksettle__sign sign, const char *text)
{
    if (sign > finding->sign)
        *finding = (ksettle__finding){text, sign};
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
static void list_field(walker *walk, const field *at, const char *state)
{
    const size_t used = strlen(walk->contents);
    if (at->parent || walk->has_ready || used + NAME_SIZE > sizeof walk->contents)
        return;
    ksettle__text_format(walk->contents + used, NAME_SIZE, "%s%.*s%s%s", used ? ", " : "",
                         (int)at->key.size, at->key.data, state ? "=" : "", state ? state : "");
}

static void suggest(walker *walk, const field *at, const char *value)
{
    const char *path = path_of(walk, at);
    if (ksettle__is_plain_name(path) && !strchr(path, ' ') &&
        !memchr(at->key.data, '.', at->key.size) && ksettle__is_plain_name(value))
        walk->survey->test = keep(walk, "%s==\"%s\"", path, value);
}

static ksettle__sign sign_of(const walker *walk, ksettle__sense sense, const char *phase)
{
    const bool runs_once = ksettle__kind_runs_once(&walk->kind);
    ksettle__words words;
    switch (sense.meaning) {
    case KSETTLE__MEANS_BAD_END:
        /* A service's "Error" is retried, but its plain "Failed" seldom is. */
        ksettle__words_split(&words, phase, strlen(phase));
        if (runs_once || (words.count == 1 && ksettle__words_end_in(&words, "failed")))
            return KSETTLE__SIGN_FAILED;
        return KSETTLE__SIGN_TROUBLE;
    case KSETTLE__MEANS_TROUBLE:
        return KSETTLE__SIGN_TROUBLE;
    case KSETTLE__MEANS_PAUSED:
        return KSETTLE__SIGN_PAUSED;
    case KSETTLE__MEANS_UNDER_WAY:
        return KSETTLE__SIGN_UNDER_WAY;
    case KSETTLE__MEANS_DONE:
    case KSETTLE__MEANS_READY:
    case KSETTLE__MEANS_RUNNING:
        return sense.is_whole ? KSETTLE__SIGN_READY : KSETTLE__SIGN_UNCLEAR;
    case KSETTLE__MEANS_APPLIED:
        return sense.is_whole && !runs_once ? KSETTLE__SIGN_APPLIED : KSETTLE__SIGN_UNCLEAR;
    case KSETTLE__MEANS_STEP:
    case KSETTLE__MEANS_NOTHING_KNOWN:
        break;
    }
    return KSETTLE__SIGN_UNCLEAR;
}

static void read_phase(walker *walk, const field *at, const char *phase)
{
    const ksettle__sense sense = ksettle__sense_of(phase, &walk->kind);
    const ksettle__sign sign = sign_of(walk, sense, phase);
    if (sign < KSETTLE__SIGN_UNDER_WAY && (walk->has_ready || !at->is_whole))
        return;
    const char *text = keep(walk, "%s is \"%s\"", path_of(walk, at), phase);
    if (!at->is_whole) {
        note(&walk->survey->parts, KSETTLE__MIN(sign, KSETTLE__SIGN_TROUBLE), text);
        return;
    }
    note(&walk->survey->whole, sign, text);
    if (sense.meaning == KSETTLE__MEANS_RUNNING) {
        walk->running = text;
        walk->runs_once |= ksettle__words_name_an_action(&at->words);
    }
    if (sign == KSETTLE__SIGN_UNCLEAR)
        suggest(walk, at, phase);
}

static bool names_an_error(const field *at)
{
    return !at->parent && ksettle__word_is_in(at->words.word[0], "err error failure") &&
           ksettle__words_end_in(&at->words, "description error message msg reason");
}

/* Such as `ready: true`. */
static void read_flag(walker *walk, const field *at, bool value)
{
    if (at->parent) {
        if (!value && ksettle__span_is(at->key, "ready"))
            note(&walk->survey->parts, KSETTLE__SIGN_UNDER_WAY,
                 keep(walk, "%s is false", path_of(walk, at)));
        return;
    }
    const char *name = keep(walk, "%.*s", (int)at->key.size, at->key.data);
    ksettle__sense sense = ksettle__sense_of(name, &walk->kind);
    sense.is_whole |= strcmp(name, "readyToUse") == 0;
    const char *text = keep(walk, "status.%s is %s", name, value ? "true" : "false");
    const bool is_goal =
        sense.meaning == KSETTLE__MEANS_READY || sense.meaning == KSETTLE__MEANS_DONE;
    if (sense.meaning == KSETTLE__MEANS_READY && sense.is_whole)
        note(&walk->survey->whole, value ? KSETTLE__SIGN_READY : KSETTLE__SIGN_UNDER_WAY, text);
    else if ((!value && is_goal) || (value && sense.meaning == KSETTLE__MEANS_UNDER_WAY))
        note(&walk->survey->parts, KSETTLE__SIGN_UNDER_WAY, text);
    else if (value && ksettle__means_ill(sense.meaning))
        note(&walk->survey->parts, KSETTLE__SIGN_TROUBLE, text);
    else if (value && !walk->survey->test)
        suggest(walk, at, "true");
}

static void read_string(walker *walk, const field *at)
{
    const char *value = read_text(walk);
    const bool is_state = ksettle__words_end_in(&at->words, state_nouns);
    const bool is_true = ksettle__word_is_in(value, "true True");
    const bool is_flag = is_true || ksettle__word_is_in(value, "false False");
    list_field(walk, at, is_state || is_flag ? value : NULL);
    if (!*value)
        return;
    if (is_state)
        read_phase(walk, at, value);
    else if (is_flag)
        read_flag(walk, at, is_true);
    else if (names_an_error(at))
        note(&walk->survey->parts, KSETTLE__SIGN_TROUBLE,
             keep(walk, "%s is \"%s\"", path_of(walk, at), value));
    else if (at->parent)
        return;
    else if (ksettle__span_is(at->key, "message"))
        walk->survey->message = keep(walk, "%s", value);
    else if (ksettle__span_is(at->key, "currentRevision"))
        walk->revisions[0] = (ksettle__span){value, strlen(value)};
    else if (ksettle__span_is(at->key, "updateRevision"))
        walk->revisions[1] = (ksettle__span){value, strlen(value)};
    else if (ksettle__word_is_in(at->words.word[0], "start started"))
        walk->runs_once = true;
}

/* Whether each word of the key is the noun, or in the list. */
static bool is_count(const field *at, const char *noun, const char *list)
{
    for (size_t i = 0; i < at->words.count; i++)
        if (strcmp(at->words.word[i], noun) != 0 && !ksettle__word_is_in(at->words.word[i], list))
            return false;
    return ksettle__words_include(&at->words, noun);
}

static void read_number(walker *walk, const field *at, int64_t value)
{
    for (size_t i = 0; i < KSETTLE__COUNT(counted_nouns); i++) {
        count *ready = &walk->least_ready[i];
        count *wanted = &walk->most_wanted[i];
        if (is_count(at, counted_nouns[i], "desired expected scheduled total")) {
            if (value > wanted->value)
                *wanted = (count){value, at->key};
        } else if (is_count(at, counted_nouns[i], "available ready scheduled updated")) {
            if (!ready->key.size || value < ready->value)
                *ready = (count){value, at->key};
        } else if (value > 0 && is_count(at, counted_nouns[i], "unavailable unready")) {
            note(&walk->survey->parts, KSETTLE__SIGN_UNDER_WAY,
                 keep(walk, "%s is %" PRId64, path_of(walk, at), value));
        }
    }
    if (value < walk->draft->generation &&
        is_count(at, "generation", "applied evaluated last observed processed reconciled synced"))
        note(&walk->survey->parts, KSETTLE__SIGN_UNDER_WAY,
             keep(walk, "%s is %" PRId64 ", not yet %" PRId64, path_of(walk, at), value,
                  walk->draft->generation));
}

static void read_scalar(walker *walk, const field *at)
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

/* Reads the next value by a table. False if it does not fit. */
static bool project_next(walker *walk, const ksettle__field *table, void *out)
{
    ksettle__document part = *walk->json.document;
    part.bytes.data = walk->json.at;
    ksettle__json_skip(&walk->json);
    part.bytes.size = (size_t)(walk->json.at - part.bytes.data);
    const ksettle__flaw *flaw;
    return !ksettle__project_value(&part, table, out, walk->arena, &flaw, NULL) && !flaw;
}

typedef struct conditioned {
    uint64_t present;
    ksettle_condition *conditions;
} conditioned;

/* Gateway API's convention for policies and routes: conditions for each thing attached to. */
typedef struct attachment {
    ksettle_condition *conditions;
} attachment;

static void weigh_attachment(walker *walk, const field *at, const ksettle_condition *conditions)
{
    ksettle__finding found = {keep(walk, "an entry of %s is not accepted yet", path_of(walk, at)),
                              KSETTLE__SIGN_UNDER_WAY};
    for (size_t i = 0; i < ksettle__arena_count(conditions); i++) {
        const ksettle_condition *it = &conditions[i];
        if (!it->type ||
            !ksettle__word_is_in(it->type, "Accepted Attached Programmed ResolvedRefs") ||
            (it->observed_generation && it->observed_generation < walk->draft->generation))
            continue;
        const bool refused =
            ksettle__text_equal(it->status, "False") && !ksettle__text_equal(it->reason, "Pending");
        if (!ksettle__text_equal(it->status, "True"))
            note(&walk->survey->parts, refused ? KSETTLE__SIGN_TROUBLE : KSETTLE__SIGN_UNDER_WAY,
                 keep(walk, "%s is not True in %s: %s", it->type, path_of(walk, at),
                      it->message ? it->message : ""));
        else if (strcmp(it->type, "Accepted") == 0)
            found = (ksettle__finding){keep(walk, "each of %s accepts it", path_of(walk, at)),
                                       KSETTLE__SIGN_APPLIED};
    }
    if (found.sign == KSETTLE__SIGN_APPLIED)
        note(&walk->survey->whole, found.sign, found.text);
    else
        note(&walk->survey->parts, found.sign, found.text);
}

static void read_attachments(walker *walk, const field *at)
{
    typedef struct attachments {
        uint64_t present;
        attachment *list;
    } attachments;
    static const ksettle__field attachment_fields[] = {
        KSETTLE__LIST_OF("conditions", 0, offsetof(attachment, conditions), ksettle_condition,
                         ksettle__custom_condition),
        {0},
    };
    static const ksettle__field list = KSETTLE__FIELD(
        "ancestors", 0, LIST, offsetof(attachments, list), .fields = attachment_fields,
        .item_size = sizeof(attachment), .lenient = true);
    attachments read = {0};
    if (!project_next(walk, &list, &read))
        return;
    for (size_t i = 0; i < ksettle__arena_count(read.list); i++)
        weigh_attachment(walk, at, read.list[i].conditions);
}

/* The conditions of a part, such as those copied from a pod. */
static void read_part_conditions(walker *walk, const field *at)
{
    static const ksettle__field list =
        KSETTLE__FIELD("conditions", 0, LIST, offsetof(conditioned, conditions),
                       .fields = ksettle__custom_condition, .item_size = sizeof(ksettle_condition),
                       .lenient = true);
    conditioned read = {0};
    if (!project_next(walk, &list, &read))
        return;
    for (size_t i = 0; i < ksettle__arena_count(read.conditions); i++) {
        const ksettle_condition *it = &read.conditions[i];
        if (!it->type || !ksettle__text_equal(it->status, "False"))
            continue;
        ksettle__words type;
        ksettle__words_split(&type, it->type, strlen(it->type));
        if (ksettle__words_end_in(&type, "accepted available healthy programmed ready") &&
            !ksettle__words_include(&type, "not update upgrade"))
            note(&walk->survey->parts, KSETTLE__SIGN_UNDER_WAY,
                 keep(walk, "%s is False in %s", it->type, path_of(walk, at)));
    }
}

static void read_members(walker *walk, const field *parent);

static void read_parts(walker *walk, const field *at)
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
static void read_list(walker *walk, const field *at)
{
    const bool lasts = !ksettle__kind_runs_once(&walk->kind);
    ksettle__json ahead = walk->json;
    if (!at->parent && ksettle__span_is(at->key, "errors") && ksettle__json_enter(&ahead))
        note(&walk->survey->parts, KSETTLE__SIGN_TROUBLE, "status.errors is not empty");
    if (at->parent && lasts && ksettle__span_is(at->key, "conditions"))
        read_part_conditions(walk, at);
    else if (!at->parent && ksettle__word_is_in(at->words.word[0], "ancestors parents"))
        read_attachments(walk, at);
    else if (!at->parent && lasts && ksettle__words_end_in(&at->words, part_nouns))
        read_parts(walk, at);
    else
        ksettle__json_skip(&walk->json);
}

static void read_value(walker *walk, const field *at)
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

/* `lastBackupStatus` and `desiredState` are not. The last operation may be the one under way. */
static bool is_about_the_present(const ksettle__words *key)
{
    if (ksettle__words_include(key, "generation operation"))
        return true;
    if (ksettle__words_include(key, "desired"))
        return !ksettle__words_end_in(key, state_nouns);
    return !ksettle__word_is_in(key->word[0], "last latest previous target");
}

static bool counts_beside_ready(const field *at)
{
    return at->is_whole ||
           (!at->parent && (ksettle__span_is(at->key, "message") ||
                            ksettle__words_end_in(&at->words, "available healthy ready use")));
}

static void read_members(walker *walk, const field *parent)
{
    ksettle__json *json = &walk->json;
    for (bool more = ksettle__json_enter(json); more; more = ksettle__json_next(json, '}')) {
        field at = {.key = ksettle__json_key(json), .parent = parent};
        ksettle__words_split(&at.words, at.key.data, at.key.size);
        walk->survey->has_fields = true;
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
    ksettle__finding *parts = &walk->survey->parts;
    if (walk->running && walk->runs_once)
        note(parts, KSETTLE__SIGN_UNDER_WAY, walk->running);
    for (size_t i = 0; i < KSETTLE__COUNT(counted_nouns); i++) {
        const count *ready = &walk->least_ready[i];
        const count *wanted = &walk->most_wanted[i];
        if (ready->key.size && wanted->key.size && ready->value < wanted->value)
            note(parts, KSETTLE__SIGN_UNDER_WAY,
                 keep(walk, "status.%.*s is %" PRId64 ", and status.%.*s is %" PRId64,
                      (int)ready->key.size, ready->key.data, ready->value, (int)wanted->key.size,
                      wanted->key.data, wanted->value));
    }
    const ksettle__span *revisions = walk->revisions;
    if (revisions[0].size && revisions[1].size &&
        !ksettle__span_is(revisions[0], revisions[1].data))
        note(parts, KSETTLE__SIGN_UNDER_WAY, "status.currentRevision is not yet updateRevision");
}

static bool has_ready_condition(const ksettle__draft *draft)
{
    for (size_t i = 0; i < ksettle__arena_count(draft->conditions); i++)
        if (ksettle__text_equal(draft->conditions[i].type, "Ready"))
            return true;
    return false;
}

void ksettle__survey_status(const ksettle__document *status, const ksettle__draft *draft,
                            ksettle__arena *arena, ksettle__survey *survey)
{
    walker walk = {
        .json = ksettle__json_open(status), .draft = draft, .arena = arena, .survey = survey};
    ksettle__words_split(&walk.kind, draft->kind, strlen(draft->kind));
    walk.runs_once = ksettle__kind_runs_once(&walk.kind);
    walk.has_ready = has_ready_condition(draft);
    if (ksettle__json_peek(&walk.json) == '{')
        read_members(&walk, NULL);
    if (walk.has_ready) {
        const ksettle__survey all = *survey;
        *survey = (ksettle__survey){.has_fields = true};
        if (all.whole.sign >= KSETTLE__SIGN_UNDER_WAY) {
            survey->whole = all.whole;
            survey->message = all.message;
        }
        return;
    }
    compare_fields(&walk);
    survey->contents = keep(&walk, "%s", walk.contents);
}
