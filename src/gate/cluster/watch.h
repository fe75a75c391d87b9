/* One informer, with what a gate needs of any: its health, its refusals and its confirmation. */
#ifndef KSETTLE_GATE_CLUSTER_WATCH_H
#define KSETTLE_GATE_CLUSTER_WATCH_H

#include "gate/cluster/errors.h"

typedef struct ksettle__watch ksettle__watch;

typedef struct ksettle__watch_handler {
    /* One of the two is NULL if the object was added or deleted. */
    void (*on_change)(ksettle__watch *watch, const ksettle_object *before,
                      const ksettle_object *after);

    /* A list has been reported, or the watch is fresh again. */
    void (*on_current)(ksettle__watch *watch, bool first);

    /* It should end by calling ksettle__watch_handle_error(), unless it frees the watch. */
    void (*on_error)(ksettle__watch *watch, const ksettle_error *error);
} ksettle__watch_handler;

/* The first member of a target watch and of a pod watch. */
struct ksettle__watch {
    ksettle__cluster *cluster;
    const ksettle__watch_handler *handler;

    /* What goes unreported without it, or "". NULL if the gate cannot do without it. */
    const char *loss;

    ksettle_informer *informer; /* NULL once it is stopped, or given up as forbidden */
    unsigned refusals;
    bool synced;
    bool answered; /* it has synced or failed, so there is no point in waiting for it */
    bool unconfirmed;
};

/* The caller has set the first three members. The callbacks in `opts` are replaced. */
int ksettle__watch_start(ksettle__watch *watch, ksettle_informer_opts opts, ksettle_error **error);
void ksettle__watch_stop(ksettle__watch *watch);

/* Whether its cache can be believed. */
bool ksettle__watch_usable(const ksettle__watch *watch);

/* Right after the start: what `keeps` refuses is taken not to exist, until it is listed again. */
void ksettle__watch_filter(ksettle__watch *watch,
                           bool (*keeps)(const ksettle_object *object, void *arg), void *arg);

/* It counts as unanswered until that list is in. */
void ksettle__watch_relist(ksettle__watch *watch);

/* 0 if the server was never heard from. */
uint64_t ksettle__watch_last_contact_ms(const ksettle__watch *watch);

void ksettle__watch_confirm(ksettle__watch *watch);
void ksettle__watch_handle_error(ksettle__watch *watch, const ksettle_error *error,
                                 ksettle__permission permission);

#endif
