/*
 * Shows that a cache has every change up to a consistent read, without disturbing its watch.
 *
 *     IDLE -> READ_DUE <-> READING -> AWAITING_WATCH -> AWAITING_REPLAY -> AWAITING_LIST -> IDLE
 *
 * The read is a list beside the watch, of which only the revision and a digest are kept. It is met
 * as soon as the watch passes that revision, as a busy one soon does, or the cache has that digest,
 * as a quiet one has already. A watch that is behind is waited for while it delivers. One that does
 * not is opened again from its last version, which replays what it missed. Only if that brings
 * nothing either, or never opens, is the cache listed again, which loses the states in between.
 */
#ifndef KSETTLE_CORE_CONFIRMATION_H
#define KSETTLE_CORE_CONFIRMATION_H

#include "base/buffer.h"
#include "base/random.h"
#include "object/kinds/reader.h"

typedef enum ksettle__confirmation_state {
    KSETTLE__CONFIRMATION_IDLE,
    KSETTLE__CONFIRMATION_READ_DUE, /* a page is to be asked for at `due_ms` */
    KSETTLE__CONFIRMATION_READING,
    KSETTLE__CONFIRMATION_AWAITING_WATCH, /* until `due_ms`, as is the next */
    KSETTLE__CONFIRMATION_AWAITING_REPLAY,
    KSETTLE__CONFIRMATION_NEEDS_LIST,
    KSETTLE__CONFIRMATION_AWAITING_LIST, /* that began after the request, and so is the read */
} ksettle__confirmation_state;

/* Zero is an idle one. Requests are numbered from 1, and one read serves all made before it. */
typedef struct ksettle__confirmation {
    ksettle__confirmation_state state;
    uint64_t requested;
    uint64_t covered; /* by the read under way */
    uint64_t confirmed;

    uint64_t began_ms;       /* when the read under way, or the last, was first asked for */
    uint64_t least_revision; /* what the watch had reached when the read began */
    uint64_t revision;       /* of the read; 0 until its first page, or if it is no number */
    uint64_t digest;         /* the sum of the fingerprints of what it has shown */
    ksettle__buffer continue_token;
    ksettle__reader *reader; /* of the page under way; freed when that ends or is not needed */
    uint32_t failures;
    uint64_t due_ms;
} ksettle__confirmation;

typedef enum ksettle__confirmation_need {
    KSETTLE__NEED_NOTHING,
    KSETTLE__NEED_PAGE,   /* send for the page that `continue_token` names */
    KSETTLE__NEED_REPLAY, /* open the watch again, on a new connection */
    KSETTLE__NEED_LIST,
} ksettle__confirmation_need;

/* A resource version as a number; 0 if it is none, as an aggregated API's may not be. */
uint64_t ksettle__revision_of(const char *version);

void ksettle__confirmation_free(ksettle__confirmation *confirmation);

/* What to do now, which it takes to be done. `watched` is the revision that the watch has given. */
ksettle__confirmation_need ksettle__confirmation_next(ksettle__confirmation *confirmation,
                                                      uint64_t now_ms, uint64_t watched);

/* When it may next need something; UINT64_MAX for never. */
uint64_t ksettle__confirmation_wake_ms(const ksettle__confirmation *confirmation);

/* True, and idle again, if a cache that has every change up to `revision` meets the read. */
bool ksettle__confirmation_meet(ksettle__confirmation *confirmation, uint64_t revision,
                                uint64_t digest);

/* One of these ends each page. */
void ksettle__confirmation_page_ended(ksettle__confirmation *confirmation, uint64_t now_ms,
                                      const char *version, const char *continue_token);
void ksettle__confirmation_page_failed(ksettle__confirmation *confirmation, uint64_t now_ms,
                                       const ksettle_error *error, ksettle__random *random);

/* The watch opened, or delivered something. */
void ksettle__confirmation_progress(ksettle__confirmation *confirmation, uint64_t now_ms);

/* The cache's own list began, for whatever reason. It takes the place of the read. */
void ksettle__confirmation_list_began(ksettle__confirmation *confirmation);

#endif
