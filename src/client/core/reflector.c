#include "client/core/reflector.h"

#include "base/backoff.h"
#include "base/error.h"
#include "base/macros.h"

#include <assert.h>
#include <string.h>

enum {
    LONGEST_LIST_SILENCE_MS = 64000, /* the server itself gives up after a minute */
    /* Long enough for a gate that the lists have satisfied to end before any watch is opened. */
    WATCH_AFTER_LIST_MS = 30,
    /* Each page costs the server some milliseconds, and it may hold a whole one in memory. */
    PAGE_BYTES = 16 * 1024 * 1024,
    LARGEST_PAGE_SIZE = 10000,
    POLL_MS = 2000,
    WATCH_HEAD_MS = 10000,
    WATCH_GRACE_MS = 5000,
    SHORTEST_WATCH_MS = 800,

    WEBSOCKET_LEAST_SECONDS = 300,
    WEBSOCKET_SPREAD_SECONDS = 300,
    /* HTTP has no ping, so the end of each watch stands in for one. */
    HTTP_LEAST_SECONDS = 20,
    HTTP_SPREAD_SECONDS = 5,

    CATCH_UP_SECONDS = 1,
    /* With this much in its second, the server may not have come to the end of its backlog. */
    BUSY_EVENTS = 1000,
    BUSY_BYTES = 256 * 1024,
    MAX_BUSY_CATCH_UPS = 5,

    /* In one period. From here on, two more handshakes cost less than the WebSocket does. */
    BUSY_LOAD = 256 * 1024,
    LOAD_PERIOD_MS = 10000,
    LOAD_OF_EVENT = 1024,
    QUIET_MS = 5000, /* leaves a WebSocket the time to open before the cache is stale */

    FIRST_BACKOFF_MS = 800,
    /* An attempt that reaches no server costs it nothing, and its return should be seen soon. */
    LONGEST_OUTAGE_BACKOFF_MS = 6000,
    BACKLOG_MS = 1000, /* for reading what waited in a socket */
    BACKOFF_RESET_MS = 2 * 60 * 1000,
    HEALTHY_MS = 20000, /* a cache that stays fresh this long resets the back-off too */
    LONGEST_RETRY_AFTER_MS = 5 * 60 * 1000,
    MAX_REFUSED_UPGRADES = 3,
    MAX_SHORT_WEBSOCKETS = 3,
    FIRST_FALLBACK_MS = 60 * 1000,
    LONGEST_FALLBACK_MS = 60 * 60 * 1000,
};

void ksettle__reflector_init(ksettle__reflector *reflector, const ksettle__reflector_opts *opts)
{
    *reflector = (ksettle__reflector){.opts = *opts, .random = {opts->seed}};
}

void ksettle__reflector_free(ksettle__reflector *reflector)
{
    ksettle__buffer_free(&reflector->version);
    ksettle__buffer_free(&reflector->continue_token);
}

static bool set_text(ksettle__buffer *buffer, const char *text)
{
    ksettle__buffer_clear(buffer);
    return ksettle__buffer_puts(buffer, text);
}

static ksettle__attempt plan_list(const ksettle__reflector *reflector)
{
    /* A dead server is noticed early, and a slow one is given longer each time. */
    const uint32_t first_ms = reflector->opts.request_timeout_ms;
    const uint32_t timeout_ms = ksettle__backoff_ms(
        first_ms, KSETTLE__MAX(first_ms, LONGEST_LIST_SILENCE_MS), reflector->list_timeouts);
    return (ksettle__attempt){
        .phase = KSETTLE__PHASE_LIST,
        .continue_token = ksettle__buffer_text(&reflector->continue_token),
        .page_size = reflector->unpaged ? 0 : reflector->page_size,
        .head_timeout_ms = timeout_ms,
        .idle_timeout_ms = timeout_ms,
    };
}

static ksettle__attempt plan_watch(ksettle__reflector *reflector, bool websocket)
{
    ksettle__attempt attempt = {
        .phase = reflector->phase,
        .version = ksettle__buffer_text(&reflector->version),
        .websocket = websocket,
        .head_timeout_ms = WATCH_HEAD_MS,
    };
    const bool has_heartbeat = websocket || reflector->busy; /* pongs, or frequent events */
    ksettle__random *random = &reflector->random;
    if (reflector->phase == KSETTLE__PHASE_CATCH_UP)
        attempt.timeout_seconds = CATCH_UP_SECONDS;
    else if (has_heartbeat)
        attempt.timeout_seconds =
            WEBSOCKET_LEAST_SECONDS + ksettle__random_below(random, WEBSOCKET_SPREAD_SECONDS);
    else
        attempt.timeout_seconds =
            HTTP_LEAST_SECONDS + ksettle__random_below(random, HTTP_SPREAD_SECONDS);
    if (has_heartbeat)
        attempt.idle_timeout_ms = KSETTLE__SILENCE_MS;
    else
        attempt.idle_timeout_ms = attempt.timeout_seconds * 1000 + WATCH_GRACE_MS;
    return attempt;
}

static bool wants_websocket(const ksettle__reflector *reflector, uint64_t now_ms, bool can_upgrade)
{
    if (reflector->opts.transport != KSETTLE_TRANSPORT_AUTO)
        return reflector->opts.transport == KSETTLE_TRANSPORT_WEBSOCKET;
    return can_upgrade && !reflector->trying_http && !reflector->busy &&
           now_ms >= reflector->http_until_ms;
}

const ksettle__attempt *ksettle__reflector_begin(ksettle__reflector *reflector, uint64_t now_ms,
                                                 bool can_upgrade)
{
    reflector->opened = false;
    reflector->backlog_until_ms = 0;
    reflector->events = 0;
    reflector->bytes = 0;
    reflector->load = 0;
    if (reflector->opts.polls)
        reflector->phase = KSETTLE__PHASE_LIST;
    if (reflector->phase != KSETTLE__PHASE_LIST) {
        reflector->attempt = plan_watch(reflector, wants_websocket(reflector, now_ms, can_upgrade));
        return &reflector->attempt;
    }
    if (reflector->continue_token.size == 0) {
        reflector->list_began_ms = now_ms;
        reflector->page_size = KSETTLE__PAGE_SIZE;
    }
    reflector->attempt = plan_list(reflector);
    return &reflector->attempt;
}

/* Only for a while, as the fault may have been a passing one. */
static void fall_back_to_http(ksettle__reflector *reflector, uint64_t now_ms)
{
    reflector->http_until_ms = now_ms + ksettle__backoff_ms(FIRST_FALLBACK_MS, LONGEST_FALLBACK_MS,
                                                            reflector->fallbacks++);
    reflector->trying_http = false;
    reflector->short_websockets = 0;
}

void ksettle__reflector_held_up(ksettle__reflector *reflector, uint64_t from_ms, uint64_t until_ms)
{
    /* A second hold-up can come before the backlog of the first is read. */
    if (from_ms >= reflector->backlog_until_ms)
        reflector->backlog_from_ms = from_ms;
    reflector->backlog_until_ms = until_ms + BACKLOG_MS;
}

static uint64_t silence_ends_ms(const ksettle__reflector *reflector)
{
    if (!reflector->fresh)
        return UINT64_MAX;
    return reflector->last_contact_ms + reflector->trusted_silence_ms;
}

/* Contact that comes too late does not count: the cache may have been called stale already. */
static void note_contact(ksettle__reflector *reflector, uint64_t now_ms, uint32_t trusted_ms)
{
    if (now_ms >= silence_ends_ms(reflector))
        return;
    uint64_t sent_ms = now_ms;
    if (now_ms < reflector->backlog_until_ms)
        sent_ms = reflector->backlog_from_ms;
    reflector->last_contact_ms = KSETTLE__MAX(reflector->last_contact_ms, sent_ms);
    reflector->trusted_silence_ms = trusted_ms;
}

void ksettle__reflector_opened(ksettle__reflector *reflector, uint64_t now_ms)
{
    assert(!reflector->opened);
    reflector->opened = true;
    reflector->opened_ms = now_ms;
    if (reflector->phase == KSETTLE__PHASE_LIST)
        note_contact(reflector, now_ms, KSETTLE__SILENCE_MS);
    else
        note_contact(reflector, now_ms, reflector->attempt.idle_timeout_ms);
    reflector->refused_upgrades = 0;
    if (reflector->trying_http)
        fall_back_to_http(reflector, now_ms);
}

void ksettle__reflector_heard(ksettle__reflector *reflector, uint64_t now_ms, size_t size)
{
    note_contact(reflector, now_ms, reflector->trusted_silence_ms);
    reflector->bytes += size;
    if (now_ms >= reflector->period_began_ms + LOAD_PERIOD_MS) {
        reflector->period_began_ms = now_ms;
        reflector->load = 0;
    }
    reflector->load += size;
}

bool ksettle__reflector_advance(ksettle__reflector *reflector, const char *version)
{
    assert(reflector->phase != KSETTLE__PHASE_LIST);
    reflector->events++;
    reflector->load += LOAD_OF_EVENT;
    return !*version || set_text(&reflector->version, version);
}

uint64_t ksettle__reflector_deadline_ms(const ksettle__reflector *reflector)
{
    if (!reflector->opened || reflector->phase == KSETTLE__PHASE_LIST)
        return silence_ends_ms(reflector);
    const uint64_t overdue_ms =
        reflector->opened_ms + reflector->attempt.timeout_seconds * 1000 + WATCH_GRACE_MS;
    return KSETTLE__MIN(overdue_ms, silence_ends_ms(reflector));
}

uint64_t ksettle__reflector_move_ms(const ksettle__reflector *reflector)
{
    if (!reflector->opened || reflector->phase != KSETTLE__PHASE_WATCH ||
        reflector->opts.transport != KSETTLE_TRANSPORT_AUTO)
        return UINT64_MAX;
    if (reflector->busy)
        return reflector->last_contact_ms + QUIET_MS;
    if (reflector->attempt.websocket && reflector->load >= BUSY_LOAD &&
        reflector->period_began_ms >= reflector->websocket_until_ms)
        return 0;
    return UINT64_MAX;
}

void ksettle__reflector_move(ksettle__reflector *reflector)
{
    assert(reflector->phase == KSETTLE__PHASE_WATCH);
    reflector->busy = !reflector->busy;
}

static void turn_fresh(ksettle__reflector *reflector, uint64_t now_ms)
{
    reflector->fresh = true;
    reflector->phase = KSETTLE__PHASE_WATCH;
    reflector->backoff_reset_ms = KSETTLE__MIN(reflector->backoff_reset_ms, now_ms + HEALTHY_MS);
}

/* A list shows the server as it was at the first page, however promptly the later ones come. */
static uint64_t list_outdated_ms(const ksettle__reflector *reflector)
{
    return reflector->list_began_ms + KSETTLE__SILENCE_MS + 1;
}

uint64_t ksettle__reflector_stale_ms(const ksettle__reflector *reflector)
{
    if (reflector->fresh && reflector->phase == KSETTLE__PHASE_LIST)
        return KSETTLE__MIN(list_outdated_ms(reflector), silence_ends_ms(reflector));
    return silence_ends_ms(reflector);
}

void ksettle__reflector_age(ksettle__reflector *reflector, uint64_t now_ms)
{
    if (now_ms < ksettle__reflector_stale_ms(reflector))
        return;
    reflector->fresh = false;
    if (reflector->phase != KSETTLE__PHASE_LIST)
        reflector->phase = KSETTLE__PHASE_CATCH_UP;
}

static void start_over(ksettle__reflector *reflector)
{
    reflector->phase = KSETTLE__PHASE_LIST;
    reflector->trying_http = false;
    ksettle__buffer_clear(&reflector->continue_token);
}

void ksettle__reflector_relist(ksettle__reflector *reflector, uint64_t now_ms)
{
    start_over(reflector);
    reflector->list_began_ms = now_ms;
    if (reflector->fresh) /* otherwise the back-off stands */
        reflector->due_ms = now_ms;
}

/* As many objects as fill PAGE_BYTES, if they are like those of the page that has just ended. */
static uint32_t next_page_size(const ksettle__reflector *reflector)
{
    const uint64_t fitting = (uint64_t)PAGE_BYTES * reflector->page_size / (reflector->bytes + 1);
    return (uint32_t)KSETTLE__MAX(KSETTLE__MIN(fitting, LARGEST_PAGE_SIZE), KSETTLE__PAGE_SIZE);
}

int ksettle__reflector_page_ended(ksettle__reflector *reflector, uint64_t now_ms,
                                  const char *version, const char *continue_token,
                                  ksettle_error **error)
{
    assert(reflector->phase == KSETTLE__PHASE_LIST);
    if (!*version && !reflector->opts.polls)
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "the list has no resourceVersion");
    if (*continue_token &&
        strcmp(continue_token, ksettle__buffer_text(&reflector->continue_token)) == 0)
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "the server gave one page of the list twice");
    if (!set_text(&reflector->version, version) ||
        !set_text(&reflector->continue_token, continue_token))
        return KSETTLE__NOMEM(error);
    note_contact(reflector, now_ms, KSETTLE__SILENCE_MS);
    reflector->due_ms = now_ms;
    if (*continue_token) {
        if (!reflector->list_failed && !reflector->opts.lists_metadata)
            reflector->page_size = next_page_size(reflector);
        return 0;
    }

    if (now_ms < list_outdated_ms(reflector)) {
        turn_fresh(reflector, now_ms);
    } else {
        reflector->fresh = false;
        reflector->phase = KSETTLE__PHASE_CATCH_UP;
    }
    reflector->due_ms = now_ms + WATCH_AFTER_LIST_MS;
    if (reflector->opts.polls)
        reflector->due_ms = now_ms + POLL_MS;
    reflector->list_timeouts = 0;
    reflector->list_failed = false;
    reflector->unpaged = false;
    return 0;
}

static bool was_short(const ksettle__reflector *reflector, uint64_t now_ms)
{
    return now_ms - reflector->opened_ms < SHORTEST_WATCH_MS;
}

int ksettle__reflector_watch_ended(ksettle__reflector *reflector, uint64_t now_ms,
                                   ksettle_error **error)
{
    assert(reflector->phase != KSETTLE__PHASE_LIST && reflector->opened);
    if (was_short(reflector, now_ms))
        return KSETTLE__FAIL(error, KSETTLE_ECONNECT, "the watch was closed as soon as it opened");
    note_contact(reflector, now_ms, KSETTLE__SILENCE_MS);
    reflector->due_ms = now_ms;
    reflector->short_websockets = 0;
    if (reflector->attempt.websocket && reflector->phase == KSETTLE__PHASE_WATCH)
        reflector->fallbacks = 0;
    const bool busy = reflector->events >= BUSY_EVENTS || reflector->bytes >= BUSY_BYTES;
    if (reflector->phase == KSETTLE__PHASE_CATCH_UP && busy &&
        ++reflector->busy_catch_ups < MAX_BUSY_CATCH_UPS)
        return 0;
    reflector->busy_catch_ups = 0;
    turn_fresh(reflector, now_ms);
    return 0;
}

static bool may_be_the_upgrade(const ksettle__reflector *reflector, const ksettle_error *error)
{
    return reflector->attempt.websocket && reflector->opts.transport == KSETTLE_TRANSPORT_AUTO &&
           error->retry_after_ms == 0 && error->code != KSETTLE_EBUSY &&
           error->code != KSETTLE_EAUTH && error->code != KSETTLE_ENOMEM &&
           error->code != KSETTLE_EEXPIRED;
}

static bool can_resume_watch(const ksettle__reflector *reflector, const ksettle_error *error)
{
    switch (error->code) {
    case KSETTLE_EEXPIRED:
    case KSETTLE_ENOTFOUND: /* the resource is gone; if it returns, its history is another */
    case KSETTLE_ENOMEM:    /* an event may have been lost */
        return false;
    case KSETTLE_EPROTO: /* the same event would come again */
    case KSETTLE_ELIMIT:
        return !reflector->opened;
    case KSETTLE_ETIMEDOUT: /* a server that never ends a watch gives no other proof than a list */
        return !reflector->opened || reflector->phase != KSETTLE__PHASE_CATCH_UP;
    default:
        return strcmp(error->cause, "ResourceVersionTooLarge") != 0;
    }
}

static void list_failed(ksettle__reflector *reflector, const ksettle_error *error)
{
    reflector->list_failed = true;
    if (error->code == KSETTLE_ETIMEDOUT)
        reflector->list_timeouts++;
    /* Paging took longer than the server keeps a version, and might do so every time. */
    if (error->code == KSETTLE_EEXPIRED)
        reflector->unpaged = true;
    /* A busy server is asked for the same page again, and not for all the others too. */
    if (error->code != KSETTLE_EBUSY)
        start_over(reflector);
}

static void watch_failed(ksettle__reflector *reflector, uint64_t now_ms, const ksettle_error *error)
{
    /* Some proxies accept an upgrade and then drop it. */
    if (reflector->opened && may_be_the_upgrade(reflector, error) && was_short(reflector, now_ms) &&
        ++reflector->short_websockets >= MAX_SHORT_WEBSOCKETS)
        fall_back_to_http(reflector, now_ms);
    /* Even a 401 or a Retry-After may be a proxy's, and only HTTP gives a refusal's body. */
    reflector->trying_http = reflector->attempt.websocket && !reflector->opened &&
                             reflector->opts.transport == KSETTLE_TRANSPORT_AUTO &&
                             ++reflector->refused_upgrades % MAX_REFUSED_UPGRADES == 0;
    if (can_resume_watch(reflector, error))
        reflector->phase = KSETTLE__PHASE_CATCH_UP;
    else
        start_over(reflector);
}

uint32_t ksettle__retry_pause_ms(uint32_t max_backoff_ms, uint32_t failures, bool is_outage,
                                 const ksettle_error *error, ksettle__random *random)
{
    if (is_outage)
        max_backoff_ms = KSETTLE__MIN(max_backoff_ms, LONGEST_OUTAGE_BACKOFF_MS);
    const uint32_t own_ms =
        ksettle__jitter_ms(ksettle__backoff_ms(FIRST_BACKOFF_MS, max_backoff_ms, failures), random);
    const uint32_t asked_ms = KSETTLE__MIN(error->retry_after_ms, LONGEST_RETRY_AFTER_MS);
    return KSETTLE__MAX(own_ms, asked_ms);
}

/* A balancer answers 502 or 503 for a server that is away. */
bool ksettle__is_outage(const ksettle_error *error)
{
    return error->code == KSETTLE_ECONNECT || error->http_status == 502 ||
           error->http_status == 503;
}

/* Outages are counted apart, so that the 410 that follows a restart is a first failure. */
static void back_off(ksettle__reflector *reflector, uint64_t now_ms, const ksettle_error *error)
{
    if (now_ms >= reflector->backoff_reset_ms)
        reflector->failures = reflector->outages = 0;
    /* A list may also time out on a server that is only slow. */
    const bool is_silent =
        error->code == KSETTLE_ETIMEDOUT && reflector->attempt.phase != KSETTLE__PHASE_LIST;
    const bool is_outage = !reflector->opened && (is_silent || ksettle__is_outage(error));
    uint32_t *count = &reflector->failures;
    if (is_outage)
        count = &reflector->outages;
    reflector->due_ms = now_ms + ksettle__retry_pause_ms(reflector->opts.max_backoff_ms, (*count)++,
                                                         is_outage, error, &reflector->random);
    reflector->backoff_reset_ms = reflector->due_ms + BACKOFF_RESET_MS;
}

bool ksettle__reflector_failed(ksettle__reflector *reflector, uint64_t now_ms,
                               const ksettle_error *error)
{
    const bool was_busy = reflector->busy;
    reflector->busy = false;
    /* Some proxies pass a WebSocket on, and hold back a reply that does not end. */
    if (was_busy && !reflector->opened && reflector->phase == KSETTLE__PHASE_WATCH &&
        error->retry_after_ms == 0 && now_ms < ksettle__reflector_deadline_ms(reflector)) {
        reflector->websocket_until_ms = now_ms + LONGEST_FALLBACK_MS;
        return false;
    }
    if (!reflector->opened && may_be_the_upgrade(reflector, error) &&
        now_ms < ksettle__reflector_deadline_ms(reflector)) {
        reflector->trying_http = true;
        reflector->due_ms = now_ms;
        return false;
    }
    if (reflector->phase == KSETTLE__PHASE_LIST)
        list_failed(reflector, error);
    else
        watch_failed(reflector, now_ms, error);
    reflector->fresh = false;
    reflector->busy_catch_ups = 0;
    back_off(reflector, now_ms, error);
    return true;
}
