/*
 * The loop's thread copies what the gate says, on each event, into fields that a mutex guards.
 *
 * A timer also stamps the copy with the time, and readers trust it only while that stamp is recent:
 * a loop that is blocked, or no longer stepped, reports no change. The first tick after such a
 * stall leaves the stamp alone, so that what arrived meanwhile is read before the copy is trusted
 * again.
 */
#include "base/display.h"
#include "base/error.h"
#include "base/macros.h"
#include "base/table.h"
#include "base/text.h"
#include "base/time.h"
#include "client/runtime/child.h"

#include <assert.h>
#include <ksettle/embed.h>
#include <stdlib.h>
#include <string.h>

enum {
    TICK_MS = 1000,
    STALLED_AFTER_MS = 5000,
};

/* The strings of an entry. The first three are its key, which kinds of two API groups can share. */
enum {
    KIND,
    NAMESPACE,
    NAME,
    API_VERSION, /* "" until the kind has been found */
    REASON,
    MESSAGE,
    WARNING,
};

typedef struct view_entry {
    ksettle_state state;
    const char **strings;
} view_entry;

struct ksettle_view {
    ksettle__child child;
    ksettle_gate *gate; /* NULL once the view has ended */
    ksettle_gate_opts opts;
    char *ns;
    uv_timer_t timer;
    uint64_t ticked_ms;
    bool timer_closed;
    bool freed;

    uv_mutex_t mutex; /* guards the rest */
    uv_cond_t changed;
    ksettle__table entries;
    uint64_t stamp_ms;
    bool fresh;
    bool open;
    bool ended;
    char why[512];
};

static uint32_t hash_of(const char *const *key)
{
    return ksettle__hash_text(key[NAME],
                              ksettle__hash_text(key[NAMESPACE], ksettle__hash_text(key[KIND], 0)));
}

static bool has_key(const view_entry *entry, const char *const *key)
{
    const char *const *own = entry->strings;
    return strcmp(own[NAME], key[NAME]) == 0 && strcmp(own[NAMESPACE], key[NAMESPACE]) == 0 &&
           strcmp(own[KIND], key[KIND]) == 0;
}

/* The same key, and the same API group if the entry's is known. */
static bool is_of_same_item(const void *item, const void *strings)
{
    const view_entry *entry = item;
    const char *const *wanted = strings;
    const char *api_version = entry->strings[API_VERSION];
    return has_key(entry, wanted) && (!*api_version || strncmp(api_version, wanted[API_VERSION],
                                                               strcspn(api_version, "/") + 1) == 0);
}

static bool has_key_and_state(const void *item, const void *key)
{
    const view_entry *entry = item;
    const view_entry *wanted = key;
    return entry->state == wanted->state && has_key(entry, wanted->strings);
}

/* Of the entries with this key, the worst; or NULL. */
static const view_entry *find(const ksettle_view *view, const char *kind, const char *ns,
                              const char *name)
{
    const char *key[] = {[KIND] = kind, [NAMESPACE] = ns, [NAME] = name};
    const uint32_t hash = hash_of(key);
    for (size_t i = 0; i < KSETTLE__STATE_COUNT; i++) {
        const view_entry wanted = {ksettle__worst_first[i], key};
        const ksettle__slot *slot =
            ksettle__table_find(&view->entries, hash, has_key_and_state, &wanted);
        if (slot)
            return slot->item;
    }
    return NULL;
}

static void entry_free(view_entry *entry)
{
    free(entry->strings);
    free(entry);
}

/* With the mutex held. Without memory the entry is left out, and so reads as unknown. */
static void copy_item(ksettle_view *view, const ksettle_item *item, bool gone)
{
    ksettle_verdict verdict;
    ksettle_item_verdict(item, &verdict);
    const char *const *strings = KSETTLE_LIST(
        ksettle_item_kind(item), ksettle_item_namespace(item), ksettle_item_name(item),
        ksettle_item_api_version(item), verdict.reason, verdict.message, verdict.warning);
    const uint32_t hash = hash_of(strings);
    ksettle__slot *slot = ksettle__table_find(&view->entries, hash, is_of_same_item, strings);
    if (slot) {
        entry_free(slot->item);
        ksettle__table_remove(&view->entries, slot);
    }
    view_entry *entry;
    if (gone || !(entry = malloc(sizeof *entry)))
        return;
    *entry = (view_entry){verdict.state, ksettle__list_copy(strings)};
    if (!entry->strings || !ksettle__table_add(&view->entries, hash, entry))
        entry_free(entry);
}

/* With the mutex held. The sentence can take a walk over the items, so most events leave it. */
static void copy_gate(ksettle_view *view, bool explain)
{
    const bool fresh = ksettle_gate_fresh(view->gate);
    const bool open = ksettle_gate_is_open(view->gate, NULL, NULL, 0);
    if (!explain && open == view->open && fresh == view->fresh)
        return;
    view->fresh = fresh;
    view->open = ksettle_gate_is_open(view->gate, NULL, view->why, sizeof view->why);
    uv_cond_broadcast(&view->changed);
}

static void on_tick(uv_timer_t *timer)
{
    ksettle_view *view = timer->data;
    assert(view->gate);
    const uint64_t now_ms = ksettle__uptime_ms();
    uv_mutex_lock(&view->mutex);
    if (now_ms - view->ticked_ms < STALLED_AFTER_MS)
        view->stamp_ms = now_ms;
    copy_gate(view, true);
    uv_mutex_unlock(&view->mutex);
    view->ticked_ms = now_ms;
}

static void on_event(ksettle_gate *gate, const ksettle_event *event, void *arg)
{
    ksettle_view *view = arg;
    const ksettle_item *item = ksettle_event_item(event);
    const bool deleted = ksettle_event_get_type(event) == KSETTLE_EVENT_DELETED;
    uv_mutex_lock(&view->mutex);
    if (item)
        copy_item(view, item, deleted && !ksettle_item_named(item));
    copy_gate(view, false);
    uv_mutex_unlock(&view->mutex);
    if (view->opts.on_event)
        view->opts.on_event(gate, event, view->opts.arg);
}

static void mark_ended(ksettle_view *view, const char *why)
{
    uv_timer_stop(&view->timer);
    uv_mutex_lock(&view->mutex);
    view->ended = true;
    ksettle__text_format(view->why, sizeof view->why, "%s", why);
    uv_cond_broadcast(&view->changed);
    uv_mutex_unlock(&view->mutex);
}

static void on_done(ksettle_gate *gate, ksettle_outcome outcome, void *arg)
{
    ksettle_view *view = arg;
    mark_ended(view, ksettle_gate_message(gate));
    if (view->opts.on_done)
        view->opts.on_done(gate, outcome, view->opts.arg);
}

static void destroy(ksettle_view *view)
{
    size_t cursor = 0;
    for (const ksettle__slot *slot; (slot = ksettle__table_next(&view->entries, &cursor));)
        entry_free(slot->item);
    ksettle__table_free(&view->entries);
    uv_cond_destroy(&view->changed);
    uv_mutex_destroy(&view->mutex);
    free(view->ns);
    free(view);
}

static void on_timer_closed(uv_handle_t *timer)
{
    ksettle_view *view = timer->data;
    view->timer_closed = true;
    if (view->freed)
        destroy(view);
}

static void close_gate(ksettle__child *child)
{
    ksettle_view *view = KSETTLE__CONTAINER(child, ksettle_view, child);
    mark_ended(view, "the client has closed");
    ksettle_gate_close(view->gate);
    view->gate = NULL;
    uv_close((uv_handle_t *)&view->timer, on_timer_closed);
}

static ksettle_view *allocate(void)
{
    ksettle_view *view = calloc(1, sizeof *view);
    if (view && uv_mutex_init(&view->mutex) == 0) {
        if (uv_cond_init(&view->changed) == 0)
            return view;
        uv_mutex_destroy(&view->mutex);
    }
    free(view);
    return NULL;
}

int ksettle_view_new(ksettle_client *client, const ksettle_gate_opts *given, ksettle_view **view,
                     ksettle_error **error)
{
    *view = NULL;
    ksettle_gate_opts opts;
    int rc = ksettle__options_read(&opts, sizeof opts, given, error);
    if (rc != 0)
        return rc;
    /* Another client would close the gate behind the view's back. */
    if (opts.contexts && opts.contexts[0])
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "a view cannot have contexts: make one for each client");
    ksettle_view *made = allocate();
    if (!made)
        return KSETTLE__NOMEM(error);
    made->opts =
        (ksettle_gate_opts){.on_event = opts.on_event, .on_done = opts.on_done, .arg = opts.arg};
    opts.size = sizeof opts;
    opts.mode = KSETTLE_GATE_WATCH;
    opts.on_event = on_event;
    opts.on_done = on_done;
    opts.arg = made;
    if (!ksettle__text_copy(&made->ns, ksettle_client_namespace(client)))
        rc = KSETTLE__NOMEM(error);
    /* The view is the newer child, so the client closes it before its gate. */
    if (rc != 0 || (rc = ksettle_gate_start(client, &opts, &made->gate, error)) ||
        (rc = ksettle__child_attach(client, &made->child, close_gate, error))) {
        ksettle_gate_close(made->gate);
        destroy(made);
        return rc;
    }
    made->stamp_ms = made->ticked_ms = ksettle__uptime_ms();
    copy_gate(made, true);
    uv_timer_init(ksettle_client_loop(client), &made->timer);
    made->timer.data = made;
    uv_timer_start(&made->timer, on_tick, TICK_MS, TICK_MS);
    *view = made;
    return 0;
}

/* With the mutex held: why the copy cannot be trusted, or NULL. */
static const char *staleness(const ksettle_view *view)
{
    if (!view->ended && ksettle__uptime_ms() - view->stamp_ms >= STALLED_AFTER_MS)
        return "the client's loop is not being run";
    if (view->ended || !view->fresh)
        return view->why;
    return NULL;
}

bool ksettle_view_is_open(ksettle_view *view, char *why, size_t why_size)
{
    uv_mutex_lock(&view->mutex);
    const char *stale = staleness(view);
    const bool open = view->open && !stale;
    if (why)
        ksettle__text_format(why, why_size, "%s", stale ? stale : view->why);
    uv_mutex_unlock(&view->mutex);
    return open;
}

void ksettle_view_verdict(ksettle_view *view, const char *kind, const char *ns, const char *name,
                          ksettle_verdict *verdict)
{
    if (ksettle__text_empty(ns))
        ns = view->ns;
    verdict->warning[0] = '\0';
    uv_mutex_lock(&view->mutex);
    const char *stale = staleness(view);
    const view_entry *entry = find(view, kind, ns, name);
    if (!entry)
        entry = find(view, kind, "", name);
    if (stale) {
        ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "Stale", "%s", stale);
    } else if (!entry) {
        ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "NotWatched",
                            "%s %s is not among the gate's objects", kind, name);
    } else {
        ksettle_verdict_set(verdict, entry->state, entry->strings[REASON], "%s",
                            entry->strings[MESSAGE]);
        ksettle__text_format(verdict->warning, sizeof verdict->warning, "%s",
                             entry->strings[WARNING]);
    }
    uv_mutex_unlock(&view->mutex);
}

bool ksettle_view_wait(ksettle_view *view, uint32_t timeout_ms)
{
    const uint64_t deadline_ms = ksettle__uptime_ms() + timeout_ms;
    bool open;
    uv_mutex_lock(&view->mutex);
    while (!(open = view->open && !staleness(view)) && !view->ended) {
        const uint64_t now_ms = ksettle__uptime_ms();
        if (timeout_ms == KSETTLE_NEVER)
            uv_cond_wait(&view->changed, &view->mutex);
        else if (now_ms < deadline_ms)
            uv_cond_timedwait(&view->changed, &view->mutex, (deadline_ms - now_ms) * 1000000);
        else
            break;
    }
    uv_mutex_unlock(&view->mutex);
    return open;
}

void ksettle_view_free(ksettle_view *view)
{
    if (!view)
        return;
    view->freed = true;
    if (view->gate) {
        ksettle__child_detach(&view->child);
        close_gate(&view->child);
    } else if (view->timer_closed) {
        destroy(view);
    }
}
