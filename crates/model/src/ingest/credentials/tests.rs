use std::io::Write;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use super::*;
use crate::{ClusterName, Ingest, ResourceType, guess_plural, split_api_version};

const KEY: &str = "-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEAcanaryCANARYcanary\n-----END RSA PRIVATE KEY-----";
const CERTIFICATE: &str =
    "-----BEGIN CERTIFICATE-----\nMIIBpublicPublicPublicPublicPublic\n-----END CERTIFICATE-----\n";
const SECRET_YAML: &str = "apiVersion: v1\ndata:\n  password: CANARY\nkind: Secret\nmetadata:\n  name: db\n";
const KUBECONFIG: &str = "current-context: a\nusers:\n- user:\n    token: CANARY\r\n    tokenFile: /run/token\n";

fn base64(bytes: impl AsRef<[u8]>) -> String {
    BASE64_STANDARD.encode(bytes)
}

fn packed(text: impl AsRef<[u8]>) -> String {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(text.as_ref()).unwrap();
    base64(encoder.finish().unwrap())
}

fn object(api_version: &str, kind: &str, mut rest: Value) -> Value {
    (rest["apiVersion"], rest["kind"], rest["metadata"]["name"]) = (api_version.into(), kind.into(), "it".into());
    rest
}

fn secret(password: &str) -> Value {
    object("v1", "Secret", json!({"data": {"password": password}}))
}

fn stored_with(rules: &IngestRules, source: &Value) -> Value {
    let [api_version, kind] = ["apiVersion", "kind"].map(|key| source[key].as_str().unwrap());
    let (group, version) = split_api_version(api_version);
    let resource_type = ResourceType {
        group: group.into(),
        version: version.into(),
        resource: guess_plural(&kind.to_lowercase()),
        kind: kind.into(),
        ..ResourceType::default()
    };
    let ingest = Ingest::new(&ClusterName::new("production").unwrap(), &resource_type, rules);
    let object = ingest.object(source.to_string().as_bytes()).unwrap();
    assert_eq!(ingest.stored_again(object.body()).unwrap().body(), object.body(), "a second pass changed it");
    let object: Value = serde_json::from_str(object.body()).unwrap();
    assert_eq!(object["metadata"]["annotations"][CLUSTER_ANNOTATION], "production");
    object
}

fn stored(source: &Value) -> Value {
    stored_with(&IngestRules::new([7; 32]), source)
}

fn hash(object: &Value) -> Option<&str> {
    object["metadata"]["annotations"][HASH_ANNOTATION].as_str()
}

/// What stays of it as a ConfigMap's value.
fn kept(text: &str) -> String {
    let map = stored(&object("v1", "ConfigMap", json!({"data": {"text": text, "other": "plain"}})));
    assert_eq!((&map["data"]["other"], hash(&map).is_some()), (&json!("plain"), map["data"]["text"] != text));
    map["data"]["text"].as_str().unwrap().to_owned()
}

#[test]
fn a_secrets_annotation_stays_only_if_it_is_known_or_has_no_room() {
    let staying = json!({
        "kubernetes.io/service-account.name": "builder", "meta.helm.sh/release-name": "shop",
        "cert-manager.io/issuer-name": "letsencrypt", "apps.portolan.dev/template": "db", "owner": "shop",
        "a/flag": "True", "a/wave": "-10", "a/rotated": "2026-01-02T03:04:05Z", "a/every": "2160h0m0s",
    });
    let going = json!({
        "a/part": "horse", "a/former": "hunter2", "a/pin": "4821", "a/hex": "636f7272656374", "a/digest": "5f4dcc3b",
        "a/dated": "2026-01-02T03:04:05Z[a=hunter2]", "team": "has correct-horse in it",
        "cert-manager.io/common-name": packed("hunter2"), "helm.sh/hook": r#"{"password":"hunter2"}"#,
    });
    let mut source = secret(&base64("correct-horse"));
    let bare = stored(&source);
    let all = [&staying, &going].into_iter().flat_map(|all| all.as_object().unwrap().clone());
    source["metadata"]["annotations"] = Value::Object(all.collect());
    let wrapped = stored(&object("a.example/v1", "Work", json!({"spec": source})));
    let alone = stored(&source);
    for annotations in [&alone, &wrapped["spec"]].map(|secret| &secret["metadata"]["annotations"]) {
        staying.as_object().unwrap().iter().for_each(|(name, value)| assert_eq!(&annotations[name], value, "{name}"));
        going.as_object().unwrap().keys().for_each(|name| assert_eq!(annotations[name], "", "{name}"));
    }
    assert_eq!(hash(&alone), hash(&bare), "annotations would pass for a change of values");
}

#[test]
fn a_secret_is_emptied_wherever_it_is_embedded() {
    let wrappers: [fn(Value) -> Value; 8] = [
        |secret| json!({"manifests": [{"kind": "Pod"}, secret]}),
        |secret| json!({"kind": "List", "items": [{"kind": "List", "items": [secret]}]}),
        |secret| json!({"items": [{"stringData": secret["data"]}], "kind": "SecretList"}),
        |secret| json!({"kind": "Secret", "name": "generated", "data": {"data": secret["data"]}}),
        |secret| secret.to_string().into(),
        |secret| serde_json::to_string_pretty(&json!([secret])).unwrap().into(),
        |secret| json!({"manifest": secret.to_string()}).to_string().into(),
        |secret| json!({"a}\"{": "}}", "kind": "Patch", "value": secret}),
    ];
    for wrap in wrappers {
        for (api_version, kind) in [("work.karmada.io/v1alpha1", "Work"), ("v1", "Pod")] {
            let with = |password| stored(&object(api_version, kind, json!({"spec": wrap(secret(password))})));
            let (first, second) = (with("CANARY-1"), with("CANARY-2"));
            assert!(first["spec"].to_string().contains("password") && !first.to_string().contains("CANARY"), "{first}");
            assert_eq!((&first["spec"], hash(&first)), (&second["spec"], hash(&with("CANARY-1"))));
            assert_ne!(hash(&first), hash(&second));
        }
    }
}

#[test]
fn text_loses_its_credentials_and_keeps_the_rest() {
    let service = "kind: Service\nmetadata:\n  name: db";
    let kubeconfig = |token| {
        let users = json!([{"name": "a", "user": {"token": token}}]);
        json!({"apiVersion": "v1", "kind": "Config", "clusters": [], "users": users}).to_string()
    };
    let token = format!("eyJhbGciOiJSUzI1NiJ9.{}.c2lnbmVk", BASE64_URL_SAFE_NO_PAD.encode(r#"{"sub":"a"}"#));
    for (text, expected) in [
        (KEY.to_owned(), String::new()),
        (
            "clusters: []\nusers:\n- user:\n    token: CANARY\n".into(),
            "clusters: []\nusers:\n- user:\n    token: \n".into(),
        ),
        (format!("{CERTIFICATE}{KEY}\n{CERTIFICATE}{KEY}"), format!("{CERTIFICATE}\n{CERTIFICATE}")),
        (format!("key = \"{}\"", KEY.replace('\n', "\\n")), "key = \"\"".into()),
        (format!("data:,{}", KEY.replace(' ', "%20").replace('\n', "%0A")), "data:,".into()),
        (format!("é {} é", KEY.replace("RSA PRIVATE KEY", "PGP PRIVATE KEY BLOCK")), "é  é".into()),
        (format!("cut: {}", &KEY[..62]), "cut: ".into()),
        (format!("token: {token}\nuser: a"), "token: \nuser: a".into()),
        (token.replace("eyJhbGci", "eyJ0eXAi"), String::new()),
        ("- password: |\r\n    CANARY\r\n\r\n    é\r\n  user: a\r\n".into(), "- password: \r\n  user: a\r\n".into()),
        ("- name: A_TOKEN\n  value: >-\n    CANARY\n- name: B".into(), "- name: A_TOKEN\n  value: \n- name: B".into()),
        ("password: |\nuser: a".into(), "password: \nuser: a".into()),
        (KUBECONFIG.into(), KUBECONFIG.replace("CANARY", "")),
        (kubeconfig("CANARY"), kubeconfig("")),
        (format!("{service}\n---\n{SECRET_YAML}---\n{service}"), format!("{service}\n---\n---\n{service}")),
        (SECRET_YAML.replace('\n', "\r\n").replace("Secret", "'Secret' # the database's"), String::new()),
        ("{kind: Secret, stringData: {password: {{ .Values.password }}}}".into(), String::new()),
        (format!("client-key-data: {}\nuser: a", base64(KEY)), "client-key-data: \nuser: a".into()),
        (format!("--key={} --verbose", packed(KEY)), "--key= --verbose".into()),
        (format!("-----BEGIN PRIV{KEY}ATE KEY-----\nCANARY\n-----END PRIVATE KEY-----"), String::new()),
    ] {
        assert_eq!(kept(&text), expected, "{text}");
    }
}

#[test]
fn base64_and_gzip_hide_nothing() {
    let wrapped = |text: &str| text.as_bytes().chunks(76).map(String::from_utf8_lossy).collect::<Vec<_>>().join("\n  ");
    for credential in [KEY, SECRET_YAML, KUBECONFIG, &secret("CANARY").to_string()] {
        for padding in ["", "\n", "\n\n"] {
            let text = format!("{CERTIFICATE}---\n{padding}{credential}");
            let (once, url_safe) = (base64(&text), BASE64_URL_SAFE_NO_PAD.encode(&text));
            let bundle = json!({"resources": [{"content": packed(&text), "encoding": "base64+gz"}]});
            for encoded in [wrapped(&once), format!("x{once}"), url_safe, packed(&text), packed(bundle.to_string())] {
                assert_eq!(kept(&encoded), "", "{encoded}");
            }
        }
    }
    for (inner, outer) in (0..3).flat_map(|inner| (0..3).map(move |outer| (inner, outer))) {
        let kubeconfig = format!("{}client-key-data: {}", " ".repeat(outer), base64(" ".repeat(inner) + KEY));
        assert_eq!(kept(&base64(kubeconfig)), "");
    }
}

#[test]
fn what_cannot_be_looked_into_is_emptied() {
    let onion = (0..8).fold("plain".to_owned(), |text, _| packed(text));
    for text in [base64("PK\x03\x04 and the rest of an archive"), packed(vec![0; 1 << 20]), onion] {
        assert_eq!(kept(&text), "");
    }
}

#[test]
fn what_only_speaks_of_credentials_stays_as_it_is() {
    for text in [
        CERTIFICATE,
        &base64(CERTIFICATE),
        &packed(r#"{"dashboard": {"title": "Secret rotation", "data": []}}"#),
        &base64("imagePullSecrets: [{name: registry}]"),
        "The key starts with -----BEGIN PRIVATE KEY----- and is in PKCS#8 form",
        "PRIVATE_KEY_FILE=/etc/key",
        "metadata:\n  name: a\nvaluesFrom:\n- kind: Secret\n  name: values\n---\nkind: ConfigMap\ndata: {a: b}",
        "kind: SecretProviderClass\ndata: {a: b}",
        "{ \"certificateRefs\": [{\"kind\": \"Secret\", \"name\": \"tls\"}], \"data\": {\"a\": \"b\"} }",
        "eyJhbGciOiJIUzI1NiIsImtpZCI6ImFiY2RlZiJ9..c2lnbmVk",
        "H4sI",
        "docker://nginx:1.27@sha256:0a1b",
        "registry.example/reset-password:v2",
        "reset-password: the container failed",
        "ssh://git@example.com:22/shop https://example.com:8443/users/a@example.com",
        "postgres://shop:$(DB_PASSWORD)@db/shop",
        "PGPASSWORD=$PASSWORD psql --no-password shop --password-file /run/a",
        "ALLOW_EMPTY_PASSWORD=yes\nTLS_SECRET=web-tls\nDB_PASSWORD_FILE=/run/a\npassword: {{ .a }}\n",
        "password:\n  secretKeyRef: {name: db}\nif password == 'a':",
    ] {
        assert_eq!(kept(text), text);
    }
    let pod = json!({"spec": {"imagePullSecrets": [{"name": "a"}], "volumes": [{"secret": {"secretName": "b"}}]}});
    assert!(!markers::find(&pod.to_string()).credential, "an ordinary Pod would be walked");
    assert!(!passwords::may_be_in(r#"{"name":"PASSWORD","valueFrom":{"secretKeyRef":{"name":"a","key":"password"}}}"#));
}

#[test]
fn text_loses_its_passwords_and_keeps_their_names() {
    for text in [
        "postgres://shop:CANARY@db:5432/shop",
        "redis://:CANARY@cache amqp://a:CANARY@queue",
        "jdbc:mysql://db/shop?user=shop&password=CANARY&ssl=true",
        "Server=db;Password=CANARY;Database=shop",
        "--db-password=CANARY",
        "PGPASSWORD=CANARY psql shop\nrun --token CANARY --verbose",
        "[database]\r\npassword = CANARY\r\nuser = shop\r\n",
        "db.password=CANARY\nexport GITHUB_TOKEN='CANARY'\n",
        "auth:\n  rootPassword: CANARY\n  client_secret: \"CANARY\" # ours\n",
        "env:\n- name: SMTP_PASS\n  value: CANARY\n- name: A\n  value: b\n",
        r#"connect({"password": "CANARY", "user": "shop"}); passphrase = 'CANARY'"#,
        r#"{"env":[{"name":"AWS_SECRET_ACCESS_KEY","value":"CANARY"}],"password":"CANARY"}"#,
    ] {
        for password in ["hunter2", "p@ss:wörd", "$2y$10$abc"] {
            assert_eq!(kept(&text.replace("CANARY", password)), text.replace("CANARY", ""));
        }
    }
}

#[test]
fn a_password_is_emptied_by_the_name_beside_it() {
    let deployment = |password: &str, pin: Value| {
        let env = json!([
            {"name": "POSTGRES_PASSWORD", "value": password}, {"name": "URL", "value": format!("a://b:{password}@c")},
            {"name": "API_TOKEN", "value": "$(POSTGRES_PASSWORD)"}, {"name": "TLS_SECRET", "value": "web-tls"},
        ]);
        let args = json!(["--password", password, "--ask-password", "--level", "debug"]);
        let spec = json!({"env": env, "args": args, "adminPassword": pin, "password": {"name": "db"}});
        let annotations = json!({"meta.helm.sh/release-name": "postgres"});
        object("apps/v1", "Deployment", json!({"metadata": {"annotations": annotations}, "spec": spec}))
    };
    let source = deployment("postgres", json!(4821));
    let (first, second) = (stored(&source), stored(&deployment("changed", json!(4821))));
    assert_eq!([&first["spec"], &second["spec"]], [&deployment("", json!(""))["spec"]; 2]);
    assert_eq!(first["metadata"]["annotations"]["meta.helm.sh/release-name"], "postgres");
    assert_ne!(hash(&first), hash(&second));
    let rules = IngestRules { store_secret_values: true, ..IngestRules::new([7; 32]) };
    assert_eq!(stored_with(&rules, &source)["spec"], source["spec"]);

    let sealed = json!({"spec": {"encryptedData": {"password": format!("Ag{}", "A".repeat(720))}}});
    assert_eq!(stored(&object("bitnami.com/v1alpha1", "SealedSecret", sealed.clone()))["spec"], sealed["spec"]);
}

#[test]
fn well_known_fields_are_emptied_with_their_copies_alone_or_inside_another_object() {
    let join = json!({"joinConfiguration": {"discovery": {"bootstrapToken": {"token": "CANARY", "apiServerEndpoint": "kept"}}}});
    let release = json!({"metadata": {"labels": {"owner": "helm"}}, "data": {"release": "CANARY"}, "x": "kept"});
    for mut source in [
        object("management.cattle.io/v3", "Token", json!({"token": "CANARY", "userId": "kept"})),
        object("oauth.openshift.io/v1", "OAuthClient", json!({"additionalSecrets": ["CANARY"], "grantMethod": "kept"})),
        object("route.openshift.io/v1", "Route", json!({"spec": {"tls": {"key": "CANARY", "certificate": "kept"}}})),
        object("bootstrap.cluster.x-k8s.io/v1beta1", "KubeadmConfig", json!({"spec": join})),
        object(
            "controlplane.cluster.x-k8s.io/v1beta1",
            "KubeadmControlPlane",
            json!({"spec": {"kubeadmConfigSpec": join}}),
        ),
        object(
            "cert-manager.io/v1",
            "Certificate",
            json!({"spec": {"keystores": {"jks": {"password": "CANARY", "alias": "kept"}}}}),
        ),
        object(
            "keda.sh/v1alpha1",
            "TriggerAuthentication",
            json!({"spec": {"hashiCorpVault": {"credential": {"token": "CANARY"}, "role": "kept"}}}),
        ),
        object("v1", "ConfigMap", release),
    ] {
        source["metadata"]["annotations"] =
            json!({"copy": "was CANARY", "applied": packed("a former value"), "owner": "shop"});
        let wrapped = stored(&object("work.karmada.io/v1alpha1", "Work", json!({"spec": source})));
        let alone = stored(&source);
        assert!(hash(&alone).is_some() && hash(&wrapped).is_some());
        for object in [&alone, &wrapped["spec"]] {
            assert!(!object.to_string().contains("CANARY") && object.to_string().contains("kept"), "{object}");
            let annotations = &object["metadata"]["annotations"];
            assert_eq!([&annotations["applied"], &annotations["owner"]], ["", "shop"]);
        }
    }
    let other = object("example.com/v1", "Token", json!({"token": "a word"}));
    assert_eq!(stored(&other)["token"], "a word");
}

#[test]
fn storing_secret_values_keeps_embedded_secrets_and_releases_but_no_other_credential() {
    let rules = IngestRules { store_secret_values: true, ..IngestRules::new([7; 32]) };
    let tls = secret(&base64(KEY));
    assert_eq!(stored_with(&rules, &tls)["data"], tls["data"]);
    let release =
        object("v1", "ConfigMap", json!({"metadata": {"labels": {"owner": "helm"}}, "data": {"release": packed(KEY)}}));
    assert_eq!(stored_with(&rules, &release)["data"], release["data"]);
    let work = object("a.example/v1", "Work", json!({"spec": {"a": KEY, "b": tls, "c": SECRET_YAML, "d": KEY}}));
    assert_eq!(stored_with(&rules, &work)["spec"], json!({"a": "", "b": tls, "c": SECRET_YAML, "d": ""}));
}

#[test]
fn any_mixture_of_pieces_settles_in_one_pass() {
    let (key, yaml) = (base64(KEY), packed(SECRET_YAML));
    let pieces = [
        "-----BEGIN ",
        "-----END ",
        "PRIVATE",
        " KEY-----",
        "----",
        "\n---",
        "\n",
        "\\n",
        "é",
        " ",
        "kind: ",
        "Secret",
        "data:",
        "\"",
        "{",
        "}",
        "eyJhbGci",
        ".eyJ",
        ".a",
        "H4sI",
        "=",
        "--password",
        "a://b:",
        "\npassword: |",
        "@",
        &key[..64],
        &key,
        &yaml,
        KEY,
    ];
    let mut random = fastrand::Rng::with_seed(17);
    for _ in 0..1500 {
        let text: String = (0..random.usize(1..10)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        assert!(!kept(&text).contains(KEY), "{text}");
    }
}

/// Comparing each value with each annotation would take hours here.
#[test]
fn a_secret_with_very_many_values_and_annotations_is_stored() {
    let many =
        |count, text: &dyn Fn(usize) -> String| (0..count).map(|n| (format!("helm.sh/{n}"), text(n).into())).collect();
    let mut source = secret("");
    source["data"] = Value::Object(many(20_000, &|n| format!("value-{n}-end")));
    source["metadata"]["annotations"] = Value::Object(many(8_000, &|n| format!("a longer note on value-{n}")));
    source["metadata"]["annotations"]["team"] = "has value-19999-end".into();
    source["metadata"]["annotations"]["owner"] = "has value-20000-end".into();
    let annotations = &stored(&source)["metadata"]["annotations"];
    assert_eq!([&annotations["team"], &annotations["owner"]], ["", "has value-20000-end"]);
}
