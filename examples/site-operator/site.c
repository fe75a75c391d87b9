/* What a Site means: a Deployment of the same name, and a status that tells how it is doing. */
#include "site.h"

#define FINALIZER "example.com/take-down"

/* All that the operator cares about. Other fields are left to the server and to other managers. */
static const char deployment[] = "apiVersion: apps/v1\n"
                                 "kind: Deployment\n"
                                 "metadata:\n"
                                 "  name: $(.metadata.name)\n"
                                 "spec:\n"
                                 "  replicas: $(.spec.replicas)\n"
                                 "  selector:\n"
                                 "    matchLabels:\n"
                                 "      example.com/site: $(.metadata.name)\n"
                                 "  template:\n"
                                 "    metadata:\n"
                                 "      labels:\n"
                                 "        example.com/site: $(.metadata.name)\n"
                                 "    spec:\n"
                                 "      containers:\n"
                                 "        - name: web\n"
                                 "          image: $(.spec.image)\n";

static void set_ready(ksettle_run *run, const site_metrics *metrics, ksettle_state state,
                      const char *reason, const char *message)
{
    const bool ready = state == KSETTLE_STATE_READY;
    ksettle_severity severity = KSETTLE_SEVERITY_WARNING;
    if (ready || state == KSETTLE_STATE_PROGRESSING)
        severity = KSETTLE_SEVERITY_NORMAL;
    if (ksettle_run_set_condition(run, "Ready", ready ? "True" : "False", reason, "%s", message))
        ksettle_run_record_event(run, severity, reason, "%s", message);
    ksettle_metric_set(metrics->ready,
                       KSETTLE_LIST(ksettle_run_namespace(run), ksettle_run_name(run)), ready);
}

/* `web` is the Deployment after the apply, so an old rollout is never taken for the new one. */
static void report(ksettle_run *run, const ksettle_object *web, const ksettle_error *error,
                   void *metrics)
{
    if (error) {
        set_ready(run, metrics, KSETTLE_STATE_FAILED, "ApplyFailed", ksettle_error_message(error));
        return;
    }
    const json_int_t generation = ksettle_object_generation(ksettle_run_object(run));
    const ksettle_counts *counts = ksettle_object_counts(web);
    ksettle_run_set_status(run, json_pack("{s:I, s:i, s:i, s:i, s:i}", "observedGeneration",
                                          generation, "replicas", counts->current,
                                          "updatedReplicas", counts->updated, "readyReplicas",
                                          counts->ready, "availableReplicas", counts->available));
    ksettle_verdict verdict;
    ksettle_judge(web, &verdict);
    const bool moving = verdict.state == KSETTLE_STATE_PROGRESSING;
    set_ready(run, metrics, verdict.state, moving ? "RollingOut" : verdict.reason, verdict.message);
}

/* The Site stays until its Deployment has gone or is orphaned. Either causes another run. */
static void take_down(ksettle_run *run)
{
    const ksettle_object *web = ksettle_run_owned(run, "deployments", ksettle_run_name(run));
    if (web)
        ksettle_run_delete(run, web, NULL, NULL);
    else if (ksettle_run_remove_finalizer(run, FINALIZER))
        ksettle_run_record_event(run, KSETTLE_SEVERITY_NORMAL, "Finalized",
                                 "The Site may now be removed");
}

static void reconcile(ksettle_run *run, const ksettle_object *object, void *arg)
{
    site_metrics *metrics = arg;
    if (!object) {
        ksettle_metric_remove(metrics->ready,
                              KSETTLE_LIST(ksettle_run_namespace(run), ksettle_run_name(run)));
        return;
    }
    if (ksettle_object_deletion_time(object)) {
        take_down(run);
        return;
    }
    ksettle_run_add_finalizer(run, FINALIZER);
    if (ksettle_run_apply_child(run, ksettle_run_template(run, deployment, NULL), report, metrics))
        ksettle_run_record_event(run, KSETTLE_SEVERITY_NORMAL, "Applied", "Applied Deployment %s",
                                 ksettle_object_name(object));
}

int site_define_metrics(ksettle_metrics *registry, site_metrics *metrics, ksettle_error **error)
{
    return ksettle_metrics_define(registry,
                                  KSETTLE_OPTS(ksettle_metric_opts, .name = "site_ready",
                                               .help = "1 while the Site's Deployment is ready.",
                                               .labels = KSETTLE_LIST("site_namespace", "site"),
                                               .type = KSETTLE_METRIC_GAUGE),
                                  &metrics->ready, error);
}

ksettle_controller_opts site_controller(site_metrics *metrics)
{
    static const char *const owns[] = {"deployments", NULL};
    return (ksettle_controller_opts){
        .size = sizeof(ksettle_controller_opts),
        .name = "site-operator",
        .resource = "sites.v1.example.com",
        .owns = owns,
        .reconcile = reconcile,
        .arg = metrics,
    };
}
