/*
 * Watches what lies beneath the items that need a report, and makes those reports.
 *
 * A tracked item holds the pod watches that it needs. It rests until it or one of its pods changes,
 * or time alone will change its report, and is then due. Those that are due are examined together a
 * moment later. Where watches run short, items that only want causes queue and take turns.
 */
#include "base/text.h"
#include "gate/engine/pod_watches.h"
#include "gate/pods/events.h"
#include "gate/pods/examine.h"
#include "gate/pods/logs.h"
#include "rules/judge.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    REST_MS = 50,
    RECHECK_STEP_MS = 100,    /* the pods whose time comes within this share one look */
    HALT_MS = 3000,           /* a rollout that has stood still for this long is told in detail */
    GOES_WELL_MS = 20 * 1000, /* one that still moves after this may have left some pod behind */
    TURN_MS = 3000,
    MAX_JOINT = 32,      /* items whose selectors may be joined */
    FEW_ITEMS = 8,       /* more would not all get a watch of their own */
    WORK_A_TURN = 400,   /* items and their pods, which take about 2 ms */
    WATCHES_A_TURN = 16, /* that are opened */
    IMAGE_SIZE = 600,
};

typedef struct ksettle__tracked_item {
    ksettle__ring link;
    ksettle_item *item;
    ksettle__pod_watch *watches[KSETTLE__EVIDENCE_TYPES];
    char *selector;             /* the item's; NULL until it is needed */
    char *joint;                /* NULL, or the selector that it is watched by with others */
    ksettle__pod_uptime uptime; /* if the item is a pod */
    struct ksettle__kubelet_check *kubelet;
    const void *version; /* of the item's object, only to compare */
    uint64_t changed_ms; /* when that came */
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

static bool relies_on_any_service(const tracked *self)
{
    return self->item->subject.kind->role >= KSETTLE__WEBHOOKS;
}

/* Those that may rely on any Service rest in front, where a change of endpoints soon finds them. */
static void move(ksettle__tracker *tracker, tracked *self, ksettle__ring *ring)
{
    const bool in_front = ring == &tracker->resting && relies_on_any_service(self);
    ksettle__ring_remove(&self->link);
    ksettle__ring_append(in_front ? ring->next : ring, &self->link);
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

static void release(tracked *self, ksettle__evidence_type type)
{
    if (self->watches[type])
        ksettle__pod_watch_release(self->watches[type]);
    self->watches[type] = NULL;
}

/* Gives up the item's watches. Returns whether that left one with no user. */
static bool release_watches(tracked *self)
{
    bool made_room = false;
    for (ksettle__evidence_type type = 0; type < KSETTLE__EVIDENCE_TYPES; type++) {
        made_room |= self->watches[type] && self->watches[type]->watch.users == 1;
        release(self, type);
    }
    free(self->selector);
    free(self->joint);
    self->selector = self->joint = NULL;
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
        item->tracked->item = item;
        ksettle__ring_init(&item->tracked->link);
        tracker->count++;
    }
    if (item == tracker->current)
        return;
    if (item->tracked->version != item->subject.object)
        item->tracked->changed_ms = context->engine->now_ms;
    item->tracked->version = item->subject.object;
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

static void affect_named(const ksettle__pod_watch *watch, const char *ns, const char *name)
{
    const ksettle_item *item;
    for (size_t cursor = 0; (item = ksettle__items_named(watch->watch.context, ns, name, &cursor));)
        affect(watch, item->tracked);
}

/* The users of a watch that no name leads to. */
typedef enum users {
    ALL_USERS,
    SELECTING,  /* those whose selectors match the object */
    ON_SERVICE, /* webhooks and APIServices, which may rely on any */
    FAILED_IN,  /* the failed pods of a ReplicaSet */
} users;

static void affect_users(const ksettle__pod_watch *watch, users which, const ksettle_object *object)
{
    ksettle__context *context = watch->watch.context;
    context->tracker.urgent |=
        watch->need.decides && context->engine->ready_since_ms != KSETTLE__NO_TIME;
    KSETTLE__RING_EACH (link, &context->tracker.resting) {
        tracked *self = tracked_of(link);
        if (which == ON_SERVICE && !relies_on_any_service(self))
            return;
        if (self->watches[watch->need.filter.type] != watch ||
            (which == FAILED_IN && !ksettle__is_controlled_by(self->item->subject.object, object)))
            continue;
        if (which != SELECTING || ksettle__selects(self->selector, object))
            affect(watch, self);
    }
}

/* Makes due the items that one version of an object bears on. The index shows the change already.
 */
static void affect_by(const ksettle__pod_watch *watch, const ksettle_object *object)
{
    const ksettle__evidence_type type = watch->need.filter.type;
    const ksettle__lookup lookup = ksettle__pod_watches_lookup(watch->watch.context);
    const char *ns = ksettle_object_namespace(object);
    const char *service = ksettle_object_label(object, KSETTLE__SERVICE_LABEL);
    if (type == KSETTLE__ENDPOINT_SLICES) {
        affect_named(watch, ns, ksettle__text_or(service, ""));
        affect_users(watch, ON_SERVICE, object);
        return;
    }
    if (type == KSETTLE__EVENTS) {
        const ksettle__event_view event = ksettle__view_event(object);
        affect_named(watch, ns, event.subject);
        if (event.is_about_claim && event.is_warning)
            affect_users(watch, ALL_USERS, NULL); /* any of their pods may wait for it */
        if (!(object = lookup.find(KSETTLE__PODS, ns, event.subject, lookup.arg)))
            return;
    }

    ksettle__owners owners;
    ksettle__owners_of(object, &lookup, &owners);
    for (size_t i = 0; i < owners.count; i++)
        affect_named(watch, ns, owners.links[i].name);
    /* An orphan may be left from any workload, as may the pods of a ReplicaSet that is gone. */
    const bool is_gone_set =
        type == KSETTLE__REPLICA_SETS &&
        !ksettle__pod_index_entry(&watch->index, ns, ksettle_object_name(object));
    if (watch->need.decides && (owners.is_orphan || is_gone_set))
        affect_users(watch, SELECTING, object);
}

/* With neither version, any object of the watch may have changed. */
static void on_pod_change(const ksettle__pod_watch *watch, const ksettle_object *before,
                          const ksettle_object *after)
{
    const ksettle__evidence_type type = watch->need.filter.type;
    const ksettle_object *object = after ? after : before;
    if (!object) /* nothing is gained by a rest before a first report */
        watch->watch.context->tracker.rest_until_ms = 0;
    if (!object || type == KSETTLE__PENDING_PODS) { /* no owner leads to a pod's claims */
        affect_users(watch, ALL_USERS, NULL);
        return;
    }
    /* Both versions, as it may have changed hands. */
    if (before)
        affect_by(watch, before);
    if (after)
        affect_by(watch, after);
    if (type >= KSETTLE__FIRST_CONTROLLER && watch->need.detail == KSETTLE_DETAIL_STATUS &&
        !ksettle__same_history(before, after))
        affect_users(watch, type == KSETTLE__JOBS ? ALL_USERS : FAILED_IN, object);
}

/*
 * The server has no cache of events, and reads all of a namespace's from etcd for any list. So a
 * rollout that is moving does without them, until there is something for them to explain or doubt,
 * or the deadline leaves just the time to read them.
 */
static bool goes_well(const ksettle_item *item)
{
    const ksettle__pod_report *report = item->subject.report;
    const ksettle__engine *engine = ksettle__engine_of(item);
    return ksettle__workload_has_replicas(item->subject.kind->workload) &&
           item->state == KSETTLE_STATE_PROGRESSING &&
           engine->now_ms < item->unsettled_since_ms + GOES_WELL_MS &&
           engine->now_ms + KSETTLE__EVENTS_MS < engine->deadline_ms &&
           (!report || (!report->causes.count && !report->has_liveness_probe));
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
        .is_first_look = !subject->report,
        .watch_for_liveness = subject->report && subject->report->watch_for_liveness,
        .settings = settings,
        .rule = {.min_ms = settings->min_uptime_ms, .now_ms = now_ms},
        .pods_needed = ksettle__subject_pods_needed(subject),
        .must_see_pods = settings->mode == KSETTLE_GATE_WATCH && item->unsettled_since_ms,
        .sampled_pod = ksettle__kubelet_check_pod(self->kubelet),
        .own_uptime = &self->uptime,
        .started_ms = engine->started_ms,
        .listed_ms = engine->started_ms};
    evidence.goes_well = evidence.moving && goes_well(item);
    /* A condition rests on the pods that are available, however many more there are to come. */
    if (settings->until_condition && !settings->until_ready && !evidence.pods_needed &&
        ksettle__workload_has_replicas(kind->workload))
        evidence.pods_needed = KSETTLE__MAX(ksettle_object_counts(subject->object)->available, 1);
    for (size_t i = 0; i < KSETTLE__EVIDENCE_TYPES; i++)
        if (self->watches[i])
            ksettle__pod_watch_give(self->watches[i], &evidence);
    return evidence;
}

/* What only explained its trouble must not hold an item that has rolled out. True if any went. */
static bool release_unneeded(tracked *self, const ksettle__need *needs, size_t count)
{
    uint32_t needed = 0;
    bool any = false;
    for (size_t i = 0; i < count; i++)
        needed |= UINT32_C(1) << needs[i].filter.type;
    for (ksettle__evidence_type type = KSETTLE__FIRST_CONTROLLER; type < KSETTLE__EVIDENCE_TYPES;
         type++) {
        if (self->watches[type] && !(needed >> type & 1) &&
            ksettle__item_is_rolled_out(self->item)) {
            release(self, type);
            any = true;
        }
    }
    return any;
}

static bool has_selector(const tracked *self)
{
    const ksettle__gate_kind *kind = self->item->subject.kind;
    return kind->workload && kind->workload != KSETTLE__POD && kind->detail >= KSETTLE_DETAIL_WHOLE;
}

/*
 * The server goes through all the pods of a namespace for each list, whatever its selector. So the
 * workloads that come due together share one. False without memory.
 */
static bool read_selectors(tracked *self)
{
    const ksettle__tracker *tracker = &ksettle__context_of(self->item)->tracker;
    if (!has_selector(self))
        return ksettle__text_copy(&self->selector, "");
    tracked *peers[MAX_JOINT] = {self};
    const char *selectors[MAX_JOINT];
    size_t count = 1;
    KSETTLE__RING_EACH (link, &tracker->due) {
        tracked *other = tracked_of(link);
        if (tracker->count > MAX_JOINT)
            break;
        if (!other->selector && has_selector(other) &&
            strcmp(ksettle_item_namespace(other->item), ksettle_item_namespace(self->item)) == 0)
            peers[count++] = other;
    }
    for (size_t i = 0; i < count; i++)
        if (!(selectors[i] = peers[i]->selector =
                  ksettle__workload_selector(peers[i]->item->subject.object)))
            return false;
    if (count > 1)
        self->joint = ksettle__join_selectors(selectors, count);
    for (size_t i = 1; i < count; i++)
        if (!ksettle__text_copy(&peers[i]->joint, self->joint))
            return false;
    return true;
}

static void hand_over(ksettle_item *item, ksettle__pod_report *report)
{
    ksettle__context *context = ksettle__context_of(item);
    if (!report) {
        context->engine->out_of_memory = true;
        return;
    }
    context->tracker.current = item;
    context->tracker.take(item, report);
    context->tracker.current = NULL;
}

static void enqueue(tracked *self)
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
    hand_over(item, report);
}

/*
 * Acquires the watches that the item needs by now, and gives what they show. False if it must wait
 * for its turn, or if the gate has ended.
 */
static bool attach(tracked *self, ksettle__evidence *evidence)
{
    ksettle__context *context = ksettle__context_of(self->item);
    const ksettle_item *item = self->item;
    if (!self->selector && !read_selectors(self)) {
        context->engine->out_of_memory = self->spent = true;
        return false;
    }
    for (ksettle__evidence_type type = 0; type < KSETTLE__EVIDENCE_TYPES; type++)
        if (self->watches[type] && self->watches[type]->too_wide)
            release(self, type);

    /* A watch that has answered for another item already may show that this one needs more. */
    for (;;) {
        *evidence = evidence_of(self);
        ksettle__need needs[KSETTLE__EVIDENCE_TYPES];
        const size_t count = ksettle__list_needs(evidence, needs);
        size_t unmet = 0;
        for (size_t i = 0; i < count; i++) {
            const ksettle__pod_watch *watch = self->watches[needs[i].filter.type];
            if (*needs[i].label_selector && self->joint)
                needs[i].label_selector = self->joint;
            if (watch && ksettle__need_covers(&watch->need, &needs[i]))
                continue;
            /* It may have another, as when a webhook is pointed at another namespace. */
            release(self, needs[i].filter.type);
            if (context->tracker.count > FEW_ITEMS && !self->joint)
                needs[i].label_selector = "";
            needs[unmet++] = needs[i];
        }
        if (!unmet && !release_unneeded(self, needs, count))
            return true;
        if (!report_decides(item) && !ksettle__pod_watches_have_room(context, needs, unmet)) {
            enqueue(self);
            return false;
        }
        for (size_t i = 0; i < unmet; i++) {
            ksettle__pod_watch *watch = ksettle__pod_watch_acquire(context, &needs[i]);
            self->spent = !watch;
            if (!watch)
                return false;
            assert(ksettle__need_covers(&watch->need, &needs[i]));
            self->watches[needs[i].filter.type] = watch;
        }
    }
}

void ksettle__tracker_recheck(ksettle__context *context)
{
    context->tracker.rest_until_ms = 0;
    KSETTLE__RING_EACH (link, &context->tracker.resting) {
        const ksettle__pod_report *report = tracked_of(link)->item->subject.report;
        if (!report || report->recheck_ms != KSETTLE__NO_TIME)
            make_due(&context->tracker, tracked_of(link));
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

static void follow_log(ksettle__log_source *source, void *arg)
{
    const ksettle_item *item = arg;
    source->kind = item->subject.kind;
    ksettle__logs_follow(ksettle__context_of(item), source);
}

/* Makes the report of an item that is due, if that can be done yet. Returns the pods looked at. */
static size_t visit(tracked *self)
{
    ksettle_item *item = self->item;
    ksettle__context *context = ksettle__context_of(item);
    ksettle__tracker *tracker = &context->tracker;
    const ksettle__gate_settings *settings = &context->engine->settings;
    assert(self->due && item->tracked == self);
    move(tracker, self, &tracker->resting);
    ksettle__evidence evidence;
    if (!attach(self, &evidence) || !ksettle__needs_met(&evidence))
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
        /* The watch of its pods may be a little behind its own. */
        item->pods_may_differ = report->watch_for_liveness || evidence.moving;
        const bool has_stages = ksettle__item_is_unfinished(item) && !evidence.checks_history &&
                                ksettle__subject_may_have_pods(&item->subject);
        if (evidence.moving && (has_stages || settings->mode == KSETTLE_GATE_WATCH))
            report->recheck_ms = KSETTLE__MIN(report->recheck_ms, self->changed_ms + HALT_MS);
        if (evidence.goes_well && settings->timeout_ms)
            report->recheck_ms =
                KSETTLE__MIN(report->recheck_ms, context->engine->deadline_ms - KSETTLE__EVENTS_MS);
        if (report->recheck_ms != KSETTLE__NO_TIME)
            report->recheck_ms += RECHECK_STEP_MS - report->recheck_ms % RECHECK_STEP_MS;
        const char *const notices[] = {ksettle__choose_logs(&evidence, follow_log, item),
                                       ksettle__needs_notice(&evidence)};
        for (size_t i = 0; i < KSETTLE__COUNT(notices); i++)
            if (notices[i])
                ksettle__notice(context->engine, "%s", notices[i]);
    }
    hand_over(item, report);

    /* The report may have let the item go, or shown that it needs more. */
    if (!item->tracked)
        return effort.pods;
    const bool went_well = evidence.goes_well;
    evidence = evidence_of(self);
    if (!ksettle__needs_met(&evidence) || (went_well && !evidence.goes_well)) {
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

void ksettle__tracker_work(ksettle__context *context)
{
    ksettle__tracker *tracker = &context->tracker;
    const uint64_t now_ms = context->engine->now_ms;
    if (!is_working(context))
        return;
    ksettle__pod_watches_keep_up(context);
    if (now_ms >= tracker->next_turn_ms)
        take_turns(tracker, now_ms);
    /* Until a list is all in, the filters of new watches would drop the pods of the rest. */
    const bool rests = (now_ms < tracker->rest_until_ms || context->is_behind) && !tracker->urgent;
    tracker->urgent = false;
    if (rests || ksettle__ring_empty(&tracker->due))
        return;
    size_t work = 0;
    const size_t most_watches = context->pod_watches.all.count + WATCHES_A_TURN;
    while (is_working(context) && !ksettle__ring_empty(&tracker->due) && work < WORK_A_TURN &&
           context->pod_watches.all.count < most_watches)
        work += 1 + visit(tracked_of(tracker->due.next));
    /* Changes to pods come in bursts. */
    if (ksettle__ring_empty(&tracker->due) && context->engine->settings.mode != KSETTLE_GATE_ONCE)
        tracker->rest_until_ms = now_ms + REST_MS;
}

uint64_t ksettle__tracker_wake_ms(const ksettle__context *context)
{
    const ksettle__tracker *tracker = &context->tracker;
    if (!is_working(context))
        return KSETTLE__NO_TIME;
    uint64_t wake_ms = tracker->next_turn_ms;
    if (!ksettle__ring_empty(&tracker->due))
        wake_ms = KSETTLE__MIN(wake_ms, tracker->rest_until_ms);
    return KSETTLE__MIN(wake_ms, context->pod_watches.due_ms);
}

void ksettle__tracker_init(ksettle__context *context, ksettle__report_fn take)
{
    ksettle__tracker *tracker = &context->tracker;
    ksettle__ring_init(&tracker->due);
    ksettle__ring_init(&tracker->queued);
    ksettle__ring_init(&tracker->resting);
    tracker->next_turn_ms = KSETTLE__NO_TIME;
    tracker->take = take;
    context->pod_watches.due_ms = KSETTLE__NO_TIME;
    context->pod_watches.on_change = on_pod_change;
}

void ksettle__tracker_stop(ksettle__engine *engine)
{
    EACH_ITEM (item, engine) {
        if (item->tracked) {
            ksettle__kubelet_check_free(item->tracked->kubelet);
            item->tracked->kubelet = NULL;
        }
    }
}
