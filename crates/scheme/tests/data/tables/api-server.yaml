# The webhooks have no rules and the policies match no type, so none of them ever runs.
resource: validatingwebhookconfigurations
base: {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration}
objects:
  empty: {}
  two:
    webhooks:
      - {name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {namespace: default, name: absent}}}
      - {name: b.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {namespace: default, name: absent}}}
---
resource: mutatingwebhookconfigurations
base: {apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration}
objects:
  one:
    webhooks:
      - {name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {namespace: default, name: absent}}}
---
resource: validatingadmissionpolicies
base:
  apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  spec:
    matchConstraints: {resourceRules: [{apiGroups: [none.example.com], apiVersions: [v1], resources: [none], operations: [CREATE]}]}
    validations: [{expression: "true"}, {expression: 1 < 2}]
objects:
  plain: {}
  with-parameters: {spec: {paramKind: {apiVersion: v1, kind: ConfigMap}}}
---
resource: validatingadmissionpolicybindings
base:
  apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  spec: {policyName: with-parameters, validationActions: [Audit]}
objects:
  plain: {}
  by-name: {spec: {paramRef: {name: a, parameterNotFoundAction: Allow}}}
  by-namespace: {spec: {paramRef: {name: a, namespace: default, parameterNotFoundAction: Allow}}}
  by-empty-selector: {spec: {paramRef: {selector: {}, parameterNotFoundAction: Allow}}}
  by-selector:
    spec:
      paramRef:
        parameterNotFoundAction: Allow
        selector:
          matchLabels: {b: "2", a: "1"}
          matchExpressions: [{key: zone, operator: In, values: [b, a]}, {key: c, operator: Exists}]
---
resource: mutatingadmissionpolicies
base: {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicy}
objects:
  one:
    spec:
      matchConstraints: {resourceRules: [{apiGroups: [none.example.com], apiVersions: [v1], resources: [none], operations: [CREATE]}]}
      paramKind: {apiVersion: v1, kind: ConfigMap}
      reinvocationPolicy: Never
      mutations: [{patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{}"}}]
---
resource: mutatingadmissionpolicybindings
base: {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding}
objects:
  one: {spec: {policyName: one, paramRef: {name: a, parameterNotFoundAction: Allow}}}
---
resource: flowschemas
base: {apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: FlowSchema}
objects:
  dangling: {spec: {priorityLevelConfiguration: {name: absent}}}
---
resource: storageversions
base: {apiVersion: internal.apiserver.k8s.io/v1alpha1, kind: StorageVersion}
objects:
  example.com.unreported: {}
  example.com.agreed:
    status:
      commonEncodingVersion: v1
      storageVersions:
        - {apiServerID: a, encodingVersion: v1, decodableVersions: [v1]}
        - {apiServerID: b, encodingVersion: v1, decodableVersions: [v1]}
        - {apiServerID: c, encodingVersion: v1, decodableVersions: [v1]}
        - {apiServerID: d, encodingVersion: v1, decodableVersions: [v1]}
---
# The Service does not exist, so the server has nowhere to send these requests.
resource: apiservices
base:
  apiVersion: apiregistration.k8s.io/v1
  kind: APIService
  spec: {group: absent.example.com, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: default, name: absent}}
objects:
  v1.absent.example.com: {spec: {version: v1}}
