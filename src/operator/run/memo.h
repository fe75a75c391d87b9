/* What the runs of one key remember of their writes. NULL is an empty set; free() frees one. */
#ifndef KSETTLE_CONTROLLER_RUN_MEMO_H
#define KSETTLE_CONTROLLER_RUN_MEMO_H

#include <ksettle/common.h>

/* A write that was made, and what it left. While both are the same, it need not be made again. */
typedef struct ksettle__memo {
    uint64_t subject;
    uint64_t wanted;
    uint64_t found;
    bool unsure; /* it failed, yet may have been carried out; so no cache can be believed */
    bool used;   /* by the present run */
} ksettle__memo;

typedef struct ksettle__memos ksettle__memos;

/* NULL if there is none. */
ksettle__memo *ksettle__memo_find(ksettle__memos *memos, uint64_t subject);

/* Without memory the memo is not kept, which only costs a write. */
void ksettle__memo_keep(ksettle__memos **memos, ksettle__memo memo);

/* After a run that succeeded. */
void ksettle__memos_drop_unused(ksettle__memos *memos);

#endif
