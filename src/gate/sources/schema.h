/* Reads what an OpenAPI v3 document says of a kind's status. */
#ifndef KSETTLE_GATE_SOURCES_SCHEMA_H
#define KSETTLE_GATE_SOURCES_SCHEMA_H

#include "client/kube/catalog.h"

#include <ksettle/client.h>

typedef enum ksettle__schema {
    KSETTLE__SCHEMA_UNKNOWN,    /* the document does not have the kind */
    KSETTLE__SCHEMA_HAS_STATUS, /* or may have one, as it takes any field */
    KSETTLE__SCHEMA_NO_STATUS,
} ksettle__schema;

/* `document` may be NULL. */
ksettle__schema ksettle__schema_of(json_t *document, const ksettle__resource *resource);

#endif
