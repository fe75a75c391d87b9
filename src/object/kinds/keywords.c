#include "object/kinds/keywords.h"

#include "base/macros.h"

#include <string.h>

/* A word belongs here only if it means the same to nearly every operator that uses it. */
static const char *const vocabulary[] = {
    [KSETTLE__MEANS_STEP] = "accepted admitted allocated approved configured created enabled "
                            "initialised initialized registered resolved scheduled started "
                            "updated validated",
    [KSETTLE__MEANS_APPLIED] = "applied compliant deployed enforced established exists installed "
                               "insync programmed provisioned reconciled synced synchronised "
                               "synchronized uptodate valid",
    [KSETTLE__MEANS_RUNNING] = "active connected online running serving stable",
    [KSETTLE__MEANS_READY] = "available bound green healthy issued ok operational ready",
    [KSETTLE__MEANS_DONE] =
        "complete completed done finished pass passed succeed succeeded success "
        "successful",
    [KSETTLE__MEANS_PROGRESSING] =
        "applying awaiting binding bootstrapping building configuring connecting creating deleting "
        "deploying disrupting draining expanding finalising finalizing importing incomplete init "
        "initial initialising initializing inprogress installing migrating modifying outdated "
        "outofsync "
        "partial partially pausing pending preparing processing progress progressing promoting "
        "provisioning queued rebalancing reconciling reconfiguring recovering replacing resizing "
        "restarting restoring resuming retrying rolling scaling scheduling starting stopping "
        "submitted syncing terminating unavailable unready updating upgrading validating verifying "
        "waiting yellow",
    [KSETTLE__MEANS_PAUSED] = "halted hibernated hibernation paused stopped suspended",
    [KSETTLE__MEANS_DEGRADED] =
        "backoff broken conflict crash critical degraded disconnected err failing faulted lost "
        "offline red stalled unhealthy unreachable warn",
    [KSETTLE__MEANS_FAILED] = "aborted canceled cancelled denied error errored errors fail failed "
                              "failure fatal invalid rejected timedout timeout",
};

static const char about_the_whole[] =
    "app application cluster current deployment health in is lifecycle overall remote resource "
    "resources spec state status successfully";

/* What is done to the whole. "InstallSucceeded" is ready, but "InstallRunning" is not. */
static const char actions[] =
    "deploy install installation provisioning reconcile reconciliation sync update";

static const char negations[] = "no non not without";

static bool is_upper(char byte)
{
    return byte >= 'A' && byte <= 'Z';
}

static bool is_lower(char byte)
{
    return byte >= 'a' && byte <= 'z';
}

static bool is_separator(char byte)
{
    return !is_lower(byte) && !is_upper(byte) && strchr(" _-./:,()", byte);
}

/* Whether a word begins here inside a name: at the R of "notReady", and of "DNSReady". */
static bool starts_word(const char *text, size_t size, size_t at)
{
    return is_upper(text[at]) &&
           (!is_upper(text[at - 1]) || (at + 1 < size && is_lower(text[at + 1])));
}

void ksettle__words_split(ksettle__words *words, const char *text, size_t size)
{
    words->count = 0;
    words->cut = false;
    size_t length = 0;
    for (size_t i = 0; i < size; i++) {
        if (is_separator(text[i])) {
            length = 0;
            continue;
        }
        if (length > 0 && starts_word(text, size, i))
            length = 0;
        if (length == KSETTLE__WORD_SIZE - 1 || (!length && words->count == KSETTLE__MAX_WORDS)) {
            words->cut = true;
            return;
        }
        if (!length)
            words->count++;
        char *word = words->word[words->count - 1];
        word[length] = text[i];
        if (is_upper(text[i]))
            word[length] = (char)(text[i] - 'A' + 'a');
        length++;
        word[length] = '\0';
    }
}

bool ksettle__word_is_in(const char *word, const char *list)
{
    const size_t size = strlen(word);
    for (const char *at = list; size > 0 && (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == ' ') && (at[size] == ' ' || at[size] == '\0'))
            return true;
    return false;
}

bool ksettle__words_include(const ksettle__words *words, const char *list)
{
    for (size_t i = 0; i < words->count; i++)
        if (ksettle__word_is_in(words->word[i], list))
            return true;
    return false;
}

bool ksettle__words_end_in(const ksettle__words *words, const char *list)
{
    return words->count > 0 && !words->cut &&
           ksettle__word_is_in(words->word[words->count - 1], list);
}

static bool is_about(const char *word, const ksettle__words *kind)
{
    return ksettle__word_is_in(word, about_the_whole) || ksettle__word_is_in(word, actions) ||
           ksettle__words_include(kind, word);
}

bool ksettle__words_are_about(const ksettle__words *words, const ksettle__words *kind)
{
    for (size_t i = 0; i + 1 < words->count; i++)
        if (!is_about(words->word[i], kind))
            return false;
    return !words->cut;
}

bool ksettle__words_name_an_action(const ksettle__words *words)
{
    return ksettle__words_include(words, actions);
}

bool ksettle__kind_runs_once(const ksettle__words *kind)
{
    return ksettle__words_end_in(kind, "analysis backup build download execution experiment export "
                                       "import job migration operation request restore run scan "
                                       "snapshot task test upgrade upload workflow") &&
           !ksettle__words_include(kind, "cron periodic recurring scaled schedule scheduled");
}

static ksettle__meaning meaning_of(const char *word)
{
    for (size_t i = KSETTLE__MEANS_STEP; i < KSETTLE__COUNT(vocabulary); i++)
        if (ksettle__word_is_in(word, vocabulary[i]))
            return (ksettle__meaning)i;
    return KSETTLE__MEANS_UNKNOWN;
}

/* Some phrases, such as "UpToDate" and "TimedOut", are listed as one word. */
static ksettle__meaning meaning_of_phrase(const ksettle__words *words)
{
    char joined[KSETTLE__MAX_WORDS * KSETTLE__WORD_SIZE] = "";
    char *end = joined;
    for (size_t i = 0; i < words->count; i++)
        end = stpcpy(end, words->word[i]);
    if (words->cut)
        return KSETTLE__MEANS_UNKNOWN;
    return meaning_of(joined);
}

bool ksettle__meaning_is_good(ksettle__meaning meaning)
{
    return meaning >= KSETTLE__MEANS_STEP && meaning <= KSETTLE__MEANS_DONE;
}

bool ksettle__meaning_is_bad(ksettle__meaning meaning)
{
    return meaning >= KSETTLE__MEANS_DEGRADED;
}

/* "NotReady" is under way. "NoErrors" is good news, but no proof of being ready. */
static ksettle__meaning negated(ksettle__meaning meaning)
{
    if (ksettle__meaning_is_good(meaning))
        return KSETTLE__MEANS_PROGRESSING;
    return KSETTLE__MEANS_STEP;
}

/* Such as "ProvisioningSucceeded", which may or may not be the last step. */
static bool is_finished_step(const ksettle__words *words)
{
    if (words->count != 2 || words->cut)
        return false;
    const size_t size = strlen(words->word[0]);
    return size > 3 && strcmp(words->word[0] + size - 3, "ing") == 0 &&
           meaning_of(words->word[0]) == KSETTLE__MEANS_PROGRESSING &&
           meaning_of(words->word[1]) == KSETTLE__MEANS_DONE;
}

ksettle__keyword ksettle__keyword_of(const char *text, const ksettle__words *kind)
{
    ksettle__words words;
    ksettle__words_split(&words, text, strlen(text));
    ksettle__keyword keyword = {meaning_of_phrase(&words), !words.cut};
    if (keyword.meaning != KSETTLE__MEANS_UNKNOWN)
        return keyword;
    if (is_finished_step(&words))
        return (ksettle__keyword){KSETTLE__MEANS_STEP, false};

    bool negating = false;
    bool goes_on = false;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.word[i];
        ksettle__meaning meaning = meaning_of(word);
        /* In the status of a RoleBinding, "Binding" only names the kind. */
        if (meaning == KSETTLE__MEANS_PROGRESSING && ksettle__words_include(kind, word))
            continue;
        if (ksettle__word_is_in(word, negations))
            negating = true;
        else if (meaning == KSETTLE__MEANS_UNKNOWN)
            keyword.is_whole &= is_about(word, kind);
        else if (negating)
            meaning = negated(meaning);
        goes_on |= meaning == KSETTLE__MEANS_PROGRESSING && strcmp(word, "partially") != 0;
        keyword.meaning = KSETTLE__MAX(keyword.meaning, meaning);
    }
    if (keyword.meaning == KSETTLE__MEANS_FAILED && goes_on)
        keyword.meaning = KSETTLE__MEANS_DEGRADED;
    /* "UpdateAvailable" and "InstallReady" tell of something that has yet to happen. */
    if ((keyword.meaning == KSETTLE__MEANS_READY || keyword.meaning == KSETTLE__MEANS_RUNNING) &&
        (ksettle__words_name_an_action(&words) || ksettle__words_include(&words, "upgrade")))
        keyword.meaning = KSETTLE__MEANS_UNKNOWN;
    return keyword;
}
