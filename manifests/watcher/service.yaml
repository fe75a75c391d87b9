# Headless, because each shard knows only its own objects: scrape every pod.
apiVersion: v1
kind: Service
metadata:
  name: ksettle
  labels: {app.kubernetes.io/name: ksettle}
spec:
  clusterIP: None
  publishNotReadyAddresses: true # a stale shard must still be scraped, or no alert would tell of it
  selector: {app.kubernetes.io/name: ksettle}
  ports:
    - {name: http, port: 9440, targetPort: http}
