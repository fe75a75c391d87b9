# Elastic Cloud on Kubernetes. status.version is the oldest version that runs.
version: 1
rules:
  - group: elasticsearch.k8s.elastic.co
    kind: Elasticsearch
    failed: status.phase==Invalid
    degraded:
      any: [status.phase==Stalled, status.health==red]
    ready:
      all:
        - status.phase==Ready
        - &green status.health==green
        - not: any(spec.nodeSets[*].count)>status.availableNodes
        - &upgraded
          not: status.version!=spec.version

  # These are red until their first pod is available, and green from then on.
  - group: kibana.k8s.elastic.co
    kind: Kibana
    ready: &available
      all:
        - *green
        - *upgraded
        - not: status.availableNodes<spec.count
        - not: status.availableNodes<status.expectedNodes
        - not: status.count>status.availableNodes

  - {group: apm.k8s.elastic.co, kind: ApmServer, ready: *available}
  - {group: agent.k8s.elastic.co, kind: Agent, ready: *available}
  - {group: beat.k8s.elastic.co, kind: Beat, ready: *available}
  - {group: enterprisesearch.k8s.elastic.co, kind: EnterpriseSearch, ready: *available}
  - {group: logstash.k8s.elastic.co, kind: Logstash, ready: *available}
  - {group: maps.k8s.elastic.co, kind: ElasticMapsServer, ready: *available}
