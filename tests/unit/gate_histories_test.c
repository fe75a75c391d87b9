/*
 * Over random histories, and watches that lag, fall silent and skip, a pass implies a real moment
 * at which all was ready; and with a stable time, a real stretch of that length.
 */
#include "base/random.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/suite.h"

enum {
    WATCHES = 3,
    NAMES = 2, /* of each watch */
    TICKS = 120,
    TICK_MS = 100,
    HISTORIES = 40, /* of each test */
};

/* What was true at each tick: a bit for each name that was ready. */
static unsigned truth[WATCHES][TICKS];

typedef struct watch {
    int delivered; /* the last tick that it has told of, or -1 */
    int read_at;   /* the tick that it must reach to confirm, or -1 */
    int silent_until;
} watch;

static const ksettle_object *objects[WATCHES][NAMES][2];

static void make_history(ksettle__random *random)
{
    for (int w = 0; w < WATCHES; w++) {
        unsigned ready = ksettle__random_below(random, 1U << NAMES);
        for (int tick = 0; tick < TICKS; tick++) {
            for (unsigned name = 0; name < NAMES; name++)
                if (!ksettle__random_below(random, ready >> name & 1 ? 14 : 5))
                    ready ^= 1U << name;
            truth[w][tick] = ready;
        }
    }
}

static void deliver(watch *self, int w, int tick, bool skips)
{
    const unsigned changed = self->delivered < 0 ? ~0U : truth[w][tick] ^ truth[w][self->delivered];
    bool missed = false;
    for (int between = self->delivered + 1; skips && between <= tick; between++)
        missed |= truth[w][between] != truth[w][self->delivered];
    if (missed) /* a list shows a new version, even of what has changed back */
        ksettle__engine_see_gap(&engine, engine_now());
    /* A tick is one moment, so there is no decision between its changes. */
    for (unsigned name = 0; name < NAMES; name++)
        if (changed >> name & 1)
            ksettle__engine_see(&engine, engine.kinds.items[0],
                                objects[w][name][truth[w][tick] >> name & 1], engine_now());
    self->delivered = tick;
    engine_wait(0);
}

static void step(watch *self, int w, int now, ksettle__random *random)
{
    if (now < self->silent_until)
        return;
    const uint32_t roll = ksettle__random_below(random, 12);
    if (roll == 0)
        self->silent_until = now + (int)ksettle__random_below(random, 25);
    else if (self->delivered < 0 || roll == 1)
        deliver(self, w, now, self->delivered >= 0);
    else
        for (uint32_t n = roll / 3; n > 0 && self->delivered < now && !engine.ended; n--)
            deliver(self, w, self->delivered + 1, false);
}

/* Returns the tick of the pass, or -1. With `confirms` false, the server's word is not asked. */
static int play(ksettle__random *random, bool confirms)
{
    watch watches[WATCHES];
    for (int w = 0; w < WATCHES; w++)
        watches[w] = (watch){.delivered = -1, .read_at = -1};
    for (int now = 0; now < TICKS; now++) {
        for (int w = 0; w < WATCHES && !engine.ended; w++)
            step(&watches[w], w, now, random);
        bool confirmed = true;
        const bool asked = engine_take_confirmation_request();
        for (int w = 0; w < WATCHES; w++) {
            if (asked)
                watches[w].read_at = now;
            confirmed &= !confirms || watches[w].delivered >= watches[w].read_at;
        }
        if (confirmed && !engine.ended) {
            ksettle__engine_confirm(&engine);
            engine_wait(0);
        }
        if (engine.ended)
            return now;
        engine_wait(TICK_MS);
    }
    return -1;
}

/* The most ticks in a row, up to `last`, in which all was ready. */
static int longest_stretch(int last)
{
    int longest = 0;
    for (int tick = 0, run = 0; tick <= last; tick++) {
        unsigned ready = (1U << NAMES) - 1;
        for (int w = 0; w < WATCHES; w++)
            ready &= truth[w][tick];
        run = ready == (1U << NAMES) - 1 ? run + 1 : 0;
        longest = KSETTLE__MAX(longest, run);
    }
    return longest;
}

/* Counts the passes, and those of them that were false. */
static int count_false_passes(uint64_t seed, int stable_ticks, bool confirms, int *passes)
{
    ksettle__random random = {seed};
    int false_passes = 0;
    for (int history = 0; history < HISTORIES; history++) {
        engine_open(.targets = KSETTLE_LIST("Deployment", "a0", "a1", "b0", "b1", "c0", "c1"),
                    .stable_for_ms = (uint32_t)stable_ticks * TICK_MS, .no_causes = true);
        engine.watch_count = WATCHES;
        engine.emit = NULL;
        for (int i = 0; i < WATCHES * NAMES * 2; i++)
            objects[i / 4][i / 2 % 2][i % 2] = test_object(
                DEPLOYMENT(.name = textf("%c%d", 'a' + i / 4, i / 2 % 2), .unavailable = !(i % 2)));
        make_history(&random);
        const int passed_at = play(&random, confirms);
        *passes += passed_at >= 0;
        false_passes += passed_at >= 0 && longest_stretch(passed_at) <= stable_ticks;
        engine_close();
    }
    return false_passes;
}

START_TEST(a_pass_implies_that_all_was_really_ready)
{
    int passes = 0;
    ck_assert_int_eq(count_false_passes((uint64_t)_i, _i % 2 * 3, true, &passes), 0);
    ck_assert_int_gt(passes, 0);
}

START_TEST(these_histories_fool_a_gate_that_does_not_confirm)
{
    int passes = 0;
    ck_assert_int_gt(count_false_passes((uint64_t)_i, _i % 2 * 3, false, &passes), 0);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_pass_implies_that_all_was_really_ready, 0, 4);
    tcase_add_loop_test(tests, these_histories_fool_a_gate_that_does_not_confirm, 0, 2);
}
