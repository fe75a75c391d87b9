/* Whether the Services behind an object have ready endpoints. */
#ifndef KSETTLE_GATE_PODS_SERVICES_H
#define KSETTLE_GATE_PODS_SERVICES_H

#include "gate/pods/evidence.h"

/*
 * The namespace of the Services that a whole object relies on, or KSETTLE_ALL_NAMESPACES if they
 * lie in several. NULL if it relies on none. Borrowed from the object.
 */
const char *ksettle__services_namespace(ksettle__role role, const ksettle_object *object);

/* Notes the first of them that has no ready endpoint. The evidence has the EndpointSlices. */
void ksettle__check_services(const ksettle__evidence *evidence, ksettle__pod_report *report);

#endif
