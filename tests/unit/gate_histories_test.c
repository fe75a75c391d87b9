/*
 * Over random histories, and watches that lag, fall silent and skip, a pass implies a real moment
 * at which all was ready; and with a stable time, a real stretch of that length.
 */
#include "base/macros.h"
#include "base/random.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/suite.h"

enum {
    WATCHES = 3,
    NAMES = 6,
    TICKS = 120,
    TICK_MS = 100,
    HISTORIES = 60, /* of each test */
    ALL_READY = (1U << NAMES) - 1,
};

/* Each namespace has a watch of its own. */
static const char *const watches[WATCHES] = {"deployments/a", "deployments/b", "deployments/c"};

typedef struct history {
    ksettle__random *random;
    unsigned ready; /* a bit for each name that really is */
    uint64_t all_ready_since_ms;
    int64_t longest_ms; /* that all has really been ready; -1 if it never was */
    int silent_until[WATCHES];
    const ksettle_object *objects[NAMES][2];
} history;

static const char *object_json(int name, bool ready)
{
    return textf("{'apiVersion':'apps/v1','kind':'Deployment','metadata':{'name':'d%d',"
                 "'namespace':'%c','generation':1},'status':{'observedGeneration':1,'replicas':1,"
                 "'updatedReplicas':1,'readyReplicas':%d,'availableReplicas':%d}}",
                 name, 'a' + name % WATCHES, ready, ready);
}

static void note_stretch(history *self)
{
    if (self->ready == ALL_READY)
        self->longest_ms =
            KSETTLE__MAX(self->longest_ms, (int64_t)(engine_now() - self->all_ready_since_ms));
}

static void change_objects(history *self)
{
    for (unsigned name = 0; name < NAMES; name++) {
        if (ksettle__random_below(self->random, self->ready >> name & 1 ? 14 : 5))
            continue;
        note_stretch(self);
        self->ready ^= 1U << name;
        self->all_ready_since_ms = engine_now();
        scripted_put(engine_cluster(), self->objects[name][self->ready >> name & 1]);
    }
    note_stretch(self);
}

static void deliver_some(history *self, int watch, int tick)
{
    const uint32_t roll = ksettle__random_below(self->random, 12);
    if (tick < self->silent_until[watch])
        return;
    if (roll == 0)
        self->silent_until[watch] = tick + (int)ksettle__random_below(self->random, 25);
    if (roll == 1)
        scripted_skip(engine_cluster(), watches[watch]);
    for (uint32_t n = (roll + 2) / 3; n > 0; n--)
        scripted_deliver(engine_cluster(), watches[watch]);
}

/* Returns how long all had really been ready at most, or -1, by the time that the wait ended. */
static int64_t play(ksettle__random *random, uint32_t stable_ms, scripted_confirmations how)
{
    history self = {.random = random, .longest_ms = -1};
    const char *manifests = "";
    for (int name = 0; name < NAMES; name++) {
        self.objects[name][0] = test_object(object_json(name, false));
        self.objects[name][1] = test_object(object_json(name, true));
        scripted_put(engine_cluster(), self.objects[name][0]);
        manifests = textf("%s%c%s", manifests, name ? ',' : '[', object_json(name, false));
    }
    scripted_set_confirmations(engine_cluster(), how);
    scripted_pause(engine_cluster(), NULL, true);
    engine_open(.manifests = test_json(textf("%s]", manifests)), .stable_for_ms = stable_ms,
                .no_causes = true);
    for (int tick = 0; tick < TICKS && !engine_ended(); tick++) {
        change_objects(&self);
        for (int watch = 0; watch < WATCHES; watch++)
            deliver_some(&self, watch, tick);
        engine_wait_for_end(TICK_MS);
        note_stretch(&self);
    }
    return self.longest_ms;
}

static int count_false_passes(int seed, scripted_confirmations how, int *passes)
{
    const uint32_t stable_ms = (uint32_t)seed % 2 * 3 * TICK_MS;
    ksettle__random random = {(uint64_t)seed};
    int false_passes = 0;
    for (int i = 0; i < HISTORIES; i++) {
        const int64_t longest_ms = play(&random, stable_ms, how);
        *passes += engine_is_open();
        false_passes += engine_is_open() && longest_ms < stable_ms;
        engine_close();
    }
    return false_passes;
}

START_TEST(a_pass_implies_that_all_was_really_ready)
{
    int passes = 0;
    ck_assert_int_eq(count_false_passes(_i, CONFIRM_IN_ORDER, &passes), 0);
    ck_assert_int_gt(passes, 0);
}

START_TEST(these_histories_fool_a_gate_whose_confirmations_prove_nothing)
{
    int passes = 0;
    ck_assert_int_gt(count_false_passes(_i, CONFIRM_AT_ONCE, &passes), 0);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_pass_implies_that_all_was_really_ready, 0, 4);
    tcase_add_loop_test(tests, these_histories_fool_a_gate_whose_confirmations_prove_nothing, 0, 2);
}
