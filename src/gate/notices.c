/* One-time notices, and what is made of errors. */
#include "base/buffer.h"
#include "base/error.h"
#include "base/text.h"
#include "gate/gate.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_NOTICES = 256, /* an error's text may differ each time */
    MAX_RULE_NAMES = 10,

    /* An API server that is starting refuses what it will allow once it has read its roles. */
    REFUSALS_BORNE = 2,
};

static bool same_text(const void *item, const void *key)
{
    return strcmp(item, key) == 0;
}

void ksettle__gate_notice(ksettle_gate *gate, const char *format, ...)
{
    char line[KSETTLE__SENTENCE_SIZE];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat(line, sizeof line, format, args);
    va_end(args);
    ksettle__text_make_plain(line);
    const uint32_t hash = ksettle__hash_text(line, 0);
    if (gate->notices.count == MAX_NOTICES ||
        ksettle__table_find(&gate->notices, hash, same_text, line))
        return;
    char *copy = strdup(line);
    if (!copy || !ksettle__table_add(&gate->notices, hash, copy)) {
        free(copy);
        gate->ledger.out_of_memory = true;
        return;
    }
    ksettle__ledger_tell(&gate->ledger, KSETTLE_EVENT_NOTICE, NULL, line);
}

void ksettle__gate_free_notices(ksettle_gate *gate)
{
    const ksettle__slot *slot;
    for (size_t cursor = 0; (slot = ksettle__table_next(&gate->notices, &cursor));)
        free(slot->item);
    ksettle__table_free(&gate->notices);
}

void ksettle__gate_notice_denial(ksettle_gate *gate, const ksettle__permission *permission,
                                 const char *loss)
{
    ksettle__gate_notice(gate,
                         "without permission to read %s, %s; to allow it, add the rule "
                         "{apiGroups: [\"%s\"], resources: [\"%s\"], verbs: [%s]}",
                         permission->resource, loss, permission->group, permission->resource,
                         permission->verbs);
}

/* Leaves the line out where there are too many names to be of use. */
static void put_resource_names(ksettle__buffer *rule, const ksettle__permission *permission)
{
    const char *names[MAX_RULE_NAMES];
    size_t count = 0;
    const ksettle__ledger *ledger = permission->kind->ledger;
    for (const ksettle_item *item = NULL; (item = ksettle__ledger_next(ledger, item));) {
        if (item->kind != permission->kind ||
            !ksettle__text_equal(item->target->ns, permission->ns))
            continue;
        if (count == MAX_RULE_NAMES || strpbrk(item->target->name, "\"\\\n\r\033"))
            return;
        names[count++] = item->target->name;
    }
    for (size_t i = 0; i < count; i++)
        ksettle__buffer_printf(rule, "%s\"%s\"", i ? ", " : "  resourceNames: [", names[i]);
    ksettle__buffer_puts(rule, count ? "]\n" : "");
}

static void keep_rule(ksettle_gate *gate, const ksettle__permission *permission)
{
    ksettle__buffer rule = {0};
    if (permission->ns)
        ksettle__buffer_printf(&rule, "# for a Role in the namespace %s\n", permission->ns);
    else
        ksettle__buffer_puts(&rule, "# for a ClusterRole\n");
    ksettle__buffer_printf(&rule, "- apiGroups: [\"%s\"]\n  resources: [\"%s\"]\n",
                           permission->group, permission->resource);
    if (permission->kind)
        put_resource_names(&rule, permission);
    ksettle__buffer_printf(&rule, "  verbs: [%s]\n", permission->verbs);
    free(gate->missing_rule);
    if (!(gate->missing_rule = ksettle__buffer_take(&rule)))
        gate->ledger.out_of_memory = true;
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

void ksettle__gate_weigh_error(ksettle_gate *gate, const ksettle_error *error, unsigned *refusals,
                               const ksettle__permission *permission)
{
    const bool denied = permission && error->code == KSETTLE_EFORBIDDEN;
    if (denied)
        keep_rule(gate, permission);
    if (ends_gate(gate->ledger.settings.mode, error, refusals))
        ksettle__gate_fail(gate, ksettle_error_copy(error));
    else if (denied)
        ksettle__gate_notice_denial(gate, permission, "the gate stays closed");
    else if (!gate->synced && gate->ledger.settings.mode != KSETTLE_GATE_ONCE)
        ksettle__gate_notice(gate, "%s: %s",
                             ksettle__error_is_absence(error) ? "waiting" : "trying again",
                             error->message);
    else if (!gate->synced && ksettle__error_is_absence(error))
        ksettle__gate_notice(gate, "%s", error->message);
}
