#include "sidecar/hook.h"

#include "base/display.h"
#include "base/duration.h"
#include "base/text.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern char **environ;

enum {
    GRACE_MS = 300,
    VARIABLES = 5,
};

struct sidecar_hook {
    sidecar_context *context;
    uv_process_t process;
    uv_pipe_t input;
    uv_timer_t timer;
    uv_write_t write;
    unsigned handles;
    char label[KSETTLE__LABEL_SIZE];
    char *record;
    void (*on_end)(void *arg);
    void *arg;
    bool timed_out;
    bool stopping;
};

static void destroy(sidecar_hook *hook)
{
    free(hook->record);
    free(hook);
}

static void on_closed(uv_handle_t *handle)
{
    sidecar_hook *hook = handle->data;
    if (--hook->handles > 0)
        return;
    hook->on_end(hook->arg);
    destroy(hook);
}

static void close_handle(void *handle)
{
    if (!uv_is_closing(handle))
        uv_close(handle, on_closed);
}

static void finish(sidecar_hook *hook, sidecar_hook_result result)
{
    hook->context->tally.hook_runs[result]++;
    if (hook->process.data)
        close_handle(&hook->process);
    close_handle(&hook->input);
    close_handle(&hook->timer);
}

static void on_ended(uv_process_t *process, int64_t code, int signal)
{
    sidecar_hook *hook = process->data;
    const sidecar_context *context = hook->context;
    char limit[KSETTLE__DURATION_SIZE];
    if (hook->stopping)
        uv_kill(-process->pid, SIGKILL); /* what the shell leaves behind */
    else if (hook->timed_out)
        sidecar_notice(context, "the hook for %s was killed after %s", hook->label,
                       ksettle__duration_format(limit, context->opts.exec_timeout_ms));
    else if (signal)
        sidecar_notice(context, "the hook for %s ended on signal %d", hook->label, signal);
    else if (code)
        sidecar_notice(context, "the hook for %s exited with %d", hook->label, (int)code);
    if (hook->timed_out)
        finish(hook, SIDECAR_HOOK_TIMEOUT);
    else
        finish(hook, code || signal ? SIDECAR_HOOK_FAILED : SIDECAR_HOOK_OK);
}

static void on_time_up(uv_timer_t *timer)
{
    sidecar_hook *hook = timer->data;
    hook->timed_out = true;
    uv_kill(-hook->process.pid, SIGKILL);
}

void sidecar_hook_stop(sidecar_hook *hook)
{
    if (!uv_is_active((uv_handle_t *)&hook->process))
        return;
    hook->stopping = true;
    uv_kill(-hook->process.pid, SIGTERM);
    uv_update_time(hook->context->loop);
    uv_timer_start(&hook->timer, on_time_up, GRACE_MS, 0);
}

static bool is_among(const char *variable, char *const *own)
{
    for (size_t i = 0; i < VARIABLES; i++)
        if (strncmp(variable, own[i], strcspn(own[i], "=") + 1) == 0)
            return true;
    return false;
}

static void free_environment(char **variables)
{
    for (size_t i = 0; i < VARIABLES; i++)
        free(variables[i]);
    free(variables);
}

/* The hook's own variables, and then ours. NULL without memory. */
static char **make_environment(const sidecar_hook_opts *opts)
{
    const size_t inherited = ksettle__list_count((const char *const *)environ);
    char **variables = calloc(VARIABLES + inherited + 1, sizeof *variables);
    if (!variables)
        return NULL;
    variables[0] = ksettle__text_new("KSETTLE_KIND=%s", opts->kind);
    variables[1] = ksettle__text_new("KSETTLE_NAMESPACE=%s", opts->ns);
    variables[2] = ksettle__text_new("KSETTLE_NAME=%s", opts->name);
    variables[3] = ksettle__text_new("KSETTLE_STATE=%s", ksettle_state_name(opts->state));
    variables[4] =
        ksettle__text_new("KSETTLE_PREVIOUS_STATE=%s", ksettle_state_name(opts->previous_state));
    size_t count = ksettle__list_count((const char *const *)variables);
    if (count < VARIABLES) {
        free_environment(variables);
        return NULL;
    }
    for (size_t i = 0; i < inherited; i++)
        if (!is_among(environ[i], variables))
            variables[count++] = environ[i];
    return variables;
}

/* A real pipe: libuv would make a socket, which a command cannot open as /dev/stdin. */
static int open_input(sidecar_hook *hook, uv_file *child_end)
{
    uv_file ends[2];
    int rc = uv_pipe(ends, 0, UV_NONBLOCK_PIPE);
    if (rc)
        return rc;
    *child_end = ends[0];
    if ((rc = uv_pipe_open(&hook->input, ends[1])))
        close(ends[1]);
    return rc;
}

/* libuv gives the child the default action of every signal, SIGPIPE included. */
static int spawn(sidecar_hook *hook, uv_file input, char **environment, char *command)
{
    char name[] = "sh";
    char flag[] = "-c";
    char *words[] = {name, flag, command, NULL};
    /* Standard output is kept for records. */
    uv_stdio_container_t streams[] = {
        {UV_INHERIT_FD, {.fd = input}},
        {UV_INHERIT_FD, {.fd = STDERR_FILENO}},
        {UV_INHERIT_FD, {.fd = STDERR_FILENO}},
    };
    const uv_process_options_t options = {.exit_cb = on_ended,
                                          .file = SIDECAR_SHELL,
                                          .args = words,
                                          .env = environment,
                                          .flags = UV_PROCESS_DETACHED,
                                          .stdio_count = KSETTLE__COUNT(streams),
                                          .stdio = streams};
    const int rc = uv_spawn(hook->context->loop, &hook->process, &options);
    hook->process.data = hook;
    hook->handles++;
    return rc;
}

/* A hook is free not to read its input. */
static void on_written(uv_write_t *request, int status)
{
    (void)status;
    close_handle(request->handle);
}

static void run(sidecar_hook *hook, char **environment, char *command)
{
    const sidecar_context *context = hook->context;
    uv_pipe_init(context->loop, &hook->input, false);
    uv_timer_init(context->loop, &hook->timer);
    hook->input.data = hook->timer.data = hook;
    hook->handles = 2;
    uv_file input = -1;
    int rc = open_input(hook, &input);
    if (!rc)
        rc = spawn(hook, input, environment, command);
    if (input >= 0)
        close(input);
    if (rc) {
        sidecar_notice(context, "cannot start the hook for %s: %s", hook->label, uv_strerror(rc));
        finish(hook, SIDECAR_HOOK_FAILED);
        return;
    }
    const uv_buf_t record = uv_buf_init(hook->record, (unsigned)strlen(hook->record));
    if (uv_write(&hook->write, (uv_stream_t *)&hook->input, &record, 1, on_written) != 0)
        close_handle(&hook->input);
    uv_update_time(context->loop);
    if (context->opts.exec_timeout_ms)
        uv_timer_start(&hook->timer, on_time_up, context->opts.exec_timeout_ms, 0);
}

sidecar_hook *sidecar_hook_start(sidecar_context *context, const sidecar_hook_opts *opts)
{
    sidecar_hook *hook = malloc(sizeof *hook);
    if (!hook)
        return NULL;
    *hook = (sidecar_hook){
        .context = context,
        .record = ksettle__text_new("%s\n", opts->record),
        .on_end = opts->on_end,
        .arg = opts->arg,
    };
    ksettle__label(hook->label, KSETTLE__LABEL_PROSE,
                   &(ksettle__label_parts){.kind = opts->kind, .name = opts->name, .ns = opts->ns});
    char **environment = make_environment(opts);
    char *command = strdup(context->opts.exec);
    if (hook->record && environment && command) {
        run(hook, environment, command);
    } else {
        destroy(hook);
        hook = NULL;
    }
    if (environment)
        free_environment(environment);
    free(command);
    return hook;
}
