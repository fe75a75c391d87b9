# CloudNativePG.
version: 1
rules:
  # A cluster's status names no generation, so it is compared with the spec where that can be done.
  - group: postgresql.cnpg.io
    kind: Cluster
    failed:
      any:
        - status.phase=="Cluster is unrecoverable and needs manual intervention"
        - status.phase=="Invalid cluster definition"
    paused:
      any:
        - status.phase=="Waiting for user action"
        - metadata.annotations['cnpg.io/hibernation']==on
        - metadata.annotations['cnpg.io/reconciliationLoop']==disabled
    degraded:
      any:
        - status.phase=="Failing over"
        - status.phase=="Unable to create required cluster objects"
        - status.phase=="Cluster has incomplete or invalid image catalog"
        - status.phase=="Cluster cannot proceed to reconciliation due to an unknown plugin being required"
        - status.phase=="Cluster cannot proceed to reconciliation due to an error while interacting with plugins"
        - status.phase=="Cluster cannot execute instance online upgrade due to missing architecture binary"
    ready:
      all:
        - status.phase=="Cluster in healthy state"
        - condition=Ready
        - status.readyInstances==spec.instances
        - not: status.image!=spec.imageName
        # Before a major upgrade, the image is noted while the data is still of the old version.
        - not: status.pgDataImageInfo.image!=status.image
        - not: status.pgDataImageInfo.majorVersion!=spec.imageCatalogRef.major
    message: status.phaseReason
    # The status stays as it was until the operator has begun to replace the pods.
    podImage: spec.imageName

  - group: postgresql.cnpg.io
    kind: Backup
    failed:
      any:
        - status.phase==failed
        - status.phase=="invalid backup definition"
    degraded: status.phase==walArchivingFailing
    ready: status.phase==completed
    message: status.error

  # Its status counts the pods that are scheduled, not those that are ready.
  - group: postgresql.cnpg.io
    kind: Pooler
    paused: status.phase==paused
    degraded: status.phase==failed
    ready:
      all:
        - any:
            - status.instances>=spec.instances
            - spec.instances==0
        - not: status.phase!=active
    message: [status.error, status.phaseReason]

  - group: postgresql.cnpg.io
    kind: [Database, DatabaseRole, Publication, Subscription]
    degraded: status.applied==false
    observesOnSuccess: true
    ready: status.applied==true
    message: status.message

  - group: postgresql.cnpg.io
    kind: [ScheduledBackup, ImageCatalog, ClusterImageCatalog]
    ready: true
