/*
 * A line for each of a gate's textual options, and then an object. Every watch that the gate starts
 * lists that object, so it also stands for its own pods, ReplicaSets and events.
 */
#include "base/error.h"
#include "base/macros.h"
#include "client/kube/catalog.h"
#include "gate/engine/engine.h"
#include "gate/pods/image.h"

#include <stdlib.h>
#include <string.h>

static const ksettle__resource *discovered_at(ksettle__cluster *cluster, size_t index)
{
    (void)cluster;
    (void)index;
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const ksettle_object *the_object;
static ksettle__channel *watches[64];
static size_t watch_count;

static const ksettle__resource *find_resource(ksettle__cluster *cluster, const char *spelling)
{
    static const ksettle__catalog built_in;
    (void)cluster;
    return ksettle__catalog_find(&built_in, spelling);
}

static uint64_t now_ms(ksettle__cluster *cluster)
{
    (void)cluster;
    return 1;
}

static int64_t server_time_ms(ksettle__cluster *cluster)
{
    return (int64_t)now_ms(cluster);
}

static int look_up(ksettle__channel *channel, const char *spelling, ksettle_error **error)
{
    (void)channel;
    return KSETTLE__FAIL(error, KSETTLE_ENOKIND, "%s is not built in", spelling);
}

static int request(ksettle__channel *channel, const ksettle_request_opts *opts,
                   ksettle_error **error)
{
    return look_up(channel, opts->path, error);
}

static bool read_log(ksettle__log_channel *reader, const ksettle__log_query *query)
{
    (void)reader;
    (void)query;
    return false;
}

static void unwatch(ksettle__channel *channel)
{
    *(ksettle__channel **)channel->handle = NULL;
}

static int watch(ksettle__channel *channel, const ksettle_informer_opts *opts,
                 ksettle__keep_fn keeps, ksettle_error **error)
{
    if (watch_count == KSETTLE__COUNT(watches))
        return look_up(channel, opts->resource, error);
    if (keeps)
        keeps(the_object, channel);
    channel->handle = &watches[watch_count];
    channel->cancel = unwatch;
    watches[watch_count++] = channel;
    return 0;
}

static void ignore(ksettle__channel *channel)
{
    (void)channel;
}

static ksettle__watch_health health(const ksettle__channel *channel)
{
    return (ksettle__watch_health){.fresh = channel != NULL};
}

static int list_cache(ksettle__channel *channel, const ksettle_object ***objects,
                      ksettle_error **error)
{
    (void)channel;
    if (!(*objects = calloc(2, sizeof **objects)))
        return KSETTLE__NOMEM(error);
    **objects = the_object;
    return 0;
}

static void step(ksettle__engine *engine, ksettle__input_type type, ksettle__channel *channel)
{
    if (!ksettle__engine_is_done(engine) && (channel || type == KSETTLE__INPUT_TIME))
        ksettle__engine_step(
            engine, &(ksettle__input){.type = type, .channel = channel, .after = the_object}, 1);
}

static void run(ksettle__engine *engine)
{
    for (size_t i = 0; i < watch_count; i++) {
        step(engine, KSETTLE__INPUT_CHANGE, watches[i]);
        step(engine, KSETTLE__INPUT_LISTED, watches[i]);
        step(engine, KSETTLE__INPUT_CONFIRMED, watches[i]);
        step(engine, KSETTLE__INPUT_TIME, NULL);
    }
    json_t *record = ksettle_gate_result_json(engine);
    if (!record)
        abort();
    json_decref(record);
}

/* NULL for an empty line. */
static const char *take_line(char **rest)
{
    char *line = *rest;
    *rest += strcspn(line, "\n");
    if (**rest)
        *(*rest)++ = '\0';
    return *line ? line : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const ksettle__cluster_ops ops = {
        find_resource, now_ms, server_time_ms, look_up,    request, read_log,     watch,
        ignore,        ignore, health,         list_cache, NULL,    discovered_at};
    char *text = strndup((const char *)data, size);
    char *rest = text;
    const char *lines[7];
    for (size_t i = 0; i < KSETTLE__COUNT(lines); i++)
        lines[i] = take_line(&rest);
    const ksettle_gate_opts opts = {.targets = KSETTLE_LIST(lines[0], lines[1]),
                                    .until = KSETTLE_LIST(lines[2]),
                                    .images = KSETTLE_LIST(lines[3]),
                                    .annotations = KSETTLE_LIST(lines[4]),
                                    .revision = lines[5],
                                    .min_available = lines[6]};
    if (lines[3] && !ksettle__image_matches(lines[3], lines[3]))
        abort();
    ksettle__cluster *const cluster =
        &(ksettle__cluster){.ops = &ops, .name = "", .ns = "default", .server = "fuzz"};
    ksettle__engine *engine = NULL;
    the_object = NULL;
    watch_count = 0;
    if (!ksettle_object_parse(rest, strlen(rest), &the_object, NULL) &&
        !ksettle__engine_new(&opts, cluster, NULL, NULL, 1, &engine, NULL))
        run(engine);
    ksettle__engine_free(engine);
    ksettle_object_unref(the_object);
    free(text);
    return 0;
}
