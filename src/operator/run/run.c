/* A run's state: its outcome, its holds, and its memory. */
#include "base/error.h"
#include "base/spelling.h"
#include "base/text.h"
#include "operator/run/write.h"

#include <assert.h>
#include <stdlib.h>

typedef struct deferred {
    void (*dispose)(void *data);
    void *data;
} deferred;

void ksettle__run_init(ksettle_run *run, ksettle__run_context *context, const char *ns,
                       const char *name, ksettle__memos **memos, uint32_t failures)
{
    const ksettle__cache *primary = context->caches.items[0];
    const ksettle_object *object = primary->source->get(primary, ns, name);
    *run = (ksettle_run){
        .context = context,
        .ns = ns,
        .name = name,
        .memos = memos,
        .failures = failures,
        .object = ksettle_object_ref(object),
        .latest = ksettle_object_ref(object),
        .requeue_ms = UINT64_MAX,
    };
    ksettle__ring_init(&run->waiting);
    ksettle__ring_init(&run->answered);
}

void ksettle__writes_free(ksettle__ring *writes)
{
    for (ksettle__ring *node; (node = ksettle__ring_shift(writes));) {
        ksettle__write *write = KSETTLE__CONTAINER(node, ksettle__write, link);
        free(write->strings);
        free(write->params);
        free(write->lookup);
        json_decref(write->body);
        ksettle_object_unref(write->result);
        ksettle_object_unref(write->base);
        ksettle_error_free(write->refusal);
        free(write);
    }
}

static void free_if_unused(ksettle_run *run)
{
    if (!run->ended || run->holds > 0)
        return;
    assert(run->gates == 0);
    for (size_t i = run->deferred.count; i-- > 0;) {
        deferred *item = run->deferred.items[i];
        item->dispose(item->data);
        free(item);
    }
    ksettle__vector_free(&run->deferred);
    ksettle__writes_free(&run->waiting);
    ksettle__writes_free(&run->answered);
    ksettle_object_unref(run->object);
    ksettle_object_unref(run->latest);
    ksettle_error_free(run->error);
    run->context->host->destroy(run);
}

static void mark_ended(ksettle_run *run)
{
    assert(!run->ended);
    run->ended = true;
    run->cut_off = true;
    run->sealed = true;
    run->memos = NULL;
}

void ksettle__run_end(ksettle_run *run)
{
    const ksettle_controller_opts *opts = &run->context->opts;
    mark_ended(run);
    if (run->error) {
        /* Losing a race to another writer is routine, until it keeps happening. */
        const bool routine = run->error->code == KSETTLE_ECONFLICT && run->failures < 3;
        ksettle_run_log(run, routine ? KSETTLE_LOG_DEBUG : KSETTLE_LOG_WARNING, "%s%s",
                        run->gave_up ? "waiting for a change: " : "", run->error->message);
    }
    run->holds++;
    if (opts->on_run_ended)
        opts->on_run_ended(run, run->error, opts->arg);
    ksettle_run_release(run);
}

void ksettle__run_discard(ksettle_run *run)
{
    mark_ended(run);
    free_if_unused(run);
}

void ksettle__run_note_error(ksettle_run *run, ksettle_error *error)
{
    if (run->error || run->ended)
        ksettle_error_free(error);
    else
        run->error = error;
}

void ksettle__run_seal(ksettle_run *run, ksettle_error *error)
{
    ksettle__run_note_error(run, error);
    ksettle__writes_free(&run->waiting);
    run->sealed = true;
    run->gave_up = false;
    if (!run->ended)
        run->context->host->wake(run);
}

void ksettle__run_cut_off(ksettle_run *run, ksettle_error *error)
{
    run->cut_off = true;
    ksettle__run_seal(run, error);
}

bool ksettle__run_may_send(const ksettle_run *run)
{
    return !run->cut_off && run->context->host->may_act(run);
}

bool ksettle__run_takes_writes(const ksettle_run *run)
{
    return !run->sealed && (!run->halted || run->answering);
}

bool ksettle_run_active(const ksettle_run *run)
{
    return ksettle__run_takes_writes(run) && ksettle__run_may_send(run);
}

void ksettle__run_report_slip(ksettle_run *run, const char *sentence)
{
    if (run->context->opts.strict)
        ksettle__run_seal(run, ksettle__error_new(KSETTLE_EINVAL, "%s", sentence));
    else if (ksettle__misread_is_new(&run->context->misreads, sentence))
        ksettle_run_log(run, KSETTLE_LOG_WARNING, "%s", sentence);
}

/* Nothing has been sent since the user was called, so a strict run acts on no wrong default. */
void ksettle__run_report_misread(ksettle_run *run)
{
    const char *misread = ksettle__misread_take();
    if (misread)
        ksettle__run_report_slip(run, misread);
}

const char *ksettle__run_default_ns(const ksettle_run *run)
{
    return *run->ns ? run->ns : run->context->default_ns;
}

const ksettle_resource *ksettle__run_resource_of(const ksettle_run *run, const char *api_version,
                                                 const char *kind)
{
    char name[KSETTLE__SPELLING_SIZE];
    return run->context->host->find_resource(run, ksettle__spell_kind(name, api_version, kind));
}

const char *ksettle_run_namespace(const ksettle_run *run)
{
    return run->ns;
}

const char *ksettle_run_name(const ksettle_run *run)
{
    return run->name;
}

const ksettle_object *ksettle_run_object(const ksettle_run *run)
{
    return run->object;
}

uint32_t ksettle_run_failures(const ksettle_run *run)
{
    return run->failures;
}

void ksettle_run_log(const ksettle_run *run, ksettle_log_level level, const char *format, ...)
{
    const ksettle__run_context *context = run->context;
    const ksettle__cache *primary = context->caches.items[0];
    const ksettle__log_fields fields = {context->name, primary->spelling, run->ns, run->name};
    va_list args;
    va_start(args, format);
    ksettle__vlog_about(context->host->logger(run), &fields, level, format, args);
    va_end(args);
}

void ksettle_run_requeue(ksettle_run *run, int64_t delay_ms)
{
    const uint64_t wanted_ms = delay_ms > 0 ? (uint64_t)delay_ms : 0;
    run->requeue_ms = KSETTLE__MIN(run->requeue_ms, wanted_ms);
}

static void reject(ksettle_run *run, const char *format, va_list args) KSETTLE_PRINTF(2, 0);
static void reject(ksettle_run *run, const char *format, va_list args)
{
    char message[1024];
    ksettle__text_vformat(message, sizeof message, format, args);
    ksettle__run_note_error(run, ksettle__error_new(KSETTLE_EREJECTED, "%s", message));
}

void ksettle_run_fail(ksettle_run *run, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    reject(run, format, args);
    va_end(args);
}

void ksettle_run_give_up(ksettle_run *run, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    reject(run, format, args);
    va_end(args);
    run->gave_up = !run->sealed;
}

void ksettle_run_hold(ksettle_run *run)
{
    run->holds++;
}

void ksettle_run_release(ksettle_run *run)
{
    if (run->holds == 0)
        return;
    run->holds--;
    if (run->ended)
        free_if_unused(run);
    else
        run->context->host->wake(run);
}

void ksettle_run_on_cut_off(ksettle_run *run, ksettle_cut_off_cb on_cut_off, void *arg)
{
    run->on_cut_off = on_cut_off;
    run->cut_off_arg = arg;
    if (!run->ended)
        run->context->host->wake(run);
}

bool ksettle_run_defer(ksettle_run *run, void (*dispose)(void *data), void *data)
{
    deferred *item = malloc(sizeof *item);
    if (item && ksettle__vector_push(&run->deferred, item)) {
        *item = (deferred){dispose, data};
        return true;
    }
    free(item);
    ksettle__run_seal(run, ksettle__error_nomem());
    dispose(data);
    return false;
}
