# cert-manager.
spec:
  resource: {group: cert-manager.io, version: v1, name: certificates, kind: Certificate}
  connections:
  - target: {apiVersion: cert-manager.io/v1, kind: Issuer}
    type: MatchRef
    labels: [cert_issuer]
    each: [spec.issuerRef]
    references: ['{.name},,{.kind},{.group}']
    defaultKind: Issuer
  - target: {apiVersion: cert-manager.io/v1, kind: ClusterIssuer}
    type: MatchRef
    labels: [cert_issuer]
    each: [spec.issuerRef]
    references: ['{.name},,{.kind},{.group}']
  # The Secret is renewed from the Certificate, and is missing until it is first issued.
  - target: {apiVersion: v1, kind: Secret}
    type: MatchRef
    labels: [offshoot]
    each: [spec.secretName]
    references: ['{}']
    dependent: Target
  - target: {apiVersion: v1, kind: Secret}
    type: MatchRef
    labels: [auth_secret]
    each: ['spec.keystores[*].passwordSecretRef']
    references: ['{.name}']
    needs: {part: key, paths: [key]}
  keyTargets:
  - {apiVersion: v1, kind: Secret}
  - {apiVersion: cert-manager.io/v1, kind: Issuer}
  - {apiVersion: cert-manager.io/v1, kind: ClusterIssuer}
  - {apiVersion: cert-manager.io/v1, kind: CertificateRequest}
  - {apiVersion: networking.k8s.io/v1, kind: Ingress}
  columns:
  - {name: Ready, type: string, priority: 3, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
  - {name: Secret, type: string, priority: 3, jsonPath: .spec.secretName}
  - {name: Issuer, type: string, priority: 3, jsonPath: .spec.issuerRef.name}
  - {name: Expires, type: date, priority: 3, jsonPath: .status.notAfter}
  - {name: Renews, type: date, priority: 1, jsonPath: .status.renewalTime}
  - {name: Names, type: string, priority: 1, jsonPath: '.spec.dnsNames[*]'}
  - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
---
spec:
  resource: {group: cert-manager.io, version: v1, name: certificaterequests, kind: CertificateRequest}
  connections:
  - target: {apiVersion: cert-manager.io/v1, kind: Certificate}
    type: OwnedBy
    level: Controller
    dependent: Neither
  - target: {apiVersion: cert-manager.io/v1, kind: Issuer}
    type: MatchRef
    labels: [cert_issuer]
    each: [spec.issuerRef]
    references: ['{.name},,{.kind},{.group}']
    defaultKind: Issuer
    dependent: Neither
    whenAbsent: Normal
  - target: {apiVersion: cert-manager.io/v1, kind: ClusterIssuer}
    type: MatchRef
    labels: [cert_issuer]
    each: [spec.issuerRef]
    references: ['{.name},,{.kind},{.group}']
    dependent: Neither
    whenAbsent: Normal
  keyTargets: [{apiVersion: cert-manager.io/v1, kind: Certificate}, {apiVersion: acme.cert-manager.io/v1, kind: Order}]
  columns:
  - {name: Approved, type: string, priority: 3, jsonPath: '.status.conditions[?(@.type=="Approved")].status'}
  - {name: Denied, type: string, priority: 3, jsonPath: '.status.conditions[?(@.type=="Denied")].status'}
  - {name: Ready, type: string, priority: 3, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
  - {name: Issuer, type: string, priority: 3, jsonPath: .spec.issuerRef.name}
  - {name: Requester, type: string, priority: 3, jsonPath: .spec.username}
  - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
---
spec:
  resource: {group: cert-manager.io, version: v1, name: issuers, kind: Issuer}
  role: Shared
  # A DNS webhook's settings have no schema.
  mentions: ['spec.acme.solvers[*].dns01.webhook.config']
  connections:
  - target: {apiVersion: v1, kind: Secret}
    type: MatchRef
    labels: [auth_secret]
    each:
    - spec.acme.externalAccountBinding.keySecretRef
    - 'spec.acme.solvers[*].dns01..accountSecretRef'
    - 'spec.acme.solvers[*].dns01..accessTokenSecretRef'
    - 'spec.acme.solvers[*].dns01..clientSecretSecretRef'
    - 'spec.acme.solvers[*].dns01..clientTokenSecretRef'
    - 'spec.acme.solvers[*].dns01..serviceAccountSecretRef'
    - 'spec.acme.solvers[*].dns01..apiKeySecretRef'
    - 'spec.acme.solvers[*].dns01..apiTokenSecretRef'
    - 'spec.acme.solvers[*].dns01..tokenSecretRef'
    - 'spec.acme.solvers[*].dns01..tsigSecretSecretRef'
    - 'spec.acme.solvers[*].dns01..accessKeyIDSecretRef'
    - 'spec.acme.solvers[*].dns01..secretAccessKeySecretRef'
    - spec.vault.auth..secretRef
    - spec.vault.auth.tokenSecretRef
    - spec..caBundleSecretRef
    - spec.vault.clientCertSecretRef
    - spec.vault.clientKeySecretRef
    - spec.venafi.cloud.apiTokenSecretRef
    - spec.venafi.*.credentialsRef
    - 'spec.acme.solvers[*].dns01.webhook.config..secretKeyRef'
    references: ['{.name}']
    needs: {part: key, paths: [key]}
  - target: {apiVersion: v1, kind: Secret}
    type: MatchRef
    labels: [auth_secret]
    each: [spec.ca.secretName, spec.vault.auth.clientCertificate.secretName]
    references: ['{}']
  # It is made if it is missing.
  - target: {apiVersion: v1, kind: Secret}
    type: MatchRef
    labels: [auth_secret]
    each: [spec.acme.privateKeySecretRef]
    references: ['{.name}']
    whenAbsent: Optional
  - target: {apiVersion: v1, kind: ServiceAccount}
    type: MatchRef
    labels: [authn]
    each: [spec..serviceAccountRef]
    references: ['{.name}']
  - target: {apiVersion: v1, kind: Secret}
    type: MatchRef
    labels: [auth_secret]
    each: ['spec.acme.solvers[*].http01..imagePullSecrets[*]']
    references: ['{.name}']
    whenAbsent: Normal
  - target: {apiVersion: networking.k8s.io/v1, kind: IngressClass}
    type: MatchRef
    labels: [config]
    each: ['spec.acme.solvers[*].http01.ingress.ingressClassName']
    references: ['{}']
    incidental: true
  - target: {apiVersion: gateway.networking.k8s.io/v1, kind: Gateway}
    type: MatchRef
    labels: [exposed_by]
    each: ['spec.acme.solvers[*].http01.gatewayHTTPRoute.parentRefs[*]']
    references: ['{.name},{.namespace},{.kind},{.group}']
    defaultKind: Gateway
    whenAbsent: Normal
    incidental: true
  keyTargets: [{apiVersion: cert-manager.io/v1, kind: Certificate}, {apiVersion: v1, kind: Secret}]
  columns:
  - {name: Ready, type: string, priority: 3, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
  - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
  - {name: Server, type: string, priority: 1, jsonPath: .spec.acme.server}
---
spec:
  resource: {group: cert-manager.io, version: v1, name: clusterissuers, kind: ClusterIssuer, scope: Cluster}
  role: Shared
  # For Secrets that are in another namespace than the usual one, or in a DNS webhook's settings.
  mentions: [spec..name, spec..secretName, 'spec.acme.solvers[*].dns01.webhook.config']
  connections:
  # A flag of cert-manager's can move these from its usual namespace, so a missing one proves nothing.
  - target: {apiVersion: v1, kind: Secret}
    type: MatchRef
    labels: [auth_secret]
    each:
    - spec.acme.externalAccountBinding.keySecretRef
    - 'spec.acme.solvers[*].dns01..accountSecretRef'
    - 'spec.acme.solvers[*].dns01..accessTokenSecretRef'
    - 'spec.acme.solvers[*].dns01..clientSecretSecretRef'
    - 'spec.acme.solvers[*].dns01..clientTokenSecretRef'
    - 'spec.acme.solvers[*].dns01..serviceAccountSecretRef'
    - 'spec.acme.solvers[*].dns01..apiKeySecretRef'
    - 'spec.acme.solvers[*].dns01..apiTokenSecretRef'
    - 'spec.acme.solvers[*].dns01..tokenSecretRef'
    - 'spec.acme.solvers[*].dns01..tsigSecretSecretRef'
    - 'spec.acme.solvers[*].dns01..accessKeyIDSecretRef'
    - 'spec.acme.solvers[*].dns01..secretAccessKeySecretRef'
    - spec.vault.auth..secretRef
    - spec.vault.auth.tokenSecretRef
    - spec..caBundleSecretRef
    - spec.vault.clientCertSecretRef
    - spec.vault.clientKeySecretRef
    - spec.venafi.cloud.apiTokenSecretRef
    - spec.venafi.*.credentialsRef
    - 'spec.acme.solvers[*].dns01.webhook.config..secretKeyRef'
    - spec.acme.privateKeySecretRef
    references: ['{.name},cert-manager']
    whenAbsent: Normal
  - target: {apiVersion: v1, kind: Secret}
    type: MatchRef
    labels: [auth_secret]
    each: [spec.ca.secretName, spec.vault.auth.clientCertificate.secretName]
    references: ['{},cert-manager']
    whenAbsent: Normal
  - target: {apiVersion: v1, kind: ServiceAccount}
    type: MatchRef
    labels: [authn]
    each: [spec..serviceAccountRef]
    references: ['{.name},cert-manager']
    whenAbsent: Normal
  - target: {apiVersion: v1, kind: Secret}
    type: MatchRef
    labels: [auth_secret]
    each: ['spec.acme.solvers[*].http01..imagePullSecrets[*]']
    references: ['{.name},cert-manager']
    whenAbsent: Normal
  - target: {apiVersion: networking.k8s.io/v1, kind: IngressClass}
    type: MatchRef
    labels: [config]
    each: ['spec.acme.solvers[*].http01.ingress.ingressClassName']
    references: ['{}']
    incidental: true
  - target: {apiVersion: gateway.networking.k8s.io/v1, kind: Gateway}
    type: MatchRef
    labels: [exposed_by]
    each: ['spec.acme.solvers[*].http01.gatewayHTTPRoute.parentRefs[*]']
    references: ['{.name},{.namespace},{.kind},{.group}']
    defaultKind: Gateway
    whenAbsent: Normal
    incidental: true
  keyTargets: [{apiVersion: cert-manager.io/v1, kind: Certificate}, {apiVersion: v1, kind: Secret}]
  columns:
  - {name: Ready, type: string, priority: 3, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
  - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
  - {name: Server, type: string, priority: 1, jsonPath: .spec.acme.server}
---
spec:
  resource: {group: acme.cert-manager.io, version: v1, name: orders, kind: Order}
  connections:
  - target: {apiVersion: cert-manager.io/v1, kind: CertificateRequest}
    type: OwnedBy
    level: Controller
    dependent: Neither
  - target: {apiVersion: cert-manager.io/v1, kind: Issuer}
    type: MatchRef
    labels: [cert_issuer]
    each: [spec.issuerRef]
    references: ['{.name},,{.kind},{.group}']
    defaultKind: Issuer
    dependent: Neither
    whenAbsent: Normal
  - target: {apiVersion: cert-manager.io/v1, kind: ClusterIssuer}
    type: MatchRef
    labels: [cert_issuer]
    each: [spec.issuerRef]
    references: ['{.name},,{.kind},{.group}']
    dependent: Neither
    whenAbsent: Normal
  keyTargets:
  - {apiVersion: cert-manager.io/v1, kind: CertificateRequest}
  - {apiVersion: acme.cert-manager.io/v1, kind: Challenge}
  columns:
  - {name: State, type: string, priority: 3, jsonPath: .status.state}
  - {name: Issuer, type: string, priority: 3, jsonPath: .spec.issuerRef.name}
  - {name: Names, type: string, priority: 1, jsonPath: '.spec.dnsNames[*]'}
  - {name: Reason, type: string, priority: 1, jsonPath: .status.reason}
---
spec:
  resource: {group: acme.cert-manager.io, version: v1, name: challenges, kind: Challenge}
  connections:
  - target: {apiVersion: acme.cert-manager.io/v1, kind: Order}
    type: OwnedBy
    level: Controller
    dependent: Neither
  - target: {apiVersion: cert-manager.io/v1, kind: Issuer}
    type: MatchRef
    labels: [cert_issuer]
    each: [spec.issuerRef]
    references: ['{.name},,{.kind},{.group}']
    defaultKind: Issuer
    dependent: Neither
    whenAbsent: Normal
  - target: {apiVersion: cert-manager.io/v1, kind: ClusterIssuer}
    type: MatchRef
    labels: [cert_issuer]
    each: [spec.issuerRef]
    references: ['{.name},,{.kind},{.group}']
    dependent: Neither
    whenAbsent: Normal
  keyTargets: [{apiVersion: acme.cert-manager.io/v1, kind: Order}]
  columns:
  - {name: State, type: string, priority: 3, jsonPath: .status.state}
  - {name: Domain, type: string, priority: 3, jsonPath: .spec.dnsName}
  - {name: Type, type: string, priority: 3, jsonPath: .spec.type}
  - {name: Reason, type: string, priority: 1, jsonPath: .status.reason}
---
# Its annotations on other types.
spec:
  resource: {group: networking.k8s.io, version: v1, name: ingresses, kind: Ingress}
  connections:
  # With another kind or group, the name is not an Issuer's.
  - target: {apiVersion: cert-manager.io/v1, kind: Issuer}
    type: MatchRef
    labels: [cert_issuer]
    each: ["metadata.annotations['cert-manager.io/issuer']"]
    references: ['{}']
    whenAbsent: Normal
    incidental: true
  - target: {apiVersion: cert-manager.io/v1, kind: ClusterIssuer}
    type: MatchRef
    labels: [cert_issuer]
    each: ["metadata.annotations['cert-manager.io/cluster-issuer']"]
    references: ['{}']
    incidental: true
---
spec:
  resource: {group: gateway.networking.k8s.io, version: v1, name: gateways, kind: Gateway}
  connections:
  # With another kind or group, the name is not an Issuer's.
  - target: {apiVersion: cert-manager.io/v1, kind: Issuer}
    type: MatchRef
    labels: [cert_issuer]
    each: ["metadata.annotations['cert-manager.io/issuer']"]
    references: ['{}']
    whenAbsent: Normal
    incidental: true
  - target: {apiVersion: cert-manager.io/v1, kind: ClusterIssuer}
    type: MatchRef
    labels: [cert_issuer]
    each: ["metadata.annotations['cert-manager.io/cluster-issuer']"]
    references: ['{}']
    incidental: true
---
spec:
  resource:
    group: admissionregistration.k8s.io
    version: v1
    name: mutatingwebhookconfigurations
    kind: MutatingWebhookConfiguration
    scope: Cluster
  connections:
  - target: {apiVersion: cert-manager.io/v1, kind: Certificate}
    type: MatchRef
    labels: [config]
    each: ["metadata.annotations['cert-manager.io/inject-ca-from']"]
    references: ['{}']
    rowPattern: '^((?<namespace>[a-z0-9-]+)/)?(?<name>[a-z0-9.-]+)$'
    incidental: true
  - target: {apiVersion: v1, kind: Secret}
    type: MatchRef
    labels: [config]
    each: ["metadata.annotations['cert-manager.io/inject-ca-from-secret']"]
    references: ['{}']
    rowPattern: '^((?<namespace>[a-z0-9-]+)/)?(?<name>[a-z0-9.-]+)$'
    incidental: true
---
spec:
  resource:
    group: admissionregistration.k8s.io
    version: v1
    name: validatingwebhookconfigurations
    kind: ValidatingWebhookConfiguration
    scope: Cluster
  connections:
  - target: {apiVersion: cert-manager.io/v1, kind: Certificate}
    type: MatchRef
    labels: [config]
    each: ["metadata.annotations['cert-manager.io/inject-ca-from']"]
    references: ['{}']
    rowPattern: '^((?<namespace>[a-z0-9-]+)/)?(?<name>[a-z0-9.-]+)$'
    incidental: true
  - target: {apiVersion: v1, kind: Secret}
    type: MatchRef
    labels: [config]
    each: ["metadata.annotations['cert-manager.io/inject-ca-from-secret']"]
    references: ['{}']
    rowPattern: '^((?<namespace>[a-z0-9-]+)/)?(?<name>[a-z0-9.-]+)$'
    incidental: true
---
spec:
  resource: {group: apiregistration.k8s.io, version: v1, name: apiservices, kind: APIService, scope: Cluster}
  connections:
  - target: {apiVersion: cert-manager.io/v1, kind: Certificate}
    type: MatchRef
    labels: [config]
    each: ["metadata.annotations['cert-manager.io/inject-ca-from']"]
    references: ['{}']
    rowPattern: '^((?<namespace>[a-z0-9-]+)/)?(?<name>[a-z0-9.-]+)$'
    incidental: true
  - target: {apiVersion: v1, kind: Secret}
    type: MatchRef
    labels: [config]
    each: ["metadata.annotations['cert-manager.io/inject-ca-from-secret']"]
    references: ['{}']
    rowPattern: '^((?<namespace>[a-z0-9-]+)/)?(?<name>[a-z0-9.-]+)$'
    incidental: true
---
spec:
  resource:
    group: apiextensions.k8s.io
    version: v1
    name: customresourcedefinitions
    kind: CustomResourceDefinition
    scope: Cluster
  connections:
  - target: {apiVersion: cert-manager.io/v1, kind: Certificate}
    type: MatchRef
    labels: [config]
    each: ["metadata.annotations['cert-manager.io/inject-ca-from']"]
    references: ['{}']
    rowPattern: '^((?<namespace>[a-z0-9-]+)/)?(?<name>[a-z0-9.-]+)$'
    incidental: true
  - target: {apiVersion: v1, kind: Secret}
    type: MatchRef
    labels: [config]
    each: ["metadata.annotations['cert-manager.io/inject-ca-from-secret']"]
    references: ['{}']
    rowPattern: '^((?<namespace>[a-z0-9-]+)/)?(?<name>[a-z0-9.-]+)$'
    incidental: true
