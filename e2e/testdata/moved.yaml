# What kubectl_file_documents has its own way of keying or writing.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: dnses.example.org}
spec:
  group: example.org
  scope: Cluster
  names: {plural: dnses, kind: DNS}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
apiVersion: example.org/v1
kind: DNS
metadata: {name: cluster, creationTimestamp: null}
spec:
  long: A sentence that is long enough for the provider's YAML library to fold it over more than one line of its output.
  script: |
    one
    two
  values: [0400, 1.0, 0.5, 1e3, 12345678901234, yes, "yes", 2024-01-01, "", é, "<a&b>", {}, []]
  last: plain
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: plural-in-es}
spec: {controller: example.org/ingress}
---
apiVersion: v1
kind: Secret
metadata: {name: no-namespace}
stringData: {password: placeholder}
