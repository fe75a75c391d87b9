# Velero.
version: 1
rules:
  - group: velero.io
    kind: [Backup, Restore]
    failed: status.phase in (Failed, PartiallyFailed, FailedValidation)
    ready: status.phase==Completed
    message: &message [status.failureReason, "status.validationErrors[0]"]

  - group: velero.io
    kind: Schedule
    failed: status.phase==FailedValidation
    ready: status.phase==Enabled
    message: *message

  - group: velero.io
    kind: BackupStorageLocation
    degraded: status.phase==Unavailable
    ready: status.phase==Available
    message: status.message

  # Nothing writes its phase.
  - group: velero.io
    kind: VolumeSnapshotLocation
    ready: true
