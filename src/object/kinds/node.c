#include "base/text.h"
#include "object/kinds/conditions.h"

#include <string.h>

static const ksettle__field spec_fields[] = {
    KSETTLE__FIELD("unschedulable", 4, BOOL, KSETTLE__DRAFT(paused)),
    {0},
};

static const ksettle__field status_fields[] = {
    KSETTLE__CONDITIONS(4, ksettle__node_condition),
    {0},
};

/* A node that is starting says False. One that has fallen silent is given Unknown. */
static void judge(const ksettle_object *object, ksettle_verdict *verdict)
{
    const ksettle_condition *ready = ksettle_object_condition(object, "Ready");
    if (ksettle__object_paused(object))
        ksettle__text_format(verdict->warning, sizeof verdict->warning, "the node is cordoned");
    if (!ready)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "NotReady",
                            "the node has not reported yet");
    else if (strcmp(ready->status, "True") == 0)
        ksettle__verdict_cite(verdict, KSETTLE_STATE_READY, "Ready", ready);
    else if (strcmp(ready->status, "Unknown") == 0)
        ksettle__verdict_cite(verdict, KSETTLE_STATE_DEGRADED, "Unreachable", ready);
    else
        ksettle__verdict_cite(verdict, KSETTLE_STATE_PROGRESSING, "NotReady", ready);
}

const ksettle__kind ksettle__node = {.spec = spec_fields, .status = status_fields, .judge = judge};
