# Succeeds when a whole release is ready, and otherwise fails with the reason in its log.
# It suits a Helm or Argo CD hook.
apiVersion: batch/v1
kind: Job
metadata:
  name: release-gate
spec:
  backoffLimit: 0
  ttlSecondsAfterFinished: 3600
  template:
    spec:
      serviceAccountName: release-gate
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: ksettle
          image: ksettle:2.0.0
          args:
            - wait
            - deployments,statefulsets
            - --selector=app.kubernetes.io/part-of=shop
            - --timeout=10m
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            requests: {cpu: 5m, memory: 16Mi}
            limits: {memory: 64Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
