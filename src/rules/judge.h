/* Judging, beyond the public calls. */
#ifndef KSETTLE_RULES_JUDGE_H
#define KSETTLE_RULES_JUDGE_H

#include <ksettle/rules.h>

/* A test of one object. It never changes. */
typedef struct ksettle__expression ksettle__expression;

/*
 * Parses `condition=TYPE[=STATUS]`, `jsonpath={PATH}[=VALUE]`, or a comparison such as
 * `status.updatedReplicas>=spec.replicas`. Fails with KSETTLE_EINVAL or KSETTLE_ELIMIT, quoting the
 * text and saying where it goes wrong.
 */
int ksettle__expression_parse(const char *text, ksettle__expression **expression,
                              ksettle_error **error);

/* Accepts NULL. */
void ksettle__expression_free(ksettle__expression *expression);

/* The text that was parsed, which lives as long as the expression. */
const char *ksettle__expression_text(const ksettle__expression *expression);

/* How much of an object the expression needs: STATUS or WHOLE. */
ksettle_detail ksettle__expression_detail(const ksettle__expression *expression);

/*
 * Whether it waits for the value Failed or for the condition Failed, however that is spelt. Whoever
 * waits for it should not give up on an object because its verdict is failed.
 */
bool ksettle__expression_awaits_failure(const ksettle__expression *expression);

/*
 * Sets the whole verdict, whose message gives the values that were found. The state is
 *
 *   ready        if the expression holds, even of an object that is being deleted;
 *   progressing  if it does not, or if the status is older than the spec;
 *   missing      for NULL;
 *   unknown      if there is no telling: the object has a problem or too little detail, a path
 *                gives several values where one is needed, or memory ran out (OutOfMemory).
 *                Whoever needs an expression *not* to hold must not take this for a no.
 *
 * Returns as ksettle_rules_judge() does.
 */
int ksettle__expression_judge(const ksettle__expression *expression, const ksettle_object *object,
                              ksettle_verdict *verdict);

/* Accepts NULL. */
ksettle_rules *ksettle__rules_ref(ksettle_rules *rules);

/* As ksettle_rules_add_file(), from memory. */
int ksettle__rules_add_text(ksettle_rules *rules, const void *data, size_t size,
                            const char *file_name, ksettle_error **error);

/* Whether a rule that is not a shipped one covers the kind. */
bool ksettle__rules_were_added(const ksettle_rules *rules, const char *group, const char *kind);

/* Whether a rule gave the object's verdict, once ksettle_rules_judge() has had the memory. */
bool ksettle__rules_cover(ksettle_rules *rules, const ksettle_object *object);

/*
 * Writes the image that the object's rule says its pods must have. `image` is left alone if there
 * is none. False without memory.
 */
bool ksettle__rules_pod_image(ksettle_rules *rules, const ksettle_object *object, char *image,
                              size_t size);

/* These two take the verdict of ksettle_judge(). If they give true, it then says why. */
bool ksettle__status_is_behind(const ksettle_object *object, ksettle_verdict *verdict);
bool ksettle__detail_is_lacking(const ksettle_object *object, ksettle_detail needed,
                                ksettle_verdict *verdict);

/* Judges a custom resource. False if the condition that would decide is behind the spec. */
bool ksettle__conventions_judge(const ksettle_object *object, ksettle_verdict *verdict);

/* May change the verdict on a custom resource whose status is behind, to anything but ready. */
void ksettle__conventions_judge_behind(const ksettle_object *object, ksettle_verdict *verdict);

#endif
