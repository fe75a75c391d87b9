#include "support/records.h"

#include "support/scratch.h"
#include "support/suite.h"

json_t *records_of(const char *output)
{
    static json_t *kept;
    json_t *records = json_array();
    kept = kept ? kept : json_array();
    json_array_append_new(kept, records);
    for (const char *end; (end = strchr(output, '\n')); output = end + 1) {
        json_t *record = json_loadb(output, (size_t)(end - output), JSON_REJECT_DUPLICATES, NULL);
        ck_assert_msg(*record_text(record, "event"), "not a record: %.300s", output);
        json_array_append_new(records, record);
    }
    return records;
}

json_t *last_record(const char *output, const char *event)
{
    const json_t *records = records_of(output);
    for (size_t i = json_array_size(records); i-- > 0;) {
        if (strcmp(record_text(json_array_get(records, i), "event"), event) == 0)
            return json_array_get(records, i);
    }
    ck_abort_msg("no %s record in:\n%s", event, output);
    return NULL;
}

const char *record_text(const json_t *record, const char *key)
{
    const char *text = json_string_value(json_object_get(record, key));
    return text ? text : "";
}

const char *record_keys(json_t *record)
{
    const char *keys = "";
    for (void *at = json_object_iter(record); at; at = json_object_iter_next(record, at))
        keys = textf("%s%s%s", keys, *keys ? " " : "", json_object_iter_key(at));
    return keys;
}
