#ifndef SITE_OPERATOR_H
#define SITE_OPERATOR_H

#include <ksettle.h>

/* The controller works without them, as long as they are NULL. */
typedef struct site_metrics {
    ksettle_metric *ready;
} site_metrics;

int site_define_metrics(ksettle_metrics *registry, site_metrics *metrics, ksettle_error **error);

/* The options that main() runs, and that the tests try. `metrics` must outlive the controller. */
ksettle_controller_opts site_controller(site_metrics *metrics);

#endif
