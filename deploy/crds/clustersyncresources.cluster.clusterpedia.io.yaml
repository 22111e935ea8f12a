# Generated from the Rust types by `PORTOLAN_WRITE_CRDS=1 cargo test -p portolan-scheme --lib crd`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clustersyncresources.cluster.clusterpedia.io
spec:
  group: cluster.clusterpedia.io
  names:
    kind: ClusterSyncResources
    listKind: ClusterSyncResourcesList
    plural: clustersyncresources
    singular: clustersyncresources
  scope: Cluster
  versions:
  - name: v1alpha2
    schema:
      openAPIV3Schema:
        description: "Types to sync, for the PediaClusters that name this in syncResourcesRefName."
        properties:
          apiVersion:
            description: "The group and version of this object's schema."
            type: string
          kind:
            description: The kind of this object.
            type: string
          metadata:
            type: object
          spec:
            description: What to sync.
            properties:
              syncResources:
                description: The types to sync.
                items:
                  description: Types of one API group.
                  properties:
                    eventsInvolvedResources:
                      description: "The resources whose Events are wanted, or \"*\". Naming any has the cluster's Events synced."
                      items:
                        type: string
                      type: array
                    group:
                      description: "The API group: \"\" for the core group, or \"*\" for every type of every group."
                      type: string
                    resources:
                      description: "Plural or singular names, in any case, or \"*\" for the whole group."
                      items:
                        type: string
                      minItems: 1
                      type: array
                    versions:
                      description: "The versions of custom resources, or \"*\" for all. The default is the three most preferred."
                      items:
                        type: string
                      type: array
                  required:
                  - group
                  - resources
                  type: object
                type: array
            required:
            - syncResources
            type: object
        type: object
    served: true
    storage: true
