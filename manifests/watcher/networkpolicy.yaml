# The server has no authentication, and tells of every namespace. This admits only the pods of
# namespaces that you choose, such as the one that Prometheus runs in:
#
#   kubectl label namespace monitoring ksettle/reader=true
#
# Probes and `kubectl port-forward` need no rule.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: ksettle
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: ksettle}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {ksettle/reader: "true"}
      ports:
        - {port: 9440}
