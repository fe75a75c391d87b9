#include "base/options.h"

#include "base/error.h"

#include <string.h>

int ksettle__options_read(void *out, size_t size, const void *given, ksettle_error **error)
{
    memset(out, 0, size);
    if (!given)
        return 0;
    if (*(const size_t *)given != size)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "the size field of the options is wrong: use KSETTLE_OPTS, and build "
                             "with the headers of libksettle " KSETTLE_VERSION);
    memcpy(out, given, size);
    return 0;
}
