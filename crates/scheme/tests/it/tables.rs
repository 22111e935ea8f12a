//! Columns and cells, against a real server's and on damaged objects.

use jiff::{SignedDuration, Timestamp};
use portolan_model::json::compact;
use portolan_model::{Json, ResourceType};
use portolan_scheme::TablePrinter;
use portolan_testkit::{Client, ControlPlane};
use serde_json::{Value, json};

use crate::fixtures::{self, prefix};
use crate::random_pods;

#[test]
#[ignore = "needs a control plane: run `cargo xtask test`"]
fn every_type_has_the_real_servers_columns_and_cells() {
    let cluster = ControlPlane::builder()
        .flag("--runtime-config=api/all=true")
        .flag("--feature-gates=ClusterTrustBundle=true,CoordinatedLeaderElection=true")
        .flag("--feature-gates=DRADeviceTaints=true,MutatingAdmissionPolicy=true")
        .start();
    let client = cluster.client();
    let fixtures: Vec<_> = fixtures::all().into_iter().chain(random_pods::pods(400)).collect();
    let mut faults: Vec<_> = fixtures.iter().filter_map(|fixture| fixture.create(client).err()).collect();

    let types = served_types(client);
    for fixture in &fixtures {
        assert!(types.iter().any(|each| each.resource == fixture.resource), "{} are not served", fixture.resource);
    }
    let cells: usize = types.iter().map(|resource_type| compare(client, resource_type, &mut faults)).sum();
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
    println!("{cells} cells agree, in {} types and versions", types.len());
}

/// Every type that can be watched, in every version.
fn served_types(client: &Client) -> Vec<ResourceType> {
    let definitions = client.get("/apis/apiextensions.k8s.io/v1/customresourcedefinitions").ok().json();
    let printer_columns = |group: &str, version: &str, resource: &Value| {
        let mut specs = list(&definitions["items"]).map(|definition| &definition["spec"]);
        let spec = specs.find(|spec| spec["group"] == group && spec["names"]["plural"] == *resource)?;
        let columns = list(&spec["versions"]).find(|each| each["name"] == version)?.get("additionalPrinterColumns")?;
        Some(serde_json::from_value(columns.clone()).unwrap())
    };
    let groups = client.get("/apis").ok().json();
    let named = list(&groups["groups"]).flat_map(|group| list(&group["versions"]));
    let mut types = Vec::new();
    for api_version in named.map(|version| version["groupVersion"].as_str().unwrap()).chain(["v1"]) {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        // The fixtures register this group with no server behind it.
        if group == "absent.example.com" {
            continue;
        }
        for resource in list(&client.get(&prefix(api_version)).ok().json()["resources"]) {
            types.extend(list(&resource["verbs"]).any(|verb| verb == "watch").then(|| ResourceType {
                group: group.to_owned(),
                version: version.to_owned(),
                resource: resource["name"].as_str().unwrap().to_owned(),
                printer_columns: printer_columns(group, version, &resource["name"]).unwrap_or_default(),
                ..ResourceType::default()
            }));
        }
    }
    types
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

/// Adds each difference to `faults`, and returns how many cells it compared.
fn compare(client: &Client, resource_type: &ResourceType, faults: &mut Vec<String>) -> usize {
    let path = format!("{}/{}", prefix(&resource_type.api_version()), resource_type.resource);
    // The server prints from all that it stores, and some of that is missing from an object's older versions.
    let request = client.request("GET", &path).query("labelSelector", &format!("lossy-in!={}", resource_type.version));
    let request =
        request.query("includeObject", "Object").header("accept", "application/json;as=Table;v=v1;g=meta.k8s.io");
    let (start, response, end) = (Timestamp::now(), request.send().ok(), Timestamp::now());
    let seconds = std::iter::successors(Some(start), |time| Some(*time + SignedDuration::from_secs(1)));
    let moments: Vec<_> = seconds.take_while(|time| *time < end).chain([end]).collect();

    let printer = TablePrinter::new(resource_type);
    let shape = |columns: &Value| -> Value {
        list(columns).map(|it| json!([it["name"], it["type"], it["format"], it["priority"]])).collect()
    };
    let (ours, theirs) = (shape(&json!(printer.columns())), shape(&response.json()["columnDefinitions"]));
    if ours != theirs {
        faults.push(format!("{path}: our columns are {ours}, the server's {theirs}"));
        return 0;
    }

    let table = compact(&response.body, 64).unwrap();
    let mut compared = 0;
    for row in Json::new(&table).get("rows").elements() {
        let theirs: Vec<Value> = serde_json::from_str(row.get("cells").raw()).unwrap();
        let ours: Vec<_> = moments.iter().map(|now| cells(&printer, row.get("object"), *now)).collect();
        for (index, column) in printer.columns().iter().enumerate() {
            compared += 1;
            if !ours.iter().any(|ours| ours[index] == theirs[index]) {
                let (name, ours, theirs) =
                    (row.get("object").get("metadata").get("name"), &ours[0][index], &theirs[index]);
                faults.push(format!("{path} {name:?}, {}: ours is {ours}, the server's {theirs}", column.name));
            }
        }
    }
    if compared == 0 {
        faults.push(format!("{path}: there is no object to compare"));
    }
    compared
}

/// Checks that they are JSON, and that there is one for each column.
fn cells(printer: &TablePrinter, object: Json<'_>, now: Timestamp) -> Vec<Value> {
    let mut text = String::new();
    printer.write_cells(object, now, &mut text);
    let cells: Vec<Value> = serde_json::from_str(&format!("[{}]", text.strip_prefix(',').unwrap())).unwrap();
    assert_eq!(cells.len(), printer.columns().len(), "{object:?}");
    cells
}

#[test]
fn fields_of_the_wrong_type_never_break_a_row() {
    let oddities = [
        json!(null),
        json!(true),
        json!(-1.5e300),
        json!(i64::MAX),
        json!(i64::MIN),
        json!(""),
        json!("\"\\\n\u{0}é"),
        json!("9999-12-30T00:00:00Z"),
        json!([null, 1, "a", [], {}]),
        json!({"a": {}, "name": 1, "type": []}),
    ];
    let mut random = fastrand::Rng::with_seed(6);
    for fixture in fixtures::all().into_iter().chain(random_pods::pods(20)) {
        let group = fixture.api_version().split_once('/').map_or("", |(group, _)| group).to_owned();
        let printer = TablePrinter::new(&ResourceType { group, resource: fixture.resource, ..ResourceType::default() });
        for _ in 0..40 {
            let mut object = fixture.object.clone();
            damage(&mut object, &oddities, &mut random);
            cells(&printer, Json::new(&object.to_string()), Timestamp::now());
        }
    }
}

fn damage(value: &mut Value, oddities: &[Value], random: &mut fastrand::Rng) {
    let children: Vec<_> = match value {
        Value::Object(members) => members.values_mut().collect(),
        Value::Array(elements) => elements.iter_mut().collect(),
        _ => return,
    };
    for child in children {
        match random.u8(..6) {
            0 => *child = random.choice(oddities).unwrap().clone(),
            _ => damage(child, oddities, random),
        }
    }
}
