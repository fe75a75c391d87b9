#include "object/kinds/conditions.h"

#include <string.h>

static const ksettle__field status_fields[] = {
    KSETTLE__CONDITIONS(1, ksettle__usual_condition),
    {0},
};

static void judge(const ksettle_object *object, ksettle_verdict *verdict)
{
    const ksettle_condition *available = ksettle_object_condition(object, "Available");
    if (!available)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "Unavailable", "not checked yet");
    else if (strcmp(available->status, "True") == 0)
        ksettle__verdict_cite(verdict, KSETTLE_STATE_READY, "Available", available);
    else
        ksettle__verdict_cite(verdict, KSETTLE_STATE_PROGRESSING, "Unavailable", available);
}

const ksettle__kind ksettle__api_service = {.status = status_fields, .judge = judge};
