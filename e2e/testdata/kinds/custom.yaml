apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: firings.example.org}
spec:
  group: example.org
  scope: Namespaced
  names: {kind: Firing, listKind: FiringList, plural: firings, singular: firing, shortNames: [fire], categories: [all]}
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1]
      clientConfig: {service: {name: convert, namespace: default, path: /convert, port: 8443}}
  versions:
    - name: v1beta1
      served: true
      storage: false
      deprecated: true
      deprecationWarning: use example.org/v1
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
        scale: {specReplicasPath: .spec.shelves, statusReplicasPath: .status.shelves}
      selectableFields: [{jsonPath: .spec.fuel}]
      additionalPrinterColumns: [{name: Peak, type: integer, format: int32, priority: 1, jsonPath: .spec.peak}]
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          x-kubernetes-validations:
            - {rule: "!self.metadata.name.startsWith('test-')", message: a firing is never a test}
          properties:
            metadata: {type: object, properties: {name: {type: string, maxLength: 40}}}
            status: {type: object, required: [shelves], properties: {shelves: {type: integer}}}
            spec:
              type: object
              required: [fuel, peak, steps]
              x-kubernetes-validations:
                - rule: self.steps.all(s, s.to <= self.peak)
                  messageExpression: "'no step may pass the peak of ' + self.fuel"
                  fieldPath: .steps
                - {rule: "self.fuel == 'Gas' || !has(self.burner)", message: only gas has a burner, reason: FieldValueForbidden}
                - {rule: self.fuel == oldSelf.fuel, message: the fuel cannot change}
                - {rule: "self.?namespace.orValue('a') != 'fine'"}
              properties:
                fuel: {type: string, enum: [Gas, Wood, Electric]}
                peak: {type: integer, format: int32, minimum: 600, maximum: 1400, default: 1000}
                shelves: {type: integer, multipleOf: 2, minimum: 0, exclusiveMinimum: true}
                oxygen: {type: number, minimum: 0, maximum: 1, exclusiveMaximum: true}
                namespace: {type: string, pattern: "^[a-z]+$", minLength: 2, maxLength: 20}
                note: {type: string, nullable: true}
                start: {type: string, format: date-time}
                day: {type: string, format: date}
                id: {type: string, format: uuid}
                curve: {type: string, format: byte}
                host: {type: string, format: hostname}
                contact: {type: string, format: email}
                network: {type: string, format: cidr}
                address: {type: string, anyOf: [{format: ipv4}, {format: ipv6}]}
                soak:
                  type: string
                  format: duration
                  x-kubernetes-validations: [{rule: self <= duration('2h')}]
                report:
                  type: string
                  maxLength: 200
                  x-kubernetes-validations: [{rule: "isURL(self) && url(self).getScheme() == 'https'"}]
                probe:
                  type: string
                  maxLength: 64
                  x-kubernetes-validations: [{rule: "isIP(self) && cidr('192.0.2.0/24').containsIP(self)"}]
                weight:
                  x-kubernetes-int-or-string: true
                  anyOf: [{type: integer}, {type: string}]
                  x-kubernetes-validations:
                    - rule: "type(self) == int ? self > 0 : self.endsWith('%')"
                load:
                  type: string
                  maxLength: 20
                  x-kubernetes-validations: [{rule: "quantity(self).isLessThan(quantity('100k'))"}]
                burner:
                  type: object
                  oneOf: [{required: [name]}, {required: [number]}]
                  not: {required: [retired]}
                  properties:
                    name: {type: string}
                    number: {type: integer, enum: [1, 2, 3]}
                    retired: {type: boolean}
                glazes:
                  type: array
                  maxItems: 3
                  x-kubernetes-list-type: set
                  x-kubernetes-validations: [{rule: self.isSorted()}]
                  items: {type: string, maxLength: 30}
                steps:
                  type: array
                  minItems: 1
                  maxItems: 10
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name, pass]
                  items:
                    type: object
                    required: [name, to]
                    properties:
                      name: {type: string}
                      pass: {type: integer, default: 1}
                      to: {type: integer}
                owners:
                  type: object
                  minProperties: 1
                  maxProperties: 4
                  x-kubernetes-map-type: granular
                  x-kubernetes-validations: [{rule: "self.all(k, k.lowerAscii() == k)"}]
                  additionalProperties: {type: string, minLength: 1}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {level: {type: integer}}}
                template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: example.org/v1
kind: Firing
metadata: {name: stoneware, labels: {app: kiln}}
spec:
  fuel: Gas
  peak: 1260
  shelves: 4
  oxygen: 0.2
  namespace: studio
  note: null
  start: "2025-01-31T12:00:00Z"
  day: "2025-01-31"
  id: 0b6f3c1e-0000-4000-8000-000000000001
  curve: AAECAw==
  host: kiln.example.org
  contact: studio@example.org
  network: 192.0.2.0/24
  address: 2001:db8::7
  soak: 45m
  report: https://example.org/firings
  probe: 192.0.2.9
  weight: 80%
  load: 12k
  burner: {number: 2}
  glazes: [celadon, shino, tenmoku]
  steps: [{name: dry, to: 120}, {name: climb, to: 1000}, {name: climb, pass: 2, to: 1260}]
  owners: {north: mugs}
  extra: {level: 1, free: [form]}
  template: {apiVersion: v1, kind: ConfigMap, metadata: {name: log, labels: {app: kiln}}, data: {a: b}}
status: {shelves: 4}
