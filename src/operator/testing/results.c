/* What the last run of a test did. */
#include "base/text.h"
#include "operator/testing/test.h"

#include <stdlib.h>

typedef struct result {
    union {
        ksettle_test_write write;
        ksettle_test_event event;
        ksettle_log_record log;
    } as;
    const char **strings;
    json_t *body;
} result;

static result *add_result(ksettle_test *test, ksettle__vector *results, const char *const *strings)
{
    result *added = calloc(1, sizeof *added);
    const char **copy = ksettle__list_copy(strings);
    if (added && copy && ksettle__vector_push(results, added)) {
        added->strings = copy;
        return added;
    }
    free(added);
    free(copy);
    test->incomplete = true;
    return NULL;
}

void ksettle__test_note_write(ksettle_test *test, const ksettle_test_write *write)
{
    result *added =
        add_result(test, &test->writes,
                   KSETTLE_LIST(write->resource, write->subresource, write->ns, write->name));
    if (!added)
        return;
    added->body = json_deep_copy(write->body);
    test->incomplete = test->incomplete || (write->body && !added->body);
    const char *const *texts = added->strings;
    added->as.write = (ksettle_test_write){write->verb, write->http_status, texts[0],   texts[1],
                                           texts[2],    texts[3],           added->body};
}

void ksettle__test_note_event(ksettle_test *test, const ksettle_test_event *event)
{
    result *added = add_result(test, &test->events, KSETTLE_LIST(event->reason, event->message));
    if (added)
        added->as.event =
            (ksettle_test_event){event->severity, added->strings[0], added->strings[1]};
}

void ksettle__test_note_log(const ksettle_log_record *record, void *test)
{
    result *added = add_result(test, &((ksettle_test *)test)->logs,
                               KSETTLE_LIST(record->message, record->controller, record->resource,
                                            record->ns, record->name));
    if (!added)
        return;
    const char *const *texts = added->strings;
    added->as.log =
        (ksettle_log_record){record->level, texts[0], texts[1], texts[2], texts[3], texts[4]};
}

void ksettle__test_clear_results(ksettle_test *test)
{
    ksettle__vector *const all[] = {&test->writes, &test->events, &test->logs};
    for (size_t i = 0; i < KSETTLE__COUNT(all); i++) {
        for (size_t j = 0; j < all[i]->count; j++) {
            result *item = all[i]->items[j];
            free(item->strings);
            json_decref(item->body);
            free(item);
        }
        ksettle__vector_free(all[i]);
    }
    test->requeue_ms = -1;
    test->incomplete = false;
}

/* A result starts with its public part. */
static const void *result_at(const ksettle__vector *results, size_t index)
{
    return index < results->count ? results->items[index] : NULL;
}

const ksettle_test_write *ksettle_test_write_at(const ksettle_test *test, size_t index)
{
    return result_at(&test->writes, index);
}

const ksettle_test_event *ksettle_test_event_at(const ksettle_test *test, size_t index)
{
    return result_at(&test->events, index);
}

const ksettle_log_record *ksettle_test_log_at(const ksettle_test *test, size_t index)
{
    return result_at(&test->logs, index);
}

int64_t ksettle_test_requeue_ms(const ksettle_test *test)
{
    return test->requeue_ms;
}
