/* What a gate makes of errors: which end it, which are told, and which permission is missing. */
#ifndef KSETTLE_GATE_CLUSTER_ERRORS_H
#define KSETTLE_GATE_CLUSTER_ERRORS_H

#include "gate/cluster/cluster.h"

/* What a request needed. */
typedef struct ksettle__permission {
    const char *group;
    const char *resource;
    const char *ns;    /* NULL for the whole cluster */
    const char *verbs; /* as items of a YAML list */

    /* If these objects in `ns` would be enough: a list that ends in NULL. */
    const char *const *names;
} ksettle__permission;

void ksettle__cluster_notice(ksettle__cluster *cluster, const char *format, ...)
    KSETTLE_PRINTF(2, 3);

/* Says what could not be told without a permission, and how to grant it. */
void ksettle__cluster_notice_denial(ksettle__cluster *cluster,
                                    const ksettle__permission *permission, const char *loss);

/*
 * Takes the failure of something that the gate cannot do without: ends the gate, or lets it be
 * tried again. `refusals` counts those in a row, and is NULL if it has never worked. `permission`
 * may be NULL.
 */
void ksettle__cluster_handle_error(ksettle__cluster *cluster, const ksettle_error *error,
                                   unsigned *refusals, const ksettle__permission *permission);
void ksettle__cluster_out_of_memory(ksettle__cluster *cluster);

/* Whether the error says that a resource is not served. */
bool ksettle__error_is_absence(const ksettle_error *error);

#endif
