#include "base/misread.h"

#include "base/table.h"
#include "base/text.h"

/* Not all zero: mold 1.10 can put a lone .tbss on an unmapped page, and the program cannot load. */
static _Thread_local struct {
    bool taken;
    char sentence[320];
} note = {.taken = true};

void ksettle__misread_note(const char *path, const char *kind, const char *why)
{
    if (!note.taken)
        return;
    note.taken = false;
    ksettle__text_format(note.sentence, sizeof note.sentence, KSETTLE__MISREAD, path, kind, why);
}

void ksettle__misread_clear(void)
{
    note.taken = true;
}

const char *ksettle__misread_peek(void)
{
    if (note.taken)
        return NULL;
    return note.sentence;
}

const char *ksettle__misread_take(void)
{
    const char *sentence = ksettle__misread_peek();
    note.taken = true;
    return sentence;
}

bool ksettle__misread_is_new(ksettle__misreads_logged *logged, const char *sentence)
{
    const uint32_t hash = ksettle__hash_text(sentence, 0);
    const uint64_t bits = (uint64_t)1 << hash % 64 | (uint64_t)1 << hash / 64 % 64;
    const bool is_new = (*logged & bits) != bits;
    *logged |= bits;
    return is_new;
}
