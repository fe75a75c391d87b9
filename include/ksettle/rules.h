/* Verdicts of one's own: expressions, rule files and callbacks. docs/rules.md has their syntax. */
#ifndef KSETTLE_RULES_H
#define KSETTLE_RULES_H

#include <ksettle/object.h>

KSETTLE_BEGIN_DECLS

/* A test of one object. It never changes. */
typedef struct ksettle_expression ksettle_expression;

/*
 * Parses `condition=TYPE[=STATUS]`, `jsonpath={PATH}[=VALUE]`, or a comparison such as
 * `status.updatedReplicas>=spec.replicas`. Fails with KSETTLE_EINVAL or KSETTLE_ELIMIT, quoting the
 * text and saying where it goes wrong.
 */
KSETTLE_API int ksettle_expression_parse(const char *text, ksettle_expression **expression,
                                         ksettle_error **error);

/* Accepts NULL. */
KSETTLE_API void ksettle_expression_free(ksettle_expression *expression);

/* The text that was parsed, which lives as long as the expression. */
KSETTLE_API const char *ksettle_expression_text(const ksettle_expression *expression);

/* How much of an object the expression needs: STATUS or WHOLE. */
KSETTLE_API ksettle_detail ksettle_expression_detail(const ksettle_expression *expression);

/*
 * Whether it waits for the value Failed or for the condition Failed, however that is spelt. Whoever
 * waits for it should not give up on an object because its verdict is failed.
 */
KSETTLE_API bool ksettle_expression_awaits_failure(const ksettle_expression *expression);

/*
 * Sets the whole verdict, whose message gives the values that were found. The state is
 *
 *   ready        if the expression holds, even of an object that is being deleted;
 *   progressing  if it does not, or if the status is older than the spec;
 *   missing      for NULL;
 *   unknown      if there is no telling: the object has a problem or too little detail, a path
 *                gives several values where one is needed, or memory ran out (OutOfMemory).
 *                Whoever needs an expression *not* to hold must not take this for a no.
 */
KSETTLE_API void ksettle_expression_judge(const ksettle_expression *expression,
                                          const ksettle_object *object, ksettle_verdict *verdict);

/*
 * Rules by group and kind. The latest addition that covers a kind replaces all others for it. A set
 * is for one thread at a time, as even judging may change it.
 */
typedef struct ksettle_rules ksettle_rules;

/*
 * A set that starts with the shipped rules, each of which is parsed when its group is first asked
 * about. The caller owns one reference.
 */
KSETTLE_API int ksettle_rules_new(ksettle_rules **rules, ksettle_error **error);

/* Both accept NULL. */
KSETTLE_API ksettle_rules *ksettle_rules_ref(ksettle_rules *rules);
KSETTLE_API void ksettle_rules_unref(ksettle_rules *rules);

/*
 * Add the rules of a file, from disk or from memory. They fail with KSETTLE_EINVAL or
 * KSETTLE_ELIMIT, naming the file and the line, and then add nothing. Finish adding before the set
 * is used, as a new rule may need more detail than is being kept.
 */
KSETTLE_API int ksettle_rules_add_file(ksettle_rules *rules, const char *path,
                                       ksettle_error **error);
KSETTLE_API int ksettle_rules_add_text(ksettle_rules *rules, const void *data, size_t size,
                                       const char *file_name, ksettle_error **error);

/*
 * Called from inside ksettle_rules_judge(), with a verdict of unknown to overwrite. It should be a
 * pure function of the object, and must not change or release the set.
 */
typedef void (*ksettle_judge_fn)(const ksettle_object *object, ksettle_verdict *verdict, void *arg);

typedef struct ksettle_rule_opts {
    size_t size;
    const char *group;      /* NULL or "" is the core group; "*.example.com" is all below that */
    const char *kind;       /* required; "*" is every kind, and "*Set" each that ends so */
    ksettle_judge_fn judge; /* required */
    void *arg;              /* must outlive the set's last reference, which a gate may hold */
    ksettle_detail detail;  /* what `judge` needs; the default is WHOLE */
} ksettle_rule_opts;

KSETTLE_API int ksettle_rules_add_callback(ksettle_rules *rules, const ksettle_rule_opts *opts,
                                           ksettle_error **error);

/*
 * Judges by the set's rule for the object's kind, or else as ksettle_judge() does. No rule is asked
 * about an object that is missing, has a problem or is being deleted. While the status is older
 * than the spec, no callback is asked, and a file's rule can only find trouble or a pause, in the
 * conditions that name the present generation. Without memory, or with less detail than the rule
 * needs, the state is unknown.
 */
KSETTLE_API void ksettle_rules_judge(ksettle_rules *rules, const ksettle_object *object,
                                     ksettle_verdict *verdict);

/* What ksettle_rules_judge() needs of a kind. */
KSETTLE_API ksettle_detail ksettle_rules_detail(ksettle_rules *rules, const char *group,
                                                const char *kind);

KSETTLE_END_DECLS

#endif
