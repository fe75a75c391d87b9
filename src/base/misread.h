/*
 * A path getter has no way to report a bad path, a wrong type or a value that was not kept, and
 * knows no client. So it leaves a note for its thread, and whoever calls the user looks for one
 * afterwards.
 */
#ifndef KSETTLE_BASE_MISREAD_H
#define KSETTLE_BASE_MISREAD_H

#include <ksettle/common.h>

/* For a path, a kind and a reason. */
#define KSETTLE__MISREAD "cannot read %s of %s: %s"

void ksettle__misread_note(const char *path, const char *kind, const char *why);

/* Before the user is called. */
void ksettle__misread_clear(void);

/* A sentence about the first misread since then, or NULL. It lasts until the next note. The second
 * clears. */
const char *ksettle__misread_peek(void);
const char *ksettle__misread_take(void);

/* Which sentences were logged, as a Bloom filter. Zero is none. */
typedef uint64_t ksettle__misreads_logged;

/* True only the first time for each sentence, as the same mistake is made in every run. */
bool ksettle__misread_is_new(ksettle__misreads_logged *logged, const char *sentence);

#endif
