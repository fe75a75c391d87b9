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
    # A cluster stays available all through an upgrade. Several controllers write its conditions, and
    # one may be behind the others, so each that is there must be current.
    ready:
      all:
        - any: [condition=Available, condition=Ready]
        - not: status.phase in (Pending, Provisioning)
        - any:
            - condition=TopologyReconciled
            - all: [count(spec.topology)==0, "count(status.conditions[TopologyReconciled])==0"]
        - &steady
          all:
            - any: [condition=RollingOut=False, "count(status.conditions[RollingOut])==0"]
            - any: [condition=ScalingUp=False, "count(status.conditions[ScalingUp])==0"]
            - any: [condition=ScalingDown=False, "count(status.conditions[ScalingDown])==0"]
            # In v1beta1, only these tell of a cluster's workers.
            - not: any(status.v1beta2.conditions[RollingOut,ScalingUp,ScalingDown].status)==True
            - any:
                - status.v1beta2.conditions[Available].status==True
                - count(status.v1beta2.conditions[Available])==0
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
        # Just after a change of template, upToDateReplicas still counts the old machines.
        - &updated
          all:
            - any:
                - status.upToDateReplicas>=spec.replicas
                - status.updatedReplicas>=spec.replicas
            - not: status.deprecated.v1beta1.updatedReplicas<spec.replicas
        - status.availableReplicas>=spec.replicas
        - not: status.phase in (ScalingUp, ScalingDown)
        - *steady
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
        - not: status.version!=spec.version
        - *steady
    message: *message

  - group: cluster.x-k8s.io
    kind: MachineHealthCheck
    degraded: condition=RemediationAllowed=False
    ready:
      all:
        - condition=RemediationAllowed
        - not: status.currentHealthy<status.expectedMachines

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
