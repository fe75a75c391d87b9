/*
 * A program of release 1.0.0, which gives the library each of that release's option structs. Every
 * one ends where readable memory does, so a library that reads a later field of it crashes.
 *
 * It makes a ConfigMap, which its controller marks as done, which its gate waits for by its rule.
 */
#include <ksettle.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define GUARDED(type, ...) ((const type *)guarded(KSETTLE_OPTS(type, __VA_ARGS__), sizeof(type)))
#define CHECK(condition) check((condition), #condition)

static ksettle_client *client;
static ksettle_informer *informer;
static ksettle_election *election;
static ksettle_controller *controller;
static ksettle_error *error;
static bool logged, finished;

static void check(bool held, const char *condition)
{
    if (held)
        return;
    fprintf(stderr, "not so: %s\n%s\n", condition, error ? ksettle_error_message(error) : "");
    exit(1);
}

static const void *guarded(const void *opts, size_t size)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    return memcpy(pages + page - size, opts, size);
}

static void on_log(ksettle_log_level level, const char *message, void *flag)
{
    if (level == KSETTLE_LOG_INFO && strstr(message, "acquired"))
        *(bool *)flag = true;
}

static void reconcile(ksettle_run *run, const ksettle_object *object, void *arg)
{
    (void)arg;
    if (!object || ksettle_object_string(object, "data.done", NULL))
        return;
    ksettle_run_apply_owned(run,
                            json_pack("{s:s, s:s, s:{s:s}}", "apiVersion", "v1", "kind", "Secret",
                                      "metadata", "name", "child"),
                            NULL, NULL);
    json_t *patch = json_pack("{s:{s:s}}", "data", "done", "yes");
    ksettle_run_request(run,
                        GUARDED(ksettle_request_opts, .verb = KSETTLE_MERGE_PATCH,
                                .resource = "configmaps", .name = "subject", .body = patch),
                        NULL, NULL);
    json_decref(patch);
}

static void judge(const ksettle_object *object, ksettle_verdict *verdict, void *arg)
{
    (void)arg;
    if (ksettle_object_string(object, "data.done", NULL))
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Done", "It is done");
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "NotDone", "It is not done");
}

static void on_stopped(void *arg)
{
    (void)arg;
    CHECK(ksettle_controller_get_stats(controller)->writes >= 2);
    ksettle_client_close(client);
    finished = true;
}

static void on_child(ksettle_informer *secrets, const ksettle_object *child, void *arg)
{
    (void)arg;
    const ksettle_owner *owner = ksettle_object_controlling_owner(child);
    CHECK(owner && strcmp(owner->name, "subject") == 0);
    const ksettle_object **found;
    CHECK(!ksettle_informer_find(secrets, GUARDED(ksettle_query, .owner_uid = owner->uid), &found,
                                 &error));
    CHECK(found[0] && !found[1]);
    free(found);
    ksettle_election_stop(election, 60000, on_stopped, NULL);
}

static void on_done(ksettle_gate *gate, ksettle_outcome outcome, void *arg)
{
    (void)arg;
    check(outcome == KSETTLE_OUTCOME_READY, ksettle_gate_message(gate));
    ksettle_verdict verdict;
    ksettle_item_verdict(ksettle_gate_next(gate, NULL), &verdict);
    CHECK(strcmp(verdict.reason, "Done") == 0);
    CHECK(!ksettle_informer_start(
        client, GUARDED(ksettle_informer_opts, .resource = "secrets", .on_added = on_child),
        &informer, &error));
}

int main(void)
{
    CHECK(!ksettle_client_new(
        uv_default_loop(),
        GUARDED(ksettle_client_opts, .ns = getenv("NAMESPACE"), .on_log = on_log, .arg = &logged),
        &client, &error));
    json_t *subject = json_pack("{s:s, s:s, s:{s:s}}", "apiVersion", "v1", "kind", "ConfigMap",
                                "metadata", "name", "subject");
    CHECK(!ksettle_request_start(
        client, GUARDED(ksettle_request_opts, .verb = KSETTLE_CREATE, .body = subject), NULL,
        &error));
    json_decref(subject);

    CHECK(!ksettle_election_start(client, GUARDED(ksettle_election_opts, .name = "released"),
                                  &election, &error));
    CHECK(!ksettle_controller_start(
        client,
        GUARDED(ksettle_controller_opts, .name = "released", .resource = "configmaps",
                .namespaces = KSETTLE_LIST(ksettle_client_namespace(client)),
                .field_selector = "metadata.name=subject", .election = election,
                .reconcile = reconcile),
        &controller, &error));
    CHECK(!ksettle_controller_watch(
        controller, GUARDED(ksettle_watch_opts, .resource = "secrets", .owned = true), &error));

    ksettle_rules *rules;
    CHECK(!ksettle_rules_new(&rules, &error));
    CHECK(!ksettle_rules_add_callback(
        rules, GUARDED(ksettle_rule_opts, .group = "", .kind = "ConfigMap", .judge = judge),
        &error));
    CHECK(!ksettle_gate_start(client,
                              GUARDED(ksettle_gate_opts, .targets = KSETTLE_LIST("cm/subject"),
                                      .rules = rules, .on_done = on_done, .timeout_ms = 120000),
                              NULL, &error));
    ksettle_rules_unref(rules);

    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    CHECK(finished && logged);
    return 0;
}
