#include "base/misread.h"

#include "base/table.h"
#include "base/text.h"

static _Thread_local struct {
    bool pending;
    char sentence[256];
} note;

void ksettle__misread_note(const char *kind, const char *path)
{
    if (note.pending)
        return;
    note.pending = true;
    ksettle__text_format(note.sentence, sizeof note.sentence,
                         "a %s that is not whole has no %s: watch it with KSETTLE_DETAIL_WHOLE",
                         kind, path);
}

void ksettle__misread_clear(void)
{
    note.pending = false;
}

const char *ksettle__misread_take(void)
{
    if (!note.pending)
        return NULL;
    note.pending = false;
    return note.sentence;
}

bool ksettle__misread_is_new(ksettle__misreads_logged *logged, const char *sentence)
{
    const uint32_t hash = ksettle__hash_text(sentence, 0);
    const uint64_t bits = (uint64_t)1 << hash % 64 | (uint64_t)1 << hash / 64 % 64;
    const bool is_new = (*logged & bits) != bits;
    *logged |= bits;
    return is_new;
}
