/* Reading the command's -o json. Nothing here is freed by the caller. */
#ifndef TEST_SUPPORT_RECORDS_H
#define TEST_SUPPORT_RECORDS_H

#include <jansson.h>

/* An array with a record for each line. Fails the test if a line is not one. */
json_t *records_of(const char *output);

/* The last record whose "event" is `event`. Fails the test if there is none. */
json_t *last_record(const char *output, const char *event);

/* A string member, or "". */
const char *record_text(const json_t *record, const char *key);

/* The keys in order, with a space between them. */
const char *record_keys(json_t *record);

#endif
