# OPA Gatekeeper. Each of its pods reports for itself, in status.byPod.
version: 1
rules:
  - group: templates.gatekeeper.sh
    kind: ConstraintTemplate
    degraded: &has_errors count(status.byPod[?(@.observedGeneration>=$.metadata.generation)].errors[*])>0
    ready:
      all:
        - status.created==true
        - &observed all(status.byPod[*].observedGeneration)>=metadata.generation
    message: &error status.byPod[*].errors[*].message

  - group: constraints.gatekeeper.sh
    kind: "*"
    degraded: *has_errors
    ready:
      all:
        - *observed
        - all(status.byPod[*].enforced)==true
    message: *error
