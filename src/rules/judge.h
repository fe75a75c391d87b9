/* Judging, for callers inside the library that must stop when no verdict can be reached. */
#ifndef KSETTLE_RULES_JUDGE_H
#define KSETTLE_RULES_JUDGE_H

#include <ksettle/rules.h>

/*
 * As ksettle_rules_judge() and ksettle_expression_judge(). These return 0, KSETTLE_ENOMEM, or
 * KSETTLE_ELIMIT if a search past its limit left it undecided. The verdict is then unknown, and
 * says why.
 */
int ksettle__rules_judge(ksettle_rules *rules, const ksettle_object *object,
                         ksettle_verdict *verdict);
int ksettle__expression_judge(const ksettle_expression *expression, const ksettle_object *object,
                              ksettle_verdict *verdict);

/* Whether a rule gave the object's verdict, once ksettle__rules_judge() has had the memory. */
bool ksettle__rules_cover(ksettle_rules *rules, const ksettle_object *object);

/*
 * Writes the image that the object's rule says its pods must have. `image` is left alone if there
 * is none. False without memory.
 */
bool ksettle__rules_pod_image(ksettle_rules *rules, const ksettle_object *object, char *image,
                              size_t size);

#endif
