# Percona's operators for MySQL and MongoDB. Their conditions are a history, in which old errors stay
# True, so only the state counts. Backups and restores follow the conventions.
version: 1
rules:
  - group: "*.percona.com"
    kind: [PerconaXtraDBCluster, PerconaServerMongoDB, PerconaServerMySQL]
    paused: status.state==paused
    degraded: status.state==error
    ready:
      all:
        - status.state==ready
        - not: status.ready<status.size
