/* What a Site means: a Deployment of the same name, and a status that tells how it is doing. */
#include "site.h"

#define FINALIZER "example.com/take-down"

/* All that the operator cares about. Other fields are left to the server and to other managers. */
static json_t *deployment_for(const ksettle_object *site)
{
    const char *name = ksettle_object_name(site);
    json_t *labels = json_pack("{s:s}", "example.com/site", name);
    json_t *pod = json_pack("{s:{s:O}, s:{s:[{s:s, s:s}]}}", "metadata", "labels", labels, "spec",
                            "containers", "name", "web", "image",
                            ksettle_object_string(site, "spec.image", NULL));
    json_t *spec = json_pack("{s:I, s:{s:o}, s:o}", "replicas",
                             (json_int_t)ksettle_object_int(site, "spec.replicas", 1), "selector",
                             "matchLabels", labels, "template", pod);
    return json_pack("{s:s, s:s, s:{s:s}, s:o}", "apiVersion", "apps/v1", "kind", "Deployment",
                     "metadata", "name", name, "spec", spec);
}

static void set_ready(ksettle_run *run, bool ready, bool trouble, const char *reason,
                      const char *message)
{
    if (ksettle_run_set_condition(run, "Ready", ready ? "True" : "False", reason, "%s", message))
        ksettle_run_record_event(run, trouble ? KSETTLE_SEVERITY_WARNING : KSETTLE_SEVERITY_NORMAL,
                                 reason, "%s", message);
}

/* `web` is the Deployment after the apply, so an old rollout is never taken for the new one. */
static void report(ksettle_run *run, const ksettle_object *web, const ksettle_error *error,
                   void *arg)
{
    (void)arg;
    if (error) {
        set_ready(run, false, true, "ApplyFailed", ksettle_error_message(error));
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
    const bool ready = verdict.state == KSETTLE_STATE_READY;
    const bool moving = verdict.state == KSETTLE_STATE_PROGRESSING;
    set_ready(run, ready, !ready && !moving, moving ? "RollingOut" : verdict.reason,
              verdict.message);
}

/* The Site stays until its Deployment has gone. That deletion causes the run that lets it go. */
static void take_down(ksettle_run *run, const ksettle_object *site)
{
    const ksettle_object *web = ksettle_run_owned(run, "deployments", ksettle_object_name(site));
    if (web && !ksettle_object_has_finalizer(site, "orphan"))
        ksettle_run_delete(run, web, NULL, NULL);
    else if (ksettle_run_remove_finalizer(run, FINALIZER))
        ksettle_run_record_event(run, KSETTLE_SEVERITY_NORMAL, "Finalized",
                                 "The Site may now be removed");
}

void site_reconcile(ksettle_run *run, const ksettle_object *site, void *arg)
{
    (void)arg;
    if (!site)
        return;
    if (ksettle_object_deletion_time(site)) {
        take_down(run, site);
        return;
    }
    ksettle_run_add_finalizer(run, FINALIZER);
    if (ksettle_run_apply_owned(run, deployment_for(site), report, NULL))
        ksettle_run_record_event(run, KSETTLE_SEVERITY_NORMAL, "Applied", "Applied Deployment %s",
                                 ksettle_object_name(site));
}
