#include "sidecar/query.h"

#include "base/error.h"
#include "base/text.h"
#include "base/time.h"

#include <string.h>

bool sidecar_query_take(const char *parameter, const char *prefix, const char **value)
{
    if (*value || !ksettle__text_starts_with(parameter, prefix))
        return false;
    *value = parameter + strlen(prefix);
    return true;
}

/* From one to three parts, and none empty. */
static bool is_target(const char *text)
{
    for (unsigned parts = 1; parts <= 3; parts++) {
        const size_t length = strcspn(text, "/");
        if (length == 0 || !text[length])
            return length > 0;
        text += length + 1;
    }
    return false;
}

int sidecar_query_parse(const char *const *parameters, bool takes_timeout, sidecar_query *query,
                        ksettle_error **error)
{
    const char *timeout = NULL;
    *query = (sidecar_query){0};
    for (; *parameters; parameters++) {
        if (!sidecar_query_take(*parameters, "target=", &query->target) &&
            !(takes_timeout && sidecar_query_take(*parameters, "timeout=", &timeout)))
            return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                                 "cannot use \"%s\": this route takes one target=%s", *parameters,
                                 takes_timeout ? " and one timeout=" : "");
    }
    if (query->target && !is_target(query->target))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "the target \"%s\" must be KIND, KIND/NAME or KIND/NAMESPACE/NAME",
                             query->target);
    if (timeout && !ksettle__duration_parse(timeout, &query->timeout_ms))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "the timeout \"%s\" must be a duration such as 30s or 5m", timeout);
    return 0;
}
