/* Answers the requests of a run from the objects of a test. */
#ifndef KSETTLE_TESTING_ANSWER_H
#define KSETTLE_TESTING_ANSWER_H

#include "operator/testing/objects.h"

/* A failure with this HTTP status, as the real client would give it. Never NULL. */
ksettle_error *ksettle__test_refusal(int http_status, const char *format, ...) KSETTLE_PRINTF(2, 3);

/* `request` has its namespace and name filled in. `body` receives a new reference, on success. */
int ksettle__test_answer(ksettle__objects *objects, const ksettle_resource *resource,
                         const ksettle_request_opts *request, json_t **body, ksettle_error **error);

#endif
