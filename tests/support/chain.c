#include "support/chain.h"

#include "gate/private.h"
#include "support/scratch.h"
#include "support/suite.h"

void see_link(const char *api_version, const char *kind, link_sketch model, const char *spec,
              const char *status)
{
    static int version;
    const char *name = OR(model.name, "root");
    const char *json =
        textf("{'apiVersion':'%s','kind':'%s','metadata':{%s'name':'%s','namespace':'shop',"
              "'uid':'%s','generation':1,'resourceVersion':'%d'},'spec':{%s%s},'status':{%s%s}}",
              api_version, kind, OR(model.metadata, ""), name, name, ++version + 100,
              OR(model.spec, ""), spec, OR(model.status, ""), status);
    scripted_put(engine_cluster(), test_managed_object(json));
    engine_settle();
}

void see_source(link_sketch model)
{
    see_link(
        "source.toolkit.fluxcd.io/v1", "GitRepository", model, "'url':'https://git.example/fleet'",
        textf("'observedGeneration':1,'conditions':[%s],'artifact':{'revision':'main@sha1:%s'}",
              OR(model.conditions, READY), model.at));
}

void see_kustomization(link_sketch model)
{
    see_link("kustomize.toolkit.fluxcd.io/v1", "Kustomization", model,
             "'interval':'10m','sourceRef':{'kind':'GitRepository','name':'root'}",
             textf("'observedGeneration':1,'conditions':[%s],'lastAppliedRevision':'main@sha1:%s',"
                   "'inventory':{'entries':[%s]}",
                   OR(model.conditions, READY), model.at, OR(model.children, WEB)));
}

void see_flux_at(const char *commit)
{
    SEE_SOURCE(.at = commit);
    SEE_FLUX(.at = commit);
}

void see_application(link_sketch model)
{
    see_link("argoproj.io/v1alpha1", "Application", model, "'project':'default'",
             textf("'health':{'status':'Healthy'},'sync':{'status':'Synced','revision':'%s'},"
                   "'resources':[%s]",
                   model.at, OR(model.children, "")));
}

void see_chart(const char *commit, const char *version)
{
    SEE_SOURCE(.at = commit);
    see_link("source.toolkit.fluxcd.io/v1", "HelmChart", (link_sketch){.name = "shop-root"},
             OWN_SOURCE,
             textf(OBSERVED
                   "'observedSourceArtifactRevision':'main@sha1:%s','artifact':{'revision':'%s'}",
                   commit, version));
}

void serve_links(void)
{
    scripted_cluster *cluster = engine_cluster();
    scripted_serve(cluster, "source.toolkit.fluxcd.io/v1", "GitRepository", "gitrepositories",
                   true);
    scripted_serve(cluster, "kustomize.toolkit.fluxcd.io/v1", "Kustomization", "kustomizations",
                   true);
    scripted_serve(cluster, "helm.toolkit.fluxcd.io/v2", "HelmRelease", "helmreleases", true);
    scripted_serve(cluster, "source.toolkit.fluxcd.io/v1", "HelmChart", "helmcharts", true);
    scripted_serve(cluster, "argoproj.io/v1alpha1", "Application", "applications", true);
    scripted_serve(cluster, "argoproj.io/v1alpha1", "Rollout", "rollouts", true);
    scripted_serve(cluster, "argoproj.io/v1alpha1", "AnalysisRun", "analysisruns", true);
    scripted_serve(cluster, "argoproj.io/v1alpha1", "ApplicationSet", "applicationsets", true);
    scripted_serve(cluster, "flagger.app/v1beta1", "Canary", "canaries", true);
}

const char *weaker_of(const char *kind, const char *name)
{
    for (ksettle_item *item = NULL; (item = ksettle_gate_next(engine, item));) {
        ksettle__item_checks checks;
        ksettle__item_list_checks(item, &checks);
        if (strcmp(ksettle_item_kind(item), kind) == 0 &&
            strcmp(ksettle_item_name(item), name) == 0)
            return OR(checks.weaker[0], "");
    }
    ck_abort_msg("there is no %s %s", kind, name);
}
