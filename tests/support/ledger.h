/* A gate's deciding half on a virtual clock. JSON here is written with ' for ". */
#ifndef TEST_SUPPORT_LEDGER_H
#define TEST_SUPPORT_LEDGER_H

#include "gate/ledger.h"

/* The ledger of the latest ledger_open(), and what it has told: "added web progressing;" ... */
extern ksettle__ledger ledger;
const char *ledger_trace(void);
ksettle__decision ledger_decision(void);

/*
 * Kinds must be spelt as their `kind`. All is in the namespace "shop". A gate that judges once
 * starts unsynced, and others fresh.
 */
#define ledger_open(...) ledger_open_with(KSETTLE_OPTS(ksettle_gate_opts, __VA_ARGS__))
void ledger_open_with(const ksettle_gate_opts *opts);
void ledger_close(void);

/* Each of these is followed by a decision. */
void ledger_see(const char *json);
void ledger_see_deleted(const char *json);
void ledger_sight(ksettle__sight sight);
void ledger_find(const char *name, ksettle__findings *findings);

/* Lets time pass, deciding only at the moments that the ledger asked for. */
void ledger_wait(uint64_t duration_ms);

ksettle_item *ledger_item(const char *name);
const ksettle_verdict *ledger_verdict(const char *name);

/* These live until ledger_close(). */
const ksettle_object *test_object(const char *json);
const json_t *test_json(const char *json);

/* A finished Deployment "web" of three replicas of web:1, but for what is set. */
typedef struct deployment {
    const char *name;
    const char *uid;
    const char *image;
    const char *metadata; /* more members, each followed by a comma */
    const char *spec;
    const char *status;
    int generation;
    int unobserved; /* generations */
    int replicas;
    int stale; /* replicas that are not updated */
    int surge;
    int unavailable;
} deployment;

#define DEPLOYMENT(...) deployment_json((deployment){__VA_ARGS__})
const char *deployment_json(deployment model);

#define assert_outcome(wanted)                                                                     \
    ck_assert_msg(ledger.ended &&ledger.outcome == (wanted), "%s, %s: %s",                         \
                  ledger.ended ? "ended" : "running", ksettle_outcome_name(ledger.outcome),        \
                  ledger.message)
#define assert_running() ck_assert_msg(!ledger.ended, "ended: %s", ledger.message)

#endif
