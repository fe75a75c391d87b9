apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: agent
  labels:
    app.kubernetes.io/part-of: shop
spec:
  minReadySeconds: 1
  selector:
    matchLabels:
      app: agent
  template:
    metadata:
      labels:
        app: agent
    spec:
      terminationGracePeriodSeconds: 1 # as the first process, sleep ignores SIGTERM
      containers:
        - name: agent
          image: busybox:1.36
          command: [sleep, infinity]
