resource: services
base: {apiVersion: v1, kind: Service, metadata: {namespace: default}, spec: {ports: [{port: 80}]}}
objects:
  plain: {spec: {selector: {tier: front, app: web}}}
  headless: {spec: {clusterIP: None, ports: []}}
  external-addresses: {spec: {externalIPs: [203.0.113.2, 203.0.113.1]}}
  node-port: {spec: {type: NodePort, ports: [{name: a, port: 53, protocol: UDP}, {name: b, port: 443}]}}
  alias: {spec: {type: ExternalName, externalName: db.example.com, ports: []}}
  balancer-pending: {spec: {type: LoadBalancer}}
  balancer-pending-with-address: {spec: {type: LoadBalancer, externalIPs: [203.0.113.1]}}
  balancer:
    spec: {type: LoadBalancer, externalIPs: [203.0.113.1], allocateLoadBalancerNodePorts: false}
    status:
      loadBalancer:
        ingress: [{hostname: a-long-name.example.com}, {ip: 203.0.113.8, hostname: hidden.example.com}, {ip: 203.0.113.8}, {}]
---
resource: endpoints
base: {apiVersion: v1, kind: Endpoints, metadata: {namespace: default}}
objects:
  empty: {}
  not-ready: {subsets: [{notReadyAddresses: [{ip: 192.0.2.1}], ports: [{port: 80}]}]}
  three: {subsets: [{addresses: [{ip: 192.0.2.1}, {ip: "2001:db8::1"}, {ip: 192.0.2.3}], ports: [{port: 80}]}]}
  no-ports: {subsets: [{addresses: [{ip: "2001:db8::1"}, {ip: 192.0.2.2}, {ip: 192.0.2.3}, {ip: 192.0.2.4}]}]}
  many:
    subsets:
      - {addresses: [{ip: 192.0.2.1}, {ip: 192.0.2.2}], ports: [{name: a, port: 80}, {name: b, port: 443}]}
      - {addresses: [{ip: 192.0.2.3}], ports: [{port: 53}]}
---
resource: endpointslices
base: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {namespace: default}, addressType: IPv4}
objects:
  empty: {}
  few: {ports: [{name: a, port: 80}, {name: named}], endpoints: [{addresses: [192.0.2.1]}]}
  any-port: {addressType: FQDN, ports: [{}], endpoints: [{addresses: [a.example.com]}]}
  many:
    ports: [{name: a, port: 1}, {name: b, port: 2}, {name: c, port: 3}, {name: d, port: 4}]
    endpoints: [{addresses: [192.0.2.1, 192.0.2.2]}, {addresses: [192.0.2.3, 192.0.2.4, 192.0.2.5]}]
---
resource: ingresses
base:
  apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: {namespace: default}
  spec: {defaultBackend: {service: {name: plain, port: {number: 80}}}}
objects:
  no-rules: {}
  no-hosts: {spec: {rules: [{}, {}, {}, {}]}}
  served:
    spec: {ingressClassName: public, tls: [{hosts: [a.example.com]}], rules: [{host: a.example.com}, {}, {host: a.example.com}]}
    status: {loadBalancer: {ingress: [{hostname: a-long-name.example.com}, {ip: 203.0.113.8}]}}
  three-hosts-after-none: {spec: {rules: [{}, {host: a.example.com}, {host: b.example.com}, {host: c.example.com}]}}
  three-hosts-before-none: {spec: {rules: [{}, {host: a.example.com}, {host: b.example.com}, {host: c.example.com}, {}]}}
  four-hosts: {spec: {rules: [{host: a.example.com}, {host: b.example.com}, {host: c.example.com}, {host: "*.example.com"}]}}
---
resource: ingressclasses
base: {apiVersion: networking.k8s.io/v1, kind: IngressClass, spec: {controller: example.com/ingress}}
objects:
  plain: {metadata: {annotations: {ingressclass.kubernetes.io/is-default-class: "true"}}}
  core-parameters: {spec: {parameters: {kind: ConfigMap, name: settings}}}
  custom-parameters: {spec: {parameters: {apiGroup: example.com, kind: Settings, name: public}}}
---
resource: networkpolicies
base: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {namespace: default}}
objects:
  all-pods: {spec: {podSelector: {}}}
  some-pods: {spec: {podSelector: {matchLabels: {app: ""}, matchExpressions: [{key: a, operator: NotIn, values: [z, x]}]}}}
---
resource: servicecidrs
base: {apiVersion: networking.k8s.io/v1, kind: ServiceCIDR}
objects:
  dual: {spec: {cidrs: [198.51.100.0/24, "2001:db8:1::/112"]}}
---
resource: ipaddresses
base: {apiVersion: networking.k8s.io/v1, kind: IPAddress}
objects:
  192.0.2.50: {spec: {parentRef: {group: example.com, resource: Gateways, name: Edge}}}
