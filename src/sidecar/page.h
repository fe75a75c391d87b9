/* The live page: the files of page/, which are built into the command. */
#ifndef KSETTLE_SIDECAR_PAGE_H
#define KSETTLE_SIDECAR_PAGE_H

#include "server/server.h"

/* Adds a route for each file under /page/. */
int sidecar_page_add_files(ksettle__server *server, ksettle_error **error);

/* The page itself. NULL without memory. */
ksettle__response *sidecar_page_response(void);

#endif
