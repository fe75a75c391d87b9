#include "gate/tracker.h"

#include "gate/cluster/logs.h"
#include "gate/engine/goals.h"
#include "gate/engine/items.h"
#include "gate/pods/examine.h"
#include "rules/judge.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    REST_MS = 50,
    RECHECK_STEP_MS = 100, /* each recheck walks all that rest, so they come no closer than this */
    HALT_MS = 3000,        /* a rollout that has stood still for this long is told in detail */
    TURN_MS = 3000,
    FEW_ITEMS = 8,     /* more would not all get a watch of their own */
    WORK_A_TURN = 400, /* items and their pods, which take about 2 ms */
    IMAGE_SIZE = 600,
};

typedef struct ksettle__tracked_item {
    ksettle__ring link;
    ksettle_item *item;
    ksettle__pod_watch *watches[KSETTLE__EVIDENCE_TYPES];
    char *selector;             /* the item's; NULL until it is needed */
    ksettle__pod_uptime uptime; /* if the item is a pod */
    uint64_t changed_ms;        /* when its item last did */
    uint64_t recheck_ms;
    bool due;
    bool examined; /* since it last got its watches */
    bool spent;    /* a gate that judges once has had its one look */
} tracked;

static tracked *tracked_of(ksettle__ring *link)
{
    return KSETTLE__CONTAINER(link, tracked, link);
}

static void free_tracked(tracked *self)
{
    ksettle__ring_remove(&self->link);
    self->item->tracked = NULL;
    free(self->selector);
    free(self);
}

void ksettle__tracker_init(ksettle__tracker *tracker, const ksettle__context *context,
                           ksettle__cluster *cluster)
{
    tracker->engine = context->engine;
    tracker->context = context;
    tracker->cluster = cluster;
    ksettle__ring_init(&tracker->due);
    ksettle__ring_init(&tracker->queued);
    ksettle__ring_init(&tracker->resting);
    tracker->recheck_ms = tracker->next_turn_ms = KSETTLE__NO_TIME;
}

void ksettle__tracker_free(ksettle__tracker *tracker)
{
    ksettle__ring *const rings[] = {&tracker->due, &tracker->queued, &tracker->resting};
    for (size_t i = 0; i < KSETTLE__COUNT(rings); i++)
        KSETTLE__RING_EACH (link, rings[i])
            free_tracked(tracked_of(link));
}

static void move(ksettle__tracker *tracker, tracked *self, ksettle__ring *ring)
{
    ksettle__ring_remove(&self->link);
    ksettle__ring_append(ring, &self->link);
    self->due = ring == &tracker->due;
}

static void make_due(ksettle__tracker *tracker, tracked *self)
{
    if (self && !self->due && !self->spent)
        move(tracker, self, &tracker->due);
}

static void wake_queue(ksettle__tracker *tracker)
{
    KSETTLE__RING_EACH (link, &tracker->queued)
        make_due(tracker, tracked_of(link));
}

/* Gives up the item's watches. Returns whether that left one with no user. */
static bool release_watches(tracked *self, uint64_t now_ms)
{
    bool made_room = false;
    for (size_t i = 0; i < KSETTLE__EVIDENCE_TYPES; i++) {
        if (self->watches[i]) {
            ksettle__pod_watch_release(self->watches[i], now_ms);
            made_room |= !self->watches[i]->users;
            self->watches[i] = NULL;
        }
    }
    free(self->selector);
    self->selector = NULL;
    return made_room;
}

void ksettle__tracker_drop(ksettle__tracker *tracker, ksettle_item *item, uint64_t now_ms)
{
    if (!item->tracked)
        return;
    const bool made_room = release_watches(item->tracked, now_ms);
    free_tracked(item->tracked);
    tracker->count--;
    if (made_room)
        wake_queue(tracker);
}

void ksettle__tracker_review(ksettle__tracker *tracker, ksettle_item *item, uint64_t now_ms)
{
    if (!ksettle__item_needs_report(item)) {
        ksettle__tracker_drop(tracker, item, now_ms);
        return;
    }
    if (!item->tracked) {
        if (!(item->tracked = calloc(1, sizeof *item->tracked))) {
            tracker->engine->out_of_memory = true;
            return;
        }
        *item->tracked = (tracked){.item = item, .recheck_ms = KSETTLE__NO_TIME};
        ksettle__ring_init(&item->tracked->link);
        tracker->count++;
    }
    if (item == tracker->current)
        return;
    item->tracked->changed_ms = now_ms;
    make_due(tracker, item->tracked);
    if (item->held || item->state == KSETTLE_STATE_READY) /* the end of a wait may turn on it */
        tracker->rest_until_ms = 0;
}

void ksettle__tracker_wake(ksettle__tracker *tracker, const ksettle__pod_watch *watch,
                           const ksettle_object *object)
{
    ksettle__affected affected;
    affected.name_count = 0;
    affected.others = KSETTLE__AFFECTS_ALL_USERS;
    if (object) {
        const ksettle__lookup lookup = ksettle__pod_watches_lookup(tracker->cluster);
        ksettle__find_affected(&watch->need, &watch->index, object, &lookup, &affected);
    }
    for (size_t i = 0; i < affected.name_count; i++) {
        const char *ns = ksettle_object_namespace(object);
        const ksettle_item *item;
        for (size_t cursor = 0;
             (item = ksettle__items_named(tracker->context, ns, affected.names[i], &cursor));)
            make_due(tracker, item->tracked);
    }
    if (affected.others == KSETTLE__AFFECTS_NO_OTHERS)
        return;
    KSETTLE__RING_EACH (link, &tracker->resting) {
        tracked *self = tracked_of(link);
        if (self->watches[watch->need.filter.type] == watch &&
            ksettle__affects_user(&affected, self->item->kind->role, self->selector))
            make_due(tracker, self);
    }
}

/* What the item and its watches show by now. All but `pod_image` and the server's time. */
static ksettle__evidence evidence_of(tracked *self, uint64_t now_ms)
{
    const ksettle_item *item = self->item;
    const ksettle__target_kind *kind = item->kind;
    const ksettle__engine *engine = kind->engine;
    const ksettle__gate_settings *settings = &engine->settings;
    ksettle__evidence evidence = {
        .object = item->object,
        .workload = kind->workload,
        .role = kind->role,
        .selector = self->selector,
        .namespaced = kind->namespaced,
        .is_parent = kind->is_parent,
        .in_trouble = ksettle__item_is_unfinished(item) && !item->held,
        .has_failed = item->state == KSETTLE_STATE_FAILED,
        .is_finished_job = ksettle__item_is_finished_job(item),
        /* A gate that is about to end says where the pods stand without waiting for a halt. */
        .moving = settings->mode != KSETTLE_GATE_ONCE && !engine->ended &&
                  now_ms < self->changed_ms + HALT_MS,
        .checks_history = ksettle__may_be_history(item),
        .watch_for_liveness = item->report && item->report->watch_for_liveness,
        .finds_causes = settings->finds_causes,
        .until_drained = settings->until_drained,
        .until_serving = settings->until_serving,
        .streams_logs = settings->streams_logs,
        .keeps_last_logs = settings->mode == KSETTLE_GATE_WAIT && settings->finds_causes,
        .rule = {.min_ms = settings->min_uptime_ms, .now_ms = now_ms},
        .pods_needed = ksettle__pods_needed(item),
        .old_pods_count = !settings->until_ready && settings->until_available,
        .own_uptime = &self->uptime,
        .started_ms = engine->started_ms,
        .listed_ms = engine->started_ms};
    for (size_t i = 0; i < KSETTLE__EVIDENCE_TYPES; i++)
        if (self->watches[i])
            ksettle__pod_watch_give(self->watches[i], &evidence);
    return evidence;
}

typedef enum attach_result {
    ATTACHED,
    NO_ROOM,
    ATTACH_FAILED, /* which ends the gate */
} attach_result;

/* Acquires the watches that the item needs by now. */
static attach_result attach(ksettle__tracker *tracker, tracked *self, uint64_t now_ms)
{
    const ksettle_item *item = self->item;
    const ksettle__target_kind *kind = item->kind;
    if (!self->selector) {
        if (kind->workload && kind->workload != KSETTLE__POD &&
            kind->detail == KSETTLE_DETAIL_WHOLE)
            self->selector = ksettle__workload_selector(item->object);
        else
            self->selector = strdup("");
        if (!self->selector) {
            tracker->engine->out_of_memory = true;
            return ATTACH_FAILED;
        }
    }
    for (size_t i = 0; i < KSETTLE__EVIDENCE_TYPES; i++) {
        if (self->watches[i] && self->watches[i]->too_wide) {
            ksettle__pod_watch_release(self->watches[i], now_ms);
            self->watches[i] = NULL;
        }
    }

    /* A watch that has answered for another item already may show that this one needs more. */
    for (;;) {
        const ksettle__evidence evidence = evidence_of(self, now_ms);
        ksettle__need needs[KSETTLE__EVIDENCE_TYPES];
        const size_t count = ksettle__list_needs(&evidence, needs);
        size_t unmet = 0;
        for (size_t i = 0; i < count; i++) {
            ksettle__pod_watch **watch = &self->watches[needs[i].filter.type];
            if (*watch && ksettle__need_covers(&(*watch)->need, &needs[i]))
                continue;
            if (*watch) /* as when a webhook is pointed at a Service in another namespace */
                ksettle__pod_watch_release(*watch, now_ms);
            *watch = NULL;
            if (tracker->count > FEW_ITEMS)
                needs[i].label_selector = "";
            needs[unmet++] = needs[i];
        }
        if (!unmet)
            return ATTACHED;
        if (!ksettle__item_report_decides(item) &&
            !ksettle__pod_watches_have_room(tracker->cluster, needs, unmet))
            return NO_ROOM;
        for (size_t i = 0; i < unmet; i++) {
            ksettle__pod_watch *watch =
                ksettle__pod_watch_acquire(tracker->cluster, &needs[i], now_ms);
            if (!watch)
                return ATTACH_FAILED;
            assert(ksettle__need_covers(&watch->need, &needs[i]));
            self->watches[needs[i].filter.type] = watch;
        }
    }
}

static void recheck_by(ksettle__tracker *tracker, uint64_t due_ms)
{
    if (due_ms != KSETTLE__NO_TIME)
        tracker->recheck_ms =
            KSETTLE__MIN(tracker->recheck_ms, due_ms + RECHECK_STEP_MS - due_ms % RECHECK_STEP_MS);
}

void ksettle__tracker_recheck(ksettle__tracker *tracker, uint64_t until_ms)
{
    tracker->recheck_ms = KSETTLE__NO_TIME;
    tracker->rest_until_ms = 0;
    KSETTLE__RING_EACH (link, &tracker->resting) {
        tracked *self = tracked_of(link);
        if (self->recheck_ms > until_ms)
            recheck_by(tracker, self->recheck_ms);
        else if (self->recheck_ms != KSETTLE__NO_TIME)
            make_due(tracker, self);
    }
}

/* Those that have had their look give their watches up, and go to the back of the queue. */
static void take_turns(ksettle__tracker *tracker, uint64_t now_ms)
{
    tracker->next_turn_ms = KSETTLE__NO_TIME;
    if (ksettle__ring_empty(&tracker->queued))
        return;
    wake_queue(tracker);
    KSETTLE__RING_EACH (link, &tracker->resting) {
        tracked *self = tracked_of(link);
        if (self->examined && !ksettle__item_report_decides(self->item)) {
            release_watches(self, now_ms);
            self->examined = false;
            move(tracker, self, &tracker->queued);
        }
    }
    tracker->next_turn_ms = now_ms + TURN_MS;
}

static void hand_over(ksettle__tracker *tracker, ksettle_item *item, ksettle__pod_report *report,
                      uint64_t now_ms)
{
    if (!report) {
        tracker->engine->out_of_memory = true;
        return;
    }
    tracker->current = item;
    ksettle__engine_see_report(tracker->engine, item, report, now_ms);
    tracker->current = NULL;
}

static void enqueue(ksettle__tracker *tracker, tracked *self, uint64_t now_ms)
{
    ksettle_item *item = self->item;
    release_watches(self, now_ms); /* or those in the queue could hold all the room */
    move(tracker, self, &tracker->queued);
    if (tracker->engine->settings.mode == KSETTLE_GATE_ONCE)
        return;
    if (tracker->next_turn_ms == KSETTLE__NO_TIME)
        tracker->next_turn_ms = now_ms + TURN_MS;
    ksettle__engine_notice(tracker->engine,
                           "objects are unfinished in many namespaces, and pods may not be watched "
                           "across the cluster, so their causes are followed in turns");
    if (item->report)
        return;
    ksettle__pod_report *report = ksettle__report_new(ksettle_object_generation(item->object));
    if (report)
        report->note = "it is waiting for its turn among many namespaces";
    hand_over(tracker, item, report, now_ms);
}

static void follow_log(ksettle__log_source *source, void *arg)
{
    const ksettle__tracker *tracker = arg;
    source->kind = tracker->current->kind;
    ksettle__logs_follow(tracker->cluster, source);
}

/* Makes the report of an item that is due, if that can be done yet. Returns the pods looked at. */
static size_t visit(ksettle__tracker *tracker, tracked *self, uint64_t now_ms,
                    int64_t server_unix_ms)
{
    ksettle_item *item = self->item;
    const ksettle__gate_settings *settings = &tracker->engine->settings;
    assert(self->due && item->tracked == self);
    move(tracker, self, &tracker->resting);
    self->recheck_ms = KSETTLE__NO_TIME;
    const attach_result attached = attach(tracker, self, now_ms);
    if (attached == NO_ROOM)
        enqueue(tracker, self, now_ms);
    else if (attached == ATTACH_FAILED)
        self->spent = true;
    if (attached != ATTACHED)
        return 0;

    ksettle__evidence evidence = evidence_of(self, now_ms);
    if (!ksettle__needs_met(&evidence))
        return 0;
    evidence.rule.server_unix_ms = server_unix_ms;
    char image[IMAGE_SIZE] = "";
    if (evidence.role == KSETTLE__OTHER_OWNER && evidence.rule.min_ms &&
        !ksettle__rules_pod_image(settings->rules, item->object, image, sizeof image)) {
        tracker->engine->out_of_memory = true;
        return 0;
    }
    if (*image)
        evidence.pod_image = image;
    ksettle__effort effort;
    ksettle__pod_report *report = ksettle__examine(&evidence, &effort);
    if (effort.unfinished) {
        make_due(tracker, self);
        return WORK_A_TURN;
    }

    if (report) {
        self->examined = true;
        self->recheck_ms = report->recheck_ms;
        if (evidence.moving && ksettle__item_is_unfinished(item))
            self->recheck_ms = KSETTLE__MIN(self->recheck_ms, self->changed_ms + HALT_MS);
        recheck_by(tracker, self->recheck_ms);
        tracker->current = item;
        ksettle__choose_logs(&evidence, follow_log, tracker);
        tracker->current = NULL;
        const char *notice = ksettle__needs_notice(&evidence);
        if (notice)
            ksettle__engine_notice(tracker->engine, "%s", notice);
    }
    hand_over(tracker, item, report, now_ms);

    /* The report may have let the item go, or shown that it needs more. */
    if (!item->tracked)
        return effort.pods;
    evidence = evidence_of(self, now_ms);
    if (!ksettle__needs_met(&evidence)) {
        make_due(tracker, self);
    } else if (settings->mode == KSETTLE_GATE_ONCE && !ksettle__item_report_decides(item)) {
        self->spent = true;
        if (release_watches(self, now_ms))
            wake_queue(tracker);
    }
    return effort.pods;
}

void ksettle__tracker_work(ksettle__tracker *tracker, uint64_t now_ms, int64_t server_unix_ms)
{
    if (tracker->stopped)
        return;
    if (now_ms >= tracker->recheck_ms)
        ksettle__tracker_recheck(tracker, now_ms);
    if (now_ms >= tracker->next_turn_ms)
        take_turns(tracker, now_ms);
    if (now_ms < tracker->rest_until_ms || ksettle__ring_empty(&tracker->due))
        return;
    tracker->worked_ms = now_ms;
    size_t work = 0;
    while (!tracker->stopped && !ksettle__ring_empty(&tracker->due) && work < WORK_A_TURN)
        work += 1 + visit(tracker, tracked_of(tracker->due.next), now_ms, server_unix_ms);
    /* Changes to pods come in bursts, but nothing is gained by a rest before the first report. */
    if (ksettle__ring_empty(&tracker->due) && tracker->engine->settings.mode != KSETTLE_GATE_ONCE &&
        !ksettle__cluster_get_health(tracker->cluster).pods_pending)
        tracker->rest_until_ms = now_ms + REST_MS;
}

uint64_t ksettle__tracker_wake_ms(const ksettle__tracker *tracker)
{
    if (tracker->stopped)
        return KSETTLE__NO_TIME;
    const uint64_t wake_ms = KSETTLE__MIN(tracker->recheck_ms, tracker->next_turn_ms);
    if (ksettle__ring_empty(&tracker->due))
        return wake_ms;
    return KSETTLE__MIN(wake_ms, tracker->rest_until_ms);
}

bool ksettle__tracker_pending(const ksettle__tracker *tracker)
{
    const bool once = tracker->engine->settings.mode == KSETTLE_GATE_ONCE;
    return !ksettle__ring_empty(&tracker->due) ||
           (once && !ksettle__ring_empty(&tracker->queued)) ||
           ksettle__cluster_get_health(tracker->cluster).pods_pending;
}
