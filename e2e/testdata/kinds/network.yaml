apiVersion: v1
kind: Service
metadata: {name: shop}
spec:
  type: LoadBalancer
  selector: {app: wheel}
  externalTrafficPolicy: Local
  internalTrafficPolicy: Cluster
  healthCheckNodePort: 30999
  loadBalancerClass: example.org/balancer
  loadBalancerSourceRanges: [192.0.2.0/24]
  externalIPs: [198.51.100.4]
  ipFamilyPolicy: SingleStack
  ipFamilies: [IPv4]
  sessionAffinity: ClientIP
  sessionAffinityConfig: {clientIP: {timeoutSeconds: 600}}
  ports:
    - {name: web, port: 80, targetPort: web, nodePort: 30710, appProtocol: http}
    - {name: stats, port: 7101, targetPort: 7101, protocol: UDP}
---
apiVersion: v1
kind: Service
metadata: {name: supplier}
spec: {type: ExternalName, externalName: clay.example.org}
---
apiVersion: v1
kind: Endpoints
metadata: {name: shed}
subsets:
  - addresses: [{ip: 192.0.2.7, hostname: shed}]
    ports: [{name: web, port: 7100, protocol: TCP}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: shed-1, labels: {kubernetes.io/service-name: shed}}
addressType: IPv4
endpoints: [{addresses: [192.0.2.7], hostname: shed, nodeName: node-1, conditions: {ready: true}}]
ports: [{name: web, port: 7100, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: shop}
spec:
  ingressClassName: front
  defaultBackend: {resource: {apiGroup: example.org, kind: Bucket, name: pictures}}
  tls: [{hosts: [shop.example.org, "*.shop.example.org"], secretName: shop-tls}]
  rules:
    - host: shop.example.org
      http:
        paths:
          - {path: /, pathType: Prefix, backend: {service: {name: shop, port: {number: 80}}}}
          - {path: /basket, pathType: Exact, backend: {service: {name: shop, port: {name: web}}}}
    - host: "*.shop.example.org"
      http:
        paths: [{path: /old, pathType: ImplementationSpecific, backend: {service: {name: shop, port: {number: 80}}}}]
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: front}
spec:
  controller: example.org/front
  parameters: {apiGroup: example.org, kind: Front, name: main, scope: Namespace, namespace: default}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: kiln}
spec:
  podSelector: {matchLabels: {app: kiln}}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - ipBlock: {cidr: 192.0.2.0/24, except: [192.0.2.128/25]}
        - {namespaceSelector: {matchLabels: {team: pottery}}, podSelector: {}}
      ports: [{port: web, protocol: TCP}]
  egress:
    - to: [{podSelector: {matchExpressions: [{key: app, operator: Exists}]}}]
      ports: [{port: 7000, endPort: 7999, protocol: UDP}]
