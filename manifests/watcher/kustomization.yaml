apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: ksettle
resources:
  - namespace.yaml
  - networkpolicy.yaml
  - rbac.yaml
  - service.yaml
  - statefulset.yaml
