#include "support/engine.h"

#include "base/buffer.h"
#include "base/display.h"
#include "base/macros.h"
#include "base/vector.h"
#include "object/kinds/reader.h"
#include "support/allocations.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdlib.h>

enum {
    START_MS = 1000,
    MAX_STEPS_AT_ONCE = 100 * 1000,
};

ksettle__engine *engine;

static scripted_cluster *clusters[2];
static uint64_t clock_ms = START_MS;
static uint64_t wake_ms;
static bool is_checked; /* the engine has taken no step since check_totals() */
static ksettle__buffer trace;
static ksettle__buffer notices;
static ksettle__vector objects;
static json_t *documents;

static char *with_quotes(const char *json)
{
    char *copy = strdup(json);
    ck_assert_ptr_nonnull(copy);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return copy;
}

const ksettle_object *test_object(const char *json)
{
    char *text = with_quotes(json);
    const ksettle_object *object;
    ksettle_error *error = NULL;
    if (ksettle_object_parse(text, strlen(text), &object, &error))
        ck_abort_msg("%s in %s", ksettle_error_message(error), text);
    free(text);
    ck_assert(ksettle__vector_push(&objects, (void *)object));
    return object;
}

const json_t *test_json(const char *json)
{
    char *text = with_quotes(json);
    json_t *parsed = json_loads(text, 0, NULL);
    ck_assert_msg(parsed, "not JSON: %s", text);
    free(text);
    if (!documents)
        documents = json_array();
    json_array_append_new(documents, parsed);
    return parsed;
}

static const char *or_else(const char *text, const char *fallback)
{
    return text ? text : fallback;
}

const char *deployment_json(deployment model)
{
    const int replicas = model.replicas ? model.replicas : 3;
    const int generation = model.generation ? model.generation : 1;
    const int current = replicas + model.surge;
    return textf("{'apiVersion':'apps/v1','kind':'Deployment','metadata':{%s'name':'%s',"
                 "'namespace':'shop','uid':'%s','generation':%d},'spec':{%s'replicas':%d,"
                 "'template':{'spec':{'containers':[{'name':'main','image':'%s'}]}}},"
                 "'status':{%s'observedGeneration':%d,'replicas':%d,'updatedReplicas':%d,"
                 "'readyReplicas':%d,'availableReplicas':%d}}",
                 or_else(model.metadata, ""), or_else(model.name, "web"), or_else(model.uid, "u1"),
                 generation, or_else(model.spec, ""), replicas, or_else(model.image, "web:1"),
                 or_else(model.status, ""), generation - model.unobserved, current,
                 replicas - model.stale, current - model.unavailable, current - model.unavailable);
}

static void record(const ksettle_event *event, void *arg)
{
    const ksettle_item *item = ksettle_event_item(event);
    (void)arg;
    const bool was_suspended = allocations_suspend(true);
    json_t *json = ksettle_event_json(event);
    ksettle__buffer_printf(&trace, "%s",
                           or_else(json_string_value(json_object_get(json, "event")), "?"));
    if (item)
        ksettle__buffer_printf(&trace, " %s %s", ksettle_item_name(item),
                               ksettle_state_name(ksettle_item_state(item)));
    ksettle__buffer_putc(&trace, ';');
    if (ksettle_event_get_type(event) >= KSETTLE_EVENT_NOTICE)
        ksettle__buffer_printf(&notices, "%s\n", ksettle_event_message(event));
    json_decref(json);
    allocations_suspend(was_suspended);
}

const char *engine_trace(void)
{
    return ksettle__buffer_text(&trace);
}

const char *engine_notices(void)
{
    return ksettle__buffer_text(&notices);
}

void engine_clear_trace(void)
{
    ksettle__buffer_clear(&trace);
}

uint64_t engine_now(void)
{
    return clock_ms;
}

static void step(const ksettle__input *input)
{
    is_checked = false;
    wake_ms = ksettle__engine_step(engine, input, clock_ms);
}

scripted_cluster *engine_cluster(void)
{
    if (!clusters[0])
        clusters[0] = scripted_new("", step, engine_now);
    return clusters[0];
}

scripted_cluster *engine_other_cluster(void)
{
    scripted_base(engine_cluster())->name = "eu";
    if (!clusters[1])
        clusters[1] = scripted_new("us", step, engine_now);
    return clusters[1];
}

/* The totals, and each stored state, must be what a recount gives. */
static void check_totals(void)
{
    size_t in_state[KSETTLE__STATE_COUNT] = {0};
    if (is_checked || ksettle_gate_outcome(engine) == KSETTLE_OUTCOME_ERROR)
        return;
    is_checked = true;
    const bool was_suspended = allocations_suspend(true);
    for (const ksettle_item *item = NULL; (item = ksettle_gate_next(engine, item));) {
        ksettle_verdict verdict;
        ksettle_item_verdict(item, &verdict);
        if (verdict.state != ksettle_item_state(item))
            ck_abort_msg("%s is not as stored after %s", ksettle_item_name(item), engine_trace());
        in_state[verdict.state]++;
    }
    allocations_suspend(was_suspended);
    for (ksettle_state state = 0; state <= KSETTLE_STATE_MISSING; state++)
        if (in_state[state] != ksettle__gate_count_in(engine, state))
            ck_abort_msg("the totals are wrong after %s", engine_trace());
}

void engine_settle(void)
{
    if (!engine)
        return;
    for (int steps = 0; steps < MAX_STEPS_AT_ONCE; steps++) {
        if (scripted_deliver(clusters[0], NULL) ||
            (clusters[1] && scripted_deliver(clusters[1], NULL)))
            continue;
        if (wake_ms > clock_ms) {
            check_totals();
            return;
        }
        step(&(ksettle__input){KSETTLE__INPUT_TIME});
    }
    ck_abort_msg("the engine does not come to rest after %s", engine_trace());
}

static int start(const ksettle_gate_opts *opts, ksettle_error **error)
{
    ksettle__cluster *first = scripted_base(engine_cluster());
    if (clusters[1])
        first->next = scripted_base(clusters[1]);
    wake_ms = clock_ms;
    const int rc = ksettle__engine_new(opts, first, record, NULL, clock_ms, &engine, error);
    engine_settle();
    return rc;
}

const ksettle_object *test_managed_object(const char *json)
{
    const ksettle_object *plain = test_object(json);
    const ksettle_object *object;
    char *text = with_quotes(json);
    ck_assert_int_eq(ksettle__decode_json(ksettle_object_api_version(plain),
                                          ksettle_object_kind(plain), KSETTLE__DETAIL_MANAGED, text,
                                          strlen(text), &object, NULL),
                     0);
    free(text);
    ck_assert(ksettle__vector_push(&objects, (void *)object));
    return object;
}

int engine_try_open(const ksettle_gate_opts *given, ksettle_error **error)
{
    ksettle_gate_opts opts = *given;
    if (!opts.min_uptime_ms)
        opts.min_uptime_ms = KSETTLE_NEVER;
    return start(&opts, error);
}

void engine_open_with_defaults(const ksettle_gate_opts *given)
{
    ck_assert_int_eq(start(given, NULL), 0);
}

void engine_open_with(const ksettle_gate_opts *given)
{
    ksettle_error *error = NULL;
    if (engine_try_open(given, &error))
        ck_abort_msg("%s", ksettle_error_message(error));
}

void engine_close(void)
{
    ksettle__engine_free(engine);
    engine = NULL;
    for (size_t i = 0; i < KSETTLE__COUNT(clusters); i++) {
        scripted_free(clusters[i]);
        clusters[i] = NULL;
    }
    for (size_t i = 0; i < objects.count; i++)
        ksettle_object_unref(objects.items[i]);
    ksettle__vector_free(&objects);
    ksettle__buffer_free(&trace);
    ksettle__buffer_free(&notices);
    json_decref(documents);
    documents = NULL;
    clock_ms = START_MS;
}

void engine_see(const char *json)
{
    scripted_put(engine_cluster(), test_object(json));
    engine_settle();
}

void engine_see_deleted(const char *json)
{
    scripted_delete(engine_cluster(), test_object(json));
    engine_settle();
}

void engine_set_fresh(bool fresh)
{
    scripted_set_fresh(engine_cluster(), NULL, fresh);
    engine_settle();
}

static void pass_time(uint64_t duration_ms, bool stops_at_end)
{
    const uint64_t end_ms = clock_ms + duration_ms;
    engine_settle();
    while (!(stops_at_end && engine_ended())) {
        clock_ms = KSETTLE__MIN(wake_ms, end_ms);
        if (wake_ms > end_ms)
            return;
        engine_settle();
    }
}

void engine_wait(uint64_t duration_ms)
{
    pass_time(duration_ms, false);
}

void engine_wait_for_end(uint64_t duration_ms)
{
    pass_time(duration_ms, true);
}

const char *engine_message(void)
{
    return ksettle_gate_message(engine);
}

bool engine_ended(void)
{
    return *engine_message() != '\0';
}

bool engine_is_open(void)
{
    return ksettle_gate_is_open(engine, NULL, NULL, 0);
}

size_t engine_count(void)
{
    return ksettle_gate_count(engine);
}

static ksettle_item *find_item(const char *name)
{
    ksettle_item *item = NULL;
    while ((item = ksettle_gate_next(engine, item)) && strcmp(ksettle_item_name(item), name) != 0)
        continue;
    return item;
}

bool engine_has_item(const char *name)
{
    return find_item(name) != NULL;
}

ksettle_item *engine_item(const char *name)
{
    ck_assert_msg(engine_has_item(name), "no item %s after %s", name, engine_trace());
    return find_item(name);
}

const ksettle_verdict *engine_verdict(const char *name)
{
    static ksettle_verdict verdict;
    ksettle_item_verdict(engine_item(name), &verdict);
    return &verdict;
}
