#include "base/display.h"

#include "base/ci_commands.h"
#include "base/json.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

/* The sidecar's page has a copy in model.js, which a test compares with this. */
const ksettle_state ksettle__worst_first[KSETTLE__STATE_COUNT] = {
    KSETTLE_STATE_FAILED,      KSETTLE_STATE_DEGRADED,    KSETTLE_STATE_MISSING,
    KSETTLE_STATE_TERMINATING, KSETTLE_STATE_PROGRESSING, KSETTLE_STATE_PAUSED,
    KSETTLE_STATE_UNKNOWN,     KSETTLE_STATE_READY,
};

/* Appends `text` between two marks, unless it is empty. */
static void append(char *label, const char *before, const char *text, const char *after)
{
    const size_t used = strlen(label);
    if (!ksettle__text_empty(text))
        ksettle__text_format(label + used, KSETTLE__LABEL_SIZE - used, "%s%s%s", before, text,
                             after);
}

const char *ksettle__label(char out[KSETTLE__LABEL_SIZE], ksettle__label_form form,
                           const ksettle__label_parts *parts)
{
    const char *group = parts->api_version;
    if (group && strchr(group, '/'))
        ksettle__text_format(out, KSETTLE__LABEL_SIZE, "%s.%.*s", parts->kind,
                             (int)strcspn(group, "/"), group);
    else
        ksettle__text_format(out, KSETTLE__LABEL_SIZE, "%s", parts->kind);

    if (form == KSETTLE__LABEL_KUBECTL) {
        for (char *letter = out; *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
        append(out, "/", parts->name, "");
        append(out, " -n ", parts->ns, "");
        append(out, " --context ", parts->context, "");
    } else {
        append(out, "", " ", "");
        append(out, "", parts->ns, "/");
        append(out, "", parts->name, "");
        append(out, " in context ", parts->context, "");
    }
    ksettle__text_make_plain(out);
    return out;
}

void ksettle__put_record(ksettle__buffer *out, json_t *record)
{
    const size_t start = out->size;
    /* In ASCII, so that no control character from the cluster reaches a terminal. */
    if (!record || !ksettle__buffer_put_json(out, record, JSON_ENSURE_ASCII))
        out->failed = true;
    ksettle__escape_ci_commands(out, start, KSETTLE__SYNTAX_JSON);
    json_decref(record);
}
