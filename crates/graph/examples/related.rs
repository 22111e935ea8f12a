//! Finds a path between two types, and then the objects along it, with no server: `cargo run --example related`.

use std::error::Error;
use std::sync::Arc;

use portolan_graph::{ClusterGraph, Descriptors, Limits};
use portolan_model::{ClusterName, GroupResource, Ingest, IngestRules, ObjectKey};
use portolan_query::{Scope, Tab};
use portolan_scheme::builtin_type;

const OBJECTS: [(&str, &str, &str); 3] = [
    (
        "networking.k8s.io/v1",
        "Ingress",
        r#"{"metadata": {"namespace": "shop", "name": "front"}, "spec": {"defaultBackend": {"service": {"name": "web"}}}}"#,
    ),
    ("v1", "Service", r#"{"metadata": {"namespace": "shop", "name": "web"}, "spec": {"selector": {"app": "web"}}}"#),
    ("v1", "Pod", r#"{"metadata": {"namespace": "shop", "name": "web-1", "labels": {"app": "web"}}}"#),
];

fn main() -> Result<(), Box<dyn Error>> {
    let descriptors = Arc::new(Descriptors::with_built_in([]));
    let (ingresses, pods) = (GroupResource::new("networking.k8s.io", "ingresses"), GroupResource::new("", "pods"));

    let paths = descriptors.paths_from(&ingresses);
    let path = paths.iter().find(|path| path.target.group_resource() == pods).ok_or("no path leads to Pods")?;
    for step in &path.steps {
        println!("{} to {} costs {}", step.source.kind, step.target.kind, step.distance);
    }

    let cluster = ClusterName::new("example")?;
    let types = OBJECTS.iter().map(|(api_version, kind, _)| builtin_type(api_version, kind).map(Arc::new));
    let types: Vec<_> = types.collect::<Option<_>>().ok_or("a kind is not built in")?;
    let mut graph = ClusterGraph::new(Arc::clone(&descriptors), &cluster, &types);
    for (of_type, (_, _, json)) in types.iter().zip(OBJECTS) {
        let object = Ingest::new(&cluster, of_type, &IngestRules::new([0; 32])).object(json.as_bytes())?;
        graph.insert(&of_type.group_resource(), &object);
    }

    let front = ObjectKey { namespace: "shop".into(), name: "front".into() };
    let unlimited = Tab::default();
    let view = graph.view(&Scope::Everything, Limits::default(), &unlimited);
    let related = view.along_path(&ingresses, &front, &pods).ok_or("there is no such Ingress")?;
    for edge in &related.edges {
        let [source, target] = [edge.source, edge.target].map(|index| related.nodes[index].object);
        println!("{} leads to {} by {}", source.name, target.name, edge.fields.join(" and "));
    }
    Ok(())
}
