/* Verdicts of one's own, from rule files and callbacks. docs/rules.md has the syntax. */
#ifndef KSETTLE_RULES_H
#define KSETTLE_RULES_H

#include <ksettle/object.h>

KSETTLE_BEGIN_DECLS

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

/* Accepts NULL. A gate holds a reference of its own. */
KSETTLE_API void ksettle_rules_unref(ksettle_rules *rules);

/*
 * Adds the rules of a file. Fails with KSETTLE_EINVAL or KSETTLE_ELIMIT, naming the file and the
 * line, and then adds nothing. Finish adding before the set is used, as a new rule may need more
 * detail than is being kept.
 */
KSETTLE_API int ksettle_rules_add_file(ksettle_rules *rules, const char *path,
                                       ksettle_error **error);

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
 * about an object that is missing, undecodable or being deleted. While the status is older than the
 * spec, no callback is asked, and a file's rule can only find trouble or a pause, in the conditions
 * that name the present generation. With less detail than the rule needs, the state is unknown.
 *
 * Returns 0, KSETTLE_ENOMEM, or KSETTLE_ELIMIT if a search went past its limit. The verdict is set
 * even then: it is unknown, and says why.
 */
KSETTLE_API int ksettle_rules_judge(ksettle_rules *rules, const ksettle_object *object,
                                    ksettle_verdict *verdict);

/* What ksettle_rules_judge() needs of a kind. */
KSETTLE_API ksettle_detail ksettle_rules_detail(ksettle_rules *rules, const char *group,
                                                const char *kind);

KSETTLE_END_DECLS

#endif
