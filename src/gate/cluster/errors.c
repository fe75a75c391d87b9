#include "gate/cluster/errors.h"

#include "base/buffer.h"
#include "base/error.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* An API server that is starting refuses what it will allow once it has read its roles. */
    REFUSALS_BORNE = 2,
};

void ksettle__cluster_notice(ksettle__cluster *cluster, const char *format, ...)
{
    char line[1400];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat(line, sizeof line, format, args);
    va_end(args);
    cluster->handler->on_notice(cluster, line);
}

void ksettle__cluster_out_of_memory(ksettle__cluster *cluster)
{
    cluster->handler->on_failure(cluster, ksettle__error_nomem());
}

void ksettle__cluster_notice_denial(ksettle__cluster *cluster,
                                    const ksettle__permission *permission, const char *loss)
{
    ksettle__cluster_notice(cluster,
                            "without permission to read %s, %s; to allow it, add the rule "
                            "{apiGroups: [\"%s\"], resources: [\"%s\"], verbs: [%s]}",
                            permission->resource, loss, permission->group, permission->resource,
                            permission->verbs);
}

static void put_resource_names(ksettle__buffer *rule, const char *const *names)
{
    const size_t count = ksettle__list_count(names);
    for (size_t i = 0; i < count; i++)
        if (strpbrk(names[i], "\"\\\n\r\033"))
            return;
    for (size_t i = 0; i < count; i++)
        ksettle__buffer_printf(rule, "%s\"%s\"", i ? ", " : "  resourceNames: [", names[i]);
    ksettle__buffer_puts(rule, count ? "]\n" : "");
}

static void keep_rule(ksettle__cluster *cluster, const ksettle__permission *permission)
{
    ksettle__buffer rule = {0};
    if (permission->ns)
        ksettle__buffer_printf(&rule, "# for a Role in the namespace %s\n", permission->ns);
    else
        ksettle__buffer_puts(&rule, "# for a ClusterRole\n");
    ksettle__buffer_printf(&rule, "- apiGroups: [\"%s\"]\n  resources: [\"%s\"]\n",
                           permission->group, permission->resource);
    put_resource_names(&rule, permission->names);
    ksettle__buffer_printf(&rule, "  verbs: [%s]\n", permission->verbs);
    free(cluster->missing_rule);
    if (!(cluster->missing_rule = ksettle__buffer_take(&rule)))
        ksettle__cluster_out_of_memory(cluster);
}

bool ksettle__error_is_absence(const ksettle_error *error)
{
    return error->code == KSETTLE_ENOKIND || error->code == KSETTLE_ENOTFOUND;
}

static bool is_refusal(ksettle_code code)
{
    return code == KSETTLE_ETLS || code == KSETTLE_EAUTH || code == KSETTLE_EFORBIDDEN ||
           code == KSETTLE_ECONFIG || code == KSETTLE_EREJECTED || code == KSETTLE_EINVAL ||
           code == KSETTLE_ELIMIT;
}

static bool ends_gate(ksettle_gate_mode mode, const ksettle_error *error, unsigned *refusals)
{
    const ksettle_code code = error->code;
    if (mode == KSETTLE_GATE_WATCH || ksettle__error_is_absence(error))
        return false;
    if (mode == KSETTLE_GATE_ONCE)
        return code != KSETTLE_EBUSY && code != KSETTLE_EEXPIRED;
    return code == KSETTLE_ENOMEM ||
           (is_refusal(code) && (!refusals || ++*refusals > REFUSALS_BORNE));
}

void ksettle__cluster_handle_error(ksettle__cluster *cluster, const ksettle_error *error,
                                   unsigned *refusals, const ksettle__permission *permission)
{
    const bool denied = permission && error->code == KSETTLE_EFORBIDDEN;
    if (denied)
        keep_rule(cluster, permission);
    if (ends_gate(cluster->mode, error, refusals))
        cluster->handler->on_failure(cluster, ksettle_error_copy(error));
    else if (denied)
        ksettle__cluster_notice_denial(cluster, permission, "the gate stays closed");
    else if (!cluster->synced && cluster->mode != KSETTLE_GATE_ONCE)
        ksettle__cluster_notice(cluster, "%s: %s",
                                ksettle__error_is_absence(error) ? "waiting" : "trying again",
                                error->message);
    else if (!cluster->synced && ksettle__error_is_absence(error))
        ksettle__cluster_notice(cluster, "%s", error->message);
}
