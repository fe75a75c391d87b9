#include "client/runtime/client.h"

/*
 * Resolves resource names, asking the server about those that the catalog lacks.
 *
 * Lookups are answered in rounds. A round asks for the discovery documents, replaces the catalog,
 * and answers the lookups that were queued when it began. One that starts during a round waits for
 * the next, as the server may have answered before its resource was added.
 */
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"

#include <assert.h>

#define AGGREGATED(version)                                                                        \
    "application/json;g=apidiscovery.k8s.io;v=" version ";as=APIGroupDiscoveryList"

const ksettle__resource *ksettle__resource_find(ksettle_client *client, const char *name)
{
    if (!name)
        return NULL;
    return ksettle__catalog_find(&client->discovery.catalog, name);
}

const ksettle__resource *ksettle__discovered_at(const ksettle_client *client, size_t index)
{
    const ksettle__vector *served = &client->discovery.catalog.served;
    return index < served->count ? served->items[index] : NULL;
}

static void note_failure(ksettle__discovery *discovery, const ksettle_error *error)
{
    if (!discovery->error)
        discovery->error = ksettle__error_like(error, "cannot discover the cluster's resources: %s",
                                               error->message);
}

static const ksettle_error *failure_of(const ksettle_reply *reply)
{
    static const ksettle_error unreadable = {.code = KSETTLE_EPROTO,
                                             .message = "the reply is not a discovery document"};
    if (ksettle_reply_error(reply))
        return ksettle_reply_error(reply);
    return &unreadable;
}

/*
 * One lookup each time, as there may be thousands. The round stays open meanwhile, so that any
 * which they start are queued.
 */
static void answer_next(ksettle__task *task)
{
    ksettle_client *client = KSETTLE__CONTAINER(task, ksettle_client, discovery.answering);
    ksettle__discovery *discovery = &client->discovery;
    ksettle__ring *link = ksettle__ring_shift(&discovery->asking);
    if (!link) {
        ksettle_error_free(discovery->error);
        discovery->error = NULL;
        discovery->open_requests = 0;
        ksettle__task_post(&client->dispatcher, &discovery->task);
        return;
    }
    ksettle__task_post(&client->dispatcher, task);
    ksettle__lookup *lookup = KSETTLE__CONTAINER(link, ksettle__lookup, link);
    const ksettle__resource *found = ksettle__catalog_find(&discovery->catalog, lookup->spelling);
    if (discovery->error)
        lookup->on_done(lookup, NULL, ksettle_error_copy(discovery->error));
    else if (!found)
        lookup->on_done(lookup, NULL, ksettle__catalog_miss(&discovery->catalog, lookup->spelling));
    else
        lookup->on_done(lookup, found, NULL);
}

static void release_round(ksettle_client *client)
{
    ksettle__discovery *discovery = &client->discovery;
    assert(discovery->open_requests > 0);
    if (discovery->open_requests > 1) {
        discovery->open_requests--;
        return;
    }
    if (!discovery->error && !ksettle__catalog_replace(&discovery->catalog, discovery->documents))
        note_failure(discovery, ksettle__error_nomem());
    json_decref(discovery->documents);
    discovery->documents = NULL;
    ksettle__task_post(&client->dispatcher, &discovery->answering);
}

static void ask(ksettle_client *client, const char *path, const char *accept,
                ksettle_reply_cb on_reply)
{
    ksettle_request *request;
    ksettle_error *error = NULL;
    if (ksettle_request_start(client,
                              KSETTLE_OPTS(ksettle_request_opts, .path = path, .immediate = true,
                                           .on_reply = on_reply, .arg = client),
                              &request, &error)) {
        note_failure(&client->discovery, error);
        ksettle_error_free(error);
        return;
    }
    ksettle__request_accept(request, accept);
    client->discovery.open_requests++;
}

/* Fills the place kept for this version, so that the server's order of preference holds. */
static void on_resource_list(ksettle_reply *reply, void *arg)
{
    ksettle_client *client = arg;
    json_t *list = ksettle_reply_json(reply);
    json_t *documents = client->discovery.documents;
    /* A version that answers with an error, as one of a broken extension does, is left out. */
    if (!list && ksettle_reply_http_status(reply) < 400)
        note_failure(&client->discovery, failure_of(reply));
    for (size_t i = 0; list && i < json_array_size(documents); i++) {
        if (json_equal(json_array_get(documents, i), json_object_get(list, "groupVersion")))
            json_array_set(documents, i, list);
    }
    json_decref(list);
    release_round(client);
}

/* Servers before 1.27 name their groups, and each version must be asked for its resources. */
static void ask_each_version(ksettle_client *client, const json_t *groups)
{
    for (size_t g = 0; g < json_array_size(groups); g++) {
        const json_t *versions = json_object_get(json_array_get(groups, g), "versions");
        for (size_t v = 0; v < json_array_size(versions); v++) {
            json_t *name = json_object_get(json_array_get(versions, v), "groupVersion");
            char path[512];
            if (!json_is_string(name))
                continue;
            ksettle__text_format(path, sizeof path, "/apis/%s", json_string_value(name));
            if (json_array_append(client->discovery.documents, name))
                note_failure(&client->discovery, ksettle__error_nomem());
            else
                ask(client, path, "Accept: application/json", on_resource_list);
        }
    }
}

static void on_groups(ksettle_reply *reply, void *arg)
{
    ksettle_client *client = arg;
    ksettle__discovery *discovery = &client->discovery;
    json_t *document = ksettle_reply_json(reply);
    const char *kind = ksettle__json_text_at(document, "kind");
    if (ksettle__text_equal(kind, "APIGroupList"))
        ask_each_version(client, json_object_get(document, "groups"));
    else if (!ksettle__text_equal(kind, "APIGroupDiscoveryList"))
        note_failure(discovery, failure_of(reply));
    else if (json_array_append(discovery->documents, document))
        note_failure(discovery, ksettle__error_nomem());
    json_decref(document);
    release_round(client);
}

/* The core group is not asked for: all of it that can be watched is built in. */
static void begin_round(ksettle__task *task)
{
    ksettle_client *client = KSETTLE__CONTAINER(task, ksettle_client, discovery.task);
    ksettle__discovery *discovery = &client->discovery;
    if (ksettle__ring_empty(&discovery->queued))
        return;
    for (ksettle__ring *link; (link = ksettle__ring_shift(&discovery->queued));)
        ksettle__ring_append(&discovery->asking, link);
    discovery->open_requests = 1;
    if ((discovery->documents = json_array()))
        ask(client, "/apis",
            "Accept: " AGGREGATED("v2") "," AGGREGATED("v2beta1") ",application/json", on_groups);
    else
        note_failure(discovery, ksettle__error_nomem());
    release_round(client);
}

void ksettle__discovery_init(ksettle__discovery *discovery)
{
    ksettle__ring_init(&discovery->asking);
    ksettle__ring_init(&discovery->queued);
    ksettle__task_init(&discovery->task, begin_round);
    ksettle__task_init(&discovery->answering, answer_next);
}

void ksettle__lookup_init(ksettle__lookup *lookup, ksettle__lookup_cb on_done)
{
    ksettle__ring_init(&lookup->link);
    lookup->on_done = on_done;
}

void ksettle__lookup_start(ksettle_client *client, ksettle__lookup *lookup, const char *spelling)
{
    assert(ksettle__ring_empty(&lookup->link));
    lookup->spelling = spelling;
    ksettle__ring_append(&client->discovery.queued, &lookup->link);
    if (client->discovery.open_requests == 0)
        ksettle__task_post(&client->dispatcher, &client->discovery.task);
}

void ksettle__lookup_cancel(ksettle__lookup *lookup)
{
    ksettle__ring_remove(&lookup->link);
}
