#include "base/options.h"

#include "base/error.h"
#include "base/macros.h"

#include <string.h>

enum {
    LARGEST_PLAUSIBLE = 4096
};

int ksettle__options_read(void *out, size_t size, const void *given, ksettle_error **error)
{
    memset(out, 0, size);
    if (!given)
        return 0;
    const size_t given_size = *(const size_t *)given;
    /* No version has the size alone: that is the sizeof a pointer to the options. */
    if (given_size <= sizeof given_size || given_size > LARGEST_PLAUSIBLE)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "the size field of the options is wrong: use KSETTLE_OPTS");
    for (size_t i = size; i < given_size; i++) {
        if (((const char *)given)[i] != 0)
            return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                                 "an option is set that libksettle " KSETTLE_VERSION " lacks");
    }
    memcpy(out, given, KSETTLE__MIN(size, given_size));
    return 0;
}
