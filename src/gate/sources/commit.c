#include "gate/sources/commit.h"

#include "base/macros.h"

#include <string.h>
#include <strings.h>

#define HEX_DIGITS "0123456789abcdefABCDEF"

enum {
    SHORTEST_HASH = 7,
    LONGEST_HASH = 64,
};

bool ksettle__is_commit(const char *text)
{
    const size_t digits = strspn(text, HEX_DIGITS);
    return !text[digits] && digits >= SHORTEST_HASH && digits <= LONGEST_HASH;
}

bool ksettle__revision_is(const char *revision, const char *commit)
{
    const char *hash = revision;
    for (const char *at = revision; *at; at++) {
        if (strchr(":/+", *at))
            hash = at + 1;
    }
    /* Flux adds a generation to a chart's version if it has values files: "1.2.3+HASH.4". */
    const size_t digits = strspn(hash, HEX_DIGITS);
    if (digits < SHORTEST_HASH || (hash[digits] && hash[digits] != '.'))
        return false;
    return strncasecmp(hash, commit, KSETTLE__MIN(digits, strlen(commit))) == 0;
}
