/*
 * A cluster in memory, for a gate's engine. It keeps objects, and gives each watch a queue of what
 * it has yet to deliver, so that a test can make any watch lag, skip, go stale or be refused.
 * Where a call takes `which`, that is a resource's plural, PLURAL/NAMESPACE, or NULL for all.
 */
#ifndef TEST_SUPPORT_SCRIPTED_CLUSTER_H
#define TEST_SUPPORT_SCRIPTED_CLUSTER_H

#include "gate/io.h"

enum {
    SCRIPTED_EPOCH_S = 1800000000 /* the server's clock when the virtual one reads 0 */
};

typedef struct scripted_cluster scripted_cluster;
typedef void (*scripted_step_fn)(const ksettle__input *input);

/* Its namespace is "shop". Each input that it delivers goes to `step`. */
scripted_cluster *scripted_new(const char *context, scripted_step_fn step, uint64_t (*now)(void));
void scripted_free(scripted_cluster *self);
ksettle__cluster *scripted_base(scripted_cluster *self);

/* Adds a custom kind, or takes it away. Discovery finds it, as a look-up asks. */
void scripted_serve(scripted_cluster *self, const char *api_version, const char *kind,
                    const char *plural, bool namespaced);
void scripted_put_in_all(scripted_cluster *self, const char *plural);
void scripted_remove_kind(scripted_cluster *self, const char *plural);

/* The object must outlive the cluster. One with another UID is deleted first. */
void scripted_put(scripted_cluster *self, const ksettle_object *object);
void scripted_delete(scripted_cluster *self, const ksettle_object *last);

/* Its replies no longer tell the time. */
void scripted_hide_clock(scripted_cluster *self);

/* Sets the whole log of a pod's containers, which may only grow. */
void scripted_write_log(scripted_cluster *self, const char *pod, const char *text);

/* The followed logs of that pod end at once, as those of a container that has stopped do. */
void scripted_end_logs(scripted_cluster *self, const char *pod, bool ended);

/* The one commit that Git says descends from any other, and perhaps reverts it. */
void scripted_set_descendant(scripted_cluster *self, const char *hash, bool reverts);

/* What a GET of that path gives; or, for a plural, a list. */
void scripted_answer(scripted_cluster *self, const char *path, const json_t *body);

/* Watches, now and later, and requests fail with this code; 0 ends that. Also "apis" and "log". */
void scripted_refuse(scripted_cluster *self, const char *which, ksettle_code code);

/* These watches, now and later, keep what they would deliver. */
void scripted_pause(scripted_cluster *self, const char *which, bool paused);

/* These watches lose contact, or regain it once they have delivered what they missed. */
void scripted_set_fresh(scripted_cluster *self, const char *which, bool fresh);

/* These watches drop what they have yet to deliver, and list again. */
void scripted_skip(scripted_cluster *self, const char *which);

/* Once a watch has synced, its confirmations come only when they are released, or too early. */
typedef enum scripted_confirmations {
    CONFIRM_IN_ORDER,
    CONFIRM_ON_RELEASE,
    CONFIRM_AT_ONCE,
} scripted_confirmations;
void scripted_set_confirmations(scripted_cluster *self, scripted_confirmations how);
bool scripted_confirming(const scripted_cluster *self);
void scripted_release_confirmations(scripted_cluster *self);

/* Delivers one input, and returns whether there was one. With `which`, also of a paused watch. */
bool scripted_deliver(scripted_cluster *self, const char *which);

/* The open watches, as "deployments/shop[metadata.name=web] pods/shop[app=web]". */
const char *scripted_watches(const scripted_cluster *self, const char *which);
ksettle_detail scripted_detail(const scripted_cluster *self, const char *which);

/* What those watches hold, as " Pod/a Event/e". */
const char *scripted_cached(const scripted_cluster *self, const char *which);

/* How many lists and other requests it has answered for that resource. */
size_t scripted_reads(const scripted_cluster *self, const char *plural);

#endif
