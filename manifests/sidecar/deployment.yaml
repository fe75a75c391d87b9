# An application that starts once the StatefulSet db is serving, and from then on can ask how db is.
# Native sidecars need Kubernetes 1.29.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      serviceAccountName: shop
      automountServiceAccountToken: false # only ksettle's container gets the token
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      initContainers:
        - name: ksettle
          image: ksettle:2.0.0
          restartPolicy: Always
          args:
            - watch
            - statefulset/db
            - --for=available # at least one pod serves, old or new; see --min-available
            - --no-causes
            - --listen=:9440
            - --status-file=/run/ksettle/status.json
          ports:
            - {name: ksettle, containerPort: 9440}
          # The next container starts when this passes. Use /livez not to wait for the targets.
          startupProbe:
            httpGet: {path: /gate, port: ksettle}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /livez, port: ksettle}
            timeoutSeconds: 5
          # A readiness probe here would take the pod out of service whenever the API server is away.
          resources:
            requests: {cpu: 5m, memory: 16Mi}
            limits: {memory: 64Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: ksettle-status, mountPath: /run/ksettle}
            - name: ksettle-token
              mountPath: /var/run/secrets/kubernetes.io/serviceaccount
              readOnly: true
      containers:
        - name: shop
          image: shop:1
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: ksettle-status, mountPath: /run/ksettle, readOnly: true}
      volumes:
        - name: ksettle-status
          emptyDir: {medium: Memory, sizeLimit: 4Mi}
        - name: ksettle-token
          projected:
            sources:
              - serviceAccountToken: {path: token}
              - configMap:
                  name: kube-root-ca.crt
                  items: [{key: ca.crt, path: ca.crt}]
              - downwardAPI:
                  items: [{path: namespace, fieldRef: {fieldPath: metadata.namespace}}]
