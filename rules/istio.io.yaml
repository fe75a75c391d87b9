# Istio's configuration has no status, unless istiod is set to analyse it.
version: 1
rules:
  - group: networking.istio.io
    kind: "*"
    degraded: &invalid any(status.validationMessages[*].level) in (ERROR, Error)
    ready: true
    message: &message status.validationMessages[*].type.name

  - {group: security.istio.io, kind: "*", degraded: *invalid, ready: true, message: *message}
  - {group: telemetry.istio.io, kind: "*", degraded: *invalid, ready: true, message: *message}
  - {group: extensions.istio.io, kind: "*", degraded: *invalid, ready: true, message: *message}
