/* A controller's options, as a real one and a test both read them. */
#include "base/error.h"
#include "base/options.h"
#include "base/text.h"
#include "operator/run/run.h"

static void set_default(uint32_t *option, uint32_t value)
{
    if (*option == 0)
        *option = value;
}

int ksettle__run_context_init(ksettle__run_context *context, const ksettle__run_host *host,
                              const ksettle_controller_opts *opts, ksettle_error **error)
{
    *context = (ksettle__run_context){.host = host};
    ksettle_controller_opts *own = &context->opts;
    const int rc = ksettle__options_read(own, sizeof *own, opts, error);
    if (rc != 0)
        return rc;
    if (ksettle__text_empty(own->name))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "a controller needs a name");
    if (ksettle__text_empty(own->resource))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "controller %s needs a resource", own->name);
    if (!own->reconcile)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "controller %s needs a reconcile function",
                             own->name);
    set_default(&own->max_runs, 8);
    set_default(&own->run_timeout_ms, 120000);
    set_default(&own->cache_wait_ms, 30000);
    set_default(&own->retry_first_ms, 5);
    set_default(&own->retry_max_ms, 1000000);
    set_default(&own->retries_per_second, 10);
    set_default(&own->retry_burst, 100);
    set_default(&own->sync_timeout_ms, 120000);
    return ksettle__text_copy(&context->name, own->name) ? 0 : KSETTLE__NOMEM(error);
}

bool ksettle__run_context_watch(const ksettle__run_context *context, size_t index,
                                ksettle_watch_opts *watch)
{
    const ksettle_controller_opts *opts = &context->opts;
    if (index > ksettle__list_count(opts->owns))
        return false;
    *watch = (ksettle_watch_opts){
        .size = sizeof *watch, .namespaces = opts->namespaces, .detail = opts->detail};
    if (index > 0) {
        watch->resource = opts->owns[index - 1];
        watch->owned = true;
        return true;
    }
    watch->resource = opts->resource;
    watch->label_selector = opts->label_selector;
    watch->field_selector = opts->field_selector;
    watch->filter = opts->filter;
    watch->arg = opts->arg;
    return true;
}
