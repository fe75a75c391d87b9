/*
 * Decides what to ask the server for next, and when, and whether the cache can be called fresh.
 * It makes one attempt at a time, on its caller's clock.
 *
 *     LIST -> WATCH -> WATCH ...        a watch that the server ends on time is simply renewed
 *     any failure -> back off -> CATCH_UP -> WATCH
 *                             -> LIST   if the version cannot be resumed from
 *
 * An open watch does not make the cache fresh: the changes missed during the break are still to
 * come. So CATCH_UP is a watch of one second, which the server ends only after it has sent them.
 * It also follows a list, or a gap between two watches, that took long.
 *
 * A WebSocket has pings, but costs several times more for each byte than HTTP. So a watch moves to
 * HTTP while it is busy, when its events do the work of pings, and back once it is quiet.
 */
#ifndef KSETTLE_CORE_REFLECTOR_H
#define KSETTLE_CORE_REFLECTOR_H

#include "base/buffer.h"
#include "base/random.h"

#include <ksettle/client.h>

enum {
    /* The longest silence from the server; under 15 s, to leave time to act on it. */
    KSETTLE__SILENCE_MS = 14000,
    KSETTLE__PAGE_SIZE = 500, /* of the first page, and the least */
};

typedef enum ksettle__phase {
    KSETTLE__PHASE_LIST,
    KSETTLE__PHASE_CATCH_UP,
    KSETTLE__PHASE_WATCH,
} ksettle__phase;

/* Its strings are borrowed until the reflector is next called. */
typedef struct ksettle__attempt {
    ksettle__phase phase;
    const char *continue_token; /* of a list: "" on the first page */
    uint32_t page_size;         /* of a list: 0 for all at once */
    const char *version;        /* of a watch */
    uint32_t timeout_seconds;   /* of a watch: when the server is to end it */
    bool websocket;
    uint32_t head_timeout_ms;
    uint32_t idle_timeout_ms;
} ksettle__attempt;

typedef struct ksettle__reflector_opts {
    ksettle_transport transport;
    uint32_t max_backoff_ms;
    uint32_t request_timeout_ms;
    uint64_t seed;
    bool polls; /* the kind has no versions and no watch, so it is listed again and again */
    bool lists_metadata; /* a page's size then hides what the server reads, so pages do not grow */
} ksettle__reflector_opts;

typedef struct ksettle__reflector {
    ksettle__reflector_opts opts;
    ksettle__random random;

    uint64_t due_ms;             /* when the next attempt may begin */
    ksettle__phase phase;        /* of the attempt under way, or else of the next */
    uint32_t trusted_silence_ms; /* after the last contact, as the attempt that made it allowed */
    uint64_t last_contact_ms;
    uint64_t backlog_from_ms; /* what arrives before the next may have waited since this */
    uint64_t backlog_until_ms;
    ksettle__buffer version;
    ksettle__buffer continue_token;
    bool fresh;

    bool opened;
    uint32_t events; /* in this attempt, as are the next */
    uint64_t bytes;
    uint64_t opened_ms;
    uint64_t list_began_ms;
    ksettle__attempt attempt;

    uint64_t backoff_reset_ms; /* when the next two counts return to 0 */
    uint32_t failures;         /* that the server answered with */
    uint32_t outages;          /* attempts that did not reach it */
    uint32_t list_timeouts;    /* in a row */
    uint32_t busy_catch_ups;   /* in a row */
    uint32_t page_size;        /* of the next page */
    bool list_failed;          /* since the last that was whole; then pages do not grow */
    bool unpaged;

    bool trying_http; /* an upgrade has just failed; HTTP shows whether the server has, too */
    uint32_t refused_upgrades; /* in a row, as are the next two */
    uint32_t short_websockets;
    uint32_t fallbacks;
    uint64_t http_until_ms;

    bool busy; /* and watching over HTTP for that reason alone */
    uint64_t period_began_ms;
    uint64_t load;               /* in that period: bytes, and some more for each event */
    uint64_t websocket_until_ms; /* however busy: HTTP did not get through */
} ksettle__reflector;

/* Whether the error of a request that was not accepted shows that the server is away. */
bool ksettle__is_outage(const ksettle_error *error);

/* How long an informer pauses after a failure that follows `failures` others. */
uint32_t ksettle__retry_pause_ms(uint32_t max_backoff_ms, uint32_t failures, bool is_outage,
                                 const ksettle_error *error, ksettle__random *random);

void ksettle__reflector_init(ksettle__reflector *reflector, const ksettle__reflector_opts *opts);
void ksettle__reflector_free(ksettle__reflector *reflector);

/* Begins the next attempt, which one of the last three calls below ends. */
const ksettle__attempt *ksettle__reflector_begin(ksettle__reflector *reflector, uint64_t now_ms,
                                                 bool can_upgrade);

/* The server accepted the attempt. */
void ksettle__reflector_opened(ksettle__reflector *reflector, uint64_t now_ms);

/* The server sent `size` bytes, or with 0 some other sign of life. */
void ksettle__reflector_heard(ksettle__reflector *reflector, uint64_t now_ms, size_t size);

/* The process did not run in this stretch, so what it reads next may be as old as its start. */
void ksettle__reflector_held_up(ksettle__reflector *reflector, uint64_t from_ms, uint64_t until_ms);

/* When the cache ceases to be fresh unless more is heard; UINT64_MAX if it is not fresh. */
uint64_t ksettle__reflector_stale_ms(const ksettle__reflector *reflector);

/* A watch gave an event or a bookmark. False without memory. */
bool ksettle__reflector_advance(ksettle__reflector *reflector, const char *version);

/* When to give the attempt up, with KSETTLE_ETIMEDOUT; UINT64_MAX for never. */
uint64_t ksettle__reflector_deadline_ms(const ksettle__reflector *reflector);

/*
 * Ends the freshness of a cache that has been without a watch for too long, though nothing failed.
 * Not while a watch is under way.
 */
void ksettle__reflector_age(ksettle__reflector *reflector, uint64_t now_ms);

/* When the open watch should move to the other transport; UINT64_MAX for never. */
uint64_t ksettle__reflector_move_ms(const ksettle__reflector *reflector);

/* The watch has been dropped for that, and the next goes on from its version. */
void ksettle__reflector_move(ksettle__reflector *reflector);

/* Makes the next attempt a new list. A watch under way must be dropped; a list must have ended. */
void ksettle__reflector_relist(ksettle__reflector *reflector, uint64_t now_ms);

/* The attempt ended in order. If these fail, call ksettle__reflector_failed() with the error. */
int ksettle__reflector_page_ended(ksettle__reflector *reflector, uint64_t now_ms,
                                  const char *version, const char *continue_token,
                                  ksettle_error **error);
int ksettle__reflector_watch_ended(ksettle__reflector *reflector, uint64_t now_ms,
                                   ksettle_error **error);

/* False if the failure is not worth a report: the other transport is tried at once. */
bool ksettle__reflector_failed(ksettle__reflector *reflector, uint64_t now_ms,
                               const ksettle_error *error);

#endif
