# Upbound's providers for Crossplane.
version: 1
rules:
  # As for the managed resources in crossplane.io.yaml.
  - group: "*.upbound.io"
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

  - group: "*.upbound.io"
    kind: [ProviderConfig, ClusterProviderConfig, ProviderConfigUsage, StoreConfig]
    ready: true
