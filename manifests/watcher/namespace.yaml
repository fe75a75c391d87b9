apiVersion: v1
kind: Namespace
metadata:
  name: ksettle
  labels:
    pod-security.kubernetes.io/enforce: restricted
