# External Secrets Operator.
version: 1
rules:
  # The only trace of the generation is at the start of syncedResourceVersion, as in "3-9f2c". It
  # stays behind for a secret that is never refreshed.
  - group: external-secrets.io
    kind: ExternalSecret
    # Ready is also True with no Secret to merge into, or once the Secret has been deleted because
    # the provider has no data.
    degraded:
      any:
        - condition=Ready=False
        - status.conditions[Ready].reason in (SecretMissing, SecretDeleted)
    ready:
      all:
        - condition=Ready
        - any:
            - &synced int(status.syncedResourceVersion)>=metadata.generation
            - spec.refreshPolicy==CreatedOnce
            - all:
                - not: spec.refreshPolicy==OnChange
                - any:
                    - spec.refreshInterval=="0"
                    - spec.refreshInterval==0s
                    - spec.refreshInterval==0m
                    - spec.refreshInterval==0h

  # It is pushed again after every change, whatever the interval.
  - group: external-secrets.io
    kind: PushSecret
    degraded: condition=Ready=False
    ready:
      all: [condition=Ready, *synced]

  - group: external-secrets.io
    kind: [SecretStore, ClusterSecretStore, ClusterExternalSecret, ClusterPushSecret]
    degraded: condition=Ready=False
    ready: condition=Ready

  - group: generators.external-secrets.io
    kind: "*"
    ready: true
