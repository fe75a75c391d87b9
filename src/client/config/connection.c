/*
 * A credential falls due when its files have not been read for a minute, when a plugin's has
 * expired, or when the server refuses it. A renewal then has up to three steps, each on a later
 * turn of the loop: read the files on a thread, run the plugin, and call back. A step that brings
 * nothing usable is not repeated until a pause is over, so a bad credential causes no hot loop.
 */
#include "client/config/connection.h"

#include "base/backoff.h"
#include "base/error.h"
#include "base/text.h"
#include "base/time.h"
#include "base/work.h"
#include "client/config/credential.h"
#include "client/config/plugin.h"

#include <assert.h>
#include <stdlib.h>

enum {
    MINUTE_MS = 60 * 1000,
    FIRST_PAUSE_MS = 1000,
    LONGEST_PAUSE_MS = 30 * 1000,
};

typedef struct file_state {
    ksettle__work work;
    ksettle__reading reading;
    uint32_t period_ms;
    uint64_t due_at_ms;
    uint64_t paused_until_ms; /* a reading after a rejection has just brought nothing new */
    bool in_flight;
    bool rejected;
} file_state;

typedef struct plugin_state {
    ksettle__plugin *running;
    uint32_t limit_ms;
    int64_t expiry;         /* in Unix seconds; 0 before the first credential */
    ksettle_error *failure; /* of the last run, repeated until the pause is over */
    uint64_t paused_until_ms;
    uint32_t
        useless_runs; /* in a row: it failed, or its credential was refused or already expired */
    bool rejected;
} plugin_state;

struct ksettle__connection {
    uv_timer_t timer; /* begins a renewal on the next turn */
    ksettle__logger logger;
    ksettle__settings settings;
    ksettle__material material;
    file_state files;
    plugin_state plugin;
    ksettle__renewed_cb on_renewed;
    void *arg;
    bool just_renewed; /* so that nothing falls due between a renewal and its callback */
    bool closing;
};

static uint64_t now_ms(const ksettle__connection *self)
{
    return uv_now(self->timer.loop);
}

static void destroy(ksettle__connection *self)
{
    ksettle__reading_free(&self->files.reading);
    ksettle_error_free(self->plugin.failure);
    ksettle__material_free(&self->material);
    ksettle__settings_free(&self->settings);
    free(self);
}

static void on_timer_closed(uv_handle_t *timer)
{
    destroy(timer->data);
}

int ksettle__connection_load(uv_loop_t *loop, const ksettle_client_opts *opts,
                             const ksettle__logger *logger, ksettle__connection **connection,
                             ksettle_error **error)
{
    ksettle__connection *self = calloc(1, sizeof *self);
    if (!self)
        return KSETTLE__NOMEM(error);
    self->logger = *logger;
    int rc;
    if ((rc = ksettle__settings_load(&self->settings, opts, logger, error)) ||
        (rc = ksettle__rotation_start(&self->settings, &self->material, error))) {
        destroy(self);
        return rc;
    }
    uv_timer_init(loop, &self->timer);
    self->timer.data = self;
    self->files.work.data = self;
    ksettle__connection_set_times(self, MINUTE_MS, MINUTE_MS);
    *connection = self;
    return 0;
}

void ksettle__connection_set_times(ksettle__connection *connection, uint32_t reread_ms,
                                   uint32_t plugin_limit_ms)
{
    connection->files.period_ms = reread_ms;
    connection->files.due_at_ms = now_ms(connection) + reread_ms;
    connection->plugin.limit_ms = plugin_limit_ms;
}

void ksettle__connection_close(ksettle__connection *connection)
{
    connection->closing = true;
    if (connection->plugin.running)
        ksettle__plugin_cancel(connection->plugin.running);
    if (!connection->files.in_flight)
        uv_close((uv_handle_t *)&connection->timer, on_timer_closed);
}

const ksettle__endpoint *ksettle__connection_endpoint(const ksettle__connection *connection)
{
    return &connection->settings.endpoint;
}

static bool files_due(const ksettle__connection *self)
{
    return ksettle__rotation_has_files(&self->settings) &&
           (self->files.rejected || now_ms(self) >= self->files.due_at_ms);
}

static bool plugin_paused(const ksettle__connection *self)
{
    return now_ms(self) < self->plugin.paused_until_ms;
}

static bool plugin_expired(const ksettle__connection *self)
{
    return ksettle__timestamp_now_us() / 1000000 >= self->plugin.expiry;
}

static bool plugin_due(const ksettle__connection *self)
{
    if (!self->settings.exec.api_version)
        return false;
    return self->plugin.failure ||
           (!plugin_paused(self) && (self->plugin.rejected || plugin_expired(self)));
}

const ksettle__credential *ksettle__connection_credential(ksettle__connection *connection)
{
    const bool due = !connection->just_renewed && (files_due(connection) || plugin_due(connection));
    if (due)
        return NULL;
    return &connection->material.credential;
}

/* The callback may close the connection, which is freed on a later turn. */
static void end_renewal(ksettle__connection *self, const ksettle_error *error)
{
    self->just_renewed = !error;
    self->on_renewed(error, self->arg);
    self->just_renewed = false;
}

static ksettle_error *describe(const ksettle__connection *self, const ksettle_error *cause,
                               const char *diagnostics)
{
    if (cause->code == KSETTLE_ENOMEM)
        return ksettle__error_nomem();
    const ksettle__exec *exec = &self->settings.exec;
    return ksettle__error_new(KSETTLE_EAUTH, "the credential plugin %s failed: %s%s%s%s%s",
                              (const char *)exec->words.items[0], cause->message,
                              *diagnostics ? ": " : "", diagnostics, exec->install_hint ? "; " : "",
                              ksettle__text_or(exec->install_hint, ""));
}

/* Takes `cause`, which is NULL after a good run. */
static void end_plugin_run(ksettle__connection *self, ksettle_error *cause, const char *diagnostics)
{
    plugin_state *plugin = &self->plugin;
    ksettle_error_free(plugin->failure);
    plugin->failure = NULL;
    if (cause)
        plugin->failure = describe(self, cause, diagnostics);
    ksettle_error_free(cause);

    const bool useless = plugin->failure || plugin->rejected || plugin_expired(self);
    if (!useless || now_ms(self) > plugin->paused_until_ms + MINUTE_MS)
        plugin->useless_runs = 0;
    plugin->paused_until_ms = now_ms(self);
    if (useless)
        plugin->paused_until_ms +=
            ksettle__backoff_ms(FIRST_PAUSE_MS, LONGEST_PAUSE_MS, plugin->useless_runs++);
    plugin->rejected = false;
    end_renewal(self, plugin->failure);
}

static void on_plugin_exit(const ksettle__plugin_result *result, void *arg)
{
    ksettle__connection *self = arg;
    ksettle_error *cause = NULL;
    self->plugin.running = NULL;
    if (result->output->failed)
        cause = ksettle__error_nomem();
    else if (result->failure)
        cause = ksettle__error_new(KSETTLE_EAUTH, "%s", result->failure);
    else
        ksettle__exec_accept(&self->settings, result->output->data, result->output->size,
                             &self->material, &self->plugin.expiry, &cause);
    if (!cause && *result->diagnostics)
        ksettle__log(&self->logger, KSETTLE_LOG_INFO, "the credential plugin said: %s",
                     result->diagnostics);
    end_plugin_run(self, cause, result->diagnostics);
}

static void renew_plugin(ksettle__connection *self)
{
    if (!plugin_due(self) || plugin_paused(self)) {
        end_renewal(self, self->plugin.failure);
        return;
    }
    const ksettle__plugin_opts opts = {.settings = &self->settings,
                                       .ca = self->material.credential.ca,
                                       .logger = &self->logger,
                                       .limit_ms = self->plugin.limit_ms,
                                       .on_exit = on_plugin_exit,
                                       .arg = self};
    ksettle_error *cause = NULL;
    if (ksettle__plugin_start(self->timer.loop, &opts, &self->plugin.running, &cause))
        end_plugin_run(self, cause, "");
}

static void read_files(ksettle__work *work)
{
    ksettle__connection *self = work->data;
    ksettle__rotation_read(&self->settings, &self->files.reading);
}

static void on_files_read(ksettle__work *work)
{
    ksettle__connection *self = work->data;
    file_state *files = &self->files;
    files->in_flight = false;
    if (self->closing) {
        uv_close((uv_handle_t *)&self->timer, on_timer_closed);
        return;
    }
    const uint64_t serial = self->material.credential.serial;
    const int rc =
        ksettle__rotation_apply(&self->settings, &files->reading, &self->material, &self->logger);
    ksettle__reading_free(&files->reading);
    if (rc) {
        end_renewal(self, ksettle__error_nomem());
        return;
    }
    const bool unchanged = files->rejected && serial == self->material.credential.serial;
    files->paused_until_ms = 0;
    if (unchanged)
        files->paused_until_ms = now_ms(self) + FIRST_PAUSE_MS;
    files->due_at_ms = now_ms(self) + files->period_ms;
    files->rejected = false;
    renew_plugin(self);
}

static void begin_renewal(uv_timer_t *timer)
{
    ksettle__connection *self = timer->data;
    self->files.in_flight = files_due(self);
    if (self->files.in_flight)
        ksettle__work_start(timer->loop, &self->files.work, read_files, on_files_read);
    else
        renew_plugin(self);
}

void ksettle__connection_renew(ksettle__connection *connection, ksettle__renewed_cb on_renewed,
                               void *arg)
{
    assert(!connection->closing && !connection->files.in_flight && !connection->plugin.running);
    connection->on_renewed = on_renewed;
    connection->arg = arg;
    /* Not 0: a caller that renews again from its callback would starve the loop. */
    uv_timer_start(&connection->timer, begin_renewal, 1, 0);
}

void ksettle__connection_flaw(const ksettle__connection *connection, uint64_t serial, int64_t now_s,
                              char out[KSETTLE__FLAW_SIZE])
{
    const ksettle__material *material = &connection->material;
    *out = '\0';
    if (serial != material->credential.serial)
        return;
    if (material->parts[KSETTLE__PART_TOKEN] || material->parts[KSETTLE__PART_CERTIFICATE])
        ksettle__material_explain(material, now_s, out);
    else if (!connection->settings.username)
        ksettle__text_format(out, KSETTLE__FLAW_SIZE, "none was sent");
}

bool ksettle__connection_reject(ksettle__connection *connection, uint64_t serial)
{
    if (serial != connection->material.credential.serial)
        return true;
    connection->just_renewed = false;
    connection->files.rejected = ksettle__rotation_has_files(&connection->settings);
    connection->plugin.rejected = connection->settings.exec.api_version != NULL;
    return (connection->plugin.rejected && !plugin_paused(connection)) ||
           (connection->files.rejected && now_ms(connection) >= connection->files.paused_until_ms);
}
