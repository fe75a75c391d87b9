/* Rules, whether read from a file or given as callbacks. */
#ifndef KSETTLE_RULES_RULE_H
#define KSETTLE_RULES_RULE_H

#include "rules/expression.h"

enum {
    KSETTLE__RULES_MAX_BYTES = 1024 * 1024,
    KSETTLE__RULES_MAX_DEPTH = 16,
    KSETTLE__RULES_MAX_NAME = 253,        /* of a group or a kind, as in Kubernetes */
    KSETTLE__RULES_MAX_PARTS = 10 * 1000, /* tests, kinds and paths in a file, aliases expanded */
};

typedef enum ksettle__test_type {
    KSETTLE__TEST_ALWAYS,
    KSETTLE__TEST_EXPRESSION,
    KSETTLE__TEST_ALL,
    KSETTLE__TEST_ANY,
    KSETTLE__TEST_NOT,
} ksettle__test_type;

typedef struct ksettle__test {
    ksettle__test_type type;
    ksettle__expression expression;
    struct ksettle__test *parts;
    size_t part_count;
} ksettle__test;

/* The states that a file can give a test for, in the order in which they are tried. */
enum {
    KSETTLE__CLAUSE_FAILED,
    KSETTLE__CLAUSE_PAUSED,
    KSETTLE__CLAUSE_DEGRADED,
    KSETTLE__CLAUSE_READY,
    KSETTLE__CLAUSE_COUNT,
};

/* What a file says about a kind. */
typedef struct ksettle__clauses {
    ksettle__test *tests[KSETTLE__CLAUSE_COUNT]; /* only `ready` is never NULL */
    const ksettle__path_step **message_paths;
    size_t message_path_count;
    const ksettle__path_step *pod_image; /* these two may be NULL */
    ksettle__test *pod_image_unless;
    bool observes_on_success; /* so `degraded` reads even a status that is behind */
    ksettle_detail detail;
} ksettle__clauses;

typedef struct ksettle__rule {
    ksettle_rule_opts opts; /* a rule from a file has no `judge`, and its clauses in `arg` */
    const struct ksettle__rule *earlier;
} ksettle__rule;

/* Zero is an empty list. Free its arena. */
typedef struct ksettle__rule_list {
    ksettle__arena arena;
    const ksettle__rule *latest;
} ksettle__rule_list;

/* Copies the group and the kind. False without memory. */
bool ksettle__rule_list_add(ksettle__rule_list *list, const ksettle_rule_opts *opts);

/* NULL if it is a fit group or kind for a rule, or else what it should be. */
const char *ksettle__rule_check_group(const char *group);
const char *ksettle__rule_check_kind(const char *kind);

/* The latest rule that covers the kind, or NULL. */
const ksettle_rule_opts *ksettle__rule_list_find(const ksettle__rule_list *list, const char *group,
                                                 const char *kind);

/* Adds all of the file's rules, or fails and adds none. */
int ksettle__rule_file_parse(const void *data, size_t size, const char *file_name,
                             ksettle__rule_list *list, ksettle_error **error);

/* Whether `group` ends in a dot and the first `size` bytes of `domain`. */
bool ksettle__group_is_below(const char *group, const char *domain, size_t size);

#endif
