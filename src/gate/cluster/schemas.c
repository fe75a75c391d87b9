/* A document covers one version of a group, and can have megabytes, so one is read at a time. */
#include "gate/cluster/schemas.h"

#include "base/backoff.h"
#include "base/text.h"
#include "gate/sources/schema.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_RETRY_MS = 250,
    LAST_RETRY_MS = 30 * 1000,
    MOST_TRIES = 12, /* a new definition takes a moment to be published */
};

void ksettle__schemas_ask(ksettle__watched_kind *kind)
{
    ksettle__cluster *cluster = kind->cluster;
    if (!ksettle__vector_push(&cluster->schemas_wanted, kind))
        ksettle__cluster_out_of_memory(cluster);
    cluster->schema_due_ms = 1;
    cluster->health_known = false;
}

static void on_reply(ksettle_reply *reply, void *arg)
{
    ksettle__cluster *cluster = arg;
    cluster->schema_request = NULL;
    cluster->schema_due_ms = 1;
    cluster->health_known = false;
    const char *api_version = ksettle_resource_api_version(cluster->schema_resource);
    json_t *document = ksettle_reply_json(reply);
    for (size_t i = cluster->schemas_wanted.count; !cluster->stopped && i-- > 0;) {
        ksettle__watched_kind *kind = cluster->schemas_wanted.items[i];
        if (strcmp(ksettle_resource_api_version(kind->resource), api_version) != 0)
            continue;
        const ksettle__schema schema = ksettle__schema_of(document, kind->resource);
        kind->schema_retry_ms =
            ksettle__cluster_now(cluster) +
            ksettle__backoff_ms(FIRST_RETRY_MS, LAST_RETRY_MS, kind->schema_tries++);
        if (schema == KSETTLE__SCHEMA_UNKNOWN && kind->schema_tries < MOST_TRIES &&
            ksettle_reply_http_status(reply) != 403)
            continue;
        ksettle__vector_remove(&cluster->schemas_wanted, kind);
        cluster->handler->on_schema(kind, schema != KSETTLE__SCHEMA_NO_STATUS);
    }
    json_decref(document);
    cluster->handler->on_turn_end(cluster);
}

void ksettle__schemas_work(ksettle__cluster *cluster)
{
    const ksettle__watched_kind *next = NULL;
    cluster->schema_due_ms = 0;
    for (size_t i = 0; !cluster->schema_request && i < cluster->schemas_wanted.count; i++) {
        const ksettle__watched_kind *kind = cluster->schemas_wanted.items[i];
        if (!next || kind->schema_retry_ms < next->schema_retry_ms)
            next = kind;
    }
    if (next && next->schema_retry_ms > ksettle__cluster_now(cluster))
        cluster->schema_due_ms = next->schema_retry_ms;
    if (!next || cluster->schema_due_ms)
        return;

    char path[600];
    ksettle__text_format(path, sizeof path, "/openapi/v3/apis/%s",
                         ksettle_resource_api_version(next->resource));
    ksettle_error *error = NULL;
    cluster->schema_resource = next->resource;
    if (ksettle_request_start(
            cluster->client,
            KSETTLE_OPTS(ksettle_request_opts, .path = path, .on_reply = on_reply, .arg = cluster),
            &cluster->schema_request, &error))
        cluster->handler->on_failure(cluster, error);
}

void ksettle__schemas_cancel(ksettle__cluster *cluster)
{
    ksettle_request_cancel(cluster->schema_request);
    cluster->schema_request = NULL;
    cluster->schemas_wanted.count = 0;
}
