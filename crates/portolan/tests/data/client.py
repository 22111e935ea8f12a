"""Lists and watches Pods with the official client, and prints what it saw."""
import json

import yaml
from kubernetes import client, config, watch

config.load_kube_config()
core = client.CoreV1Api()

names, token = [], None
while True:
    page = core.list_pod_for_all_namespaces(label_selector="app=web", limit=1, _continue=token)
    names += [pod.metadata.name for pod in page.items]
    token = page.metadata._continue
    if not token:
        break
print("listed " + " ".join(names))

# PyYAML reads YAML 1.1, where more plain words are booleans, numbers and dates than in 1.2.
reply = core.api_client.call_api(
    "/api/v1/namespaces/shop/configmaps/tricky", "GET", header_params={"Accept": "application/yaml"},
    auth_settings=["BearerToken"], _preload_content=False, _return_http_data_only=True)
print("yaml " + json.dumps(yaml.safe_load(reply.data)["data"]))


def events(version):
    return watch.Watch().stream(core.list_pod_for_all_namespaces, label_selector="app=web", resource_version=version)


try:
    next(events("1"))
except client.ApiException as error:
    print(f"old version {error.status}")

for event in events(page.metadata.resource_version):
    metadata = event["object"].metadata
    print(event["type"], metadata.annotations["shadow.clusterpedia.io/cluster-name"], metadata.name)
