#include "support/watcher.h"

#include "support/loop.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <curl/curl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

watcher watcher_of(process *child)
{
    process_expect(child, "listening on http://");
    const char *url = strstr(process_stderr(child), "listening on ") + strlen("listening on ");
    url = textf("%.*s", (int)strcspn(url, "\n"), url);
    return (watcher){child, url, (int)strtol(strrchr(url, ':') + 1, NULL, 10)};
}

watcher watcher_start(const char *format, ...)
{
    FORMAT_ARGUMENTS(arguments, format);
    return watcher_of(command_start("watch --listen 127.0.0.1:0 %s", arguments));
}

void watcher_stop(watcher self)
{
    process_signal(self.child, SIGTERM);
    assert_exit(self.child, 0);
}

static size_t collect(char *data, size_t size, size_t count, void *buffer)
{
    return ksettle__buffer_append(buffer, data, size * count) ? size * count : 0;
}

static const char *keep(ksettle__buffer *buffer)
{
    return scratch_keep(ksettle__buffer_take(buffer));
}

answer watcher_get(watcher self, const char *path)
{
    ksettle__buffer head = {0};
    ksettle__buffer body = {0};
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, textf("%s%s", self.url, path));
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)PATIENCE_MS);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &body);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, &head);
    const CURLcode rc = curl_easy_perform(curl);
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(curl);
    ck_assert_msg(rc == CURLE_OK, "GET %s: %s\n%.4000s", path, curl_easy_strerror(rc),
                  self.child ? process_stderr(self.child) : "");
    return (answer){(int)status, keep(&head), keep(&body)};
}

static json_t *parse(const char *text)
{
    static json_t *kept;
    json_t *json = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    ck_assert_msg(json, "not JSON: %.2000s", text);
    if (!kept)
        kept = json_array();
    json_array_append_new(kept, json);
    return json;
}

json_t *watcher_json(watcher self, const char *path)
{
    return parse(watcher_get(self, path).body);
}

json_t *file_json(const char *path)
{
    return access(path, F_OK) == 0 ? parse(file_text(path)) : NULL;
}

double watcher_metric(watcher self, const char *series)
{
    const char *start = textf("\n%s ", series);
    const char *line = strstr(watcher_get(self, "/metrics").body, start);
    return line ? strtod(line + strlen(start), NULL) : -1;
}

peer *watcher_send(watcher self, const char *bytes)
{
    peer *client = peer_connect(self.port, NULL);
    ck_assert_msg(client, "cannot connect:\n%.4000s", process_stderr(self.child));
    peer_write(client, bytes, strlen(bytes));
    return client;
}

peer *watcher_open(watcher self, const char *path)
{
    return watcher_send(self, textf("GET %s HTTP/1.0\r\n\r\n", path));
}

const char *read_through(peer *client, const char *text)
{
    const size_t length = strlen(text);
    const char *found;
    size_t from = 0;
    while (!(found = strstr(ksettle__buffer_text(&client->unread) + from, text))) {
        from = client->unread.size > length ? client->unread.size - length : 0;
        ck_assert_msg(peer_receive(client), "no %s in:\n%.4000s", text,
                      ksettle__buffer_text(&client->unread));
    }
    const size_t size = (size_t)(found - client->unread.data) + length;
    const char *taken = scratch_keep(strndup(client->unread.data, size));
    ksettle__buffer_consume(&client->unread, size);
    return taken;
}

const char *read_rest(peer *client)
{
    while (peer_receive(client))
        continue;
    const char *rest = keep(&client->unread);
    peer_free(client);
    return rest;
}

const char *find_promtool(const char *what)
{
    const char *path = shell("PATH=$PATH:$XDG_CACHE_HOME/ksettle/bin; command -v promtool || true");
    if (*path)
        return path;
    report_skip("%s, for want of promtool (scripts/promtool gets it)", what);
    return NULL;
}
