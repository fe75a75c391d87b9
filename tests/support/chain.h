/* Flux's and Argo CD's objects in the cluster of support/engine.h, from a few of their members. */
#ifndef TEST_SUPPORT_CHAIN_H
#define TEST_SUPPORT_CHAIN_H

#include "support/engine.h"

#define OLD "fedcba9876fedcba9876fedcba9876fedcba9876"
#define OURS "0123abcdef0123abcdef0123abcdef0123abcdef"
#define LATER "5555555555555555555555555555555555555555"
#define ROOT .targets = KSETTLE_LIST("kustomizations/root"), .commit = "0123ABC", .no_causes = true
#define APP .targets = KSETTLE_LIST("applications/root"), .commit = OURS, .no_causes = true
#define ENTRY(name, kind) "{'id':'shop_" name "_" kind "','v':'v1'}"
#define WEB ENTRY("web", "apps_Deployment")
#define READY "{'type':'Ready','status':'True'}"
#define STUCK                                                                                      \
    .unavailable = 1, .status = "'conditions':[{'type':'Progressing','status':'False',"            \
                                "'reason':'ProgressDeadlineExceeded'}],"
#define ASKED "'annotations':{'reconcile.fluxcd.io/requestedAt':'2'},"
#define SUBSTITUTES(kind) "'postBuild':{'substituteFrom':[{'kind':'" kind "','name':'values'}]},"
#define OWN_SOURCE "'sourceRef':{'kind':'GitRepository','name':'root'}"
#define OBSERVED "'observedGeneration':1,'conditions':[" READY "],"
#define OWNER(api_version, kind, name, uid)                                                        \
    "'ownerReferences':[{'apiVersion':'" api_version "','kind':'" kind "','name':'" name           \
    "','uid':'" uid "','controller':true}],"

typedef struct link_sketch {
    const char *name;
    const char *metadata; /* these three are members, each followed by a comma */
    const char *spec;
    const char *status;
    const char *conditions;
    const char *children;
    const char *at; /* a commit */
} link_sketch;

#define OR(text, fallback) ((text) ? (text) : (fallback))
#define SEE_SOURCE(...) see_source((link_sketch){__VA_ARGS__})
#define SEE_FLUX(...) see_kustomization((link_sketch){__VA_ARGS__})
#define SEE_ARGO(...) see_application((link_sketch){__VA_ARGS__})

/* The fixture: serves their kinds, and those of Argo Rollouts and Flagger. */
void serve_links(void);

/* Puts in the object "root", unless it is named otherwise, with these members beside the model's.
 */
void see_link(const char *api_version, const char *kind, link_sketch model, const char *spec,
              const char *status);

void see_source(link_sketch model);
void see_kustomization(link_sketch model);
void see_application(link_sketch model);

/* The first two, at one commit. */
void see_flux_at(const char *commit);

/* The source, and the HelmChart that is built from it for the HelmRelease "root". */
void see_chart(const char *commit, const char *version);

/* The weaker evidence that an item's checks went by; or "". */
const char *weaker_of(const char *kind, const char *name);

#endif
