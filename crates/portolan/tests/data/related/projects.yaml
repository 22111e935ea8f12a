# Small objects of other projects. Each line that starts with "#>" is an edge from the object below it, and they are all of its edges.
{apiVersion: v1, kind: Secret, metadata: {name: tls, namespace: edge}}
---
{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: shop}, data: {password: eA==}}
---
{apiVersion: v1, kind: Secret, metadata: {name: root, namespace: cert-manager}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: values, namespace: shop}}
---
{apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop, labels: {app: web}}}
---
{apiVersion: v1, kind: Service, metadata: {name: cart, namespace: shop}}
---
{apiVersion: v1, kind: Pod, metadata: {name: proxy, namespace: edge, labels: {istio: ingress}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {watched: "yes"}}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: GatewayClass, metadata: {name: public}}
---
#> GatewayClass/public Secret/tls
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: front, namespace: edge}
spec: {gatewayClassName: public, listeners: [{name: https, tls: {certificateRefs: [{name: tls}]}}]}
---
#> Gateway/front Service/cart Service/web
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: web, namespace: shop}
spec:
  parentRefs: [{name: front, namespace: edge}]
  rules:
  - backendRefs: [{name: web}, {name: login, kind: Bucket, group: storage.example}]
    filters: [{type: RequestMirror, requestMirror: {backendRef: {name: cart, kind: Service, group: ""}}}]
---
#> Gateway/front Service/cart
apiVersion: gateway.networking.k8s.io/v1alpha2
kind: TCPRoute
metadata: {name: cart, namespace: edge}
spec: {parentRefs: [{name: front}], rules: [{backendRefs: [{name: cart, namespace: shop}]}]}
---
#> Secret/login Service/web
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: web, namespace: shop}
spec: {selector: {matchLabels: {app: web}}, endpoints: [{basicAuth: {password: {name: login, key: password}}}]}
---
#> Service/web
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: anywhere, namespace: edge}
spec: {selector: {matchLabels: {app: web}}, namespaceSelector: {any: true}}
---
{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: nearby, namespace: edge}, spec: {selector: {matchLabels: {app: web}}}}
---
#> ServiceMonitor/web
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: {name: main, namespace: monitoring}
spec: {serviceMonitorSelector: {}, serviceMonitorNamespaceSelector: {matchLabels: {watched: "yes"}}}
---
#> Secret/root
{apiVersion: cert-manager.io/v1, kind: ClusterIssuer, metadata: {name: ca}, spec: {ca: {secretName: root}}}
---
{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: ca, namespace: edge}, spec: {selfSigned: {}}}
---
#> ClusterIssuer/ca Secret/tls
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: tls, namespace: edge}
spec: {secretName: tls, issuerRef: {name: ca, kind: ClusterIssuer}}
---
#> Issuer/ca
{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: new, namespace: edge}, spec: {secretName: new, issuerRef: {name: ca}}}
---
{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: default, namespace: argocd}}
---
#> AppProject/default ConfigMap/values Deployment/web
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: here, namespace: argocd}
spec: {project: default, destination: {server: "https://kubernetes.default.svc"}}
status: {resources: [{group: apps, kind: Deployment, namespace: shop, name: web}, {kind: ConfigMap, namespace: shop, name: values}]}
---
#> AppProject/default
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: elsewhere, namespace: argocd}
spec: {project: default, destination: {name: west}}
status: {resources: [{group: apps, kind: Deployment, namespace: shop, name: web}]}
---
#> Secret/login
{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: shop, namespace: shop}, spec: {secretRef: {name: login}}}
---
#> Deployment/web GitRepository/shop Namespace/shop
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: shop, namespace: flux-system}
spec: {sourceRef: {kind: GitRepository, name: shop, namespace: shop}}
status: {inventory: {entries: [{id: shop_web_apps_Deployment, v: v1}, {id: _shop__Namespace, v: v1}]}}
---
#> ConfigMap/values GitRepository/shop
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web, namespace: shop}
spec: {chart: {spec: {sourceRef: {kind: GitRepository, name: shop}}}, valuesFrom: [{kind: ConfigMap, name: values}]}
---
#> Pod/proxy Secret/tls
apiVersion: networking.istio.io/v1
kind: Gateway
metadata: {name: mesh-front, namespace: edge}
spec: {selector: {istio: ingress}, servers: [{tls: {credentialName: tls}}]}
---
#> Gateway/mesh-front Service/cart Service/web
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: web, namespace: shop}
spec:
  gateways: [edge/mesh-front, mesh]
  http: [{route: [{destination: {host: web}}, {destination: {host: cart.shop.svc.cluster.local}}, {destination: {host: shop.example}}]}]
---
#> Service/web
{apiVersion: networking.istio.io/v1, kind: DestinationRule, metadata: {name: web, namespace: edge}, spec: {host: web.shop.svc}}
---
#> Pod/proxy
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
metadata: {name: proxy, namespace: edge}
spec: {selector: {matchLabels: {istio: ingress}}}
---
#> Secret/login
{apiVersion: keda.sh/v1alpha1, kind: TriggerAuthentication, metadata: {name: queue, namespace: shop}, spec: {secretTargetRef: [{name: login}]}}
---
#> Deployment/web TriggerAuthentication/queue
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: web, namespace: shop}
spec: {scaleTargetRef: {name: web}, triggers: [{type: redis, authenticationRef: {name: queue}}]}
---
#> Secret/login
apiVersion: keda.sh/v1alpha1
kind: ScaledJob
metadata: {name: export, namespace: shop}
spec: {jobTargetRef: {template: {spec: {containers: [{name: main, envFrom: [{secretRef: {name: login}}]}]}}}}
---
{apiVersion: catalog.kubedb.com/v1alpha1, kind: PostgresVersion, metadata: {name: "17.2"}}
---
apiVersion: v1
kind: Pod
metadata: {name: orders-0, namespace: shop, labels: {app.kubernetes.io/instance: orders, app.kubernetes.io/name: postgreses.kubedb.com}}
---
#> Pod/orders-0 PostgresVersion/17.2 Secret/login
{apiVersion: kubedb.com/v1, kind: Postgres, metadata: {name: orders, namespace: shop}, spec: {version: "17.2", authSecret: {name: login}}}
---
{apiVersion: v1, kind: Secret, metadata: {name: alertmanager-pager, namespace: monitoring}}
---
#> Secret/alertmanager-pager StatefulSet/alertmanager-pager
{apiVersion: monitoring.coreos.com/v1, kind: Alertmanager, metadata: {name: pager, namespace: monitoring, uid: pager}, spec: {}}
---
#> Alertmanager/pager
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: alertmanager-pager
  namespace: monitoring
  ownerReferences: [{apiVersion: monitoring.coreos.com/v1, kind: Alertmanager, name: pager, uid: pager, controller: true}]
---
#> ConfigMap/values Secret/login
apiVersion: monitoring.coreos.com/v1alpha1
kind: PrometheusAgent
metadata: {name: agent, namespace: shop}
spec:
  volumes: [{name: values, configMap: {name: values}}]
  remoteWrite: [{sigv4: {secretKey: {name: login, key: password}}}]
---
#> Secret/login
apiVersion: monitoring.coreos.com/v1alpha1
kind: AlertmanagerConfig
metadata: {name: chat, namespace: shop}
spec:
  receivers:
  - telegramConfigs: [{apiURL: "https://chat.example", botToken: {name: login, key: token}}]
    webhookConfigs: [{urlSecret: {name: spare, key: url, optional: true}}]
---
#> Pod/proxy
apiVersion: security.istio.io/v1
kind: RequestAuthentication
metadata: {name: everywhere, namespace: istio-system}
spec: {selector: {matchLabels: {istio: ingress}}}
---
{apiVersion: v1, kind: Secret, metadata: {name: cacerts, namespace: istio-system}}
---
#> Secret/cacerts
{apiVersion: v1, kind: Pod, metadata: {name: istiod, namespace: istio-system, labels: {app: istiod}}}
---
#> Issuer/ca
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: issued, namespace: edge, annotations: {cert-manager.io/issuer: ca}}
---
#> Service/cart Service/web
apiVersion: route.openshift.io/v1
kind: Route
metadata: {name: split, namespace: shop}
spec: {to: {name: web}, alternateBackends: [{kind: Service, name: cart}]}
