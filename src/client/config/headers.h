/* The headers that say who we are. */
#ifndef KSETTLE_CONFIG_HEADERS_H
#define KSETTLE_CONFIG_HEADERS_H

#include "client/config/settings.h"

/* Whether `text` has no control character, and so cannot end its header or start another. */
bool ksettle__header_safe(const char *text);

/* A list in one block, for free(). `token` may be NULL. Fails with KSETTLE_ECONFIG. */
int ksettle__headers_new(const ksettle__settings *settings, const char *token,
                         const char ***headers, ksettle_error **error);

#endif
