#include "base/spelling.h"

#include "base/text.h"

#include <string.h>

const char *ksettle__spell_kind(char out[KSETTLE__SPELLING_SIZE], const char *api_version,
                                const char *kind)
{
    const char *slash = strchr(api_version, '/');
    if (slash)
        ksettle__text_format(out, KSETTLE__SPELLING_SIZE, "%s.%s.%.*s", kind, slash + 1,
                             (int)(slash - api_version), api_version);
    else
        ksettle__text_format(out, KSETTLE__SPELLING_SIZE, "%s.%s.", kind, api_version);
    return out;
}
