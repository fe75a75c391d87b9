/* `ksettle watch` with its server, and clients of it. Nothing here is freed by the caller. */
#ifndef TEST_SUPPORT_WATCHER_H
#define TEST_SUPPORT_WATCHER_H

#include "support/peer.h"
#include "support/process.h"

#include <jansson.h>

typedef struct watcher {
    process *child; /* NULL for one in a pod, which only watcher_get() and its like can reach */
    const char *url;
    int port;
} watcher;

typedef struct answer {
    int status;
    const char *head;
    const char *body;
} answer;

/* Starts `ksettle watch` with these arguments on a free port, and waits until it listens. */
watcher watcher_start(const char *format, ...) KSETTLE_PRINTF(1, 2);

/* The same for a command that was started in another way, with --listen. */
watcher watcher_of(process *child);

/* Sends SIGTERM, and asserts exit code 0. */
void watcher_stop(watcher self);

/* A GET by libcurl, which checks the framing. */
answer watcher_get(watcher self, const char *path);

/* The parsed body of a route, or a parsed file; NULL if there is no such file. */
json_t *watcher_json(watcher self, const char *path);
json_t *file_json(const char *path);

/* The value of one series, given with its labels; -1 if it is absent. */
double watcher_metric(watcher self, const char *series);

/* Connects and sends `bytes`, or a GET of HTTP/1.0, whose reply has no chunks. */
peer *watcher_send(watcher self, const char *bytes);
peer *watcher_open(watcher self, const char *path);

/* Reads through the first `text`, and gives all up to its end. Fails if the connection ends. */
const char *read_through(peer *client, const char *text);

/* Reads until the connection ends, and frees it. */
const char *read_rest(peer *client);

/* The path of promtool; or NULL, after reporting that `what` is skipped. */
const char *find_promtool(const char *what);

#endif
