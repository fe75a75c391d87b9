#include "base/spelling.h"

#include "base/text.h"

#include <string.h>

const char *ksettle__spell_kind(char out[KSETTLE__SPELLING_SIZE], const char *api_version,
                                const char *kind)
{
    const char *slash = strchr(api_version, '/');
    ksettle__text_format(out, KSETTLE__SPELLING_SIZE, "%s.%s.%.*s", kind,
                         slash ? slash + 1 : api_version, slash ? (int)(slash - api_version) : 0,
                         api_version);
    return out;
}
