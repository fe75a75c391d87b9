#include "operator/run/memo.h"

#include <stdlib.h>

struct ksettle__memos {
    size_t count;
    ksettle__memo items[];
};

static size_t count_of(const ksettle__memos *memos)
{
    return memos ? memos->count : 0;
}

ksettle__memo *ksettle__memo_find(ksettle__memos *memos, uint64_t subject)
{
    for (size_t i = 0; i < count_of(memos); i++) {
        if (memos->items[i].subject == subject) {
            memos->items[i].used = true;
            return &memos->items[i];
        }
    }
    return NULL;
}

void ksettle__memo_keep(ksettle__memos **memos, ksettle__memo memo)
{
    ksettle__memo *place = ksettle__memo_find(*memos, memo.subject);
    if (!place) {
        const size_t count = count_of(*memos);
        ksettle__memos *grown = realloc(*memos, sizeof *grown + (count + 1) * sizeof memo);
        if (!grown)
            return;
        *memos = grown;
        grown->count = count + 1;
        place = &grown->items[count];
    }
    *place = memo;
    place->used = true;
}

void ksettle__memos_drop_unused(ksettle__memos *memos)
{
    size_t kept = 0;
    for (size_t i = 0; i < count_of(memos); i++) {
        if (memos->items[i].used) {
            memos->items[kept] = memos->items[i];
            memos->items[kept++].used = false;
        }
    }
    /* A run that wrote nothing at all says nothing of which writes have ceased. */
    if (kept > 0)
        memos->count = kept;
}
