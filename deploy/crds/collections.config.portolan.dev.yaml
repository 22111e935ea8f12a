# Generated from the Rust types by `PORTOLAN_WRITE_CRDS=1 cargo test -p portolan-scheme --lib crd`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: collections.config.portolan.dev
spec:
  group: config.portolan.dev
  names:
    kind: Collection
    listKind: CollectionList
    plural: collections
    singular: collection
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".spec.description"
      name: Description
      type: string
    - jsonPath: ".spec.labelSelector"
      name: Labels
      priority: 10
      type: string
    - jsonPath: ".spec.fieldSelector"
      name: Fields
      priority: 10
      type: string
    - jsonPath: ".metadata.creationTimestamp"
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: "A search over several types, served by its name among the collectionresources."
        properties:
          apiVersion:
            description: "The group and version of this object's schema."
            type: string
          kind:
            description: The kind of this object.
            type: string
          metadata:
            properties:
              name:
                type: string
                x-kubernetes-validations:
                - message: this is the name of a built-in collection
                  rule: "!(self in [\"any\",\"workloads\",\"kuberesources\"])"
            type: object
          spec:
            description: "What is in the collection. An object must pass every selector here, and those of the request too."
            properties:
              clusters:
                description: Only these clusters. Leave it out for all of them.
                items:
                  pattern: "^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$"
                  type: string
                minItems: 1
                type: array
              description:
                description: What the collection is for.
                type: string
              fieldSelector:
                description: "Selects by any field, as kubectl's --field-selector does in Portolan."
                type: string
              labelSelector:
                description: "Selects by label, as kubectl's --selector does."
                type: string
              namespaces:
                description: "Only these namespaces, and so no cluster-scoped object. Leave it out for all objects."
                items:
                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                  type: string
                minItems: 1
                type: array
              resourceTypes:
                description: The types to search.
                items:
                  properties:
                    group:
                      description: "The API group: \"\" for the core group, or \"*\" for every group."
                      pattern: "^(\\*|[a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$"
                      type: string
                    resource:
                      description: "The plural name, such as deployments. Leave it out for the whole group."
                      pattern: "^[a-z]([-a-z0-9]*[a-z0-9])?$"
                      type: string
                    version:
                      description: Leave it out for each object in the version that it is stored in.
                      pattern: "^[a-z]([-a-z0-9]*[a-z0-9])?$"
                      type: string
                  required:
                  - group
                  type: object
                maxItems: 256
                minItems: 1
                type: array
            required:
            - resourceTypes
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
