/* kubectl's JSONPath, and [Type] to select a condition. */
#ifndef KSETTLE_RULES_PATH_H
#define KSETTLE_RULES_PATH_H

#include "rules/syntax.h"

typedef enum ksettle__step_type {
    KSETTLE__STEP_SELF,     /* @, with which a filter's paths begin */
    KSETTLE__STEP_KEY,      /* .key and ['key'] */
    KSETTLE__STEP_CHILDREN, /* .* and [*] */
    KSETTLE__STEP_DESCEND,  /* .. */
    KSETTLE__STEP_INDEX,    /* [start] */
    KSETTLE__STEP_SLICE,    /* [start:end:stride] */
    KSETTLE__STEP_TYPE,     /* [Ready] */
    KSETTLE__STEP_FILTER,   /* [?(...)] */
} ksettle__step_type;

/* A path is its first step. */
typedef struct ksettle__path_step ksettle__path_step;

typedef struct ksettle__filter {
    const ksettle__path_step *left;
    unsigned accepted;               /* 0 asks only that `left` select something */
    const ksettle__path_step *right; /* NULL for `literal` */
    ksettle__value literal;
} ksettle__filter;

typedef struct ksettle__slice {
    int64_t start; /* this and `end` count from the back if negative */
    int64_t end;
    int64_t stride;
    bool has_end;
} ksettle__slice;

struct ksettle__path_step {
    ksettle__step_type type;
    union {
        const char *name;
        ksettle__slice slice;
        ksettle__filter filter;
    };
    const ksettle__path_step *also; /* the next member of a union such as [0,2] */
    const ksettle__path_step *next;
};

/* Reads a path from the root of an object. The leading `$` and dot are optional. */
const ksettle__path_step *ksettle__path_parse(ksettle__syntax *syntax);

/* Whether the path's first step is this key. */
bool ksettle__path_starts_at(const ksettle__path_step *path, const char *key);

typedef struct ksettle__selection {
    json_t *first;
    size_t count;
    size_t items;   /* as `count`, but with a list counted as its length */
    bool outdated;  /* a condition was passed over, as it is older than the spec */
    bool ambiguous; /* a filter had several values to compare */
    bool exhausted; /* the search took too long and was given up; the rest means nothing */
} ksettle__selection;

/* Selects no null. Never allocates. */
ksettle__selection ksettle__path_select(const ksettle__path_step *path, json_t *root,
                                        int64_t generation);

#endif
