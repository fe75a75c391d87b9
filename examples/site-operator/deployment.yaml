# Two replicas, of which one acts. Apply crd.yaml and rbac.yaml first.
apiVersion: apps/v1
kind: Deployment
metadata: {name: site-operator, namespace: site-operator}
spec:
  replicas: 2
  selector:
    matchLabels: {app: site-operator}
  template:
    metadata:
      labels: {app: site-operator}
    spec:
      serviceAccountName: site-operator
      # Longer than --grace-period, 10 s by default, so that there is time to release the Lease.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: operator
          image: site-operator:1 # from the Dockerfile; put your registry in front
          args: [--leader-elect, "--listen=:8080", --log-format=json]
          ports:
            - {name: http, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /livez, port: http}
            timeoutSeconds: 5
          # A replica that stands by is ready too, or a rollout of this Deployment could not finish.
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 10m, memory: 24Mi}
            limits: {memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
