# Crunchy Data's Postgres operator. The status has an entry for each set of instances, in order.
version: 1
rules:
  - group: postgres-operator.crunchydata.com
    kind: PostgresCluster
    paused:
      any: [spec.paused==true, spec.shutdown==true]
    ready:
      all:
        - count(status.instances[?(@.readyReplicas==@.replicas)])==count(spec.instances)
        - count(status.instances[?(@.updatedReplicas==@.replicas)])==count(spec.instances)
        - not: status.instances[0].replicas!=spec.instances[0].replicas
        - not: status.instances[-1].replicas!=spec.instances[-1].replicas
        - any: [condition=ProxyAvailable, count(spec.proxy)==0]
