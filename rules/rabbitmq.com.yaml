# RabbitMQ's cluster operator. Queues, users and the like follow the conventions.
version: 1
rules:
  - group: rabbitmq.com
    kind: RabbitmqCluster
    paused: metadata.labels['rabbitmq.com/pauseReconciliation']==true
    degraded: condition=ReconcileSuccess=False
    ready:
      all: [condition=ReconcileSuccess, condition=AllReplicasReady, condition=ClusterAvailable]
