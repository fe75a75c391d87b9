# Crossplane. Composite resources and claims have groups of their own, and get the generic rule.
version: 1
rules:
  # Managed resources. Ready speaks of the outside resource, and Synced of the latest spec.
  - group: "*.crossplane.io"
    kind: "*"
    paused: metadata.annotations['crossplane.io/paused']==true
    # Synced is also False while an object that this one refers to is being made.
    degraded:
      any:
        - all:
            - condition=Synced=False
            - not: status.conditions[Synced].message contains "cannot resolve references"
        - condition=LastAsyncOperation=False
    ready:
      all:
        - condition=Ready
        - any:
            - condition=Synced
            - count(status.conditions[Synced])==0

  - group: "*.crossplane.io"
    kind: [ProviderConfig, ClusterProviderConfig, ProviderConfigUsage, StoreConfig]
    ready: true

  # Healthy is False while a package's pod starts, so that alone is no sign of trouble.
  - group: pkg.crossplane.io
    kind: [Provider, Configuration, Function]
    paused: metadata.annotations['crossplane.io/paused']==true
    ready:
      all:
        - condition=Installed
        - condition=Healthy
        - any:
            - status.currentIdentifier==spec.package
            - count(status.currentIdentifier)==0

  # Crossplane 2 split Healthy in two. A configuration has no runtime.
  - group: pkg.crossplane.io
    kind: [ProviderRevision, ConfigurationRevision, FunctionRevision]
    ready:
      any:
        - all:
            - condition=RevisionHealthy
            - any:
                - condition=RuntimeHealthy
                - .kind==ConfigurationRevision
        - all:
            - condition=Healthy
            - count(status.conditions[RevisionHealthy])==0
        - spec.desiredState==Inactive

  - group: pkg.crossplane.io
    kind: [DeploymentRuntimeConfig, ControllerConfig, ImageConfig, Lock]
    ready: true

  - group: apiextensions.crossplane.io
    kind: CompositeResourceDefinition
    ready:
      all:
        - condition=Established
        - any:
            - condition=Offered
            - count(spec.claimNames)==0

  - group: apiextensions.crossplane.io
    kind: ManagedResourceDefinition
    ready:
      any:
        - condition=Established
        - spec.state==Inactive

  - group: apiextensions.crossplane.io
    kind: ManagedResourceActivationPolicy
    degraded: condition=Healthy=False
    ready: condition=Healthy

  - group: apiextensions.crossplane.io
    kind: [Composition, CompositionRevision, EnvironmentConfig]
    ready: true

  - group: ops.crossplane.io
    kind: Operation
    failed: condition=Succeeded=False
    degraded: condition=Synced=False
    ready: condition=Succeeded

  - group: ops.crossplane.io
    kind: [CronOperation, WatchOperation]
    degraded: condition=Synced=False
    ready: condition=Synced
