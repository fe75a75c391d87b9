/* The times between which a credential says that it is good. They serve to explain a refusal. */
#ifndef KSETTLE_CONFIG_VALIDITY_H
#define KSETTLE_CONFIG_VALIDITY_H

#include "client/config/connection.h"

/* In Unix seconds; 0 for what it does not say. */
typedef struct ksettle__validity {
    int64_t not_before;
    int64_t not_after;
} ksettle__validity;

/* Only a JSON Web Token says. Its signature is not checked. */
ksettle__validity ksettle__token_validity(const char *token);

/* Of the first certificate. */
ksettle__validity ksettle__certificate_validity(const char *pem);

/* Writes why `what` is not valid at that time, and leaves `out` alone if it is. */
void ksettle__validity_explain(ksettle__validity validity, const char *what, int64_t now_s,
                               char out[KSETTLE__FLAW_SIZE]);

#endif
