# Watches every workload of the cluster, split over three pods.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: ksettle
spec:
  replicas: 3 # change --shard with it
  serviceName: ksettle
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: ksettle}
  template:
    metadata:
      labels: {app.kubernetes.io/name: ksettle}
    spec:
      serviceAccountName: ksettle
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
            - watch
            - deployments,statefulsets,daemonsets
            - --all-namespaces
            - --shard=auto/3
            - --listen=:9440
            - --quiet
          ports:
            - {name: http, containerPort: 9440}
          livenessProbe:
            httpGet: {path: /livez, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 256Mi} # failing pods are cached, for their causes
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
