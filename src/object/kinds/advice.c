/* The verdict on a custom resource whose status follows no convention. */
#include "base/text.h"
#include "object/kinds/custom.h"

#include <string.h>

enum {
    CONDITIONS_NAMED = 8
};

static void append(ksettle_verdict *verdict, const char *separator, const char *text)
{
    ksettle_verdict_set(verdict, verdict->state, verdict->reason, "%s%s%s", verdict->message,
                        separator, text);
}

void ksettle__conventions_advise(const ksettle_object *object, const ksettle__survey *survey,
                                 ksettle_verdict *verdict)
{
    if (!survey->has_fields) {
        ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "NoCondition",
                            "it has no status; if it never gets one, use --for=create, or a rule "
                            "with `ready: true`");
        return;
    }
    ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "NoCondition",
                        "its status does not say whether it is ready; it has %s", survey->contents);
    char test[sizeof verdict->warning];
    ksettle__text_format(test, sizeof test, "%s", survey->test);
    const ksettle_condition *condition;
    const char *separator = *survey->contents ? ", and the conditions " : "the conditions ";
    size_t i = 0;
    for (; i < CONDITIONS_NAMED && (condition = ksettle_object_condition_at(object, i)); i++) {
        char named[48];
        ksettle__text_format(named, sizeof named, "%s=%s", condition->type, condition->status);
        append(verdict, i ? ", " : separator, named);
        if (!*survey->test && strcmp(condition->status, "True") == 0 &&
            ksettle__is_plain_name(condition->type))
            ksettle__text_format(test, sizeof test, "condition=%s", condition->type);
    }
    if (!i && !*survey->contents)
        append(verdict, "", "nothing in it");
    if (*test)
        ksettle_verdict_set(verdict, verdict->state, verdict->reason,
                            "%s; if this is ready, use --for='%s', or that as `ready` in a rule",
                            verdict->message, test);
    else
        append(verdict, "; ", "say what is ready with --for='status.FIELD==VALUE', or in a rule");
}
