/*
 * An object has a job for as long as its hook is waiting or running. A few jobs run at once, and
 * the rest wait in order. An object that changes again meanwhile gets one more run, from the state
 * that its last run was given to the newest. A failure on the way gets a run of its own first.
 *
 * A run is a shell in a process group of its own. It ends once its handles have closed, which is
 * on a later turn even if the shell could not start.
 */
#include "sidecar/hooks.h"
#include "gate/private.h"

#include "base/display.h"
#include "base/error.h"
#include "base/text.h"
#include "base/time.h"

#include <assert.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHELL "/bin/sh"

extern char **environ;

/* Not passed as arguments, which every user of the machine can read. */
static const char *const variables[] = {
    "KSETTLE_KIND=",  "KSETTLE_NAMESPACE=",      "KSETTLE_NAME=",
    "KSETTLE_STATE=", "KSETTLE_PREVIOUS_STATE=",
};

enum {
    LONG_QUEUE = 1000,
    GRACE_MS = 300, /* between SIGTERM and SIGKILL */
    VARIABLES = KSETTLE__COUNT(variables),
};

/* The strings that name an object. */
enum {
    API_VERSION,
    KIND,
    NAMESPACE,
    NAME,
    NAMES,
};

typedef struct hook_run hook_run;

typedef struct hook_job {
    ksettle__ring link; /* while it waits */
    sidecar_hooks *hooks;
    hook_run *run; /* NULL while it waits */
    const char **names;
    uint32_t hash;
    ksettle_state given; /* to the last run */
    ksettle_state newest;
    bool first;    /* the object has had no run yet */
    char *record;  /* a line on the newest state, until a run takes it */
    char *failure; /* NULL, or the record of a failure that ended before its run */
} hook_job;

struct hook_run {
    hook_job *job;
    sidecar_context *context;
    uv_process_t process;
    uv_pipe_t input;
    uv_timer_t timer;
    uv_write_t write;
    unsigned handles;
    char label[KSETTLE__LABEL_SIZE];
    char *record;
    bool timed_out;
    bool stopping;
};

static uint32_t names_of(const ksettle_item *item, const char *names[NAMES + 1])
{
    names[API_VERSION] = ksettle_item_api_version(item);
    names[KIND] = ksettle_item_kind(item);
    names[NAMESPACE] = ksettle_item_namespace(item);
    names[NAME] = ksettle_item_name(item);
    names[NAMES] = NULL;
    return ksettle__hash_name(names[NAMESPACE], names[NAME]);
}

static bool has_names(const void *item, const void *key)
{
    const hook_job *candidate = item;
    const char *const *names = key;
    for (size_t i = 0; i < NAMES; i++)
        if (strcmp(candidate->names[i], names[i]) != 0)
            return false;
    return true;
}

static void free_job(hook_job *self)
{
    free(self->names);
    free(self->record);
    free(self->failure);
    free(self);
}

static void remove_job(hook_job *self)
{
    assert(!self->run);
    ksettle__table *jobs = &self->hooks->jobs;
    ksettle__table_remove(jobs, ksettle__table_find(jobs, self->hash, has_names, self->names));
    free_job(self);
}

static void enqueue(hook_job *self)
{
    ksettle__ring_append(&self->hooks->waiting, &self->link);
    self->hooks->context->hooks_waiting++;
}

static bool is_due(const hook_job *self)
{
    return self->first || self->failure || self->newest != self->given;
}

static void start_waiting(sidecar_hooks *hooks);

static void on_closed(uv_handle_t *handle)
{
    hook_run *run = handle->data;
    if (--run->handles > 0)
        return;
    hook_job *job = run->job;
    sidecar_hooks *hooks = job->hooks;
    assert(job->run == run && hooks->running > 0);
    free(run->record);
    free(run);
    job->run = NULL;
    hooks->running--;
    if (is_due(job))
        enqueue(job);
    else
        remove_job(job);
    start_waiting(hooks);
}

static void close_handle(void *handle)
{
    if (!uv_is_closing(handle))
        uv_close(handle, on_closed);
}

static void finish(hook_run *run, const char *result)
{
    ksettle_metric_add(run->context->hook_runs, KSETTLE_LIST(result), 1);
    if (run->process.data)
        close_handle(&run->process);
    close_handle(&run->input);
    close_handle(&run->timer);
}

static void on_ended(uv_process_t *process, int64_t code, int signal)
{
    hook_run *run = process->data;
    const sidecar_context *context = run->context;
    char limit[KSETTLE__DURATION_SIZE];
    if (run->stopping)
        uv_kill(-process->pid, SIGKILL); /* what the shell leaves behind */
    else if (run->timed_out)
        sidecar_notice(context, "the hook for %s was killed after %s", run->label,
                       ksettle__duration_format(limit, context->opts.exec_timeout_ms));
    else if (signal)
        sidecar_notice(context, "the hook for %s ended on signal %d", run->label, signal);
    else if (code)
        sidecar_notice(context, "the hook for %s exited with %d", run->label, (int)code);
    if (run->timed_out)
        finish(run, "timeout");
    else if (code || signal)
        finish(run, "failed");
    else
        finish(run, "ok");
}

static void on_time_up(uv_timer_t *timer)
{
    hook_run *run = timer->data;
    run->timed_out = true;
    uv_kill(-run->process.pid, SIGKILL);
}

static bool is_hook_variable(const char *entry)
{
    for (size_t i = 0; i < VARIABLES; i++)
        if (ksettle__text_starts_with(entry, variables[i]))
            return true;
    return false;
}

/* The hook's variables, whose text goes into `text`, and then ours. NULL without memory. */
static char **make_environment(const hook_job *job, ksettle_state state, ksettle__buffer *text)
{
    const char *const values[VARIABLES] = {job->names[KIND], job->names[NAMESPACE],
                                           job->names[NAME], ksettle_state_name(state),
                                           ksettle_state_name(job->given)};
    for (size_t i = 0; i < VARIABLES; i++)
        if (!ksettle__buffer_printf(text, "%s%s%c", variables[i], values[i], '\0'))
            return NULL;
    const size_t inherited = ksettle__list_count((const char *const *)environ);
    char **entries = calloc(VARIABLES + inherited + 1, sizeof *entries);
    if (!entries)
        return NULL;
    size_t count = 0;
    for (char *entry = text->data; count < VARIABLES; entry += strlen(entry) + 1)
        entries[count++] = entry;
    for (size_t i = 0; i < inherited; i++)
        if (!is_hook_variable(environ[i]))
            entries[count++] = environ[i];
    return entries;
}

/* A real pipe: libuv would make a socket, which a command cannot open as /dev/stdin. */
static int open_input(hook_run *run, uv_file *child_end)
{
    uv_file ends[2];
    int rc = uv_pipe(ends, 0, UV_NONBLOCK_PIPE);
    if (rc)
        return rc;
    *child_end = ends[0];
    if ((rc = uv_pipe_open(&run->input, ends[1])))
        close(ends[1]);
    return rc;
}

/* libuv gives the child the default action of every signal, SIGPIPE included. */
static int spawn(hook_run *run, uv_file input, char **environment)
{
    const char *const *words = KSETTLE_LIST("sh", "-c", run->context->opts.exec);
    /* Standard output is kept for records. */
    uv_stdio_container_t streams[] = {
        {UV_INHERIT_FD, {.fd = input}},
        {UV_INHERIT_FD, {.fd = STDERR_FILENO}},
        {UV_INHERIT_FD, {.fd = STDERR_FILENO}},
    };
    const uv_process_options_t options = {.exit_cb = on_ended,
                                          .file = SHELL,
                                          .args = ksettle__table_item(words),
                                          .env = environment,
                                          .flags = UV_PROCESS_DETACHED,
                                          .stdio_count = KSETTLE__COUNT(streams),
                                          .stdio = streams};
    const int rc = uv_spawn(run->context->loop, &run->process, &options);
    run->process.data = run;
    run->handles++;
    return rc;
}

/* A hook is free not to read its input. */
static void on_written(uv_write_t *request, int status)
{
    (void)status;
    close_handle(request->handle);
}

static void launch(hook_run *run, ksettle_state state)
{
    const sidecar_context *context = run->context;
    uv_pipe_init(context->loop, &run->input, false);
    uv_timer_init(context->loop, &run->timer);
    run->input.data = run->timer.data = run;
    run->handles = 2;
    uv_file input = -1;
    ksettle__buffer text = {0};
    char **environment = make_environment(run->job, state, &text);
    int rc = UV_ENOMEM;
    if (environment && !(rc = open_input(run, &input)))
        rc = spawn(run, input, environment);
    free(environment);
    ksettle__buffer_free(&text);
    if (input >= 0)
        close(input);
    if (rc) {
        sidecar_notice(context, "cannot start the hook for %s: %s", run->label, uv_strerror(rc));
        finish(run, "failed");
        return;
    }
    const uv_buf_t record = uv_buf_init(run->record, (unsigned)strlen(run->record));
    if (uv_write(&run->write, (uv_stream_t *)&run->input, &record, 1, on_written) != 0)
        close_handle(&run->input);
    uv_update_time(context->loop);
    if (context->opts.exec_timeout_ms)
        uv_timer_start(&run->timer, on_time_up, context->opts.exec_timeout_ms, 0);
}

/* False without memory. */
static bool start_run(hook_job *job)
{
    assert(!job->run && job->record);
    sidecar_context *context = job->hooks->context;
    hook_run *run = job->run = malloc(sizeof *run);
    if (!run) {
        ksettle_metric_add(context->hook_runs, KSETTLE_LIST("failed"), 1);
        sidecar_notice(context, "cannot start the hook for %s: out of memory", job->names[NAME]);
        return false;
    }
    ksettle_state state = job->newest;
    char **record = &job->record;
    if (job->failure) {
        state = KSETTLE_STATE_FAILED;
        record = &job->failure;
    }
    *run = (hook_run){.job = job, .context = context, .record = *record};
    *record = NULL;
    const ksettle__label_parts parts = {
        .kind = job->names[KIND], .name = job->names[NAME], .ns = job->names[NAMESPACE]};
    ksettle__label(run->label, KSETTLE__LABEL_PROSE, &parts);
    launch(run, state);
    job->given = state;
    job->first = false;
    return true;
}

static void start_waiting(sidecar_hooks *hooks)
{
    sidecar_context *context = hooks->context;
    ksettle__ring *link;
    while (context->gate && hooks->running < context->opts.exec_parallel &&
           (link = ksettle__ring_shift(&hooks->waiting))) {
        hook_job *next = KSETTLE__CONTAINER(link, hook_job, link);
        context->hooks_waiting--;
        if (is_due(next) && start_run(next))
            hooks->running++;
        else
            remove_job(next);
    }
    if (ksettle__ring_empty(&hooks->waiting))
        hooks->skipping = false;
}

static hook_job *add_job(sidecar_hooks *hooks, const char *const *names, uint32_t hash,
                         ksettle_state given, bool first)
{
    hook_job *made = malloc(sizeof *made);
    if (!made)
        return NULL;
    *made = (hook_job){.hooks = hooks,
                       .names = ksettle__list_copy(names),
                       .hash = hash,
                       .given = given,
                       .newest = given,
                       .first = first};
    if (!made->names || !ksettle__table_add(&hooks->jobs, hash, made)) {
        free_job(made);
        return NULL;
    }
    enqueue(made);
    return made;
}

/* Objects that come and go faster than hooks end would otherwise fill the memory. */
static void skip(hook_job *self)
{
    sidecar_hooks *hooks = self->hooks;
    if (!hooks->skipping)
        sidecar_notice(hooks->context, "the hooks are far behind, so objects that are deleted "
                                       "before their first run get none");
    hooks->skipping = true;
    ksettle__ring_remove(&self->link);
    hooks->context->hooks_waiting--;
    remove_job(self);
}

bool sidecar_hooks_take_event(sidecar_hooks *hooks, const ksettle_event *event)
{
    const ksettle_item *item = ksettle_event_item(event);
    const ksettle_event_type type = ksettle_event_get_type(event);
    if (type == KSETTLE_EVENT_DELETED && !ksettle_item_object(item))
        return true; /* a target that proved to be a duplicate, or in another shard */
    const ksettle_state state = ksettle_item_state(item);
    const ksettle_state previous = ksettle__item_previous_state(item);
    const char *names[NAMES + 1];
    const uint32_t hash = names_of(item, names);
    const ksettle__slot *slot = ksettle__table_find(&hooks->jobs, hash, has_names, names);
    const bool first = type == KSETTLE_EVENT_ADDED && previous == KSETTLE_STATE_UNKNOWN;
    if (!slot && !first && state == previous)
        return true;
    hook_job *self = slot ? slot->item : add_job(hooks, names, hash, previous, first);
    if (!self)
        return false;
    if (self->first && type == KSETTLE_EVENT_DELETED && !ksettle_item_named(item) &&
        hooks->context->hooks_waiting > LONG_QUEUE) {
        skip(self);
        return true;
    }
    ksettle__buffer text = {0};
    ksettle__put_record(&text, ksettle_event_json(event));
    ksettle__buffer_putc(&text, '\n');
    char *record = ksettle__buffer_take(&text);
    if (!record)
        return false;
    char *outdated = self->record;
    if (state == KSETTLE_STATE_FAILED) {
        free(self->failure);
        self->failure = NULL;
    } else if (self->newest == KSETTLE_STATE_FAILED && self->given != KSETTLE_STATE_FAILED) {
        assert(!self->failure);
        self->failure = outdated;
        outdated = NULL;
    }
    free(outdated);
    self->record = record;
    self->newest = state;
    start_waiting(hooks);
    return true;
}

int sidecar_hooks_start(sidecar_hooks *hooks, sidecar_context *context, ksettle_error **error)
{
    if (access(SHELL, X_OK) != 0)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "--exec needs " SHELL ": %s", strerror(errno));
    *hooks = (sidecar_hooks){.context = context};
    ksettle__ring_init(&hooks->waiting);
    return 0;
}

void sidecar_hooks_close(sidecar_hooks *hooks)
{
    const ksettle__slot *slot;
    for (size_t cursor = 0; (slot = ksettle__table_next(&hooks->jobs, &cursor));) {
        hook_run *run = ((hook_job *)slot->item)->run;
        if (!run || !uv_is_active((uv_handle_t *)&run->process))
            continue;
        run->stopping = true;
        uv_kill(-run->process.pid, SIGTERM);
        uv_update_time(run->context->loop);
        uv_timer_start(&run->timer, on_time_up, GRACE_MS, 0);
    }
}

void sidecar_hooks_free(sidecar_hooks *hooks)
{
    const ksettle__slot *slot;
    for (size_t cursor = 0; (slot = ksettle__table_next(&hooks->jobs, &cursor));)
        free_job(slot->item);
    ksettle__table_free(&hooks->jobs);
}
