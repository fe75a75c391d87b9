/*
 * What the words in a custom resource's status mean. Operators share no API for this, but they do
 * share a vocabulary: "UpdateFailed", "update_failed" and "Update failed" all read alike here.
 */
#ifndef KSETTLE_KINDS_KEYWORDS_H
#define KSETTLE_KINDS_KEYWORDS_H

#include <ksettle/common.h>

enum {
    KSETTLE__MAX_WORDS = 12,
    KSETTLE__WORD_SIZE = 20,
};

/* A name or a phrase, split into words in lower case. */
typedef struct ksettle__words {
    size_t count;
    bool cut; /* there was more than fits */
    char word[KSETTLE__MAX_WORDS][KSETTLE__WORD_SIZE];
} ksettle__words;

void ksettle__words_split(ksettle__words *words, const char *text, size_t size);

/* A list is words with a space between each two. */
bool ksettle__word_is_in(const char *word, const char *list);
bool ksettle__words_include(const ksettle__words *words, const char *list);

/* Whether the last word is in the list. */
bool ksettle__words_end_in(const ksettle__words *words, const char *list);

/*
 * Whether all words but the last speak of the object as a whole, by a word of its `kind` or one
 * such as "cluster" or "overall". `clusterState` does, and `backupState` speaks of a part.
 */
bool ksettle__words_are_about(const ksettle__words *words, const ksettle__words *kind);

/* Whether a word is one such as "install" or "sync". */
bool ksettle__words_name_an_action(const ksettle__words *words);

/* Whether a kind of this name runs to completion, as a Backup or a TaskRun does. */
bool ksettle__kind_runs_once(const ksettle__words *kind);

typedef enum ksettle__meaning {
    KSETTLE__MEANS_UNKNOWN,
    KSETTLE__MEANS_STEP,    /* Created: a step has been taken, which may or may not be the last */
    KSETTLE__MEANS_APPLIED, /* Synced: all there is to say of a setting, but not of a workload */
    KSETTLE__MEANS_RUNNING, /* the goal of a service, and halfway for what runs once */
    KSETTLE__MEANS_READY,
    KSETTLE__MEANS_DONE,
    KSETTLE__MEANS_PROGRESSING,
    KSETTLE__MEANS_PAUSED,
    KSETTLE__MEANS_DEGRADED,
    KSETTLE__MEANS_FAILED, /* trouble for a service, and the end for what runs once */
} ksettle__meaning;

typedef struct ksettle__keyword {
    ksettle__meaning meaning;
    bool is_whole; /* it speaks of the object, not of a part as "DatabaseReady" does */
} ksettle__keyword;

/* Reads a phase, or the type or reason of a condition. The worst word decides. */
ksettle__keyword ksettle__keyword_of(const char *text, const ksettle__words *kind);

/* From STEP to DONE, and DEGRADED or FAILED. */
bool ksettle__meaning_is_good(ksettle__meaning meaning);
bool ksettle__meaning_is_bad(ksettle__meaning meaning);

#endif
