#include "fuzz/reader_fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size >= CHOICES)
        fuzz_reader(data, size, true);
    return 0;
}
