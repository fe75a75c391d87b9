/*
 * A gate judges a set of objects together, and says why those that are not ready are not.
 *
 *     ksettle_gate_start(client, KSETTLE_OPTS(ksettle_gate_opts,
 *         .targets = KSETTLE_LIST("deploy/web"), .on_done = on_done), NULL, &error);
 *
 * It is open when every target is found, every cache is fresh, and every item is ready at the same
 * moment. It needs permission to list and watch its targets; a Role limited by resourceNames will
 * do for named ones. Pods, ReplicaSets, events and logs add causes and the check on uptime, and the
 * gate says once what it cannot tell without them. Only "drained" and "serving" must have more.
 */
#ifndef KSETTLE_GATE_H
#define KSETTLE_GATE_H

#include <ksettle/informer.h>
#include <ksettle/object.h>
#include <ksettle/rules.h>

KSETTLE_BEGIN_DECLS

typedef struct ksettle_gate ksettle_gate;
typedef struct ksettle_event ksettle_event;

/* One object that a gate judges, or the name of one that does not exist. */
typedef struct ksettle_item ksettle_item;

typedef enum ksettle_gate_mode {
    /*
     * Ends when the gate opens, an item fails, or the deadline passes. Each item is pinned to the
     * UID and the pod template first seen for it, and losing either ends the wait. A selected
     * object that has a controller, such as a pod of a Deployment, may come and go. A Job that is
     * removed after it has finished is judged by its last state. A selected pod that has failed and
     * been replaced, or a CronJob's run that has had a later one, counts as ready in any mode.
     */
    KSETTLE_GATE_WAIT,

    /* Ends once everything has been listed, and pods and causes have been looked for. */
    KSETTLE_GATE_ONCE,

    /* Opens and closes, follows new releases, and retries every error. Ends only without memory. */
    KSETTLE_GATE_WATCH,
} ksettle_gate_mode;

typedef enum ksettle_outcome {
    KSETTLE_OUTCOME_PENDING, /* the gate has not ended, or judged once and found it unfinished */
    KSETTLE_OUTCOME_READY,
    KSETTLE_OUTCOME_FAILED,
    KSETTLE_OUTCOME_TIMEOUT,
    KSETTLE_OUTCOME_SUPERSEDED, /* by a rollback or a newer rollout */
    KSETTLE_OUTCOME_DELETED,

    /*
     * At once for a refused certificate, credential, permission or request (at the third in a row,
     * if it had worked before), or without memory. For a cluster that cannot be reached: at the
     * deadline, or at once in KSETTLE_GATE_ONCE.
     */
    KSETTLE_OUTCOME_ERROR,
} ksettle_outcome;

/* "pending", "ready" and so on. */
KSETTLE_API const char *ksettle_outcome_name(ksettle_outcome outcome);

/* What becomes of an item that is paused. */
typedef enum ksettle_on_paused {
    KSETTLE_PAUSED_WAIT,
    KSETTLE_PAUSED_PASS,
    KSETTLE_PAUSED_FAIL,
} ksettle_on_paused;

/* One of several clusters. Its client must be on the gate's loop; closing it closes the gate. */
typedef struct ksettle_gate_context {
    size_t size;
    const char *name;
    ksettle_client *client;
} ksettle_gate_context;

typedef struct ksettle_gate_opts {
    size_t size;

    ksettle_gate_mode mode;

    /* Which objects. */

    /*
     * kubectl's arguments, a word each. Either each is KIND/NAME; or the first is KIND[,KIND...]
     * and the rest are names. With no names, every object of those kinds that the selectors match;
     * "all" then stands for the kinds of that category.
     */
    const char *const *targets;

    /*
     * More named targets: an array of objects, as ksettle_manifest_each() reads them. An object
     * that is named twice is one item. Where one has a UID and a generation, as the output of
     * `kubectl apply -o yaml` has, no older generation of that UID is judged. A version that is not
     * served gives way to one that is.
     */
    const json_t *manifests;

    /*
     * More targets: the objects of the newest revision of each of these Helm releases in `ns`, less
     * its hooks. One that is absent or pending is waited for, and one that has failed fails the
     * gate. A wait is superseded by a later revision, unless it follows. This takes permission to
     * list and watch the Secrets or ConfigMaps that Helm keeps; nothing of their values is kept.
     */
    const char *const *helm_releases;

    /*
     * For targets that name none; default: the client's. Kinds may take KSETTLE_ALL_NAMESPACES. It
     * is refused if the manifests put all their objects elsewhere.
     */
    const char *ns;

    /* With kinds; or with manifests alone, whose own labels count. At least one must match. */
    const char *label_selector;
    const char *field_selector; /* only with kinds */

    uint32_t min_objects; /* that the selectors must match, in all; default 1 */

    /*
     * What a Flux Kustomization or HelmRelease, or an Argo CD Application or ApplicationSet, has
     * applied is a target too, to any depth, for as long as the parent lists it; so are Flux's
     * sources. Children are never pinned. Those in another cluster are only named in a notice, and
     * are an error unless their parent waits for their health.
     */
    bool children;

    bool no_children; /* see `commit` */

    /*
     * Objects to leave out, each KIND, KIND/NAME or KIND/NAMESPACE/NAME. So is one whose manifest
     * or live object has the annotation ksettle/ignore: "true", unless `targets` names it. Notices
     * tell of them, and a gate that is left with nothing never opens.
     */
    const char *const *exclude;

    /*
     * With a count, only the objects of one shard (see ksettle_shard_of). It may have none. In
     * KSETTLE_GATE_WATCH, a named target of another shard keeps the gate closed.
     */
    uint32_t shard;
    uint32_t shard_count;

    /*
     * The same targets in each of these clusters, and not in that of the gate's own client. The
     * list ends in NULL. Each must match enough and have the release, and all must be ready at one
     * moment.
     */
    const ksettle_gate_context *const *contexts;

    /* Which release. */

    /*
     * The release to wait for. An item that it concerns is neither judged nor pinned before its
     * spec is that release. One that it does not concern must be ready too; but it is never pinned,
     * and cannot fail a wait before the whole release has arrived. A selected object that its
     * controller keeps as a record (a ReplicaSet scaled to 0, a Job or pod that has succeeded) need
     * not have the release.
     *
     * An image concerns the items that have a container from its repository, and some item must
     * have it. "web:2" stands for any registry's and path's "web:2"; with no tag or digest, any
     * will do. Of several images from one repository, an item needs one.
     *
     * A revision that is a number concerns Deployments and DaemonSets, as in `kubectl rollout
     * history`; a later one is superseded, unless the gate follows. "0" is no revision. Any other
     * concerns StatefulSets, as their status.updateRevision. It must concern some target's kind.
     *
     * An annotation, KEY=VALUE, is looked for on the object and on its pod template. It concerns
     * every item that has a pod template or has that key, and some item must have it.
     */
    const char *const *images;
    const char *revision;
    const char *const *annotations;

    /*
     * Likewise, 7 or more digits of the commit that each Flux or Argo CD target must have applied,
     * as must each child that follows the same branch. It implies `children`, unless `no_children`
     * is set or the gate has a shard. A later commit supersedes a wait only if it changes a spec.
     */
    const char *commit;

    /*
     * A checkout in which to run `git`, to learn whether an applied commit descends from `commit`.
     * Without it, a commit that a controller skipped may never be met.
     */
    const char *git;

    /*
     * An item is not judged before it has the values that its manifest or its Helm release gives,
     * outside of metadata and status. What a webhook, an autoscaler or `kubectl set image` changed
     * after the apply is excused, and a Secret is not compared. With `names_only` nothing is. With
     * `match_images` it must have each image of its manifest, as `images` compares them, whoever
     * changed it.
     */
    bool names_only;
    bool match_images;

    bool follow; /* a wait pins nothing, and outlasts a deletion */

    /* What counts as ready, and as failed. */

    /*
     * What makes an item ready; all must hold. Each is "ready" (the default), "updated", "drained"
     * (ready, and no old or terminating pod is left), "serving" (ready, and each Service that has a
     * selector or stands behind a webhook or an APIService has a ready endpoint), "available"
     * (`min_available` pods, old or new, and by default one; nothing is pinned), "create", "delete"
     * (which stands alone, and holds for a selector that matches nothing) or an expression of
     * rules.h. An item whose own verdict is failed fails whenever it does not meet these, unless an
     * expression waits for the value or the condition Failed. As for kubectl, a named object that
     * is made anew has been deleted, unless the gate follows. A wait for deletion ends with
     * KSETTLE_ENOKIND if a kind has never been served, unless a manifest names it and it could be a
     * custom resource.
     */
    const char *const *until;
    const char *const *fail_on; /* expressions; an item that meets any of them has failed */
    ksettle_rules *rules;       /* the gate keeps a reference; default: the shipped rules */

    /*
     * Such as "95%" (rounded up) or "3": a Deployment, StatefulSet, DaemonSet or ReplicaSet is
     * ready once that many pods, and at least one, are surely both updated and available. One that
     * wants 0 replicas is then never ready.
     */
    const char *min_available;

    /*
     * Before an item is "ready" or "available", each container of its new pods that has no
     * readiness or startup probe, or that was restarted, must have run this long. A restarted one
     * must also outlast its previous run, up to a minute, and a failing liveness probe holds any
     * container. A wait also asks the node. Where pods are not read, a workload with no probes must
     * itself be ready for this long. Default: 10 s, also for the condition Available or Ready; but
     * KSETTLE_GATE_ONCE believes a young container that gives no cause for doubt. One that is
     * given holds for any goal, or is refused. KSETTLE_NEVER turns it off.
     */
    uint32_t min_uptime_ms;

    /*
     * Everything must stay ready and fresh for this long. A wait then has the server confirm that
     * its watches missed nothing, as it does whenever it has several. It must be less than a wait's
     * time-out. Not for KSETTLE_GATE_ONCE.
     */
    uint32_t stable_for_ms;

    ksettle_on_paused on_paused;

    /*
     * In a wait, an item fails if it is degraded this long after the first sign of trouble. The
     * count starts anew when the spec changes, or more pods are updated or available than before.
     * What only a new release can mend, such as an invalid image name, fails within seconds.
     * Default 2 min; may be KSETTLE_NEVER. It is off if `until` waits for Failed.
     */
    uint32_t fail_after_ms;

    /*
     * By default ProgressDeadlineExceeded fails a Deployment at once if it appears while the gate
     * watches, or names the current ReplicaSet. Otherwise it may be left from an earlier rollout,
     * and is doubted for 30 s. KSETTLE_GATE_ONCE believes it unless it names another ReplicaSet.
     * With this flag it fails nothing.
     */
    bool ignore_progress_deadline;

    /*
     * Default: none. Not for KSETTLE_GATE_WATCH. What has rolled out by then gets up to 60 s more
     * to prove that it stays up. Causes and logs may take 4 s more.
     */
    uint32_t timeout_ms;

    /* What is told. */

    bool no_causes; /* never read pods, events or logs for causes */

    /*
     * A wait streams the logs of the new pods, as KSETTLE_EVENT_LOG: 16 containers at once, 1 MiB
     * of each, 16 MiB in all and 2,000 bytes of a line. A notice says what is left out.
     */
    bool logs;

    /* Either may be NULL. No event follows on_done. */
    void (*on_event)(ksettle_gate *gate, const ksettle_event *event, void *arg);
    void (*on_done)(ksettle_gate *gate, ksettle_outcome outcome, void *arg);
    void *arg;
} ksettle_gate_opts;

/*
 * Fails with KSETTLE_EINVAL for a bad target, selector or option. A target or kind that does not
 * exist yet is waited for. `gate` may be NULL. A gate stops its watches when it ends, and can be
 * read until it or its client is closed.
 */
KSETTLE_API int ksettle_gate_start(ksettle_client *client, const ksettle_gate_opts *opts,
                                   ksettle_gate **gate, ksettle_error **error);

/*
 * Judges the objects in `manifests` as they stand, as KSETTLE_GATE_ONCE would, with no cluster. The
 * gate has ended when this returns, and makes no callback. Read it, then close it: `gate` must not
 * be NULL.
 */
KSETTLE_API int ksettle_gate_judge(const ksettle_gate_opts *opts, ksettle_gate **gate,
                                   ksettle_error **error);

/* Accepts NULL. Items get no last event, here or when the client closes. */
KSETTLE_API void ksettle_gate_close(ksettle_gate *gate);

/* Whether every cache is following the server now. None does while its kind is not served. */
KSETTLE_API bool ksettle_gate_fresh(const ksettle_gate *gate);

/*
 * Whether the gate is open. `why`, which may be NULL, receives a sentence either way.
 *
 * A `target` other than NULL narrows the question to the items that it names, as in `exclude`, and
 * takes a walk over all items. There must be at least one.
 */
KSETTLE_API bool ksettle_gate_is_open(const ksettle_gate *gate, const char *target, char *why,
                                      size_t why_size);

/* How the gate ended, and one line that says why ("" until it has), which lives as the gate does.
 */
KSETTLE_API ksettle_outcome ksettle_gate_outcome(const ksettle_gate *gate);
KSETTLE_API const char *ksettle_gate_message(const ksettle_gate *gate);

/*
 * The cause of KSETTLE_OUTCOME_ERROR. Before the end: why the gate is not fresh, if that is known,
 * borrowed until control returns to the loop. Otherwise NULL.
 */
KSETTLE_API const ksettle_error *ksettle_gate_error(const ksettle_gate *gate);

/* After a 403: the entry to add to the rules of a Role, as lines of YAML. Otherwise "". */
KSETTLE_API const char *ksettle_gate_missing_rule(const ksettle_gate *gate);

/*
 * {"event":"result","outcome","message","missingRule","notes","objects"}, less empty strings. A new
 * reference; NULL without memory.
 */
KSETTLE_API json_t *ksettle_gate_result_json(const ksettle_gate *gate);

/*
 * Items, with named ones in the order given and selected ones in the order found. Pass NULL for the
 * first; NULL follows the last. A named item is there from the start, as KSETTLE_STATE_UNKNOWN
 * until it has been looked for. From its first event on, an item lives as long as its gate, unless
 * KSETTLE_EVENT_DELETED ends it. Before that, keep no pointer to it: once its
 * kind is found, it may prove to be named twice, or to belong to another shard. One that is left
 * out, or that a Helm release or a parent has ceased to list, also ends with that event.
 */
KSETTLE_API ksettle_item *ksettle_gate_next(const ksettle_gate *gate, const ksettle_item *item);

KSETTLE_API size_t ksettle_gate_count(const ksettle_gate *gate);

/* Later versions may add types: ignore those that you do not know. */
typedef enum ksettle_event_type {
    KSETTLE_EVENT_ADDED,    /* an item's object was found */
    KSETTLE_EVENT_MODIFIED, /* its object, its verdict or its causes changed */
    KSETTLE_EVENT_DELETED,  /* unless ksettle_item_named(), the item ends with this callback */
    KSETTLE_EVENT_MISSING,  /* a named item was looked for, and does not exist yet */
    KSETTLE_EVENT_SYNCED,   /* once, when everything has been listed */
    KSETTLE_EVENT_STALE,    /* after that, ksettle_gate_fresh() turned false */
    KSETTLE_EVENT_FRESH,    /* and true again */

    /* These three come only in KSETTLE_GATE_WATCH. */
    KSETTLE_EVENT_OPENED, /* ksettle_gate_is_open() turned true */
    KSETTLE_EVENT_CLOSED, /* and false again */
    KSETTLE_EVENT_STABLE, /* one item has been ready for stable_for_ms */

    /*
     * Something to tell a person, once: a kind that is not served yet, a selector that matches too
     * little, what a missing permission hides, an error that is being retried, a verdict's warning.
     */
    KSETTLE_EVENT_NOTICE,

    KSETTLE_EVENT_LOG, /* a container wrote a line */
} ksettle_event_type;

KSETTLE_API ksettle_event_type ksettle_event_get_type(const ksettle_event *event);

/* NULL if the event is not about one item. */
KSETTLE_API ksettle_item *ksettle_event_item(const ksettle_event *event);

/* One line with no control characters for MISSING, STALE, NOTICE and LOG; otherwise "". */
KSETTLE_API const char *ksettle_event_message(const ksettle_event *event);

/*
 * The event's record, in which "event" is its type in lower case: the item's record for the first
 * four types. The others have that key, any "message", "pod" and "container" and, if they are about
 * an item, its "apiVersion", "kind", "namespace" and "name". A new reference; NULL without memory.
 */
KSETTLE_API json_t *ksettle_event_json(const ksettle_event *event);

/*
 * Until its kind has been found, an item has the kind as it was given, and may have no API version.
 * What these getters give is borrowed until control returns to the loop.
 */
KSETTLE_API const char *ksettle_item_context(const ksettle_item *item); /* "" without contexts */
KSETTLE_API const char *ksettle_item_api_version(const ksettle_item *item);
KSETTLE_API const char *ksettle_item_kind(const ksettle_item *item);
KSETTLE_API const char *ksettle_item_namespace(const ksettle_item *item);
KSETTLE_API const char *ksettle_item_name(const ksettle_item *item);

/* NULL while there is none. In KSETTLE_EVENT_DELETED, and for a removed Job, its last state. */
KSETTLE_API const ksettle_object *ksettle_item_object(const ksettle_item *item);

/*
 * Whether a target names the item, rather than selects it. It turns true for a selected item that a
 * wait keeps: one whose loss ends the wait, and a finished Job that was removed.
 */
KSETTLE_API bool ksettle_item_named(const ksettle_item *item);

/*
 * The gate's verdict, which takes in its options and the item's causes: ready means that the item
 * meets `until`. The state is stored; the whole verdict is worked out on each call.
 */
KSETTLE_API ksettle_state ksettle_item_state(const ksettle_item *item);
KSETTLE_API void ksettle_item_verdict(const ksettle_item *item, ksettle_verdict *verdict);

/* One kind of trouble beneath an unfinished item. */
typedef struct ksettle_cause {
    const char *reason;      /* such as "ImagePullBackOff", "OOMKilled" or "Unschedulable" */
    const char *message;     /* of the first pod that had it */
    const char *container;   /* or "" */
    const char *const *pods; /* the first few by name; none if it is not about pods */
    const char *log;         /* the container's last lines, once a wait has ended badly; or "" */
    uint32_t pod_count;
    int32_t exit_code;        /* of the container's last run, or 0 */
    bool harmful;             /* it makes the item degraded; waiting for a node does not */
    bool previous_log;        /* the log that tells of it is that of the container's previous run */
    const char *const *nodes; /* of `pods`, in their order; "" for one that has none */
} ksettle_cause;

/* Harmful ones first; NULL past the last. Borrowed until control returns to the loop. */
KSETTLE_API const ksettle_cause *ksettle_item_cause_at(const ksettle_item *item, size_t index);

/*
 * {"event":"object","context","apiVersion","kind","namespace","name","uid","resourceVersion","generation",
 * "state","reason","message","warning","checks","unmetCheck","weakerEvidence","counts","status","causes","causesNote"},
 * less the keys that do not apply. A new reference; NULL without memory.
 */
KSETTLE_API json_t *ksettle_item_json(const ksettle_item *item);

KSETTLE_END_DECLS

#endif
