# Strimzi. It reports trouble as NotReady=True, or for topics as Ready=False.
version: 1
rules:
  - group: kafka.strimzi.io
    kind: [Kafka, KafkaBridge, KafkaConnect, KafkaConnector, KafkaMirrorMaker, KafkaMirrorMaker2,
           KafkaTopic, KafkaUser]
    paused: condition=ReconciliationPaused
    degraded:
      any:
        - condition=Ready=False
        - all:
            - condition=NotReady
            - not: status.conditions[NotReady].reason==Creating
    ready: condition=Ready

  # A pool has no Ready condition: its Kafka says whether the nodes run.
  - group: kafka.strimzi.io
    kind: KafkaNodePool
    ready:
      all:
        - status.observedGeneration>=metadata.generation
        - status.replicas==spec.replicas

  - group: kafka.strimzi.io
    kind: KafkaRebalance
    failed: condition=NotReady
    paused:
      any:
        - condition=ReconciliationPaused
        - condition=Stopped
        - all:
            - condition=ProposalReady
            - not: metadata.annotations['strimzi.io/rebalance-auto-approval']==true
    ready:
      any:
        - condition=Ready
        - metadata.annotations['strimzi.io/rebalance-template']==true

  - group: core.strimzi.io
    kind: StrimziPodSet
    ready:
      all:
        - status.currentPods==status.pods
        - status.readyPods==status.pods
        - status.pods==count(spec.pods)
