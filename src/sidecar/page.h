/* The live page, page.html. */
#ifndef KSETTLE_SIDECAR_PAGE_H
#define KSETTLE_SIDECAR_PAGE_H

#include "sidecar/http.h"

/* NULL without memory. */
sidecar_reply *sidecar_page_reply(void);

#endif
