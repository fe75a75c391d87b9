/* kubectl's JSONPath, and [Type] to select a condition. */
#ifndef KSETTLE_RULES_PATH_H
#define KSETTLE_RULES_PATH_H

#include "object/codec/arena.h"
#include "rules/value.h"

typedef enum ksettle__path_step_type {
    KSETTLE__STEP_SELF,     /* @, with which a filter's paths begin */
    KSETTLE__STEP_ROOT,     /* $, with which they may begin instead */
    KSETTLE__STEP_KEY,      /* .key and ['key'] */
    KSETTLE__STEP_CHILDREN, /* .* and [*] */
    KSETTLE__STEP_DESCEND,  /* .. */
    KSETTLE__STEP_INDEX,    /* [start] */
    KSETTLE__STEP_LOOKUP,   /* [$.status.index] */
    KSETTLE__STEP_SLICE,    /* [start:end:stride] */
    KSETTLE__STEP_TYPE,     /* [Ready] */
    KSETTLE__STEP_FILTER,   /* [?(...)] */
} ksettle__path_step_type;

enum {
    KSETTLE__PARSER_MAX_BYTES = 4096 /* of a path or an expression */
};

/* The limit on the searches of one object, in steps. */
enum {
    KSETTLE__STEPS_AT_LEAST = 10 * 1000,
    KSETTLE__STEPS_A_BYTE = 20,
    KSETTLE__STEPS_AT_MOST = 1000 * 1000,
    KSETTLE__STEPS_FREE = 20, /* of each search, so that many plain paths never reach the limit */
};

/* A path is its first step. */
typedef struct ksettle__path_step ksettle__path_step;

typedef struct ksettle__path_filter {
    const ksettle__path_step *left;
    unsigned accepted;               /* 0 asks only that `left` select something */
    const ksettle__path_step *right; /* NULL for `literal` */
    ksettle__value literal;
} ksettle__path_filter;

typedef struct ksettle__slice {
    int64_t start; /* this and `end` count from the back if negative */
    int64_t end;
    int64_t stride;
    bool has_end;
} ksettle__slice;

struct ksettle__path_step {
    ksettle__path_step_type type;
    union {
        const char *name;
        ksettle__slice slice;
        ksettle__path_filter filter;
        const ksettle__path_step *lookup; /* gives an index or a key */
    };
    const ksettle__path_step *also; /* the next member of a union such as [0,2] */
    const ksettle__path_step *next;
};

/* Reads a path from the root of an object. The leading `$` and dot are optional. */
int ksettle__path_parse(const char *text, ksettle__arena *arena, const ksettle__path_step **path,
                        ksettle_error **error);

/* Whether the path's first step is this key. */
bool ksettle__path_starts_at(const ksettle__path_step *path, const char *key);

/* False for NULL. */
bool ksettle__path_may_reach_status(const ksettle__path_step *path);

typedef struct ksettle__selection {
    const char *first; /* packed */
    size_t count;
    size_t items;   /* as `count`, but with a list counted as its length */
    bool outdated;  /* a condition was passed over, as it is older than the spec */
    bool ambiguous; /* a filter had several values to compare */
    bool has_gap;   /* an item on the way lacked a key or a condition that the path names */
    bool exhausted; /* the search took too long and was given up; the rest means nothing */
} ksettle__selection;

/* What is searched. All searches of one object draw on `steps_left`, which bounds their cost. */
typedef struct ksettle__search_scope {
    const char *root; /* packed, or NULL */
    int64_t generation;
    size_t steps_left;
    const char *old_status; /* of which only the conditions that are current can be seen; or NULL */
} ksettle__search_scope;

ksettle__search_scope ksettle__search_scope_of(const char *root, int64_t generation);

/* Is given each value that a path selects; of a list, each item. */
typedef struct ksettle__path_visitor {
    void (*visit)(const char *value, void *arg);
    void *arg;
} ksettle__path_visitor;

/* Selects no null. Never allocates. `visitor` may be NULL. */
ksettle__selection ksettle__path_select(const ksettle__path_step *path,
                                        ksettle__search_scope *scope,
                                        const ksettle__path_visitor *visitor);

#endif
