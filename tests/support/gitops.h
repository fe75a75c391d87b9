/*
 * The kinds of Flux and Argo, with no controller behind them: the test writes their status. They
 * keep any field, and stay defined, as other tests may be using them.
 */
#ifndef TEST_SUPPORT_GITOPS_H
#define TEST_SUPPORT_GITOPS_H

typedef struct gitops_kind {
    const char *group;
    const char *version;
    const char *kind;
    const char *plural;
} gitops_kind;

extern const gitops_kind flux_kustomization;
extern const gitops_kind flux_helm_release;
extern const gitops_kind argo_application;
extern const gitops_kind argo_rollout;

/* Defines the kind, and makes or changes an object. `spec` and `status` are YAML within braces. */
void gitops_apply(const gitops_kind *kind, const char *name, const char *spec);
void gitops_set_status(const gitops_kind *kind, const char *name, const char *status);

/* For add_tests(): ends the program as skipped unless the cluster has bin/helm. */
void require_helm(void);

/* The status of a Flux object that has reconciled its first generation. */
#define FLUX_READY                                                                                 \
    "observedGeneration: 1, conditions: [{type: Ready, status: 'True', observedGeneration: 1}], "

#endif
