/*
 * Watches what lies beneath the items that need a report, and makes those reports.
 *
 * A tracked item holds the pod watches that it needs. It rests until it or one of its pods changes,
 * or time alone will change its report, and is then due. Those that are due are examined together a
 * moment later. Where watches run short, items that only want causes queue and take turns.
 */
#include "gate/engine/pod_watches.h"
#include "gate/pods/examine.h"
#include "gate/pods/logs.h"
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
    struct ksettle__kubelet_check *kubelet;
    uint64_t changed_ms; /* when its item last did */
    uint64_t recheck_ms;
    bool due;
    bool examined; /* since it last got its watches */
    bool spent;    /* a gate that judges once has had its one look */
} tracked;

static tracked *tracked_of(ksettle__ring *link)
{
    return KSETTLE__CONTAINER(link, tracked, link);
}

/* Whether its readiness turns on the report, which then cannot be left for later. */
static bool report_decides(const ksettle_item *item)
{
    const ksettle__subject *subject = &item->subject;
    if (ksettle__check_drained.applies(subject) || ksettle__check_serving.applies(subject) ||
        ksettle__subject_may_be_replaced(subject))
        return true;
    if (subject->proven)
        return item->pods_may_differ;
    return ksettle__item_is_rolled_out(item) &&
           (ksettle__check_stays_up.applies(subject) ||
            (subject->report && subject->report->unused_claim));
}

/* Whether a report could change the item's verdict or explain it. */
static bool needs_report(const ksettle_item *item)
{
    const ksettle__subject *subject = &item->subject;
    const ksettle__gate_settings *settings = subject->kind->settings;
    const ksettle_object *object = ksettle__subject_object(subject);
    if (!object || item->unmet <= KSETTLE__CHECK_RELEASE || settings->offline)
        return false;
    /* Its Events repeat its status, and its children are items of their own. */
    if (subject->kind->is_parent)
        return false;
    if (!item->tracked && !ksettle__item_is_rolled_out(item) &&
        !ksettle__pods_are_known(subject->kind->workload, object, settings->old_pods_count))
        return false;
    if (report_decides(item))
        return true;
    return settings->finds_causes && subject->kind->namespaced &&
           (ksettle__item_is_unfinished(item) ||
            (settings->streams_logs && ksettle__subject_may_have_pods(subject)));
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
static bool release_watches(tracked *self)
{
    bool made_room = false;
    for (size_t i = 0; i < KSETTLE__EVIDENCE_TYPES; i++) {
        if (self->watches[i]) {
            ksettle__pod_watch_release(self->watches[i]);
            made_room |= !self->watches[i]->watch.users;
            self->watches[i] = NULL;
        }
    }
    free(self->selector);
    self->selector = NULL;
    return made_room;
}

void ksettle__tracker_drop(ksettle_item *item)
{
    ksettle__tracker *tracker = &ksettle__context_of(item)->tracker;
    tracked *self = item->tracked;
    if (!self)
        return;
    const bool made_room = release_watches(self);
    ksettle__kubelet_check_free(self->kubelet);
    ksettle__ring_remove(&self->link);
    free(self);
    item->tracked = NULL;
    tracker->count--;
    if (made_room)
        wake_queue(tracker);
}

void ksettle__tracker_review(ksettle_item *item)
{
    ksettle__context *context = ksettle__context_of(item);
    ksettle__tracker *tracker = &context->tracker;
    if (!needs_report(item)) {
        ksettle__tracker_drop(item);
        ksettle__report_free(item->subject.report);
        item->subject.report = NULL;
        return;
    }
    if (!item->tracked) {
        if (!(item->tracked = calloc(1, sizeof *item->tracked))) {
            context->engine->out_of_memory = true;
            return;
        }
        *item->tracked = (tracked){.item = item, .recheck_ms = KSETTLE__NO_TIME};
        ksettle__ring_init(&item->tracked->link);
        tracker->count++;
    }
    if (item == tracker->current)
        return;
    item->tracked->changed_ms = context->engine->now_ms;
    make_due(tracker, item->tracked);
    if (item->too_soon || item->state == KSETTLE_STATE_READY) /* the end of a wait may turn on it */
        tracker->rest_until_ms = 0;
}

/* An endpoint or an old pod that comes and goes leaves no trace, so a report cannot be put off. */
static void affect(const ksettle__pod_watch *watch, tracked *self)
{
    ksettle__tracker *tracker = &watch->watch.context->tracker;
    make_due(tracker, self);
    tracker->urgent |= self && watch->need.decides &&
                       (self->item->state == KSETTLE_STATE_READY || self->item->too_soon);
}

/* Makes due the items that one object of a watch bears on; with NULL, all that use the watch. */
static void on_pod_change(const ksettle__pod_watch *watch, const ksettle_object *object)
{
    ksettle__context *context = watch->watch.context;
    ksettle__tracker *tracker = &context->tracker;
    ksettle__affected affected;
    affected.name_count = 0;
    affected.others = KSETTLE__AFFECTS_ALL_USERS;
    if (object) {
        const ksettle__lookup lookup = ksettle__pod_watches_lookup(context);
        ksettle__find_affected(&watch->need, &watch->index, object, &lookup, &affected);
    }
    for (size_t i = 0; i < affected.name_count; i++) {
        const char *ns = ksettle_object_namespace(object);
        const ksettle_item *item;
        for (size_t cursor = 0;
             (item = ksettle__items_named(context, ns, affected.names[i], &cursor));)
            affect(watch, item->tracked);
    }
    if (affected.others == KSETTLE__AFFECTS_NO_OTHERS)
        return;
    tracker->urgent |= watch->need.decides && context->engine->ready_since_ms != KSETTLE__NO_TIME;
    KSETTLE__RING_EACH (link, &tracker->resting) {
        tracked *self = tracked_of(link);
        if (self->watches[watch->need.filter.type] == watch &&
            ksettle__affects_user(&affected, self->item->subject.kind->role, self->selector))
            affect(watch, self);
    }
}

/* What the item and its watches show by now. All but `pod_image` and the server's time. */
static ksettle__evidence evidence_of(tracked *self)
{
    const ksettle_item *item = self->item;
    const ksettle__subject *subject = &item->subject;
    const ksettle__gate_kind *kind = subject->kind;
    const ksettle__engine *engine = ksettle__engine_of(item);
    const uint64_t now_ms = engine->now_ms;
    const ksettle__gate_settings *settings = &engine->settings;
    ksettle__evidence evidence = {
        .object = item->subject.object,
        .workload = kind->workload,
        .role = kind->role,
        .selector = self->selector,
        .namespaced = kind->namespaced,
        .in_trouble = ksettle__item_is_unfinished(item) && !item->too_soon &&
                      (!ksettle__item_is_rolled_out(item) || ksettle__subject_report(subject)),
        .has_failed = item->state == KSETTLE_STATE_FAILED,
        .is_finished_job = ksettle__subject_is_finished_job(subject),
        /* A gate that is about to end says where the pods stand without waiting for a halt. */
        .moving = settings->mode != KSETTLE_GATE_ONCE && engine->phase == KSETTLE__RUNNING &&
                  now_ms < self->changed_ms + HALT_MS,
        .checks_history = ksettle__subject_may_be_replaced(subject),
        .watch_for_liveness = item->subject.report && item->subject.report->watch_for_liveness,
        .finds_causes = settings->finds_causes,
        .hides_output = settings->hides_output,
        .until_drained = settings->until_drained,
        .until_serving = settings->until_serving,
        .streams_logs = settings->streams_logs,
        .keeps_last_logs = settings->mode == KSETTLE_GATE_WAIT && settings->finds_causes,
        .rule = {.min_ms = settings->min_uptime_ms, .now_ms = now_ms},
        .pods_needed = ksettle__subject_pods_needed(subject),
        .old_pods_count = settings->old_pods_count,
        .min_uptime_given = settings->min_uptime_given,
        .must_see_pods = settings->mode == KSETTLE_GATE_WATCH && item->unsettled_since_ms,
        .sampled_pod = ksettle__kubelet_check_pod(self->kubelet),
        .own_uptime = &self->uptime,
        .started_ms = engine->started_ms,
        .listed_ms = engine->started_ms};
    /* A condition rests on the pods that are available, however many more there are to come. */
    if (settings->until_condition && !settings->until_ready && !evidence.pods_needed &&
        ksettle__workload_has_replicas(kind->workload))
        evidence.pods_needed = KSETTLE__MAX(ksettle_object_counts(subject->object)->available, 1);
    evidence.restarts_only =
        settings->believes_young && !settings->min_available && !settings->until_condition;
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

/* What only explained its trouble must not hold an item that has rolled out. */
static void release_unneeded(tracked *self, const ksettle__need *needs, size_t count)
{
    uint32_t needed = 0;
    for (size_t i = 0; i < count; i++)
        needed |= UINT32_C(1) << needs[i].filter.type;
    for (size_t type = KSETTLE__FIRST_CONTROLLER; type < KSETTLE__EVIDENCE_TYPES; type++) {
        if (self->watches[type] && !(needed >> type & 1) &&
            ksettle__item_is_rolled_out(self->item)) {
            ksettle__pod_watch_release(self->watches[type]);
            self->watches[type] = NULL;
        }
    }
}

/* Acquires the watches that the item needs by now. */
static attach_result attach(tracked *self)
{
    ksettle__context *context = ksettle__context_of(self->item);
    const ksettle_item *item = self->item;
    const ksettle__gate_kind *kind = item->subject.kind;
    if (!self->selector) {
        if (kind->workload && kind->workload != KSETTLE__POD &&
            kind->detail >= KSETTLE_DETAIL_WHOLE)
            self->selector = ksettle__workload_selector(item->subject.object);
        else
            self->selector = strdup("");
        if (!self->selector) {
            context->engine->out_of_memory = true;
            return ATTACH_FAILED;
        }
    }
    for (size_t i = 0; i < KSETTLE__EVIDENCE_TYPES; i++) {
        if (self->watches[i] && self->watches[i]->too_wide) {
            ksettle__pod_watch_release(self->watches[i]);
            self->watches[i] = NULL;
        }
    }

    /* A watch that has answered for another item already may show that this one needs more. */
    for (;;) {
        const ksettle__evidence evidence = evidence_of(self);
        ksettle__need needs[KSETTLE__EVIDENCE_TYPES];
        const size_t count = ksettle__list_needs(&evidence, needs);
        size_t unmet = 0;
        for (size_t i = 0; i < count; i++) {
            ksettle__pod_watch **watch = &self->watches[needs[i].filter.type];
            if (*watch && ksettle__need_covers(&(*watch)->need, &needs[i]))
                continue;
            if (*watch) /* as when a webhook is pointed at a Service in another namespace */
                ksettle__pod_watch_release(*watch);
            *watch = NULL;
            if (context->tracker.count > FEW_ITEMS)
                needs[i].label_selector = "";
            needs[unmet++] = needs[i];
        }
        if (!unmet) {
            release_unneeded(self, needs, count);
            return ATTACHED;
        }
        if (!report_decides(item) && !ksettle__pod_watches_have_room(context, needs, unmet))
            return NO_ROOM;
        for (size_t i = 0; i < unmet; i++) {
            ksettle__pod_watch *watch = ksettle__pod_watch_acquire(context, &needs[i]);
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

void ksettle__tracker_recheck(ksettle__context *context, uint64_t until_ms)
{
    ksettle__tracker *tracker = &context->tracker;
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
        if (self->examined && !report_decides(self->item)) {
            release_watches(self);
            self->examined = false;
            move(tracker, self, &tracker->queued);
        }
    }
    tracker->next_turn_ms = now_ms + TURN_MS;
}

static void hand_over(ksettle_item *item, ksettle__pod_report *report, ksettle__report_fn take)
{
    ksettle__context *context = ksettle__context_of(item);
    if (!report) {
        context->engine->out_of_memory = true;
        return;
    }
    context->tracker.current = item;
    take(item, report);
    context->tracker.current = NULL;
}

static void enqueue(tracked *self, ksettle__report_fn take)
{
    ksettle_item *item = self->item;
    ksettle__context *context = ksettle__context_of(item);
    ksettle__tracker *tracker = &context->tracker;
    release_watches(self); /* or those in the queue could hold all the room */
    move(tracker, self, &tracker->queued);
    if (context->engine->settings.mode == KSETTLE_GATE_ONCE)
        return;
    if (tracker->next_turn_ms == KSETTLE__NO_TIME)
        tracker->next_turn_ms = context->engine->now_ms + TURN_MS;
    ksettle__notice(context->engine,
                    "objects are unfinished in many namespaces, and pods may not be watched "
                    "across the cluster, so their causes are followed in turns");
    if (item->subject.report)
        return;
    ksettle__pod_report *report =
        ksettle__report_new(ksettle_object_generation(item->subject.object));
    if (report)
        report->note = "it is waiting for its turn among many namespaces";
    hand_over(item, report, take);
}

static void follow_log(ksettle__log_source *source, void *arg)
{
    const ksettle_item *item = arg;
    source->kind = item->subject.kind;
    ksettle__logs_follow(ksettle__context_of(item), source);
}

/* Makes the report of an item that is due, if that can be done yet. Returns the pods looked at. */
static size_t visit(tracked *self, ksettle__report_fn take)
{
    ksettle_item *item = self->item;
    ksettle__context *context = ksettle__context_of(item);
    ksettle__tracker *tracker = &context->tracker;
    const ksettle__gate_settings *settings = &context->engine->settings;
    assert(self->due && item->tracked == self);
    move(tracker, self, &tracker->resting);
    self->recheck_ms = KSETTLE__NO_TIME;
    const attach_result attached = attach(self);
    if (attached == NO_ROOM)
        enqueue(self, take);
    else if (attached == ATTACH_FAILED)
        self->spent = true;
    if (attached != ATTACHED)
        return 0;

    ksettle__evidence evidence = evidence_of(self);
    if (!ksettle__needs_met(&evidence))
        return 0;
    evidence.rule.server_unix_ms = context->cluster->ops->server_time_ms(context->cluster);
    char image[IMAGE_SIZE] = "";
    if (evidence.role == KSETTLE__OTHER_OWNER && evidence.rule.min_ms &&
        !ksettle__rules_pod_image(settings->rules, item->subject.object, image, sizeof image)) {
        context->engine->out_of_memory = true;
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
        if (settings->mode == KSETTLE_GATE_WAIT && settings->finds_causes &&
            ksettle__check_stays_up.applies(&item->subject))
            ksettle__ask_kubelet(context, &self->kubelet, &effort.sample, report);
        self->examined = true;
        self->recheck_ms = report->recheck_ms;
        /* The watch of its pods may be a little behind its own. */
        item->pods_may_differ = report->watch_for_liveness || evidence.moving;
        if (evidence.moving &&
            (ksettle__item_is_unfinished(item) || settings->mode == KSETTLE_GATE_WATCH))
            self->recheck_ms = KSETTLE__MIN(self->recheck_ms, self->changed_ms + HALT_MS);
        recheck_by(tracker, self->recheck_ms);
        const char *const notices[] = {ksettle__choose_logs(&evidence, follow_log, item),
                                       ksettle__needs_notice(&evidence)};
        for (size_t i = 0; i < KSETTLE__COUNT(notices); i++)
            if (notices[i])
                ksettle__notice(context->engine, "%s", notices[i]);
    }
    hand_over(item, report, take);

    /* The report may have let the item go, or shown that it needs more. */
    if (!item->tracked)
        return effort.pods;
    evidence = evidence_of(self);
    if (!ksettle__needs_met(&evidence)) {
        make_due(tracker, self);
    } else if (settings->mode == KSETTLE_GATE_ONCE && !report_decides(item)) {
        self->spent = true;
        if (release_watches(self))
            wake_queue(tracker);
    }
    return effort.pods;
}

static bool is_working(const ksettle__context *context)
{
    return context->engine->phase <= KSETTLE__GATHERING;
}

void ksettle__tracker_work(ksettle__context *context, ksettle__report_fn take)
{
    ksettle__tracker *tracker = &context->tracker;
    const uint64_t now_ms = context->engine->now_ms;
    if (!is_working(context))
        return;
    ksettle__pod_watches_keep_up(context);
    if (now_ms >= tracker->recheck_ms)
        ksettle__tracker_recheck(context, now_ms);
    if (now_ms >= tracker->next_turn_ms)
        take_turns(tracker, now_ms);
    const bool rests = now_ms < tracker->rest_until_ms && !tracker->urgent;
    tracker->urgent = false;
    if (rests || ksettle__ring_empty(&tracker->due))
        return;
    size_t work = 0;
    while (is_working(context) && !ksettle__ring_empty(&tracker->due) && work < WORK_A_TURN)
        work += 1 + visit(tracked_of(tracker->due.next), take);
    if (!ksettle__ring_empty(&tracker->due) || context->engine->settings.mode == KSETTLE_GATE_ONCE)
        return;

    /* Changes to pods come in bursts, but nothing is gained by a rest before the first report. */
    ksettle__health health = {0};
    for (size_t i = 0; i < context->pod_watches.all.count; i++)
        ksettle__pod_watch_add_health(context->pod_watches.all.items[i], &health);
    if (!health.reports_pending)
        tracker->rest_until_ms = now_ms + REST_MS;
}

uint64_t ksettle__tracker_wake_ms(const ksettle__context *context)
{
    const ksettle__tracker *tracker = &context->tracker;
    if (!is_working(context))
        return KSETTLE__NO_TIME;
    uint64_t wake_ms = KSETTLE__MIN(tracker->recheck_ms, tracker->next_turn_ms);
    if (!ksettle__ring_empty(&tracker->due))
        wake_ms = KSETTLE__MIN(wake_ms, tracker->rest_until_ms);
    return KSETTLE__MIN(wake_ms, context->pod_watches.due_ms);
}

void ksettle__tracker_init(ksettle__context *context)
{
    ksettle__tracker *tracker = &context->tracker;
    ksettle__ring_init(&tracker->due);
    ksettle__ring_init(&tracker->queued);
    ksettle__ring_init(&tracker->resting);
    tracker->recheck_ms = tracker->next_turn_ms = KSETTLE__NO_TIME;
    context->pod_watches.due_ms = KSETTLE__NO_TIME;
    context->pod_watches.on_change = on_pod_change;
}

void ksettle__tracker_stop(ksettle__context *context)
{
    ksettle__tracker *tracker = &context->tracker;
    const ksettle__ring *const rings[] = {&tracker->due, &tracker->queued, &tracker->resting};
    for (size_t i = 0; i < KSETTLE__COUNT(rings); i++) {
        KSETTLE__RING_EACH (link, rings[i]) {
            ksettle__kubelet_check_free(tracked_of(link)->kubelet);
            tracked_of(link)->kubelet = NULL;
        }
    }
}

void ksettle__tracker_free(ksettle__context *context)
{
    assert(context->tracker.count == 0);
    ksettle__pod_watches_free(context);
}
