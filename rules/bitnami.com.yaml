# Sealed Secrets. Synced is False when the secret cannot be decrypted or written.
version: 1
rules:
  - group: bitnami.com
    kind: SealedSecret
    degraded: condition=Synced=False
    ready: condition=Synced
