/* A gate's engine on a virtual clock. JSON here is written with ' for ". */
#ifndef TEST_SUPPORT_ENGINE_H
#define TEST_SUPPORT_ENGINE_H

#include "gate/engine/explain.h"
#include "gate/engine/targets.h"

/* The engine of the latest engine_open(), and what it has emitted: "added web progressing;" ... */
extern ksettle__engine engine;
const char *engine_trace(void);
ksettle__decision engine_decision(void);
uint64_t engine_now(void);

/* Whether any decision has asked for a confirmation since the last call. */
bool engine_take_confirmation_request(void);

/*
 * Kinds must be spelt as their `kind`. All is in the namespace "shop". A gate that judges once
 * starts unsynced, and others fresh. Uptime is checked only if it is asked for.
 */
#define engine_open(...) engine_open_with(KSETTLE_OPTS(ksettle_gate_opts, __VA_ARGS__))
void engine_open_with(const ksettle_gate_opts *given);
void engine_close(void);

/* Each of these is followed by a decision. */
void engine_see(const char *json);
void engine_see_deleted(const char *json);
void engine_coverage(ksettle__coverage coverage);
void engine_report(const char *name, ksettle__pod_report *report);

/* Lets time pass, deciding only at the moments that the engine asked for. */
void engine_wait(uint64_t duration_ms);

ksettle_item *engine_item(const char *name);
const ksettle_verdict *engine_verdict(const char *name);

/* These live until engine_close(). */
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
    ck_assert_msg(engine.ended &&engine.outcome == (wanted), "%s, %s: %s",                         \
                  engine.ended ? "ended" : "running", ksettle_outcome_name(engine.outcome),        \
                  engine.message)
#define assert_running() ck_assert_msg(!engine.ended, "ended: %s", engine.message)

#endif
