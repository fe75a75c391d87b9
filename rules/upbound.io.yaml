# Upbound's providers for Crossplane.
version: 1
rules:
  # As for the managed resources in crossplane.io.yaml.
  - group: "*.upbound.io"
    kind: "*"
    paused: metadata.annotations['crossplane.io/paused']==true
    degraded: condition=Synced=False
    ready:
      all:
        - condition=Ready
        - any:
            - condition=Synced
            - count(status.conditions[Synced])==0

  - group: "*.upbound.io"
    kind: [ProviderConfig, ClusterProviderConfig, ProviderConfigUsage, StoreConfig]
    ready: true
