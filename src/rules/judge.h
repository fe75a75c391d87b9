/* Judging, for callers inside the library that must stop when memory runs out. */
#ifndef KSETTLE_RULES_JUDGE_H
#define KSETTLE_RULES_JUDGE_H

#include <ksettle/rules.h>

/* As ksettle_rules_judge() and ksettle_expression_judge(). False without memory. */
bool ksettle__rules_judge(ksettle_rules *rules, const ksettle_object *object,
                          ksettle_verdict *verdict);
bool ksettle__expression_judge(const ksettle_expression *expression, const ksettle_object *object,
                               ksettle_verdict *verdict);

#endif
