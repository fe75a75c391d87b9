/* A test is a second host of controller/run, beside the controller. */
#ifndef KSETTLE_TESTING_TEST_H
#define KSETTLE_TESTING_TEST_H

#include "operator/run/run.h"
#include "operator/testing/objects.h"

#include <ksettle/testing.h>

typedef struct ksettle__planned_failure {
    int http_status;
    const char **strings; /* the resource, the subresource, and the name or "" */
} ksettle__planned_failure;

struct ksettle_test {
    ksettle__run_context context;
    ksettle__logger logger;
    uv_loop_t *loop;
    size_t references; /* the user's, and one for each run, which a hold may keep */
    ksettle__objects objects;
    ksettle__table keys;
    ksettle__vector failures;

    /* Of the last run. */
    ksettle__vector writes;
    ksettle__vector events;
    ksettle__vector logs;
    int64_t requeue_ms;
    bool incomplete; /* there was no memory to record something */
};

/* results.c. Each copies what it is given, and sets `incomplete` without memory. */
void ksettle__test_note_write(ksettle_test *test, const ksettle_test_write *write);
void ksettle__test_note_event(ksettle_test *test, const ksettle_test_event *event);
void ksettle__test_note_log(const ksettle_log_record *record, void *test);
void ksettle__test_clear_results(ksettle_test *test);

/* test.c */
int ksettle__test_new(uv_loop_t *loop, const ksettle__run_host *host,
                      const ksettle_controller_opts *opts, ksettle_test **test,
                      ksettle_error **error);

/* The status of a failure that was planned for this write, which is then spent; or 0. */
int ksettle__test_take_failure(ksettle_test *test, const ksettle_resource *resource,
                               const char *subresource, const char *name);

/* What a key carries from one run to the next. */
typedef struct ksettle__test_key {
    const char **strings; /* the namespace and the name */
    ksettle__memos *memos;
    uint32_t failures;
} ksettle__test_key;

/* NULL without memory. */
ksettle__test_key *ksettle__test_key_for(ksettle_test *test, const char *ns, const char *name);

#endif
