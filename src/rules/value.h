/* The values that expressions compare. Nothing here allocates or depends on the locale. */
#ifndef KSETTLE_RULES_VALUE_H
#define KSETTLE_RULES_VALUE_H

#include <ksettle/common.h>

typedef enum ksettle__value_type {
    KSETTLE__VALUE_ABSENT,
    KSETTLE__VALUE_BOOLEAN, /* `text` is "true" or "false" */
    KSETTLE__VALUE_INTEGER,
    KSETTLE__VALUE_REAL,
    KSETTLE__VALUE_TEXT,
    KSETTLE__VALUE_COMPOUND, /* a list or a map */
} ksettle__value_type;

typedef struct ksettle__value {
    ksettle__value_type type;
    int64_t integer;
    double real;
    const char *text; /* borrowed */
} ksettle__value;

/* How two values stand. An operator is the set of the orders for which it holds. */
enum {
    KSETTLE__ORDER_BELOW = 1,
    KSETTLE__ORDER_SAME = 2,
    KSETTLE__ORDER_ABOVE = 4,
    KSETTLE__ORDER_UNLIKE = 8,    /* different, with neither before the other */
    KSETTLE__ORDER_CONTAINS = 16, /* the right is a phrase in the left */
    KSETTLE__ORDER_DIFFERENT = KSETTLE__ORDER_BELOW | KSETTLE__ORDER_ABOVE | KSETTLE__ORDER_UNLIKE,
};

/* Takes a value of packed.h. NULL and null are absent. */
ksettle__value ksettle__value_of(const char *packed);
ksettle__value ksettle__value_integer(int64_t integer);

/* Digits with an optional sign and fraction, up to 18 of them. Other text is absent. */
ksettle__value ksettle__value_number(const char *text, size_t size);

/* The value if it is a number, the number that its text spells, or else absent. */
ksettle__value ksettle__value_as_number(ksettle__value value);

/* Whether the operator is one of < <= > >=. */
bool ksettle__operator_ranks(unsigned accepted);

/*
 * Text is a number beside a number. With `ranking`, two texts that are both numbers or both times
 * are put in order; without it they are the same or unlike. Gives 0 if either value is absent or
 * compound.
 */
unsigned ksettle__value_order(ksettle__value left, ksettle__value right, bool ranking);

/* As ksettle__value_order(), as the operator needs it. Only text can contain a phrase. */
unsigned ksettle__value_compare(ksettle__value left, ksettle__value right, unsigned accepted);

/* For a message. */
void ksettle__value_describe(ksettle__value value, char *out, size_t size);

#endif
