#include "client/config/plugin.h"

#include "base/error.h"
#include "base/json.h"
#include "base/macros.h"
#include "base/text.h"
#include "base/time.h"
#include "object/base64.h"
#include "object/yaml/yaml.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    OUTPUT_MAX = 1024 * 1024,
    DIAGNOSTICS_MAX = 1024,
    CHUNK_SIZE = 16 * 1024,
    PIPE_CHUNKS = OUTPUT_MAX / CHUNK_SIZE, /* no less than a pipe can hold */
    INTERACTIVE_FACTOR = 5,
    SLOW_MS = 3000,
};

extern char **environ;

static bool set_text(json_t *object, const char *key, const char *text)
{
    return !text || ksettle__json_put(object, key, json_string_nocheck(text));
}

static bool set_flag(json_t *object, const char *key, bool set)
{
    return !set || ksettle__json_put(object, key, json_true());
}

static bool add_cluster(json_t *spec, const ksettle__settings *settings, const char *ca)
{
    const ksettle__endpoint *endpoint = &settings->endpoint;
    json_t *config = settings->exec.cluster_config;
    json_t *cluster = json_object();
    ksettle__buffer encoded = {0};
    const bool added = ksettle__json_put(spec, "cluster", cluster) &&
                       (!ca || ksettle__encode_base64(ca, &encoded)) &&
                       set_text(cluster, "server", endpoint->server) &&
                       set_text(cluster, "tls-server-name", endpoint->tls_server_name) &&
                       set_flag(cluster, "insecure-skip-tls-verify", endpoint->insecure) &&
                       set_text(cluster, "certificate-authority-data", encoded.data) &&
                       set_text(cluster, "proxy-url", endpoint->proxy_url) &&
                       set_flag(cluster, "disable-compression", endpoint->disable_compression) &&
                       !json_object_set(cluster, "config", config ? config : json_null());
    ksettle__buffer_free(&encoded);
    return added;
}

char *ksettle__exec_info(const ksettle__settings *settings, const char *ca, bool interactive)
{
    json_t *info = json_object();
    json_t *spec = json_object();
    ksettle__buffer variable = {0};
    const bool made = set_text(info, "kind", "ExecCredential") &&
                      set_text(info, "apiVersion", settings->exec.api_version) &&
                      !json_object_set(info, "spec", spec) &&
                      (!settings->exec.provide_cluster_info || add_cluster(spec, settings, ca)) &&
                      ksettle__json_put(spec, "interactive", json_boolean(interactive)) &&
                      ksettle__buffer_puts(&variable, "KUBERNETES_EXEC_INFO=") &&
                      ksettle__buffer_put_json(&variable, info, 0);
    json_decref(spec);
    json_decref(info);
    variable.failed |= !made;
    return ksettle__buffer_take(&variable);
}

static ksettle__part_data data_of(const json_t *status, const char *key, const char *origin)
{
    const json_t *value = json_object_get(status, key);
    const size_t size = json_string_length(value);
    return (ksettle__part_data){size ? json_string_value(value) : NULL, size, origin};
}

static bool read_expiry(const json_t *status, int64_t *expiry)
{
    const json_t *value = json_object_get(status, "expirationTimestamp");
    *expiry = KSETTLE__NEVER_EXPIRES;
    /* The last is how Go writes a time that was never set, and kubectl reads it so. */
    if (!value || json_is_null(value) ||
        ksettle__text_equal(json_string_value(value), "0001-01-01T00:00:00Z"))
        return true;
    return json_is_string(value) &&
           ksettle__timestamp_parse(json_string_value(value), json_string_length(value), expiry);
}

static int accept_reply(const ksettle__settings *settings, const json_t *reply,
                        ksettle__material *material, int64_t *expiry, ksettle_error **error)
{
    const json_t *status = json_object_get(reply, "status");
    const char *kind = json_string_value(json_object_get(reply, "kind"));
    if (!json_is_object(status) || (kind && strcmp(kind, "ExecCredential") != 0))
        return KSETTLE__FAIL(error, KSETTLE_EAUTH,
                             "its output is not an ExecCredential with a status");
    const char *api_version = json_string_value(json_object_get(reply, "apiVersion"));
    if (api_version && !ksettle__text_equal(api_version, settings->exec.api_version))
        return KSETTLE__FAIL(error, KSETTLE_EAUTH,
                             "its output does not have the kubeconfig's apiVersion, %s",
                             settings->exec.api_version);
    if (!read_expiry(status, expiry))
        return KSETTLE__FAIL(error, KSETTLE_EAUTH,
                             "its expirationTimestamp is not an RFC 3339 time");

    const char *ca = material->parts[KSETTLE__PART_CA];
    const ksettle__part_data found[KSETTLE__PART_COUNT] = {
        [KSETTLE__PART_TOKEN] = data_of(status, "token", "its token"),
        [KSETTLE__PART_CA] = {ca, strlen(ksettle__text_or(ca, "")), "the CA"},
        [KSETTLE__PART_CERTIFICATE] =
            data_of(status, "clientCertificateData", "its clientCertificateData"),
        [KSETTLE__PART_KEY] = data_of(status, "clientKeyData", "its clientKeyData"),
    };
    if (!found[KSETTLE__PART_CERTIFICATE].data != !found[KSETTLE__PART_KEY].data)
        return KSETTLE__FAIL(error, KSETTLE_EAUTH, "it gave a certificate or a key, but not both");
    if (!found[KSETTLE__PART_TOKEN].data && !found[KSETTLE__PART_KEY].data)
        return KSETTLE__FAIL(error, KSETTLE_EAUTH, "it gave neither a token nor a certificate");

    ksettle_error *cause = NULL;
    int rc = ksettle__material_set(material, settings, found, KSETTLE__PART_TOKEN,
                                   KSETTLE__PART_KEY, &cause);
    if (rc == KSETTLE_ENOMEM)
        rc = KSETTLE__NOMEM(error);
    else if (rc)
        rc = KSETTLE__FAIL(error, KSETTLE_EAUTH, "%s", cause->message);
    ksettle_error_free(cause);
    return rc;
}

int ksettle__exec_accept(const ksettle__settings *settings, const char *output, size_t size,
                         ksettle__material *material, int64_t *expiry, ksettle_error **error)
{
    ksettle__yaml *yaml;
    int rc = ksettle__yaml_parse(output, size, "", &yaml, NULL);
    if (rc == KSETTLE_ENOMEM)
        return KSETTLE__NOMEM(error);
    if (rc)
        return KSETTLE__FAIL(error, KSETTLE_EAUTH, "its output is not JSON");
    rc = accept_reply(settings, json_array_get(ksettle__yaml_documents(yaml), 0), material, expiry,
                      error);
    ksettle__yaml_free(yaml);
    return rc;
}

/* A real pipe: libuv would make a socket, which a script cannot open as /dev/stderr. */
typedef struct plugin_pipe {
    uv_poll_t poll;
    int fd; /* -1 if there is none */
    ksettle__buffer bytes;
} plugin_pipe;

struct ksettle__plugin {
    ksettle__plugin_opts opts; /* on_exit is NULL once cancelled */
    uv_process_t process;
    uv_timer_t timer;
    plugin_pipe output;
    plugin_pipe diagnostics;
    unsigned handles;
    uint64_t limit_ms;
    uint64_t waited_ms;
    size_t unlogged; /* bytes of diagnostics */
    char failure[64];
};

static void on_handle_closed(uv_handle_t *handle)
{
    ksettle__plugin *self = handle->data;
    if (--self->handles > 0)
        return;
    ksettle__buffer_free(&self->output.bytes);
    ksettle__buffer_free(&self->diagnostics.bytes);
    free(self);
}

static void close_pipe(plugin_pipe *pipe)
{
    if (pipe->fd < 0)
        return;
    uv_close((uv_handle_t *)&pipe->poll, on_handle_closed);
    close(pipe->fd);
    pipe->fd = -1;
}

static void close_handles(ksettle__plugin *self)
{
    close_pipe(&self->output);
    close_pipe(&self->diagnostics);
    uv_close((uv_handle_t *)&self->timer, on_handle_closed);
    if (self->process.data)
        uv_close((uv_handle_t *)&self->process, on_handle_closed);
}

/* Reads once, and returns whether there may be more. */
static bool read_pipe(ksettle__plugin *self, plugin_pipe *pipe)
{
    if (pipe->fd < 0)
        return false;
    char chunk[CHUNK_SIZE];
    const ssize_t size = read(pipe->fd, chunk, sizeof chunk);
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return errno == EINTR;
    if (size <= 0) {
        close_pipe(pipe);
        return false;
    }
    ksettle__buffer_append(&pipe->bytes, chunk, (size_t)size);
    if (pipe == &self->diagnostics) {
        self->unlogged += (size_t)size;
        if (pipe->bytes.size > DIAGNOSTICS_MAX)
            ksettle__buffer_consume(&pipe->bytes, pipe->bytes.size - DIAGNOSTICS_MAX);
    } else if (pipe->bytes.size > OUTPUT_MAX) {
        ksettle__text_format(self->failure, sizeof self->failure, "it printed more than 1 MiB");
        close_pipe(pipe);
    }
    return true;
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    ksettle__plugin *self = poll->data;
    read_pipe(self, KSETTLE__CONTAINER(poll, plugin_pipe, poll));
    if (*self->failure)
        uv_process_kill(&self->process, SIGKILL);
}

/* The pipes may never end: a browser or an agent that the plugin started can hold them open. */
static void on_process_exit(uv_process_t *process, int64_t status, int signal_number)
{
    ksettle__plugin *self = process->data;
    for (int i = 0; i <= PIPE_CHUNKS && read_pipe(self, &self->output); i++)
        continue;
    for (int i = 0; i <= PIPE_CHUNKS && read_pipe(self, &self->diagnostics); i++)
        continue;
    if (!*self->failure && signal_number)
        ksettle__text_format(self->failure, sizeof self->failure, "it was ended by signal %d",
                             signal_number);
    else if (!*self->failure && status)
        ksettle__text_format(self->failure, sizeof self->failure, "it exited with code %d",
                             (int)status);
    close_handles(self);
    ksettle__buffer_trim(&self->diagnostics.bytes);
    const ksettle__plugin_result result = {ksettle__text_or(self->failure, NULL),
                                           &self->output.bytes,
                                           ksettle__buffer_text(&self->diagnostics.bytes)};
    if (self->opts.on_exit)
        self->opts.on_exit(&result, self->opts.arg);
}

/* A slow plugin may be waiting for someone to visit the address that it printed. */
static void on_tick(uv_timer_t *timer)
{
    ksettle__plugin *self = timer->data;
    const ksettle__buffer *said = &self->diagnostics.bytes;
    self->waited_ms += uv_timer_get_repeat(timer);
    if (self->waited_ms >= self->limit_ms) {
        ksettle__text_format(self->failure, sizeof self->failure, "it did not finish within %g s",
                             (double)self->limit_ms / 1000);
        uv_process_kill(&self->process, SIGKILL);
    } else if (self->unlogged > 0 && !said->failed) {
        ksettle__log(self->opts.logger, KSETTLE_LOG_WARNING, "the credential plugin says: %s",
                     said->data + said->size - KSETTLE__MIN(self->unlogged, said->size));
        self->unlogged = 0;
    }
}

/* Gives the child's end in `child`. Returns a libuv code. */
static int open_pipe(ksettle__plugin *self, plugin_pipe *pipe, uv_stdio_container_t *child)
{
    uv_file ends[2];
    int rc = uv_pipe(ends, UV_NONBLOCK_PIPE, 0);
    if (rc)
        return rc;
    *child = (uv_stdio_container_t){.flags = UV_INHERIT_FD, .data.fd = ends[1]};
    if ((rc = uv_poll_init(self->timer.loop, &pipe->poll, ends[0]))) {
        close(ends[0]);
        return rc;
    }
    pipe->fd = ends[0];
    pipe->poll.data = self;
    self->handles++;
    return uv_poll_start(&pipe->poll, UV_READABLE, on_readable);
}

/* A later variable replaces an earlier one of the same name. */
static bool set_variable(ksettle__vector *env, char *variable)
{
    const size_t name_size = strcspn(variable, "=") + 1;
    for (size_t i = 0; i < env->count; i++)
        if (strncmp(env->items[i], variable, name_size) == 0) {
            env->items[i] = variable;
            return true;
        }
    return ksettle__vector_push(env, variable);
}

static bool make_environment(const ksettle__exec *exec, char *info, ksettle__vector *env)
{
    bool made = info != NULL;
    for (char **variable = environ; made && variable && *variable; variable++)
        made = ksettle__vector_push(env, *variable);
    for (size_t i = 0; made && i < exec->env.count; i++)
        made = set_variable(env, exec->env.items[i]);
    return made && set_variable(env, info) && ksettle__vector_push(env, NULL);
}

/* kubectl searches its own PATH, where libuv would search the one that the plugin is given. */
const char *ksettle__plugin_find(const char *command, char found[PATH_MAX])
{
    if (strchr(command, '/'))
        return command;
    const char *folder = getenv("PATH");
    for (size_t size; folder && *folder; folder += size + (folder[size] == ':')) {
        size = strcspn(folder, ":");
        ksettle__text_format(found, PATH_MAX, "%.*s/%s", (int)size, folder, command);
        struct stat status;
        if (*folder == '/' && stat(found, &status) == 0 && S_ISREG(status.st_mode) &&
            access(found, X_OK) == 0)
            return found;
    }
    return command;
}

/* libuv gives the child the default action for every signal, SIGPIPE included. */
static int spawn(ksettle__plugin *self, bool interactive, char **env)
{
    uv_stdio_container_t stdio[3] = {{.flags = UV_IGNORE}};
    if (interactive)
        stdio[0] = (uv_stdio_container_t){.flags = UV_INHERIT_FD, .data.fd = STDIN_FILENO};
    const bool prompts = interactive && isatty(STDERR_FILENO);
    int rc = open_pipe(self, &self->output, &stdio[1]);
    if (prompts)
        stdio[2] = (uv_stdio_container_t){.flags = UV_INHERIT_FD, .data.fd = STDERR_FILENO};
    else if (!rc)
        rc = open_pipe(self, &self->diagnostics, &stdio[2]);

    if (!rc) {
        char path[PATH_MAX];
        char **words = (char **)self->opts.settings->exec.words.items;
        const char *file = self->opts.settings->exec.path;
        if (!file)
            file = ksettle__plugin_find(words[0], path);
        const uv_process_options_t options = {.exit_cb = on_process_exit,
                                              .file = file,
                                              .args = words,
                                              .env = env,
                                              .stdio_count = KSETTLE__COUNT(stdio),
                                              .stdio = stdio};
        rc = uv_spawn(self->timer.loop, &self->process, &options);
        self->process.data = self;
        self->handles++;
    }
    if (stdio[1].flags == UV_INHERIT_FD)
        close(stdio[1].data.fd);
    if (stdio[2].flags == UV_INHERIT_FD && !prompts)
        close(stdio[2].data.fd);
    return rc;
}

int ksettle__plugin_start(uv_loop_t *loop, const ksettle__plugin_opts *opts,
                          ksettle__plugin **plugin, ksettle_error **error)
{
    const ksettle__exec *exec = &opts->settings->exec;
    const bool interactive = exec->interaction != KSETTLE__INTERACT_NEVER && isatty(STDIN_FILENO);
    if (exec->interaction == KSETTLE__INTERACT_ALWAYS && !interactive)
        return KSETTLE__FAIL(error, KSETTLE_EAUTH,
                             "its interactiveMode is Always, and standard input is not a terminal");
    ksettle__plugin *self = calloc(1, sizeof *self);
    if (!self)
        return KSETTLE__NOMEM(error);
    *self = (ksettle__plugin){.opts = *opts, .output.fd = -1, .diagnostics.fd = -1, .handles = 1};
    self->limit_ms = opts->limit_ms;
    if (interactive)
        self->limit_ms *= INTERACTIVE_FACTOR;
    uv_timer_init(loop, &self->timer);
    self->timer.data = self;

    char *info = ksettle__exec_info(opts->settings, opts->ca, interactive);
    ksettle__vector env = {0};
    int rc = UV_ENOMEM;
    if (make_environment(exec, info, &env))
        rc = spawn(self, interactive, (char **)env.items);
    ksettle__vector_free(&env);
    free(info);
    if (rc) {
        close_handles(self);
        if (rc == UV_ENOMEM)
            return KSETTLE__NOMEM(error);
        return KSETTLE__FAIL(error, KSETTLE_EAUTH, "it cannot be run: %s", uv_strerror(rc));
    }
    const uint64_t tick_ms = KSETTLE__MIN(self->limit_ms, (uint64_t)SLOW_MS);
    uv_timer_start(&self->timer, on_tick, tick_ms, tick_ms);
    *plugin = self;
    return 0;
}

void ksettle__plugin_cancel(ksettle__plugin *plugin)
{
    plugin->opts.on_exit = NULL;
    uv_timer_stop(&plugin->timer);
    uv_process_kill(&plugin->process, SIGKILL);
}
