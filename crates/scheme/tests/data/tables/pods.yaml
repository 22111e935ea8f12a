# The states of containers are mostly left to random_pods.rs.
resource: pods
base:
  apiVersion: v1
  kind: Pod
  metadata: {namespace: default}
  spec: {containers: [{name: app, image: "app:1"}]}
objects:
  pending: {}
  gated: {spec: {schedulingGates: [{name: example.com/wait}]}}
  nominated:
    status:
      nominatedNodeName: ready
      conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]
  running:
    spec: {nodeName: ready}
    status:
      phase: Running
      podIP: "2001:db8::7"
      podIPs: [{ip: "2001:db8::7"}, {ip: 192.0.2.7}]
      containerStatuses:
        - {name: app, ready: true, restartCount: 3, state: {running: {}}, lastState: {terminated: {exitCode: 1, finishedAt: 5m ago}}}
  restarted-at-an-unknown-time:
    status: {containerStatuses: [{name: app, restartCount: 2, lastState: {terminated: {exitCode: 1}}}]}
  readiness-gates:
    spec: {readinessGates: [{conditionType: example.com/a}, {conditionType: example.com/b}, {conditionType: example.com/c}]}
    status: {conditions: [{type: example.com/b, status: "True"}, {type: example.com/a, status: "False"}]}
  evicted: {status: {phase: Failed, reason: Evicted}}
  terminating: {metadata: {finalizers: [example.com/hold]}, spec: {nodeName: ready}, status: {phase: Running}}
  lost: {metadata: {finalizers: [example.com/hold]}, status: {phase: Running, reason: NodeLost}}
  sidecar-not-yet-reported:
    spec: {initContainers: [{name: mesh, image: "mesh:1", restartPolicy: Always}, {name: migrate, image: "app:1"}]}
  no-phase: {status: {phase: ""}}
