/* What this allocates is never made to fail, so that a test can fail the engine's allocations. */
#include "support/scripted_cluster.h"

#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"
#include "client/kube/catalog.h"
#include "client/kube/selector.h"
#include "support/allocations.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdlib.h>
#include <strings.h>

enum {
    MAX_OBJECTS = 400,
    MAX_WATCHES = 64,
    MAX_QUEUED = 1024,
    MAX_CALLS = 320,
    MAX_RULES = 16,
    TEXT_SIZE = 300,
};

typedef struct objects {
    const ksettle_object *items[MAX_OBJECTS];
    size_t count;
} objects;

typedef struct queued {
    ksettle__input_type type;
    const ksettle_object *object;
    bool deleted;
} queued;

typedef struct scripted_watch {
    ksettle__channel *channel; /* NULL if the slot is free */
    ksettle__keep_fn keeps;
    const ksettle__resource *resource;
    char ns[TEXT_SIZE];
    char labels[TEXT_SIZE];
    char fields[TEXT_SIZE];
    ksettle_informer_opts opts;
    objects cache;
    queued *queue; /* with room for MAX_QUEUED, once the slot has been used */
    size_t queue_size;
    ksettle_error *error;
    uint64_t contact_ms;
    bool listing; /* its next delivery is a list, or a refusal */
    bool synced;
    bool fresh;
    bool cut;
    bool confirming;
} scripted_watch;

typedef struct scripted_call {
    ksettle__channel *channel;
    ksettle__log_channel *reader; /* for a log */
    bool follows;
    bool is_open;
    size_t sent;
    bool is_lookup;
    bool is_git;
    char text[TEXT_SIZE]; /* the spelling, the path or the resource */
    char ns[TEXT_SIZE];
    char fields[TEXT_SIZE];
    char labels[TEXT_SIZE];
} scripted_call;

typedef struct scripted_rule {
    const char *which;
    ksettle_code refusal;
    bool paused;
    const json_t *answer;
    const char *log;
    bool log_ended;
    size_t reads;
} scripted_rule;

struct scripted_cluster {
    ksettle__cluster base;
    char descendant[TEXT_SIZE];
    bool descendant_reverts;
    scripted_step_fn step;
    uint64_t (*now)(void);
    int64_t epoch_ms;
    objects store;
    struct {
        ksettle__resource resource;
        bool served;
        bool discovered;
    } kinds[MAX_RULES];
    size_t kind_count;
    scripted_rule rules[4 * MAX_RULES];
    size_t rule_count;
    scripted_confirmations confirmations;
    scripted_call calls[MAX_CALLS];
    size_t most_calls; /* none lies beyond these */
    scripted_watch watches[MAX_WATCHES];
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is a declarator */
#define EACH_WATCH(each, self, which)                                                              \
    for (scripted_watch *each = (scripted_watch *)(self)->watches;                                 \
         each < (self)->watches + MAX_WATCHES; each++)                                             \
        if (each->channel && is_meant(which, each->resource->plural, each->ns))
/* NOLINTEND(bugprone-macro-parentheses) */

static bool is_meant(const char *which, const char *plural, const char *ns)
{
    const size_t size = strlen(plural);
    return !which || !*which ||
           (strncmp(which, plural, size) == 0 &&
            (!which[size] || (which[size] == '/' && strcmp(which + size + 1, ns) == 0)));
}

static scripted_rule *rule_named(scripted_cluster *self, const char *which)
{
    which = which ? which : "";
    for (size_t i = 0; i < self->rule_count; i++)
        if (strcmp(self->rules[i].which, which) == 0)
            return &self->rules[i];
    ck_assert_uint_lt(self->rule_count, KSETTLE__COUNT(self->rules));
    self->rules[self->rule_count].which = which;
    return &self->rules[self->rule_count++];
}

static scripted_rule rules_for(const scripted_cluster *self, const char *plural, const char *ns)
{
    scripted_rule all = {0};
    for (size_t i = 0; i < self->rule_count; i++) {
        const scripted_rule *rule = &self->rules[i];
        if (!is_meant(rule->which, plural, ns))
            continue;
        all.paused |= rule->paused;
        all.reads += rule->reads;
        if (rule->refusal)
            all.refusal = rule->refusal;
    }
    return all;
}

static bool is_spelt(const ksettle__resource *resource, const char *spelling)
{
    const size_t size = strcspn(spelling, ".");
    const char *group = spelling[size] ? spelling + size + 1 : resource->group;
    const char *const words[] = {resource->plural, resource->kind};
    for (size_t i = 0; i < KSETTLE__COUNT(words); i++)
        if (strlen(words[i]) == size && strncasecmp(words[i], spelling, size) == 0)
            return strcmp(group, resource->group) == 0 ||
                   strcmp(group, strchr(resource->name, '.') + 1) == 0;
    return false;
}

static const ksettle__resource *find(const scripted_cluster *self, const char *spelling, bool asks)
{
    static const ksettle__catalog built_in;
    const ksettle__resource *resource = ksettle__catalog_find(&built_in, spelling);
    for (size_t i = 0; !resource && i < self->kind_count; i++)
        if (self->kinds[i].served && (asks || self->kinds[i].discovered) &&
            is_spelt(&self->kinds[i].resource, spelling))
            resource = &self->kinds[i].resource;
    return resource;
}

static size_t place_of(const objects *set, const ksettle_object *object)
{
    size_t i = 0;
    while (i < set->count &&
           (strcmp(ksettle_object_name(set->items[i]), ksettle_object_name(object)) != 0 ||
            strcmp(ksettle_object_kind(set->items[i]), ksettle_object_kind(object)) != 0 ||
            strcmp(ksettle_object_namespace(set->items[i]), ksettle_object_namespace(object)) != 0))
        i++;
    return i;
}

static const ksettle_object *namesake(const objects *set, const ksettle_object *object)
{
    const size_t place = place_of(set, object);
    return place < set->count ? set->items[place] : NULL;
}

static void update(objects *set, const ksettle_object *object, bool deleted)
{
    const size_t place = place_of(set, object);
    if (place == MAX_OBJECTS)
        ck_abort_msg("too many objects");
    if (!deleted)
        set->items[place] = object;
    if (!deleted && place == set->count)
        set->count++;
    if (deleted && place < set->count)
        set->items[place] = set->items[--set->count];
}

static const char *label_of(const void *object, const char *key)
{
    return ksettle_object_label(object, key);
}

static const char *field_of(const void *object, const char *key)
{
    if (strcmp(key, "metadata.name") == 0)
        return ksettle_object_name(object);
    return ksettle_object_string(object, key, "");
}

static bool is_of(const ksettle__resource *resource, const char *ns, const ksettle_object *object)
{
    const char *api_version = ksettle_object_api_version(object);
    return strcmp(resource->kind, ksettle_object_kind(object)) == 0 &&
           ksettle__text_starts_with(api_version, resource->group) &&
           (!*ns || *ns == '*' || strcmp(ns, ksettle_object_namespace(object)) == 0);
}

static bool is_selected(const scripted_watch *watch, const ksettle_object *object)
{
    const ksettle_informer_opts *opts = &watch->opts;
    return ksettle__labels_match(watch->labels, label_of, object) &&
           ksettle__fields_match(watch->fields, field_of, object) &&
           (!opts->shard_count ||
            ksettle_shard_of(ksettle_object_namespace(object), ksettle_object_name(object),
                             opts->shard_count) == opts->shard);
}

static void enqueue(scripted_watch *watch, queued entry)
{
    if (watch->queue_size == MAX_QUEUED)
        ck_abort_msg("a watch is too far behind");
    watch->queue[watch->queue_size++] = entry;
}

static void drop_queued(scripted_watch *watch, size_t place)
{
    memmove(&watch->queue[place], &watch->queue[place + 1],
            (--watch->queue_size - place) * sizeof watch->queue[0]);
}

static void write_object(scripted_cluster *self, const ksettle_object *object, bool deleted)
{
    update(&self->store, object, deleted);
    EACH_WATCH (watch, self, NULL)
        if (is_of(watch->resource, watch->ns, object) && !watch->listing)
            enqueue(watch, (queued){KSETTLE__INPUT_CHANGE, object, deleted});
}

void scripted_put(scripted_cluster *self, const ksettle_object *object)
{
    const ksettle_object *before = namesake(&self->store, object);
    if (before && strcmp(ksettle_object_uid(before), ksettle_object_uid(object)) != 0)
        write_object(self, before, true);
    write_object(self, object, false);
}

void scripted_delete(scripted_cluster *self, const ksettle_object *last)
{
    write_object(self, last, true);
}

static scripted_cluster *cluster_of(const ksettle__channel *channel)
{
    return (scripted_cluster *)channel->cluster;
}

static void send_input(const scripted_watch *watch, ksettle__input input)
{
    input.channel = watch->channel;
    if (watch->channel)
        cluster_of(watch->channel)->step(&input);
}

static void send_change(scripted_watch *watch, const ksettle_object *object, bool deleted)
{
    const ksettle_object *before = namesake(&watch->cache, object);
    deleted = deleted || !is_selected(watch, object) ||
              (watch->keeps && !watch->keeps(object, watch->channel));
    update(&watch->cache, object, deleted);
    if (!deleted && before != object)
        send_input(watch,
                   (ksettle__input){KSETTLE__INPUT_CHANGE, .before = before, .after = object});
    else if (deleted && before)
        send_input(watch, (ksettle__input){KSETTLE__INPUT_CHANGE, .before = object});
}

static void send_freshness(scripted_watch *watch, bool fresh)
{
    if (watch->fresh == fresh)
        return;
    watch->fresh = fresh;
    send_input(watch, (ksettle__input){fresh ? KSETTLE__INPUT_FRESH : KSETTLE__INPUT_STALE});
}

static ksettle_error *new_error(ksettle_code code, const char *what)
{
    const bool was_suspended = allocations_suspend(true);
    ksettle_error *error = ksettle__error_new(
        code, "%s %s", what, code == KSETTLE_ENOKIND ? "is not served" : "is refused");
    allocations_suspend(was_suspended);
    return error;
}

static void send_list(scripted_cluster *self, scripted_watch *watch)
{
    const ksettle__channel *const channel = watch->channel;
    ksettle_code refusal = rules_for(self, watch->resource->plural, watch->ns).refusal;
    if (!find(self, watch->resource->name, true))
        refusal = KSETTLE_ENOKIND;
    watch->listing = false;
    watch->contact_ms = self->now();
    ksettle_error_free(watch->error);
    watch->error = refusal ? new_error(refusal, watch->resource->plural) : NULL;
    if (refusal) {
        send_freshness(watch, false);
        send_input(watch, (ksettle__input){KSETTLE__INPUT_ERROR, .error = watch->error});
        return;
    }
    rule_named(self, watch->resource->plural)->reads++;
    bool missed = false;
    for (size_t i = 0; i < watch->queue_size; i++)
        missed |= watch->queue[i].type == KSETTLE__INPUT_CHANGE;
    watch->queue_size = 0;
    if (missed && watch->synced)
        send_input(watch, (ksettle__input){KSETTLE__INPUT_GAP});

    const objects known = watch->cache;
    for (size_t i = 0; watch->channel == channel && i < known.count; i++)
        if (!ksettle__text_equal(ksettle_object_uid(namesake(&self->store, known.items[i])),
                                 ksettle_object_uid(known.items[i])) ||
            !namesake(&self->store, known.items[i]))
            send_change(watch, known.items[i], true);
    for (size_t i = 0; watch->channel == channel && i < self->store.count; i++)
        if (is_of(watch->resource, watch->ns, self->store.items[i]))
            send_change(watch, self->store.items[i], false);
    if (watch->channel != channel)
        return;
    if (watch->confirming && (!watch->synced || self->confirmations != CONFIRM_ON_RELEASE))
        enqueue(watch, (queued){KSETTLE__INPUT_CONFIRMED});
    watch->synced = true;
    send_freshness(watch, true);
    if (watch->channel == channel)
        send_input(watch, (ksettle__input){KSETTLE__INPUT_LISTED});
}

static bool deliver_watch(scripted_cluster *self, scripted_watch *watch)
{
    if (watch->cut ? !watch->fresh : watch->error && !watch->listing)
        return false;
    if (watch->cut) {
        send_freshness(watch, false);
    } else if (watch->listing) {
        send_list(self, watch);
    } else if (watch->queue_size && watch->queue[0].type == KSETTLE__INPUT_CHANGE) {
        const queued entry = watch->queue[0];
        drop_queued(watch, 0);
        send_change(watch, entry.object, entry.deleted);
    } else if (!watch->fresh && watch->queue_size <= 1) {
        send_freshness(watch, true);
    } else if (watch->queue_size) {
        drop_queued(watch, 0);
        watch->confirming = false;
        send_input(watch, (ksettle__input){KSETTLE__INPUT_CONFIRMED});
    } else {
        return false;
    }
    return true;
}

static json_t *list_json(scripted_cluster *self, const scripted_call *call)
{
    const ksettle__resource *resource = find(self, call->text, false);
    rule_named(self, resource->plural)->reads++;
    json_t *items = json_array();
    for (size_t i = 0; i < self->store.count; i++) {
        const ksettle_object *object = self->store.items[i];
        if (!is_of(resource, call->ns, object) ||
            !ksettle__labels_match(call->labels, label_of, object) ||
            !ksettle__fields_match(call->fields, field_of, object))
            continue;
        json_t *item = ksettle_object_json(object);
        json_object_del(item, "kind");
        json_array_append_new(items, item);
    }
    return json_pack("{so}", "items", items);
}

static const char *plural_of(const scripted_cluster *self, const scripted_call *call)
{
    if (call->is_lookup)
        return "apis";
    if (call->reader)
        return "log";
    return *call->text == '/' ? "openapi" : find(self, call->text, false)->plural;
}

/* Returns how many bytes the log had that the reader had not. */
static size_t feed_log(scripted_cluster *self, scripted_call *call)
{
    const char *text = "";
    for (size_t i = 0; i < self->rule_count; i++)
        if (self->rules[i].log && strcmp(self->rules[i].which, call->text) == 0)
            text = self->rules[i].log;
    const size_t size = strlen(text) - call->sent;
    ksettle__log_lines_feed(&call->reader->log.lines, text + call->sent, size);
    call->sent += size;
    return size;
}

static bool has_ended(const scripted_cluster *self, const scripted_call *call)
{
    for (size_t i = 0; i < self->rule_count; i++)
        if (self->rules[i].log_ended && strcmp(self->rules[i].which, call->text) == 0)
            return true;
    return false;
}

static void deliver_call(scripted_cluster *self, scripted_call *slot)
{
    const scripted_call call = *slot;
    ksettle__input input = {KSETTLE__INPUT_REPLY, .channel = call.channel};
    ksettle_code code = rules_for(self, plural_of(self, &call), call.ns).refusal;
    slot->channel = NULL;
    call.channel->handle = NULL;
    const bool was_suspended = allocations_suspend(true);
    if (call.is_git) {
        if (strstr(call.fields, "This reverts commit"))
            input.exit_status = !self->descendant_reverts;
        else
            input.exit_status = strcmp(call.fields, self->descendant) != 0;
    } else if (!code && call.is_lookup) {
        for (size_t i = 0; i < self->kind_count; i++)
            self->kinds[i].discovered = true;
        input.resource = find(self, call.text, true);
        code = input.resource ? KSETTLE_OK : KSETTLE_ENOKIND;
    } else if (!code && *call.text == '/') {
        input.body = json_deep_copy(rule_named(self, textf("%s", call.text))->answer);
        code = input.body ? KSETTLE_OK : KSETTLE_ENOTFOUND;
    } else if (!code && !call.reader) {
        const json_t *answer = rule_named(self, textf("%s", plural_of(self, &call)))->answer;
        input.body = answer ? json_deep_copy(answer) : list_json(self, &call);
    }
    allocations_suspend(was_suspended);
    ksettle_error *error = code ? new_error(code, call.text) : NULL;
    input.error = error;
    self->step(&input);
    ksettle_error_free(error);
    json_decref(input.body);
}

bool scripted_deliver(scripted_cluster *self, const char *which)
{
    for (scripted_call *call = self->calls; !which && call < self->calls + self->most_calls;
         call++) {
        if (!call->channel)
            continue;
        const scripted_rule rules = rules_for(self, plural_of(self, call), call->ns);
        if (rules.paused)
            continue;
        const size_t size = call->reader && !rules.refusal ? feed_log(self, call) : 0;
        if (!call->follows || rules.refusal || (call->is_open && has_ended(self, call))) {
            if (call->reader)
                call->reader->log.lines.ended = true;
            deliver_call(self, call);
            return true;
        }
        if (size || !call->is_open) {
            call->is_open = true;
            self->step(&(ksettle__input){KSETTLE__INPUT_LOG, call->channel, .size = size});
            return true;
        }
    }
    EACH_WATCH (watch, self, which) {
        const bool jumps_queue =
            self->confirmations == CONFIRM_AT_ONCE && watch->confirming && watch->synced;
        if ((which || jumps_queue || !rules_for(self, watch->resource->plural, watch->ns).paused) &&
            deliver_watch(self, watch))
            return true;
    }
    return false;
}

static const ksettle__resource *find_resource(ksettle__cluster *cluster, const char *spelling)
{
    return find((scripted_cluster *)cluster, spelling, false);
}

static const ksettle__resource *discovered_at(ksettle__cluster *cluster, size_t index)
{
    const scripted_cluster *self = (scripted_cluster *)cluster;
    return index < self->kind_count ? &self->kinds[index].resource : NULL;
}

static uint64_t now_ms(ksettle__cluster *cluster)
{
    return ((scripted_cluster *)cluster)->now();
}

static int64_t server_time_ms(ksettle__cluster *cluster)
{
    const int64_t epoch_ms = ((scripted_cluster *)cluster)->epoch_ms;
    return epoch_ms ? epoch_ms + (int64_t)now_ms(cluster) : 0;
}

static void copy(char out[TEXT_SIZE], const char *text)
{
    ksettle__text_format(out, TEXT_SIZE, "%s", text ? text : "");
}

static void cancel(ksettle__channel *channel)
{
    ((scripted_call *)channel->handle)->channel = NULL;
}

static scripted_call *add_call(ksettle__channel *channel, const char *text)
{
    scripted_call *call = cluster_of(channel)->calls;
    while (call->channel)
        if (++call == cluster_of(channel)->calls + MAX_CALLS)
            ck_abort_msg("too many requests at once");
    scripted_cluster *self = cluster_of(channel);
    self->most_calls = KSETTLE__MAX(self->most_calls, (size_t)(call - self->calls) + 1);
    *call = (scripted_call){.channel = channel};
    copy(call->text, text);
    channel->cancel = cancel;
    return channel->handle = call;
}

static int look_up(ksettle__channel *channel, const char *spelling, ksettle_error **error)
{
    (void)error;
    add_call(channel, spelling)->is_lookup = true;
    return 0;
}

static int request(ksettle__channel *channel, const ksettle_request_opts *opts,
                   ksettle_error **error)
{
    (void)error;
    scripted_call *call = add_call(channel, opts->path ? opts->path : opts->resource);
    copy(call->ns, opts->ns);
    if (opts->params)
        copy(strcmp(opts->params[0], "labelSelector") == 0 ? call->labels : call->fields,
             opts->params[1]);
    return 0;
}

static bool read_log(ksettle__log_channel *reader, const ksettle__log_query *query)
{
    scripted_call *call = add_call(&reader->channel, "log:");
    ksettle__text_format(call->text, TEXT_SIZE, "log:%s", query->pod);
    copy(call->ns, query->ns);
    call->reader = reader;
    call->follows = query->follows;
    return true;
}

static int ask_git(ksettle__channel *channel, const char *checkout, const char *const *words,
                   ksettle_error **error)
{
    (void)checkout;
    (void)error;
    scripted_call *call = add_call(channel, "/git");
    call->is_git = true;
    copy(call->fields, words[ksettle__list_count(words) - 1]);
    return 0;
}

void scripted_set_descendant(scripted_cluster *self, const char *hash, bool reverts)
{
    copy(self->descendant, hash);
    self->descendant_reverts = reverts;
}

static void unwatch(ksettle__channel *channel)
{
    scripted_watch *closed = channel->handle;
    closed->channel = NULL;
}

static int watch(ksettle__channel *channel, const ksettle_informer_opts *opts,
                 ksettle__keep_fn keeps, ksettle_error **error)
{
    scripted_cluster *self = cluster_of(channel);
    scripted_watch *added = self->watches;
    (void)error;
    while (added->channel)
        if (++added == self->watches + MAX_WATCHES)
            ck_abort_msg("too many watches");
    const bool was_suspended = allocations_suspend(true);
    if (!added->queue && !(added->queue = malloc(MAX_QUEUED * sizeof *added->queue)))
        ck_abort_msg("the test rig is out of memory");
    allocations_suspend(was_suspended);
    added->channel = channel;
    added->keeps = keeps;
    added->resource = find(self, opts->resource, true);
    added->opts = *opts;
    added->cache.count = added->queue_size = added->contact_ms = 0;
    added->listing = true;
    added->synced = added->fresh = added->cut = added->confirming = false;
    copy(added->ns, opts->namespaces ? opts->namespaces[0] : NULL);
    copy(added->labels, opts->label_selector);
    copy(added->fields, opts->field_selector);
    channel->handle = added;
    channel->cancel = unwatch;
    return 0;
}

static void confirm(ksettle__channel *channel)
{
    const scripted_confirmations how = cluster_of(channel)->confirmations;
    scripted_watch *asked = channel->handle;
    for (size_t i = asked->queue_size; i-- > 0;)
        if (asked->queue[i].type == KSETTLE__INPUT_CONFIRMED)
            drop_queued(asked, i);
    asked->confirming = true;
    if (!asked->synced || how == CONFIRM_ON_RELEASE)
        return;
    enqueue(asked, (queued){KSETTLE__INPUT_CONFIRMED});
    if (how == CONFIRM_AT_ONCE) {
        memmove(asked->queue + 1, asked->queue, (asked->queue_size - 1) * sizeof asked->queue[0]);
        asked->queue[0] = (queued){KSETTLE__INPUT_CONFIRMED};
    }
}

static void relist(ksettle__channel *channel)
{
    ((scripted_watch *)channel->handle)->listing = true;
}

static ksettle__watch_health health(const ksettle__channel *channel)
{
    const scripted_watch *asked = channel->handle;
    return (ksettle__watch_health){asked->fresh, asked->contact_ms, asked->error};
}

static int by_name(const void *a, const void *b)
{
    const ksettle_object *first = *(const ksettle_object *const *)a;
    const ksettle_object *second = *(const ksettle_object *const *)b;
    const int order = strcmp(ksettle_object_namespace(first), ksettle_object_namespace(second));
    return order ? order : strcmp(ksettle_object_name(first), ksettle_object_name(second));
}

static int list_cache(ksettle__channel *channel, const ksettle_object ***list,
                      ksettle_error **error)
{
    const objects *cache = &((scripted_watch *)channel->handle)->cache;
    if (!(*list = calloc(cache->count + 1, sizeof **list)))
        return KSETTLE__NOMEM(error);
    memcpy(*list, cache->items, cache->count * sizeof **list);
    qsort(*list, cache->count, sizeof **list, by_name);
    return 0;
}

scripted_cluster *scripted_new(const char *context, scripted_step_fn step, uint64_t (*now)(void))
{
    static const ksettle__cluster_ops ops = {.find_resource = find_resource,
                                             .now_ms = now_ms,
                                             .server_time_ms = server_time_ms,
                                             .read_log = read_log,
                                             .look_up = look_up,
                                             .request = request,
                                             .ask_git = ask_git,
                                             .watch = watch,
                                             .confirm = confirm,
                                             .relist = relist,
                                             .health = health,
                                             .list_cache = list_cache,
                                             .discovered_at = discovered_at};
    scripted_cluster *self = calloc(1, sizeof *self);
    ck_assert_ptr_nonnull(self);
    self->base = (ksettle__cluster){&ops, context, "shop", "https://cluster.test"};
    self->step = step;
    self->now = now;
    self->epoch_ms = INT64_C(1000) * SCRIPTED_EPOCH_S;
    return self;
}

void scripted_free(scripted_cluster *self)
{
    for (size_t i = 0; self && i < MAX_WATCHES; i++) {
        if (self->watches[i].channel)
            ck_abort_msg("a watch was left open");
        ksettle_error_free(self->watches[i].error);
        free(self->watches[i].queue);
    }
    free(self);
}

ksettle__cluster *scripted_base(scripted_cluster *self)
{
    return &self->base;
}

void scripted_serve(scripted_cluster *self, const char *api_version, const char *kind,
                    const char *plural, bool namespaced)
{
    const char *version = strchr(api_version, '/') + 1;
    const char *group = textf("%.*s", (int)(version - 1 - api_version), api_version);
    ck_assert_uint_lt(self->kind_count, MAX_RULES);
    self->kinds[self->kind_count].served = true;
    self->kinds[self->kind_count++].resource =
        (ksettle__resource){.name = textf("%s.%s.%s", plural, version, group),
                            .group = group,
                            .version = version,
                            .api_version = api_version,
                            .plural = plural,
                            .kind = kind,
                            .aliases = "",
                            .namespaced = namespaced};
}

void scripted_remove_kind(scripted_cluster *self, const char *plural)
{
    for (size_t i = 0; i < self->kind_count; i++)
        self->kinds[i].served &= strcmp(self->kinds[i].resource.plural, plural) != 0;
    scripted_skip(self, plural);
}

void scripted_hide_clock(scripted_cluster *self)
{
    self->epoch_ms = 0;
}

void scripted_write_log(scripted_cluster *self, const char *pod, const char *text)
{
    rule_named(self, textf("log:%s", pod))->log = text;
}

void scripted_end_logs(scripted_cluster *self, const char *pod, bool ended)
{
    rule_named(self, textf("log:%s", pod))->log_ended = ended;
}

void scripted_put_in_all(scripted_cluster *self, const char *plural)
{
    for (size_t i = 0; i < self->kind_count; i++)
        self->kinds[i].resource.in_all |= strcmp(self->kinds[i].resource.plural, plural) == 0;
}

void scripted_answer(scripted_cluster *self, const char *path, const json_t *body)
{
    rule_named(self, path)->answer = body;
}

void scripted_refuse(scripted_cluster *self, const char *which, ksettle_code code)
{
    rule_named(self, which)->refusal = code;
    scripted_skip(self, which);
}

void scripted_pause(scripted_cluster *self, const char *which, bool paused)
{
    rule_named(self, which)->paused = paused;
}

void scripted_set_fresh(scripted_cluster *self, const char *which, bool fresh)
{
    EACH_WATCH (each, self, which)
        each->cut = !fresh;
}

void scripted_skip(scripted_cluster *self, const char *which)
{
    EACH_WATCH (each, self, which)
        each->listing = true;
}

void scripted_set_confirmations(scripted_cluster *self, scripted_confirmations how)
{
    self->confirmations = how;
}

bool scripted_confirming(const scripted_cluster *self)
{
    EACH_WATCH (each, self, NULL)
        if (each->confirming && each->synced)
            return true;
    return false;
}

void scripted_release_confirmations(scripted_cluster *self)
{
    EACH_WATCH (each, self, NULL)
        if (each->confirming)
            enqueue(each, (queued){KSETTLE__INPUT_CONFIRMED});
}

const char *scripted_watches(const scripted_cluster *self, const char *which)
{
    const char *text = "";
    EACH_WATCH (each, self, which) {
        text = textf("%s%s%s/%s", text, *text ? " " : "", each->resource->plural, each->ns);
        if (*each->labels || *each->fields)
            text = textf("%s[%s%s]", text, each->labels, each->fields);
    }
    return text;
}

ksettle_detail scripted_detail(const scripted_cluster *self, const char *which)
{
    EACH_WATCH (each, self, which)
        return each->opts.detail;
    return KSETTLE_DETAIL_DEFAULT;
}

const char *scripted_cached(const scripted_cluster *self, const char *which)
{
    const char *text = "";
    EACH_WATCH (each, self, which)
        for (size_t i = 0; i < each->cache.count; i++)
            text = textf("%s %s/%s", text, ksettle_object_kind(each->cache.items[i]),
                         ksettle_object_name(each->cache.items[i]));
    return text;
}

size_t scripted_reads(const scripted_cluster *self, const char *plural)
{
    return rules_for(self, plural, "").reads;
}
