# Gloo Edge. Each installation reports under its namespace; older ones at the top, and by number.
version: 1
rules:
  - group: gateway.solo.io
    kind: [Gateway, "*HttpGateway", "*TcpGateway", RouteTable, VirtualService, RouteOption,
           VirtualHostOption]
    degraded: &refused
      any:
        - any(status.statuses.*.state) in (Rejected, Warning, 2, 3)
        - status.state in (Rejected, Warning, 2, 3)
    ready: &accepted
      any:
        - all(status.statuses.*.state) in (Accepted, 1)
        - status.state in (Accepted, 1)
    message: &message [status.statuses.*.reason, status.reason]

  - group: gloo.solo.io
    kind: [Proxy, Settings, Upstream, UpstreamGroup]
    degraded: *refused
    ready: *accepted
    message: *message
