# Operator Lifecycle Manager.
version: 1
rules:
  - group: operators.coreos.com
    kind: Subscription
    paused:
      all:
        - condition=InstallPlanPending
        - status.conditions[InstallPlanPending].reason==RequiresApproval
    degraded:
      any:
        - condition=InstallPlanFailed
        - condition=ResolutionFailed
        - condition=BundleUnpackFailed
        - condition=CatalogSourcesUnhealthy
        - status.state==UpgradeFailed
    ready:
      all:
        - status.state==AtLatestKnown
        - status.installedCSV==status.currentCSV
        - not: condition=InstallPlanPending

  # One that has failed goes back to Pending when what it lacked appears.
  - group: operators.coreos.com
    kind: ClusterServiceVersion
    degraded: status.phase==Failed
    ready: status.phase==Succeeded
    message: status.message

  - group: operators.coreos.com
    kind: InstallPlan
    failed: status.phase==Failed
    paused: status.phase==RequiresApproval
    ready: status.phase==Complete
    message: status.conditions[Installed].message

  - group: operators.coreos.com
    kind: CatalogSource
    ready: status.connectionState.lastObservedState==READY
    message: status.message

  - group: operators.coreos.com
    kind: OperatorGroup
    ready: true
