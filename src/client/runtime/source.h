/* Carries out a mirror's attempts: builds each list and watch, and feeds the replies back. */
#ifndef KSETTLE_RUNTIME_SOURCE_H
#define KSETTLE_RUNTIME_SOURCE_H

#include "client/core/mirror.h"
#include "client/runtime/call.h"
#include "client/runtime/discovery.h"

/* Which objects are followed, and how much of them. */
typedef struct ksettle__scope {
    const ksettle_resource *resource;
    const char *ns; /* "" for all */
    const char *label_selector;
    const char *field_selector;
    ksettle__sieve sieve;
    ksettle_detail detail;
    uint32_t shard;
    uint32_t shard_count;
    bool shares_connection;
    bool keeps_version; /* if the resource goes away, no other version of it will do */
} ksettle__scope;

typedef struct ksettle__source {
    ksettle__mirror mirror;
    ksettle__scope scope;
    ksettle_client *client;
    ksettle__task *on_input; /* posted when the mirror may have a step */

    const char **strings; /* holds those of the scope */
    ksettle__decoder *decoder;
    ksettle__call call;
    ksettle__lookup lookup;
    ksettle__buffer target;
    ksettle__call read; /* a page of the confirmation */
    ksettle__buffer read_target;
    bool reading;
    uint64_t held_until_ms; /* of the last hold-up that the mirror was told of */
    size_t waiting_bytes;   /* read since the mirror last had nothing to report */
    bool paused;
    bool resource_gone;
    bool removal_suspected;
} ksettle__source;

/* Copies the scope, whose strings must not be NULL. False without memory; free it either way. */
bool ksettle__source_init(ksettle__source *source, ksettle_client *client,
                          const ksettle__scope *scope, ksettle__task *on_input);
void ksettle__source_free(ksettle__source *source);

/* The mirror's next step that is news or a wait; the others are carried out. Only from a task. */
ksettle__step ksettle__source_step(ksettle__source *source);

/* Whether the cache is fresh by the clock, however long ago the last step was. */
bool ksettle__source_is_fresh(ksettle__source *source);

/* Drops all that is under way. */
void ksettle__source_stop(ksettle__source *source);

#endif
