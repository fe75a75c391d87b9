/* A run that is held open, for a test to act in. */
#ifndef TEST_SUPPORT_HELD_RUN_H
#define TEST_SUPPORT_HELD_RUN_H

#include "support/operator.h"

#define SECRETS "/api/v1/~/secrets"
#define OWNING_SECRETS KSETTLE_OPTS(ksettle_controller_opts, .owns = KSETTLE_LIST("secrets"))
#define OF_SITES KSETTLE_OPTS(ksettle_controller_opts, .resource = "sites.example.com")

extern ksettle_run *held;
extern size_t runs;

/* A reconcile function that counts its runs, and holds the first. */
void hold_first(ksettle_run *run, const ksettle_object *object, void *arg);

/* Replaces the tested controller with one that does not retry, and waits for its first run. */
void open_run(ksettle_controller_opts *opts);

/* Releases the held run, and tells whether it succeeded. */
bool end_run(void);

#endif
