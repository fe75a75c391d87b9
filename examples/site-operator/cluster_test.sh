#!/usr/bin/env bash
# cluster_test.sh OPERATOR: tries what only a real API server shows: the schema, the Deployment
# controller and the garbage collector. ctest runs it under `ksettle-cluster run`.
set -euo pipefail
cd "$(dirname "$0")"
[[ $(kubectl config current-context) == throwaway ]] || {
    echo "cluster_test.sh: run this under ksettle-cluster run, not on a cluster of yours" >&2
    exit 2
}

kubectl apply --filename crd.yaml
"$1" --leader-elect &
operator=$!
trap 'kill "$operator"' EXIT
kubectl wait --timeout 2m --for jsonpath='{.status.acceptedNames.kind}=Site' crd/sites.example.com
kubectl wait --timeout 2m --for condition=Established crd/sites.example.com

kubectl apply --filename sample.yaml
kubectl wait --timeout 2m --for condition=Ready sites.example.com/shop

# An orphaned Deployment stays, and a new Site of that name takes it back.
uid=$(kubectl get deployment/shop --output jsonpath='{.metadata.uid}')
kubectl delete --timeout 2m --cascade=orphan sites.example.com/shop
kubectl apply --filename sample.yaml
kubectl wait --timeout 2m --for condition=Ready sites.example.com/shop
[[ $(kubectl get deployment/shop --output jsonpath='{.metadata.uid}') == "$uid" ]]

kubectl delete --timeout 2m sites.example.com/shop
[[ -z $(kubectl get deployments --output name) ]]

trap - EXIT
kill "$operator"
wait "$operator"
