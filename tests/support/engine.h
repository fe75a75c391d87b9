/* A gate's engine on a virtual clock. JSON here is written with ' for ". */
#ifndef TEST_SUPPORT_ENGINE_H
#define TEST_SUPPORT_ENGINE_H

#include "gate/engine/engine.h"
#include "support/scripted_cluster.h"

/* The engine of the latest engine_open(), and what it has emitted: "added web progressing;" ... */
extern ksettle__engine *engine;
const char *engine_trace(void);
const char *engine_notices(void); /* a line each */
void engine_clear_trace(void);

/* The clock starts at 1000. */
uint64_t engine_now(void);

/* The cluster of the first context, and of the second. Fill them before or after the open. */
scripted_cluster *engine_cluster(void);
scripted_cluster *engine_other_cluster(void);

/*
 * Starts an engine on each cluster that was asked for, and lets it settle. Uptime is checked only
 * if it is asked for. The second gives the error in place of failing the test.
 */
#define engine_open(...) engine_open_with(KSETTLE_OPTS(ksettle_gate_opts, __VA_ARGS__))
void engine_open_with(const ksettle_gate_opts *given);
void engine_open_with_defaults(const ksettle_gate_opts *given); /* for uptime too */
int engine_try_open(const ksettle_gate_opts *given, ksettle_error **error);
void engine_close(void);

/* Delivers all that the clusters have to say, and takes the steps that are due. */
void engine_settle(void);

/* These change the first cluster, and settle. The last is about every watch. */
void engine_see(const char *json);
void engine_see_deleted(const char *json);
void engine_set_fresh(bool fresh);

/* Lets time pass, stepping only when the engine asked. The second stops early at an outcome. */
void engine_wait(uint64_t duration_ms);
void engine_wait_for_end(uint64_t duration_ms);

bool engine_ended(void);
bool engine_is_open(void);
const char *engine_message(void);
size_t engine_count(void);

ksettle_item *engine_item(const char *name);
bool engine_has_item(const char *name);
const ksettle_verdict *engine_verdict(const char *name);

/* These live until engine_close(). */
const ksettle_object *test_object(const char *json);
const ksettle_object *test_managed_object(const char *json); /* with its managedFields */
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
    ck_assert_msg(engine_ended() && ksettle_gate_outcome(engine) == (wanted),                      \
                  "%s: \"%s\" after %s", ksettle_outcome_name(ksettle_gate_outcome(engine)),       \
                  engine_message(), engine_trace())
#define assert_running() ck_assert_msg(!engine_ended(), "ended: %s", engine_message())

#endif
