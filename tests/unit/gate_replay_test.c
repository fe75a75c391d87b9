/*
 * Replays what the real GitOps controllers did, with each watch delayed at random. The gate sees
 * every state for as long as it likes, so a race of milliseconds cannot hide.
 *
 * tests/gitops/run.py --record writes the histories. The first line says what the gate was asked
 * and how it ended, where exit 3 means only that it must not pass. Each other is a merge patch of
 * one object, and has a time if the gate had started.
 */
#include "base/json.h"
#include "base/macros.h"
#include "base/text.h"
#include "base/time.h"
#include "object/kinds/reader.h"
#include "operator/run/compare.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ROUNDS = 8
};

static const char *const kinds[][3] = {
    {"source.toolkit.fluxcd.io/v1", "GitRepository", "gitrepositories"},
    {"source.toolkit.fluxcd.io/v1", "OCIRepository", "ocirepositories"},
    {"source.toolkit.fluxcd.io/v1", "HelmRepository", "helmrepositories"},
    {"source.toolkit.fluxcd.io/v1", "HelmChart", "helmcharts"},
    {"kustomize.toolkit.fluxcd.io/v1", "Kustomization", "kustomizations"},
    {"helm.toolkit.fluxcd.io/v2", "HelmRelease", "helmreleases"},
    {"argoproj.io/v1alpha1", "Application", "applications"},
    {"argoproj.io/v1alpha1", "ApplicationSet", "applicationsets"},
    {"argoproj.io/v1alpha1", "Rollout", "rollouts"},
    {"flagger.app/v1beta1", "Canary", "canaries"},
    {NULL, NULL, "deployments"},
    {NULL, NULL, "configmaps"},
    {NULL, NULL, "jobs"},
};

static glob_t files;

typedef struct history {
    json_t *lines;
    const ksettle_object **versions; /* of the object that each line changes */
    json_t *states;                  /* the same, as JSON */
    json_t *header;
} history;

static history read_history(const char *path)
{
    history self = {.lines = json_array(), .states = json_array()};
    FILE *file = fopen(path, "r");
    ck_assert_ptr_nonnull(file);
    for (json_t *line; (line = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL));)
        json_array_append_new(self.lines, line);
    ck_assert(feof(file));
    fclose(file);
    self.header = json_incref(json_array_get(self.lines, 0));
    json_array_remove(self.lines, 0);

    json_t *latest = json_object();
    self.versions = scratch_keep(calloc(json_array_size(self.lines) + 1, sizeof(void *)));
    for (size_t i = 0; i < json_array_size(self.lines); i++) {
        const json_t *line = json_array_get(self.lines, i);
        const char *key = ksettle__json_text_at(line, "of");
        json_t *patch = json_object_get(line, "patch");
        json_t *state = json_deep_copy(json_object_get(latest, key));
        if (!state)
            state = json_object();
        if (json_is_null(patch))
            json_object_del(latest, key);
        else
            ck_assert(ksettle__merge(state, patch) && !json_object_set(latest, key, state));
        const char *text = scratch_keep(json_dumps(state, 0));
        ck_assert(!ksettle__decode_json(
            ksettle__json_text_at(state, "apiVersion"), ksettle__json_text_at(state, "kind"),
            KSETTLE__DETAIL_MANAGED, text, strlen(text), &self.versions[i], NULL));
        json_array_append_new(self.states, state);
    }
    json_decref(latest);
    return self;
}

static bool runs_version(const json_t *live, const char *version)
{
    const json_t *containers = ksettle__json_at(live, "spec.template.spec.containers");
    const json_t *variable =
        json_array_get(json_object_get(json_array_get(containers, 0), "env"), 0);
    bool runs = strcmp(ksettle__json_text_at(variable, "value"), version) == 0 &&
                json_equal(ksettle__json_at(live, "metadata.generation"),
                           ksettle__json_at(live, "status.observedGeneration"));
    for (const char *const *count =
             KSETTLE_LIST("replicas", "updatedReplicas", "availableReplicas");
         *count; count++)
        runs &= json_integer_value(ksettle__json_at(live, textf("status.%s", *count))) == 1;
    return runs;
}

static void delay_at_random(unsigned *seed, int odds)
{
    for (size_t i = 0; i < KSETTLE__COUNT(kinds); i++) {
        if (rand_r(seed) % 3 == 0)
            scripted_pause(engine_cluster(), kinds[i][2], rand_r(seed) % 4 < odds);
        if (engine && !engine_ended() && rand_r(seed) % 3 == 0)
            scripted_deliver(engine_cluster(), kinds[i][2]);
    }
    engine_settle();
}

/* The header's --git is the commit that descends from ours. */
static void open_gate(const json_t *header)
{
    const char *descendant = json_string_value(json_object_get(header, "--git"));
    const bool fails_paused = json_object_get(header, "--on-paused");
    uint32_t fail_after_ms = 0;
    ksettle__duration_parse(ksettle__json_text_at(header, "--fail-after"), &fail_after_ms);
    scripted_set_descendant(engine_cluster(), descendant,
                            json_integer_value(json_object_get(header, "exit")) == 5);
    engine_open(.targets = KSETTLE_LIST(ksettle__json_text_at(header, "target")),
                .ns = ksettle__json_text_at(header, "namespace"),
                .commit = ksettle__text_or(ksettle__json_text_at(header, "commit"), NULL),
                .git = descendant ? "." : NULL, .fail_after_ms = fail_after_ms,
                .on_paused = fails_paused ? KSETTLE_PAUSED_FAIL : KSETTLE_PAUSED_WAIT,
                .no_causes = true);
}

/* The gate starts before the line `first`, or else when it really did. */
static void replay(const history *self, size_t first, unsigned seed, const char *name)
{
    static const ksettle_outcome outcomes[] = {
        KSETTLE_OUTCOME_READY, KSETTLE_OUTCOME_FAILED, [5] = KSETTLE_OUTCOME_SUPERSEDED};
    const char *version = ksettle__json_text_at(self->header, "version");
    const char *workload =
        textf("Deployment/%s", ksettle__json_text_at(self->header, "deployment"));
    const int odds = (int)seed % 4;
    const json_t *live = NULL;
    json_int_t now_ms = 0;
    for (size_t i = 0; i < KSETTLE__COUNT(kinds) && kinds[i][0]; i++)
        scripted_serve(engine_cluster(), kinds[i][0], kinds[i][1], kinds[i][2], true);

    for (size_t i = 0; i < json_array_size(self->lines) && !(engine && engine_ended()); i++) {
        const json_t *line = json_array_get(self->lines, i);
        const json_int_t due_ms = json_integer_value(json_object_get(line, "ms"));
        if (!engine && due_ms && i >= first)
            open_gate(self->header);
        if (engine && due_ms > now_ms)
            engine_wait_for_end((uint64_t)KSETTLE__MIN(due_ms - now_ms, 1000));
        if (engine && engine_ended())
            break;
        now_ms = due_ms;
        json_t *state = json_array_get(self->states, i);
        if (json_is_null(json_object_get(line, "patch")))
            scripted_delete(engine_cluster(), self->versions[i]);
        else
            scripted_put(engine_cluster(), self->versions[i]);
        if (strcmp(ksettle__json_text_at(line, "of"), workload) == 0)
            live = state;
        if (strcmp(ksettle__json_text_at(line, "of"), "ConfigMap/values") == 0)
            scripted_answer(
                engine_cluster(), "configmaps",
                test_json(textf("{'items':[{'metadata':{'managedFields':%s}}]}",
                                (char *)scratch_keep(json_dumps(
                                    ksettle__json_at(state, "metadata.managedFields"), 0)))));
        if (engine)
            delay_at_random(&seed, odds);
    }
    if (!engine)
        open_gate(self->header);
    for (size_t i = 0; i < KSETTLE__COUNT(kinds); i++)
        scripted_pause(engine_cluster(), kinds[i][2], false);
    engine_settle();

    /* What cannot heal must fail within 30 s. Only a Git generator holds a pass for longer. */
    const json_int_t code = json_integer_value(json_object_get(self->header, "exit"));
    engine_wait_for_end(strstr(name, "set-git") ? 60 * 1000 : 30 * 1000);
    const bool ended_so = engine_ended() && ksettle_gate_outcome(engine) == outcomes[code];
    ck_assert_msg(code == 3 ? !engine_is_open() : ended_so, "%s: \"%s\" after %s", name,
                  engine_message(), engine_trace());
    ck_assert_msg(!*version || runs_version(live, version), "%s: passed early after %s", name,
                  engine_trace());
    engine_close();
}

START_TEST(a_history_ends_as_it_did_whatever_the_delays)
{
    const char *path = files.gl_pathv[_i];
    history self = read_history(path);
    const size_t count = json_array_size(self.lines);
    /* Only a gate that has seen the commit can know of a later one, or that an error is new. */
    const bool may_start_late = json_object_get(self.header, "version") && !strstr(path, "later");
    for (unsigned round = 0; round < ROUNDS; round++) {
        const size_t first = may_start_late && round % 2 ? count * round / (ROUNDS - 1) : 0;
        replay(&self, first, round + (unsigned)_i,
               textf("%s, round %u", strrchr(path, '/') + 1, round));
    }
    for (size_t i = 0; i < count; i++)
        ksettle_object_unref(self.versions[i]);
    json_decref(self.lines);
    json_decref(self.states);
    json_decref(self.header);
}

void add_tests(TCase *tests)
{
    if (glob(TEST_SOURCE_DIR "/tests/gitops/histories/*.jsonl", 0, NULL, &files))
        abort();
    tcase_add_loop_test(tests, a_history_ends_as_it_did_whatever_the_delays, 0,
                        (int)files.gl_pathc);
}
