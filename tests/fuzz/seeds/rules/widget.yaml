version: 1
rules:
  - group: "*.com"
    kind: [Widget]
    failed: &a {any: [condition=Stalled, {not: status.size>=spec.size}]}
    paused: *a
    degraded: {all: ["jsonpath={.status.parts[*].ok}=true"]}
    ready: true
    message: [status.error]
