#include "client/core/confirmation.h"

#include "base/error.h"
#include "client/core/reflector.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    WATCH_TIMEOUT_MS = 1000,
    REPLAY_TIMEOUT_MS = 3000,
    MAX_RETRIES = 3,
    LONGEST_PAUSE_MS = 4000,
    MAX_DIGITS = 19, /* any such number fits in 64 bits */
};

uint64_t ksettle__revision_of(const char *version)
{
    const size_t digits = strspn(version, "0123456789");
    if (version[digits] != '\0' || digits > MAX_DIGITS)
        return 0;
    return strtoull(version, NULL, 10);
}

static void end_page(ksettle__confirmation *confirmation)
{
    ksettle__reader_free(confirmation->reader);
    confirmation->reader = NULL;
}

void ksettle__confirmation_free(ksettle__confirmation *confirmation)
{
    end_page(confirmation);
    ksettle__buffer_free(&confirmation->continue_token);
}

static bool awaits_events(const ksettle__confirmation *confirmation)
{
    return confirmation->state == KSETTLE__CONFIRMATION_AWAITING_WATCH ||
           confirmation->state == KSETTLE__CONFIRMATION_AWAITING_REPLAY;
}

uint64_t ksettle__confirmation_wake_ms(const ksettle__confirmation *confirmation)
{
    if (confirmation->state == KSETTLE__CONFIRMATION_READ_DUE || awaits_events(confirmation))
        return confirmation->due_ms;
    return UINT64_MAX;
}

static void begin_read(ksettle__confirmation *confirmation, uint64_t due_ms)
{
    confirmation->state = KSETTLE__CONFIRMATION_READ_DUE;
    confirmation->due_ms = due_ms;
    confirmation->revision = 0;
    confirmation->digest = 0;
    ksettle__buffer_clear(&confirmation->continue_token);
}

ksettle__confirmation_need ksettle__confirmation_next(ksettle__confirmation *confirmation,
                                                      uint64_t now_ms, uint64_t watched)
{
    assert(confirmation->confirmed < confirmation->requested);
    if (confirmation->state == KSETTLE__CONFIRMATION_IDLE) {
        confirmation->failures = 0;
        begin_read(confirmation, now_ms);
    }
    if (confirmation->state == KSETTLE__CONFIRMATION_NEEDS_LIST)
        return KSETTLE__NEED_LIST;
    if (now_ms < ksettle__confirmation_wake_ms(confirmation))
        return KSETTLE__NEED_NOTHING;

    if (confirmation->state == KSETTLE__CONFIRMATION_READ_DUE) {
        if (confirmation->continue_token.size == 0) {
            confirmation->covered = confirmation->requested;
            confirmation->least_revision = watched;
            confirmation->began_ms = now_ms;
        }
        confirmation->state = KSETTLE__CONFIRMATION_READING;
        return KSETTLE__NEED_PAGE;
    }
    if (confirmation->state == KSETTLE__CONFIRMATION_AWAITING_WATCH) {
        confirmation->state = KSETTLE__CONFIRMATION_AWAITING_REPLAY;
        confirmation->due_ms = now_ms + REPLAY_TIMEOUT_MS;
        return KSETTLE__NEED_REPLAY;
    }
    confirmation->state = KSETTLE__CONFIRMATION_NEEDS_LIST;
    return KSETTLE__NEED_LIST;
}

bool ksettle__confirmation_meet(ksettle__confirmation *confirmation, uint64_t revision,
                                uint64_t digest)
{
    const bool listed = confirmation->state == KSETTLE__CONFIRMATION_AWAITING_LIST;
    const bool passed = confirmation->revision != 0 && revision >= confirmation->revision;
    const bool equal = awaits_events(confirmation) && digest == confirmation->digest;
    if (!listed && !passed && !equal)
        return false;
    end_page(confirmation);
    confirmation->state = KSETTLE__CONFIRMATION_IDLE;
    confirmation->confirmed = confirmation->covered;
    confirmation->revision = 0;
    return true;
}

void ksettle__confirmation_page_ended(ksettle__confirmation *confirmation, uint64_t now_ms,
                                      const char *version, const char *continue_token)
{
    assert(confirmation->state == KSETTLE__CONFIRMATION_READING);
    ksettle__buffer *token = &confirmation->continue_token;
    const uint64_t revision = ksettle__revision_of(version);
    /* A server that is behind the watch has been restored from a backup, or is another one. */
    const bool went_back = revision < confirmation->least_revision;
    const bool repeats =
        *continue_token && strcmp(continue_token, ksettle__buffer_text(token)) == 0;
    ksettle__buffer_clear(token);
    const bool usable =
        *version && !went_back && !repeats && ksettle__buffer_puts(token, continue_token);
    end_page(confirmation);
    if (!usable) {
        confirmation->state = KSETTLE__CONFIRMATION_NEEDS_LIST;
        return;
    }
    confirmation->revision = revision;
    if (token->size > 0) {
        confirmation->state = KSETTLE__CONFIRMATION_READ_DUE;
        confirmation->due_ms = now_ms;
    } else {
        confirmation->state = KSETTLE__CONFIRMATION_AWAITING_WATCH;
        confirmation->due_ms = now_ms + WATCH_TIMEOUT_MS;
    }
}

static bool is_transient(const ksettle_error *error)
{
    return error->code == KSETTLE_ECONNECT || error->code == KSETTLE_ETIMEDOUT ||
           error->code == KSETTLE_EBUSY || error->code == KSETTLE_ESERVER;
}

/* A fault that lasts is left to a list, which reports it and knows what to do about each. */
void ksettle__confirmation_page_failed(ksettle__confirmation *confirmation, uint64_t now_ms,
                                       const ksettle_error *error, ksettle__random *random)
{
    assert(confirmation->state == KSETTLE__CONFIRMATION_READING);
    end_page(confirmation);
    if (!is_transient(error) || confirmation->failures == MAX_RETRIES) {
        confirmation->state = KSETTLE__CONFIRMATION_NEEDS_LIST;
        return;
    }
    begin_read(confirmation,
               now_ms + ksettle__retry_pause_ms(LONGEST_PAUSE_MS, confirmation->failures++, false,
                                                error, random));
}

/* Without a revision to reach, a busy watch could be waited for without end. */
void ksettle__confirmation_progress(ksettle__confirmation *confirmation, uint64_t now_ms)
{
    if (confirmation->revision == 0)
        return;
    if (confirmation->state == KSETTLE__CONFIRMATION_AWAITING_WATCH)
        confirmation->due_ms = now_ms + WATCH_TIMEOUT_MS;
    else if (confirmation->state == KSETTLE__CONFIRMATION_AWAITING_REPLAY)
        confirmation->due_ms = now_ms + REPLAY_TIMEOUT_MS;
}

void ksettle__confirmation_list_began(ksettle__confirmation *confirmation)
{
    if (confirmation->confirmed == confirmation->requested)
        return;
    end_page(confirmation);
    confirmation->state = KSETTLE__CONFIRMATION_AWAITING_LIST;
    confirmation->covered = confirmation->requested;
}
