#include "support/engine.h"

#include "base/buffer.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdlib.h>

ksettle__engine engine;

static uint64_t clock_ms;
static ksettle__decision decision;
static bool confirmation_requested;
static ksettle__buffer trace;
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

static void record(ksettle__engine *self, const ksettle_event *event)
{
    (void)self;
    json_t *json = ksettle_event_json(event);
    ksettle__buffer_puts(&trace, json_string_value(json_object_get(json, "event")));
    if (event->item)
        ksettle__buffer_printf(&trace, " %s %s", ksettle_item_name(event->item),
                               ksettle_state_name(ksettle_item_state(event->item)));
    ksettle__buffer_putc(&trace, ';');
    json_decref(json);
}

const char *engine_trace(void)
{
    return ksettle__buffer_text(&trace);
}

ksettle__decision engine_decision(void)
{
    return decision;
}

uint64_t engine_now(void)
{
    return clock_ms;
}

bool engine_take_confirmation_request(void)
{
    const bool requested = confirmation_requested;
    confirmation_requested = false;
    return requested;
}

/* The totals, and each stored state, must be what a recount gives. */
static void decide(void)
{
    decision = ksettle__engine_decide(&engine, clock_ms);
    confirmation_requested |= decision.confirm;
    size_t in_state[KSETTLE__STATE_COUNT] = {0};
    bool agrees = true;
    for (const ksettle_item *item = NULL; (item = ksettle__engine_next(&engine, item));) {
        ksettle_verdict verdict;
        ksettle_item_verdict(item, &verdict);
        agrees &= verdict.state == ksettle_item_state(item);
        in_state[verdict.state]++;
    }
    if (!agrees || memcmp(in_state, engine.in_state, sizeof in_state) != 0 ||
        decision.wake_ms <= clock_ms)
        ck_abort_msg("the engine is inconsistent after %s", engine_trace());
}

void engine_open_with(const ksettle_gate_opts *given)
{
    ksettle_gate_opts own = *given;
    const ksettle_gate_opts *opts = &own;
    if (!own.min_uptime_ms)
        own.min_uptime_ms = KSETTLE_NEVER;
    ksettle_error *error = NULL;
    ksettle__context *context;
    engine = (ksettle__engine){.emit = record};
    clock_ms = 1000;
    if (ksettle__engine_init(&engine, opts, clock_ms, &error) ||
        ksettle__engine_add_targets(&engine, opts, "", "shop", &context, &error))
        ck_abort_msg("%s", ksettle_error_message(error));
    for (size_t i = 0; i < engine.kinds.count; i++) {
        ksettle__target_kind *kind = engine.kinds.items[i];
        const char *api_version = strcmp(kind->name, "Job") == 0   ? "batch/v1"
                                  : strcmp(kind->name, "Pod") == 0 ? "v1"
                                                                   : "apps/v1";
        ck_assert(ksettle__target_kind_describe(kind, api_version, kind->name));
        ck_assert(ksettle__vector_push(&context->resolved_kinds, kind));
        kind->resolved = kind->namespaced = true;
        kind->detail = KSETTLE_DETAIL_WHOLE;
    }
    engine_coverage(opts->mode == KSETTLE_GATE_ONCE ? KSETTLE__COVERAGE_NONE
                                                    : KSETTLE__COVERAGE_FULL);
}

void engine_close(void)
{
    if (engine.items.next)
        ksettle__engine_free(&engine);
    engine = (ksettle__engine){0};
    for (size_t i = 0; i < objects.count; i++)
        ksettle_object_unref(objects.items[i]);
    ksettle__vector_free(&objects);
    ksettle__buffer_free(&trace);
    json_decref(documents);
    documents = NULL;
}

static ksettle__target_kind *kind_of(const ksettle_object *object)
{
    size_t i = 0;
    while (strcmp(((ksettle__target_kind *)engine.kinds.items[i])->name,
                  ksettle_object_kind(object)) != 0)
        ck_assert_uint_lt(++i, engine.kinds.count);
    return engine.kinds.items[i];
}

void engine_see(const char *json)
{
    const ksettle_object *object = test_object(json);
    ksettle__engine_see(&engine, kind_of(object), object, clock_ms);
    decide();
}

void engine_see_deleted(const char *json)
{
    const ksettle_object *object = test_object(json);
    ksettle__engine_see_deleted(&engine, kind_of(object), object, clock_ms);
    decide();
}

void engine_coverage(ksettle__coverage coverage)
{
    ksettle__engine_set_coverage(&engine, coverage, clock_ms);
    decide();
}

void engine_report(const char *name, ksettle__pod_report *report)
{
    ksettle__engine_see_report(&engine, engine_item(name), report, clock_ms);
    decide();
}

void engine_wait(uint64_t duration_ms)
{
    const uint64_t end_ms = clock_ms + duration_ms;
    if (!duration_ms)
        decide();
    while (decision.wake_ms <= end_ms) {
        clock_ms = decision.wake_ms;
        decide();
    }
    clock_ms = end_ms;
}

ksettle_item *engine_item(const char *name)
{
    ksettle_item *item = NULL;
    while ((item = ksettle__engine_next(&engine, item)) &&
           strcmp(ksettle_item_name(item), name) != 0)
        continue;
    ck_assert_msg(item, "no item %s", name);
    return item;
}

const ksettle_verdict *engine_verdict(const char *name)
{
    static ksettle_verdict verdict;
    ksettle_item_verdict(engine_item(name), &verdict);
    return &verdict;
}
