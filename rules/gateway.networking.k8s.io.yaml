# Gateway API. Each condition names the generation that it is for, and older ones do not count.
version: 1
rules:
  - group: gateway.networking.k8s.io
    kind: GatewayClass
    degraded: &refused
      all:
        - condition=Accepted=False
        - status.conditions[Accepted].reason!=Pending
    ready: condition=Accepted

  # A gateway is Programmed even if only some of its listeners work.
  - group: gateway.networking.k8s.io
    kind: [Gateway, ListenerSet]
    degraded:
      any:
        - *refused
        - condition=ResolvedRefs=False
        - count(status.listeners[?(@.conditions[Accepted].status=="False")])>0
        - count(status.listeners[?(@.conditions[ResolvedRefs].status=="False")])>0
        - count(status.listeners[?(@.conditions[Conflicted].status=="True")])>0
    ready:
      all:
        - condition=Accepted
        - condition=Programmed
        - count(status.listeners[?(@.conditions[Programmed].status=="True")])>=count(spec.listeners)
    message:
      - status.listeners[?(@.conditions[ResolvedRefs].status=="False")].conditions[ResolvedRefs].message
      - status.listeners[?(@.conditions[Programmed].status=="False")].conditions[Programmed].message

  # A parent that does not exist gets no entry in the status.
  - group: gateway.networking.k8s.io
    kind: [HTTPRoute, GRPCRoute, TLSRoute, TCPRoute, UDPRoute]
    degraded:
      any:
        - count(status.parents[?(@.conditions[Accepted].status=="False")])>0
        - count(status.parents[?(@.conditions[ResolvedRefs].status=="False")])>0
        - count(status.parents[?(@.conditions[PartiallyInvalid].status=="True")])>0
    # Some implementations, such as Kong, also say whether a route has reached the proxy.
    ready:
      all:
        - count(status.parents[?(@.conditions[Accepted].status=="True")])>=count(spec.parentRefs)
        - count(status.parents[?(@.conditions[Programmed].status!="True")])==0
    message:
      - status.parents[*].conditions[?(@.status=="False")].message
      - status.parents[*].conditions[PartiallyInvalid].message

  - group: gateway.networking.k8s.io
    kind: [BackendTLSPolicy, BackendLBPolicy]
    degraded:
      any:
        - count(status.ancestors[?(@.conditions[Accepted].status=="False")])>0
        - count(status.ancestors[?(@.conditions[ResolvedRefs].status=="False")])>0
    ready: count(status.ancestors[?(@.conditions[Accepted].status=="True")])>=count(status.ancestors)
    message: status.ancestors[*].conditions[?(@.status=="False")].message

  - group: gateway.networking.k8s.io
    kind: ReferenceGrant
    ready: true
