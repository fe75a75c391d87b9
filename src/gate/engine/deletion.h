/* Says why an object is still there, under --for=delete. */
#ifndef KSETTLE_GATE_ENGINE_DELETION_H
#define KSETTLE_GATE_ENGINE_DELETION_H

#include <ksettle/object.h>

/* A Namespace says what is left in it only at KSETTLE_DETAIL_STATUS. */
void ksettle__judge_undeleted(const ksettle_object *object, ksettle_verdict *verdict);

#endif
