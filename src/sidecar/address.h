/* The names under which the command checks --listen. */
#ifndef KSETTLE_SIDECAR_ADDRESS_H
#define KSETTLE_SIDECAR_ADDRESS_H

#include "server/address.h"

#define sidecar_address ksettle__address
#define sidecar_address_parse ksettle__address_parse

#endif
