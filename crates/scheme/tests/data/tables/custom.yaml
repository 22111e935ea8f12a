resource: customresourcedefinitions
base:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  spec: {group: example.com, scope: Cluster}
objects:
  ships.example.com:
    spec:
      names: {plural: ships, kind: Ship}
      versions:
        - name: v1
          served: true
          storage: true
          schema: &anything {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
          subresources: {status: {}}
          additionalPrinterColumns:
            - {name: String, type: string, jsonPath: .spec.value, description: The value as text.}
            - {name: Integer, type: integer, format: int64, jsonPath: .spec.value}
            - {name: Number, type: number, jsonPath: .spec.value, priority: 1}
            - {name: Boolean, type: boolean, jsonPath: .spec.value, priority: 10}
            - {name: Date, type: date, jsonPath: .spec.value}
            - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
            - {name: First of many, type: string, jsonPath: ".status.conditions[*].type"}
            - {name: Second, type: string, jsonPath: ".spec.value[1]"}
            - {name: Label, type: string, jsonPath: .metadata.labels.example\.com/fleet}
            - {name: Label in brackets, type: string, jsonPath: ".metadata.labels['example\\.com/fleet']"}
            - {name: Anywhere, type: string, jsonPath: ..reason}
            - {name: Unknown operator, type: string, jsonPath: ".status.conditions[?(@.type='Ready')].status"}
            - {name: Unknown word, type: string, jsonPath: .metadata.name please}
            - {name: Two expressions, type: string, jsonPath: ".metadata.name}/{.kind"}
            - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: v2, served: true, storage: false, schema: *anything}
        - name: v3
          served: true
          storage: false
          schema: *anything
          additionalPrinterColumns:
            - {name: Before, type: string, jsonPath: .apiVersion}
            - {name: Broken, type: string, jsonPath: ".spec.value[one]"}
            - {name: After, type: string, jsonPath: .kind}
---
resource: ships
base: {apiVersion: example.com/v1, kind: Ship}
objects:
  nothing: {}
  ready:
    metadata: {labels: {example.com/fleet: north}}
    status: {conditions: [{type: Loaded, status: "False"}, {type: Ready, status: "True", reason: Crewed}]}
  explicit-null: {spec: {value: null}}
  text: {spec: {value: "<a> \"b\"\n"}}
  empty-text: {spec: {value: ""}}
  null-text: {spec: {value: "null"}}
  digits: {spec: {value: "12"}}
  whole: {spec: {value: -42}}
  large: {spec: {value: 9007199254740993}}
  fraction: {spec: {value: -2.75}}
  long-fraction: {spec: {value: 12345678.5}}
  tiny: {spec: {value: 1.5e-9}}
  boolean: {spec: {value: false}}
  list: {spec: {value: [a, {z: 1, b: <c>}]}}
  short-list: {spec: {value: [a]}}
  map: {spec: {value: {z: [], a: {}}}}
  seconds: {spec: {value: 90s ago}}
  minutes: {spec: {value: 170m ago}}
  hours: {spec: {value: 30h ago}}
  days: {spec: {value: 1000h ago}}
  years: {spec: {value: 30000h ago}}
  with-offset: {spec: {value: "2001-02-03T04:05:06+05:30"}}
  centuries: {spec: {value: "1500-01-01T00:00:00Z"}}
  year-one: {spec: {value: "0001-01-01T00:00:00Z"}}
  future: {spec: {value: "2999-01-01T00:00:00Z"}}
  end-of-time: {spec: {value: "9999-12-31T23:59:59Z"}}
  day-only: {spec: {value: "2020-01-01"}}
  no-seconds: {spec: {value: "2020-01-01T10:00Z"}}
  no-zone: {spec: {value: "2020-01-01T10:00:00"}}
  with-space: {spec: {value: "2020-01-01 10:00:00Z"}}
