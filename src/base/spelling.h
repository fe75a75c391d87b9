#ifndef KSETTLE_BASE_SPELLING_H
#define KSETTLE_BASE_SPELLING_H

enum {
    KSETTLE__SPELLING_SIZE = 512
};

/* Writes and returns "Kind.version.group", the resource name for an apiVersion and a kind. */
const char *ksettle__spell_kind(char out[KSETTLE__SPELLING_SIZE], const char *api_version,
                                const char *kind);

#endif
