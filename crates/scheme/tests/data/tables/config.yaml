resource: configmaps
base: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: default}}
objects:
  empty: {}
  both: {data: {a: "1", b: ""}, binaryData: {c: AAE=}}
---
resource: secrets
base: {apiVersion: v1, kind: Secret, metadata: {namespace: default}}
objects:
  empty: {}
  login: {type: kubernetes.io/basic-auth, stringData: {username: sample, password: sample}}
---
resource: limitranges
base: {apiVersion: v1, kind: LimitRange, metadata: {namespace: bounded}}
objects:
  sizes: {spec: {limits: [{type: Container, max: {cpu: "2"}}]}}
---
resource: resourcequotas
base: {apiVersion: v1, kind: ResourceQuota, metadata: {namespace: bounded}}
objects:
  uncounted: {spec: {hard: {pods: "5"}}}
  counted:
    status:
      hard: {requests.memory: 2048Mi, pods: "10", limits.memory: 4Gi, limits.cpu: "2.5", count/jobs.batch: "3"}
      used: {requests.memory: 512Mi, pods: "4", limits.cpu: 250m}
  limits-only: {status: {hard: {limits.cpu: "1"}}}
---
resource: serviceaccounts
base: {apiVersion: v1, kind: ServiceAccount, metadata: {namespace: default}}
objects:
  plain: {}
  with-secrets: {secrets: [{name: a}, {name: b}], imagePullSecrets: [{name: c}]}
---
resource: rolebindings
base:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: {namespace: default}
  roleRef: {kind: ClusterRole, name: view}
objects:
  nobody: {roleRef: {kind: Role, name: absent}}
  everyone:
    subjects:
      - {kind: User, name: second}
      - {kind: ServiceAccount, name: plain}
      - {kind: Group, name: readers}
      - {kind: User, name: first}
      - {kind: ServiceAccount, name: other, namespace: bounded}
---
resource: certificatesigningrequests
base:
  apiVersion: certificates.k8s.io/v1
  kind: CertificateSigningRequest
  spec:
    signerName: example.com/signer
    usages: [client auth]
    request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHUU1FUUNBUUF3RVRFUE1BMEdBMVVFQXd3R2MyRnRjR3hsTUNvd0JRWURLMlZ3QXlFQWpqdzhsUEtybG9YOApNMzdiandVSzFJdGhjVEpYNjYyTWlVTTdiQnJ2NHcrZ0FEQUZCZ01yWlhBRFFRQ2R1SWhWejFTZVRwOHl4MjBTCmVwWkQvdldDMGs0QmlwZ3ZVcTh2U2ZWRE5xZmdQRFJMcVJUYUwyZU8vckhBRy81T2RFUEJsU3pQdUo2YjM4OEkKaXVVQgotLS0tLUVORCBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0K
objects:
  pending: {}
  approved: {spec: {expirationSeconds: 600}, status: {conditions: [{type: Approved, status: "True"}]}}
  denied: {spec: {expirationSeconds: 200000}, status: {conditions: [{type: Denied, status: "True"}]}}
  failed: {status: {conditions: [{type: Approved, status: "True"}, {type: Failed, status: "True"}]}}
  issued:
    spec: {expirationSeconds: 100000000}
    status:
      conditions: [{type: Approved, status: "True"}]
      certificate: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJOakNCNmFBREFnRUNBaFFTQjVJeDljNDBzMndlQnpBQVNYc2Z4cnZSQ1RBRkJnTXJaWEF3RVRFUE1BMEcKQTFVRUF3d0djMkZ0Y0d4bE1CNFhEVEkyTVRJeU5UQTFORGMxTTFvWERUSTJNVEl5TmpBMU5EYzFNMW93RVRFUApNQTBHQTFVRUF3d0djMkZ0Y0d4bE1Db3dCUVlESzJWd0F5RUFnM2tsYW42alo0YTJQYUhJWkFiZklsUXc5YllsCmFDSHJic1Z5ZlkvdUFrT2pVekJSTUIwR0ExVWREZ1FXQkJTOWdtVWduS3FGU01JSnJhenlyekNTaDczK0ZEQWYKQmdOVkhTTUVHREFXZ0JTOWdtVWduS3FGU01JSnJhenlyekNTaDczK0ZEQVBCZ05WSFJNQkFmOEVCVEFEQVFILwpNQVVHQXl0bGNBTkJBRGR2eG5CY1lVR0tsSUpFU25xcHNGS2FKUGJEcjJsanBvazNwcm91RzhUYnMyYkhGUC9wCnZtYzdiWi9JVFBzbzBpOExRdG9IWWFnZ0NUNU1tVWN1WkFvPQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
---
resource: clustertrustbundles
base:
  apiVersion: certificates.k8s.io/v1beta1
  kind: ClusterTrustBundle
  spec:
    trustBundle: |
      -----BEGIN CERTIFICATE-----
      MIIBNjCB6aADAgECAhQSB5Ix9c40s2weBzAASXsfxrvRCTAFBgMrZXAwETEPMA0G
      A1UEAwwGc2FtcGxlMB4XDTI2MTIyNTA1NDc1M1oXDTI2MTIyNjA1NDc1M1owETEP
      MA0GA1UEAwwGc2FtcGxlMCowBQYDK2VwAyEAg3klan6jZ4a2PaHIZAbfIlQw9bYl
      aCHrbsVyfY/uAkOjUzBRMB0GA1UdDgQWBBS9gmUgnKqFSMIJrazyrzCSh73+FDAf
      BgNVHSMEGDAWgBS9gmUgnKqFSMIJrazyrzCSh73+FDAPBgNVHRMBAf8EBTADAQH/
      MAUGAytlcANBADdvxnBcYUGKlIJESnqpsFKaJPbDr2ljpok3prouG8Tbs2bHFP/p
      vmc7bZ/ITPso0i8LQtoHYaggCT5MmUcuZAo=
      -----END CERTIFICATE-----
objects:
  unsigned: {}
  "example.com:signer:roots": {spec: {signerName: example.com/signer}}
