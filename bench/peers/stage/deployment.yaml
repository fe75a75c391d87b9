# What a chart might render for a small service. deployments.go varies it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: seed
  namespace: default
  labels:
    app.kubernetes.io/name: seed
    app.kubernetes.io/version: 1.0.0
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/managed-by: Helm
  annotations:
    meta.helm.sh/release-name: seed
    meta.helm.sh/release-namespace: default
spec:
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/name: seed
  template:
    metadata:
      labels:
        app.kubernetes.io/name: seed
    spec:
      containers:
      - name: app
        image: registry.example.com/shop/seed:1.0.0
        ports:
        - {name: http, containerPort: 8080}
        env:
        - {name: LOG_LEVEL, value: info}
        - name: DATABASE_URL
          valueFrom:
            secretKeyRef: {name: database, key: url}
        resources:
          requests: {cpu: 100m, memory: 128Mi}
          limits: {memory: 256Mi}
        readinessProbe:
          httpGet: {path: /ready, port: http}
