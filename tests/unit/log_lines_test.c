/* A container's log as lines, however its bytes are split. */
#include "base/macros.h"
#include "client/kube/log_lines.h"
#include "support/scratch.h"
#include "support/suite.h"

static const char *take_all(ksettle__log_lines *lines)
{
    const char *taken = "";
    char line[KSETTLE__LOG_LINE_SIZE];
    while (ksettle__log_lines_next(lines, line))
        taken = textf("%s%s|", taken, line);
    return taken;
}

START_TEST(lines_are_plain_and_cut_wherever_the_pieces_end)
{
    static const char log[] = "up\r\n\n\x1b[31m\xff\0x\nthis line is far too long\n1234567\r\nend";
    const size_t piece = (size_t)_i;
    ksettle__log_lines lines = {.line_size = 9, .tail_lines = 2, .max_bytes = sizeof log};
    const char *taken = "";
    for (size_t at = 0; at < sizeof log - 1; at += piece) {
        ksettle__log_lines_feed(&lines, log + at, KSETTLE__MIN(piece, sizeof log - 1 - at));
        taken = textf("%s%s", taken, take_all(&lines));
    }
    ck_assert_str_eq(taken, "up||?[31m??x|this ...|1234567|");
    lines.ended = true;
    ck_assert_str_eq(take_all(&lines), "end|");
    ck_assert_str_eq(lines.tail.data, "1234567\nend\n");
    ksettle__log_lines_free(&lines);
}
END_TEST

START_TEST(what_comes_after_the_limit_is_dropped)
{
    ksettle__log_lines lines = {.line_size = 80, .tail_lines = 10, .max_bytes = 4};
    for (const char *const *piece = KSETTLE_LIST("a\n", "b\n", "c\n"); *piece; piece++)
        ksettle__log_lines_feed(&lines, *piece, strlen(*piece));
    ck_assert(ksettle__log_lines_full(&lines));
    ksettle__log_lines_skip_to_end(&lines);
    ck_assert_str_eq(lines.tail.data, "a\nb\n");
    ksettle__log_lines_free(&lines);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, lines_are_plain_and_cut_wherever_the_pieces_end, 1, 16);
    tcase_add_test(tests, what_comes_after_the_limit_is_dropped);
}
