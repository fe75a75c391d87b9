#ifndef KSETTLE_RUNTIME_REQUEST_H
#define KSETTLE_RUNTIME_REQUEST_H

#include <ksettle/client.h>

/* Right after ksettle_request_start(): replaces the Accept header with a static one. */
void ksettle__request_accept(ksettle_request *request, const char *header);

#endif
