/* Asks OpenAPI, which any user may read, whether the objects of a custom kind have a status. */
#ifndef KSETTLE_GATE_CLUSTER_SCHEMAS_H
#define KSETTLE_GATE_CLUSTER_SCHEMAS_H

#include "gate/cluster/kinds.h"

/* The handler's on_schema comes once for the kind, which must have its resource. */
void ksettle__schemas_ask(ksettle__watched_kind *kind);

/* Sends the next request, if one is due. */
void ksettle__schemas_work(ksettle__cluster *cluster);
void ksettle__schemas_cancel(ksettle__cluster *cluster);

#endif
