/* Reads and compares the pod templates of objects' JSON. */
#ifndef KSETTLE_GATE_CHECKS_TEMPLATE_H
#define KSETTLE_GATE_CHECKS_TEMPLATE_H

#include <ksettle/object.h>

/* What has metadata and spec.containers: a template, a CronJob's template, or a pod itself; or
 * NULL. */
const json_t *ksettle__pod_template(const json_t *object);

/* The image of each container and then of each init container; NULL past the last. */
const char *ksettle__template_image(const json_t *template, size_t index);

/*
 * Compares the pod templates of two whole objects. With `normalising`, the second may be what a
 * controller has written back of the first. False without memory.
 */
bool ksettle__same_template(const ksettle_object *a, const ksettle_object *b, bool normalising,
                            bool *same);

#endif
