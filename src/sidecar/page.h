/* The live page, page.html. */
#ifndef KSETTLE_SIDECAR_PAGE_H
#define KSETTLE_SIDECAR_PAGE_H

#include "server/response.h"

/* NULL without memory. */
ksettle__response *sidecar_page_reply(void);

#endif
