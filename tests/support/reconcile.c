#include "support/reconcile.h"

ksettle_test *test;
script_fn script;
const char *complaint;

void run_script(ksettle_run *run, const ksettle_object *site, void *arg)
{
    (void)arg;
    script(run, site);
}

void put(const char *yaml)
{
    ksettle_error *error = NULL;
    if (ksettle_test_put(test, yaml, &error) != 0)
        ck_abort_msg("%s", ksettle_error_message(error));
}

void begin_with(ksettle_controller_opts *opts)
{
    opts->reconcile = run_script;
    ck_assert_int_eq(ksettle_test_new(uv_default_loop(), opts, &test, NULL), 0);
    put(SITE("uid: u1", "spec: {text: hello}"));
}

const char *run_with(script_fn chosen)
{
    static const char *const verbs[] = {"get",   "list",       "create",    "update", "apply",
                                        "patch", "json-patch", "strategic", "delete"};
    ksettle_error *error = NULL;
    script = chosen;
    complaint = "";
    if (ksettle_test_run(test, NULL, "shop", &error) != 0)
        complaint = textf("%s", ksettle_error_message(error));
    ksettle_error_free(error);
    const char *writes = "";
    const ksettle_test_write *write;
    for (size_t i = 0; (write = ksettle_test_write_at(test, i)); i++)
        writes =
            textf("%s%s %s/%s%s%s %d; ", writes, verbs[write->verb], write->resource, write->name,
                  *write->subresource ? "/" : "", write->subresource, write->http_status);
    return writes;
}

const char *stored(const char *resource, const char *path)
{
    return ksettle_object_string(ksettle_test_get(test, resource, NULL, "shop"), path, "");
}

static void report(ksettle_run *run, const ksettle_object *child, const ksettle_error *error,
                   void *arg)
{
    (void)arg;
    if (error)
        ksettle_run_set_condition(run, "Ready", "False", "Failed", "%s",
                                  ksettle_error_message(error));
    else if (ksettle_run_set_condition(run, "Ready", "true", "Stored", "in %s",
                                       ksettle_object_name(child)))
        ksettle_run_record_event(run, KSETTLE_SEVERITY_NORMAL, "Stored", "all of it");
}

void operate(ksettle_run *run, const ksettle_object *site)
{
    if (ksettle_object_deletion_time(site)) {
        const ksettle_object *child = ksettle_run_get(run, "configmaps", NULL, "shop");
        ksettle_run_delete(run, child, NULL, NULL);
        ksettle_run_remove_finalizer(run, "x.io/ours");
    } else if (site) {
        ksettle_run_add_finalizer(run, "x.io/ours");
        ksettle_run_apply_child(run, ksettle_run_template(run, CHILD, NULL), report, NULL);
        ksettle_run_requeue(run, 60000);
    }
}
