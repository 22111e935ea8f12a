// Generated from the crate portolan-api by `PORTOLAN_REGENERATE=1 cargo test -p portolan-api`.

/** Whether the cluster lacks an object, or perhaps only the copy. */
export type Absence = "Missing" | "NotSynced";

export interface AddressHolder {
  field: string;
  match: AddressMatch;
  object: ObjectRef;
  /** What the value is to the object, such as `cluster IP` or `Pod range`. */
  role: string;
  value: string;
  /** A Pod's top owner. */
  workload?: string;
}

export interface AddressList {
  /** What was asked about, without a port or the rest of a URL. */
  address: string;
  apiVersion: ApiVersion;
  /** The closest match first. */
  items: AddressHolder[];
  metadata: ListMeta;
}

export type AddressMatch = "Exact" | "Wildcard" | "Range";

/** Cores, bytes or pieces, as a number with all its digits. */
export type Amount = number;

export type ApiVersion = "query.portolan.dev/v1alpha1";

export interface AppliedExemption {
  expires?: string;
  name: string;
  reason: string;
}

export interface Bucket {
  changed: number;
  created: number;
  deleted: number;
  start: string;
}

export interface Capacity {
  apiVersion: ApiVersion;
  by: string[];
  /** The one that requests the most of the first resource comes first. */
  groups: CapacityGroup[];
  metadata: ListMeta;
  resourceNames: string[];
}

export interface CapacityGroup {
  /** One for each field in `by`. */
  keys: (string | null)[];
  /** Those with the group's keys, as far as these are a cluster's or a Node's. Other groups may share them. */
  nodes: number;
  /** Those that have not finished, whether or not they have a Node. */
  pods: number;
  /** One for each of `resourceNames`. */
  resources: ResourceAmounts[];
  /** Those of them that are cordoned, or not ready. */
  unavailableNodes: number;
}

export interface Change {
  apiVersion: ApiVersion;
  /** With `foldRollouts`: the resourceVersion of the change in this page that set it off. */
  causedBy?: string;
  /** With `foldRollouts`: what it set off. */
  consequences?: Consequence[];
  /** What made it by a sync, with the revision of that sync. */
  deployedBy?: DeployedBy;
  fields: FieldChange[];
  manager?: string;
  metadata: ListMeta;
  object: ObjectRef;
  /** It was created in place of one just deleted. The fields then tell how the two differ. */
  recreated?: boolean;
  seenBy: SeenBy;
  /** When it was stored here. */
  time: string;
  type: ChangeType;
}

/** One page of a timeline, newest first. */
export interface ChangeList {
  apiVersion: ApiVersion;
  /** With `bucketSeconds`, in place of the items. */
  buckets?: Bucket[];
  gaps: Gap[];
  items: Change[];
  metadata: ListMeta;
}

/** `Removed` has left a snapshot, and nothing that the reader may see shows that it was deleted. */
export type ChangeType = "Created" | "Changed" | "Deleted" | "Removed";

/** Serialises as a `meta.k8s.io` TableColumnDefinition. */
export interface Column {
  description: string;
  format: string;
  name: string;
  /** kubectl shows a column above 0 only with `-o wide`. */
  priority: number;
  /** An OpenAPI type, or `date`. Kubernetes' own cells do not always keep to it, so neither do ours. */
  type: string;
}

export interface Condition {
  lastTransitionTime: Time;
  message: string;
  observedGeneration?: number;
  reason: string;
  status: Truth;
  type: string;
}

/** How many objects of one kind were created, deleted, or only changed. */
export interface Consequence {
  changed: number;
  created: number;
  deleted: number;
  kind: string;
}

export interface ControllerRef {
  kind: string;
  name: string;
  uid: string;
}

export interface CountGroup {
  count: number;
  /** One for each field in `by`. */
  keys: (string | null)[];
  /** One for each measure. A sum can have more digits than a float. */
  values: (number | null)[];
}

export interface CountMeasure {
  field: string;
  /** `sum`, `min` or `max`. */
  function: string;
}

export interface Counts {
  apiVersion: ApiVersion;
  by: string[];
  /** The largest first. */
  groups: CountGroup[];
  measures: CountMeasure[];
  metadata: ListMeta;
  total: number;
}

export type Dependent = "Source" | "Target" | "Neither";

/** The object that deploys another, such as an Argo CD Application. */
export interface DeployedBy {
  /** Only the group, for a type that is mentioned but not synced. */
  apiVersion: string;
  cluster: string;
  controller?: ControllerRef;
  kind: string;
  name: string;
  /** Empty if its type has none. */
  namespace: string;
  repository?: string;
  resource: string;
  revision?: string;
  uid?: string;
}

export interface Diff {
  apiVersion: ApiVersion;
  from: DiffSide;
  /** In order of name, without the objects that are the same. */
  items: Difference[];
  summary: DiffSummary;
  to: DiffSide;
}

export type DiffResult = "Same" | "Different" | "Missing" | "Extra";

export interface DiffSide {
  cluster: string | null;
  /** Null for the present. */
  time: string | null;
}

export interface DiffSummary {
  different: number;
  extra: number;
  ignored: number;
  missing: number;
  same: number;
}

export interface Difference {
  fields: FieldChange[];
  object: ObjectRef;
  result: DiffResult;
}

export interface Drift {
  /** The largest is first. */
  groups: DriftGroup[];
  /** The clusters that lack the object. */
  missing: string[];
  object: LocalObjectRef;
}

/** Clusters whose copies are the same. */
export interface DriftGroup {
  clusters: string[];
  /** `old` is the first group's value, and `new` is theirs. */
  fields: FieldChange[];
}

export interface DriftList {
  apiVersion: ApiVersion;
  /** Those that were compared. */
  clusters: string[];
  /** In order of namespace and name, without the objects that are the same everywhere. */
  items: Drift[];
  summary: DriftSummary;
}

export interface DriftSummary {
  different: number;
  ignored: number;
  /** The same wherever they are, and lacking somewhere. */
  missing: number;
  same: number;
}

export interface Edge {
  dependent: Dependent;
  fields: string[];
  labels: string[];
  source: number;
  target: number;
}

/** An object that suffers from a finding. Pods are counted under their workload. */
export interface Effect {
  object: ObjectRef;
  pods?: number;
}

/** `old` or `new` is absent where the field was. They are kept as text, so that numbers stay as they are. */
export interface FieldChange {
  /** The lines of a unified diff, for long values. */
  diff?: string[];
  new?: unknown;
  old?: unknown;
  path: string;
  redacted?: boolean;
}

/** One cause. */
export interface Finding {
  apiVersion: ApiVersion;
  /** The search of the history was cut short before it came to a change. */
  changeUnknown?: boolean;
  changed?: PriorChange;
  check: string;
  /** What deploys its object, or the nearest of that one's owners. */
  deployedBy?: DeployedBy;
  effects?: Effect[];
  exemption?: AppliedExemption;
  field?: string;
  /** The values of its groups. A finding that touches several teams is each one's. */
  groups?: string[];
  /** The same for as long as it is open. */
  id: string;
  message: string;
  /** How many more there are. */
  moreEffects?: number;
  /** It need not exist. For a cluster as a whole it is a PediaCluster. */
  object: ObjectRef;
  /** The way out. */
  remedy: string;
  severity: Severity;
  /** Absent where neither the objects nor the history tell. */
  since?: string;
}

export interface FindingGroup {
  summary: FindingSummary;
  /** Empty for the findings that have none. */
  value: string;
}

/** The worst first. */
export interface FindingList {
  apiVersion: ApiVersion;
  /** Of all pages, if the parameter `by` names `check` or a field. The group of the worst finding comes first. */
  groups?: FindingGroup[];
  items: Finding[];
  metadata: ListMeta;
  /** Of all pages. */
  summary: FindingSummary;
  unjudged: Unjudged[];
}

/** An exempt finding counts only as that. */
export interface FindingSummary {
  critical: number;
  exempt: number;
  info: number;
  warning: number;
}

/** A time in which changes were not seen as they happened. */
export interface Gap {
  apiVersion: ApiVersion;
  cluster: string;
  /** Where a watch resumes after it. */
  metadata: ListMeta;
  reason: string;
  /** The objects were taken out of the copy. */
  removed?: boolean;
  /** Absent when it is the whole cluster's. */
  resources?: string[];
  time: string;
  /** Null while it lasts. */
  until: string | null;
}

export interface GroupStatus {
  group: string;
  resources: ResourceStatus[];
}

export interface ImageList {
  apiVersion: ApiVersion;
  /** In order of image, namespace and workload. */
  items: WorkloadImage[];
  metadata: ListMeta;
}

/** The related objects of one type. */
export interface KeyTarget {
  columnDefinitions: Column[];
  count: number;
  cut: boolean;
  rows: KeyTargetRow[];
  type: TypeRef;
}

export interface KeyTargetRow {
  cells: unknown[];
  name: string;
  namespace: string;
}

export interface ListMeta {
  continue?: string;
  remainingItemCount?: number;
  resourceVersion?: string;
}

/** An object, less its cluster. */
export interface LocalObjectRef {
  /** Only the group, for a type that is mentioned but not synced. */
  apiVersion: string;
  kind: string;
  name: string;
  namespace?: string;
  resource: string;
}

/** An object, less its cluster. */
export interface Node {
  /** Of an impact's object that the copy does not have. */
  absent?: Absence;
  /** Only the group, for a type that is mentioned but not synced. */
  apiVersion: string;
  cluster: string;
  depth: number;
  kind: string;
  leftOut?: number;
  name: string;
  namespace?: string;
  parent?: number;
  resource: string;
  /** It is what was asked for, and not only on the way to that. */
  result?: boolean;
  role?: Role;
  sharedWith?: number;
}

/** A reference that points at nothing. */
export interface NodeReference {
  fields: string[];
  /** If the target is there, what it lacks. */
  part?: Part;
  /** Why the source could not be read as its descriptor says, or its destination could not be named. */
  problem?: string;
  source: number;
  state: UnresolvedState;
  target: ReferenceTarget;
}

export interface ObjectRef {
  /** Only the group, for a type that is mentioned but not synced. */
  apiVersion: string;
  cluster: string;
  controller?: ControllerRef;
  kind: string;
  name: string;
  /** Empty if its type has none. */
  namespace: string;
  resource: string;
  uid?: string;
}

/** A reference that points at nothing. */
export interface ObjectReference {
  fields: string[];
  /** If the target is there, what it lacks. */
  part?: Part;
  /** Why the source could not be read as its descriptor says, or its destination could not be named. */
  problem?: string;
  source: ObjectRef;
  state: UnresolvedState;
  target: ReferenceTarget;
}

export interface Part {
  name: string;
  sort: string;
}

export interface PediaClusterStatus {
  /** The API server's URL, or the snapshot's path. */
  apiserver?: string;
  /** Validated, SynchroRunning, ClusterHealthy, and Ready when all three hold. */
  conditions?: Condition[];
  /** When the copy was last known to be current. Only on Portolan's own endpoint. */
  currentAt?: Time;
  /** How many objects are stored. Only on Portolan's own endpoint. */
  objects?: number;
  /** Problems that belong to no type. */
  problems?: string[];
  /** The shard that the spec names. */
  shardingName?: string;
  /** Loading, Ready, Down, Paused or Detached. */
  state?: string;
  /** How each type stands. */
  syncResources?: GroupStatus[];
  /** The cluster's Kubernetes version. */
  version?: string;
}

/** One rule, as one binding gives it to one subject. */
export interface Permission {
  /** Both are absent for the group `system:masters`, which needs none. */
  binding?: RbacRef;
  cluster: string;
  /** Where it holds. Empty for the whole cluster. */
  namespace: string;
  role?: RbacRef;
  rule: PolicyRule;
  subject: RbacSubject;
}

export interface PermissionList {
  apiVersion: ApiVersion;
  /** How many more there are with `anyName`: those that hold only for objects of certain names. */
  forSomeNames: number;
  /** By cluster, subject and namespace. */
  items: Permission[];
  metadata: ListMeta;
}

/** As a role has it. */
export interface PolicyRule {
  apiGroups?: string[];
  nonResourceURLs?: string[];
  /** Empty for all. */
  resourceNames?: string[];
  resources?: string[];
  verbs: string[];
}

/** A workload that names the object in `fields`, or whose account is granted it by `roles`. */
export interface PossibleUser {
  /** Only the group, for a type that is mentioned but not synced. */
  apiVersion: string;
  cluster: string;
  fields: string[];
  kind: string;
  name: string;
  namespace?: string;
  /** The node that it may use. */
  of: number;
  resource: string;
  roles: LocalObjectRef[];
}

/** The last change before a finding began, to its object, to a workload among its effects, or to what those read. */
export interface PriorChange {
  /** The first few. A long value is left out. */
  fields: FieldChange[];
  manager?: string;
  object: ObjectRef;
  seenBy: SeenBy;
  time: string;
  type: ChangeType;
}

/** Of those of a group's namespaces that have one. */
export interface Quota {
  hard: Amount;
  used: Amount;
}

/** A binding or a role. */
export interface RbacRef {
  kind: string;
  name: string;
}

export interface RbacSubject {
  kind: SubjectKind;
  name: string;
  /** Only a ServiceAccount has one. */
  namespace?: string;
}

export interface ReferenceCounts {
  broken: number;
  notSynced: number;
  optional: number;
}

export interface ReferenceTarget {
  /** Only the group, for a type that is mentioned but not synced. */
  apiVersion: string;
  /** Of a remote reference. */
  cluster?: string;
  kind: string;
  name?: string;
  namespace?: string;
  resource: string;
  selector?: string;
}

export interface RelatedObjects {
  /** That of the first node. */
  absent?: Absence;
  apiVersion: ApiVersion;
  /** That of the objects that were asked about. Empty if they are in several. */
  cluster: string;
  cut: boolean;
  edges: Edge[];
  metadata: ListMeta;
  /** The first was asked about, as was any other with no parent. The rest come after their parents. */
  nodes: Node[];
  /** The types that a path went through. */
  path?: TypeRef[];
  possibleUsers?: PossibleUser[];
  relation: Relation;
  unresolved: NodeReference[];
}

export type Relation = "Neighbourhood" | "Path" | "Impact";

/** At its latest revision. */
export interface Release {
  appVersion: string;
  /** These three are empty where the revision could not be read. */
  chart: string;
  chartVersion: string;
  cluster: string;
  deployedAt?: string;
  /** Those in its manifest, such as `apps/v1/Deployment`. Absent where that could not be read. */
  kinds?: string[];
  name: string;
  namespace: string;
  /** The Secret or ConfigMap in which Helm keeps the revision. */
  object: ObjectRef;
  revision: number;
  /** Helm's own word, such as `deployed`, `failed` or `pending-upgrade`. */
  status: string;
}

export interface ReleaseList {
  apiVersion: ApiVersion;
  /** By cluster, namespace and name. */
  items: Release[];
  metadata: ListMeta;
}

export interface ResourceAmounts {
  /** Of all the group's Nodes. */
  allocatable: Amount;
  limits: Amount;
  limitsQuota?: Quota;
  requests: Amount;
  requestsQuota?: Quota;
  /** The part of that which is on unavailable Nodes. */
  unavailable: Amount;
}

export interface ResourceStatus {
  kind: string;
  name: string;
  namespaced: boolean;
  /** How many objects are stored. Only on Portolan's own endpoint. */
  objects?: number;
  /** One for each version that is synced. */
  syncConditions: SyncCondition[];
}

export type Role = "Workload" | "Service" | "Ingress" | "Shared";

/** A list finds that something has happened, but not when. */
export type SeenBy = "Watch" | "List";

export type Severity = "critical" | "warning" | "info";

export interface Skipped {
  object: string;
  reason: string;
}

export interface Spread {
  clusters: string[];
  /** Those that run. */
  pods: number;
}

export interface SubTable {
  columnDefinitions: Column[];
  name: string;
  rows: SubTableRow[];
}

export interface SubTableRow {
  cells: unknown[];
}

export type SubjectKind = "User" | "Group" | "ServiceAccount";

export interface Summary {
  apiVersion: ApiVersion;
  fields: SummaryField[];
  keyTargets: KeyTarget[];
  metadata: ListMeta;
  object: ObjectRef;
  subTables: SubTable[];
}

/** Serialises as a `meta.k8s.io` TableColumnDefinition. */
export interface SummaryField {
  description: string;
  format: string;
  name: string;
  /** kubectl shows a column above 0 only with `-o wide`. */
  priority: number;
  /** An OpenAPI type, or `date`. Kubernetes' own cells do not always keep to it, so neither do ours. */
  type: string;
  value: unknown;
}

export interface SyncCondition {
  /** Whether the type is being listed, or its watch resumed. */
  initialListPhase?: boolean;
  lastTransitionTime: Time;
  message?: string;
  reason?: string;
  /** The first of them. */
  skipped?: Skipped[];
  /** How many objects could not be stored. */
  skippedCount?: number;
  /** Syncing, Error or Stop. */
  status: string;
  storageVersion?: string;
  version: string;
}

export interface TextMatch {
  matches: WordMatch[];
  object: ObjectRef;
}

export interface TextMatchList {
  apiVersion: ApiVersion;
  items: TextMatch[];
  metadata: ListMeta;
}

export type Time = string;

export type Truth = "True" | "False" | "Unknown";

export interface TypeRef {
  /** Only the group, for a type that is mentioned but not synced. */
  apiVersion: string;
  kind: string;
  resource: string;
}

/** What has neither passed nor failed. */
export interface Unjudged {
  /** Absent for all of them. */
  checks?: string[];
  /** Absent for all of them. */
  cluster?: string;
  reason: string;
}

export interface UnresolvedReferenceList {
  apiVersion: ApiVersion;
  /** Also of the states that were not asked for. */
  counts: ReferenceCounts;
  items: ObjectReference[];
  metadata: ListMeta;
}

/** The gravest first. */
export type UnresolvedState = "Broken" | "Optional" | "NotSynced";

/** A string value that holds one of the words. */
export interface WordMatch {
  /** A field path, as selectors spell it. */
  field: string;
  /** The value, or the part of a long one around the word. */
  text: string;
}

/** One image of one workload, in all the clusters that have both. */
export interface WorkloadImage {
  clusters: string[];
  /** Those that kubelets report. */
  digests: Record<string, Spread>;
  /** In full, such as `docker.io/library/nginx:1.25`. */
  image: string;
  namespace: string;
  /** Those that run. */
  pods: number;
  /** How many the image runs as, in all the workloads that were searched. */
  runningDigests: number;
  /** The top owner, as `KIND/NAME`. */
  workload: string;
}
