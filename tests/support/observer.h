/*
 * An informer under test, with a client of its own on test_loop(). It replays each callback on a
 * second copy of the cache, and fails the test at one that does not follow from those before.
 */
#ifndef TEST_SUPPORT_OBSERVER_H
#define TEST_SUPPORT_OBSERVER_H

#include <ksettle.h>

typedef struct observer_opts {
    const char *kubeconfig;
    const char *resource; /* default "configmaps" */
    ksettle_transport transport;
    uint32_t max_backoff_ms; /* default 200, to keep tests short */
    bool json_only;
    bool shares_connection;
} observer_opts;

typedef struct observer {
    ksettle_client *client;
    ksettle_informer *informer;
    json_t *replayed; /* each name's UID and version */

    /* The latest callbacks but errors, such as "+added ~modified -deleted stale fresh synced ". */
    char trace[1024];

    unsigned syncs;
    unsigned stales;
    unsigned gaps;
    unsigned confirmations;
    unsigned errors;
    ksettle_error *error; /* the latest */
} observer;

observer *observer_start(const observer_opts *opts);

/* Starts one, runs the loop until it is fresh and watching, and empties the trace. */
observer *observer_start_synced(const observer_opts *opts);

/* Closes its client and frees it. Call loop_close() after the last. */
void observer_stop(observer *self);

bool observer_is_fresh(const observer *self);
bool observer_has(const observer *self, const char *name);
const ksettle_informer_stats *observer_stats(const observer *self);

/* Whether it is fresh, and both the cache and the replay hold what the JSON list does. */
bool observer_equals(const observer *self, const char *list);

/* Runs the loop until that is so of the test's namespace. `path` is as for cluster_request(). */
void observer_catch_up(const observer *self, const char *path);

/* Makes or changes a ConfigMap in the test's namespace, and deletes one. */
void touch_config_map(const char *name);
void delete_config_map(const char *name);

#define CONFIG_MAPS "/api/v1/~/configmaps"

#endif
