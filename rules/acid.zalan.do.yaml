# Zalando's Postgres operator. What has failed is tried again at its next sync.
version: 1
rules:
  - group: acid.zalan.do
    kind: postgresql
    failed: status.PostgresClusterStatus==Invalid
    degraded: status.PostgresClusterStatus in (CreateFailed, UpdateFailed, SyncFailed)
    ready: status.PostgresClusterStatus==Running

  - group: acid.zalan.do
    kind: [OperatorConfiguration, PostgresTeam]
    ready: true
