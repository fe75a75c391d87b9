/* Turns what a server says about a failure into an error. */
#include "object/kinds/reply.h"

#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"
#include "object/codec/fields.h"
#include "object/codec/protobuf.h"
#include "object/kinds/reader.h"

#include <string.h>
#include <strings.h>

enum {
    EXCERPT_SIZE = 200,
    LONGEST_SEARCH = 4096,
};

typedef struct cause {
    const char *reason;
} cause;

typedef struct status {
    uint64_t present;
    const char *message;
    const char *reason;
    const cause *causes;
    int32_t code;
    int32_t retry_after_seconds;
} status;

static const ksettle__field cause_fields[] = {
    KSETTLE__FIELD("reason", 1, TEXT, offsetof(cause, reason)),
    {0},
};

static const ksettle__field detail_fields[] = {
    KSETTLE__LIST_OF("causes", 4, offsetof(status, causes), cause, cause_fields),
    KSETTLE__FIELD("retryAfterSeconds", 5, COUNT, offsetof(status, retry_after_seconds)),
    {0},
};

static const ksettle__field status_fields[] = {
    KSETTLE__FIELD("message", 3, TEXT, offsetof(status, message)),
    KSETTLE__FIELD("reason", 4, TEXT, offsetof(status, reason)),
    KSETTLE__MESSAGE("details", 5, detail_fields),
    KSETTLE__FIELD("code", 6, COUNT, offsetof(status, code)),
    {0},
};

static const struct {
    int http_status;
    ksettle_code code;
    const char *phrase;
} known[] = {
    {400, KSETTLE_EREJECTED, " Bad Request"},
    {401, KSETTLE_EAUTH, " Unauthorized"},
    {403, KSETTLE_EFORBIDDEN, " Forbidden"},
    {404, KSETTLE_ENOTFOUND, " Not Found"},
    {407, KSETTLE_EREJECTED, " Proxy Authentication Required"},
    {409, KSETTLE_ECONFLICT, " Conflict"},
    {410, KSETTLE_EEXPIRED, " Gone"},
    {429, KSETTLE_EBUSY, " Too Many Requests"},
    {500, KSETTLE_ESERVER, " Internal Server Error"},
    {502, KSETTLE_ESERVER, " Bad Gateway"},
    {503, KSETTLE_ESERVER, " Service Unavailable"},
    {504, KSETTLE_ESERVER, " Gateway Timeout"},
};

static ksettle_code classify(int http_status, const char **phrase)
{
    for (size_t i = 0; i < KSETTLE__COUNT(known); i++) {
        if (known[i].http_status == http_status) {
            *phrase = known[i].phrase;
            return known[i].code;
        }
    }
    *phrase = http_status / 100 == 3 ? ", a redirect, which is not followed" : "";
    return http_status >= 500   ? KSETTLE_ESERVER
           : http_status >= 400 ? KSETTLE_EREJECTED
                                : KSETTLE_EPROTO;
}

/*
 * To refuse a patch, the server quotes the whole patched object. That may be a Secret, and would
 * push the reason, which follows it, past the end of the message.
 */
static ksettle_error *without_quoted_object(const ksettle_error *model, const char *message)
{
    static const char lead[] = "patch: Invalid value: \"";
    const char *start = strstr(message, lead);
    if (!start)
        return ksettle__error_like(model, "%s", message);
    const char *end = start + strlen(lead);
    while (*end && *end != '"')
        end += *end == '\\' && end[1] ? 2 : 1;
    return ksettle__error_like(model, "the patched object is invalid%s", end + (*end == '"'));
}

static ksettle_error *to_error(int http_status, uint32_t retry_after_ms, const status *said,
                               const char *excerpt)
{
    const uint32_t asked_ms =
        KSETTLE__MIN((uint32_t)said->retry_after_seconds, UINT32_MAX / 1000) * 1000;
    const char *phrase;
    const ksettle_error model = {
        .code = classify(http_status, &phrase),
        .http_status = http_status,
        .retry_after_ms = retry_after_ms ? retry_after_ms : asked_ms,
        .reason = said->reason,
        .cause = said->causes ? said->causes->reason : NULL,
    };
    if (!ksettle__text_empty(said->message))
        return without_quoted_object(&model, said->message);
    return ksettle__error_like(&model, "the server answered %d%s%s%s", http_status, phrase,
                               *excerpt ? ": " : "", excerpt);
}

/* Keeps whatever can be read. */
static void read_status(const ksettle__document *document, status *said, ksettle__arena *arena)
{
    const ksettle__flaw *flaw;
    (void)ksettle__project(document, status_fields, said, arena, &flaw, NULL);
}

/* The title of an HTML page; empty if it has none. */
static ksettle__span title_of(ksettle__span page)
{
    static const char tag[] = "<title>";
    page.size = KSETTLE__MIN(page.size, (size_t)LONGEST_SEARCH);
    for (; page.size >= strlen(tag); ksettle__span_advance(&page, 1)) {
        if (strncasecmp(page.data, tag, strlen(tag)) != 0)
            continue;
        ksettle__span_advance(&page, strlen(tag));
        const char *end = memchr(page.data, '<', page.size);
        return (ksettle__span){page.data, end ? (size_t)(end - page.data) : page.size};
    }
    return (ksettle__span){"", 0};
}

static void take_excerpt(char out[EXCERPT_SIZE], ksettle__span body)
{
    const bool is_page = ksettle__span_skip_space(&body) && *body.data == '<';
    if (is_page)
        body = title_of(body);
    ksettle__span_skip_space(&body);
    body.size = KSETTLE__MIN(body.size, (size_t)LONGEST_SEARCH);
    while (body.size > 0 && ksettle__json_is_space(body.data[body.size - 1]))
        body.size--;
    if (is_page)
        ksettle__text_format(out, EXCERPT_SIZE, "an HTML page%s%.*s", body.size ? " titled " : "",
                             (int)body.size, body.data);
    else if (!memchr(body.data, '\0', body.size))
        ksettle__text_format(out, EXCERPT_SIZE, "%.*s", (int)body.size, body.data);
}

ksettle_error *ksettle__reply_to_error(int http_status, uint32_t retry_after_ms, const char *body,
                                       size_t size)
{
    const ksettle__span bytes = {body ? body : "", body ? size : 0};
    ksettle__arena arena = {0};
    ksettle__scan scan;
    ksettle__document document = {0};
    ksettle__span kind;
    status said = {0};
    if (ksettle__envelope_open(bytes, &kind, &document.bytes)
            ? ksettle__span_is(kind, "Status")
            : ksettle__document_from_json(&document, &scan, bytes, NULL) == 0)
        read_status(&document, &said, &arena);
    char excerpt[EXCERPT_SIZE] = "";
    take_excerpt(excerpt, bytes);
    ksettle_error *error = arena.failed ? ksettle__error_nomem()
                                        : to_error(http_status, retry_after_ms, &said,
                                                   said.reason ? said.reason : excerpt);
    ksettle__arena_free(&arena);
    return error;
}

ksettle_error *ksettle__event_to_error(const ksettle__document *document)
{
    ksettle__arena arena = {0};
    status said = {0};
    read_status(document, &said, &arena);
    const bool expired =
        ksettle__text_equal(said.reason, "Expired") || ksettle__text_equal(said.reason, "Gone");
    const int http_status = said.code >= 400 ? said.code : expired ? 410 : 500;
    ksettle_error *error = arena.failed ? ksettle__error_nomem()
                                        : to_error(http_status, 0, &said, "the watch has failed");
    ksettle__arena_free(&arena);
    return error;
}
