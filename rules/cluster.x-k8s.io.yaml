# Cluster API. v1beta1 has Ready, updatedReplicas and failureReason; v1beta2 has Available,
# upToDateReplicas and conditions such as RollingOut.
version: 1
rules:
  - group: cluster.x-k8s.io
    kind: Cluster
    failed: &failed
      any:
        - jsonpath={.status.failureReason}
        - status.phase==Failed
    paused: &paused
      any:
        - spec.paused==true
        - condition=Paused
        - jsonpath={.metadata.annotations['cluster.x-k8s.io/paused']}
    degraded: &degraded count(status.conditions[?(@.severity=="Error")])>0
    # A cluster stays available all through an upgrade.
    ready:
      all:
        - any: [condition=Available, condition=Ready]
        - not: condition=TopologyReconciled=False
        - not: condition=RollingOut
        - not: condition=ScalingUp
        - not: condition=ScalingDown
        - not: status.v1beta2.conditions[RollingOut].status==True
    message: &message
      - status.failureMessage
      - status.conditions[?(@.severity=="Error")].message

  - group: cluster.x-k8s.io
    kind: Machine
    failed: *failed
    paused: *paused
    degraded: *degraded
    ready:
      all:
        - status.phase==Running
        - condition=Ready
        - not: condition=NodeHealthy=False
    message: *message

  - group: cluster.x-k8s.io
    kind: MachineDeployment
    failed: *failed
    paused: *paused
    degraded: *degraded
    ready:
      all:
        - &observed status.observedGeneration>=metadata.generation
        - &scaled status.replicas==spec.replicas
        - &updated
          any:
            - status.upToDateReplicas>=spec.replicas
            - status.updatedReplicas>=spec.replicas
        - status.availableReplicas>=spec.replicas
    message: *message

  - group: cluster.x-k8s.io
    kind: MachineSet
    failed: *failed
    paused: *paused
    degraded: *degraded
    ready:
      all: [*observed, *scaled, status.availableReplicas>=spec.replicas]
    message: *message

  # A pool has no Available condition in either version.
  - group: cluster.x-k8s.io
    kind: MachinePool
    failed: *failed
    paused: *paused
    degraded: *degraded
    ready:
      all:
        - status.phase==Running
        - *observed
        - *scaled
        - any:
            - status.readyReplicas>=spec.replicas
            - status.deprecated.v1beta1.readyReplicas>=spec.replicas
    message: *message

  - group: controlplane.cluster.x-k8s.io
    kind: KubeadmControlPlane
    failed: *failed
    paused: *paused
    degraded: *degraded
    ready:
      all:
        - condition=Available
        - *scaled
        - *updated
        - status.readyReplicas>=spec.replicas
        - not: condition=RollingOut
    message: *message

  - group: cluster.x-k8s.io
    kind: MachineHealthCheck
    degraded: condition=RemediationAllowed=False
    ready: condition=RemediationAllowed

  - group: cluster.x-k8s.io
    kind: ClusterClass
    degraded:
      any: [condition=VariablesReady=False, condition=VariablesReconciled=False]
    ready:
      any: [condition=VariablesReady, condition=VariablesReconciled]

  # One that selects no cluster gets no condition.
  - group: addons.cluster.x-k8s.io
    kind: ClusterResourceSet
    degraded: condition=ResourcesApplied=False
    ready:
      all:
        - *observed
        - any:
            - condition=ResourcesApplied
            - count(status.conditions[ResourcesApplied])==0

  # Each provider has templates of its own, which only hold data.
  - group: "*.cluster.x-k8s.io"
    kind: ["*Template", AWSClusterControllerIdentity, AWSClusterRoleIdentity,
           AWSClusterStaticIdentity, ClusterResourceSetBinding]
    ready: true

  - group: cluster.x-k8s.io
    kind: MachineDrainRule
    ready: true
