/* deleted: under --for=delete, says why an object is still there. */
#include "gate/checks/check.h"

/* Those that name the cure come first, as a verdict's message has a limit. */
static const char *const namespace_conditions[] = {
    "NamespaceDeletionDiscoveryFailure", "NamespaceDeletionGroupVersionParsingFailure",
    "NamespaceDeletionContentFailure",   "NamespaceFinalizersRemaining",
    "NamespaceContentRemaining",         NULL};

static bool applies(const ksettle__subject *subject)
{
    return subject->kind->settings->until_deleted;
}

static void run(const ksettle__subject *subject, ksettle__judgement *judgement)
{
    const ksettle_object *object = subject->object;
    ksettle_verdict *verdict = &judgement->verdict;
    if (!ksettle_object_deletion_time(object)) {
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "Exists", "still exists");
        return;
    }
    ksettle_verdict_set(verdict, KSETTLE_STATE_TERMINATING, "Terminating", "being deleted");

    const char *lead = ", and held by the finalizer ";
    if (ksettle__object_finalizer_at(object, 1))
        lead = ", and held by the finalizers ";
    const char *finalizer;
    for (size_t i = 0; (finalizer = ksettle__object_finalizer_at(object, i)); i++, lead = ", ")
        ksettle__verdict_append(verdict, lead, finalizer);

    for (const char *const *type = namespace_conditions; *type; type++)
        if (ksettle__condition_true(object, *type))
            ksettle__verdict_append(verdict, "; ",
                                    ksettle_object_condition(object, *type)->message);
}

const ksettle__check ksettle__check_deleted = {"deleted", applies, run};
