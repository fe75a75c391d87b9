#include "gate/engine/deletion.h"

#include "object/object.h"

#include <ksettle/object.h>
#include <string.h>

/* Those that name the cure come first, as a verdict's message has a limit. */
static const char *const namespace_conditions[] = {
    "NamespaceDeletionDiscoveryFailure", "NamespaceDeletionGroupVersionParsingFailure",
    "NamespaceDeletionContentFailure",   "NamespaceFinalizersRemaining",
    "NamespaceContentRemaining",         NULL};

static void append(ksettle_verdict *verdict, const char *lead, const char *text)
{
    ksettle_verdict_set(verdict, KSETTLE_STATE_TERMINATING, "Terminating", "%s%s%s",
                        verdict->message, lead, text);
}

void ksettle__judge_undeleted(const ksettle_object *object, ksettle_verdict *verdict)
{
    if (!ksettle_object_deletion_time(object)) {
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "Exists", "still exists");
        return;
    }
    ksettle_verdict_set(verdict, KSETTLE_STATE_TERMINATING, "Terminating", "being deleted");

    const char *lead = ", and held by the finalizer ";
    if (ksettle__object_finalizer_at(object, 1))
        lead = ", and held by the finalizers ";
    const char *finalizer;
    for (size_t i = 0; (finalizer = ksettle__object_finalizer_at(object, i)); i++)
        append(verdict, i ? ", " : lead, finalizer);

    for (const char *const *type = namespace_conditions; *type; type++) {
        const ksettle_condition *condition = ksettle_object_condition(object, *type);
        if (condition && strcmp(condition->status, "True") == 0)
            append(verdict, "; ", condition->message);
    }
}
