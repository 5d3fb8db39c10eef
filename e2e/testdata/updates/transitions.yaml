# A CRD with rules that use oldSelf in each place where the server pairs old and new values, and its resources.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: glazes.updates.example.org}
spec:
  group: updates.example.org
  scope: Namespaced
  names: {kind: Glaze, plural: glazes}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-validations: [{rule: "has(self.spec) || !has(oldSelf.spec)"}]
          properties:
            status: {type: object, properties: {phase: {type: string}}}
            spec:
              type: object
              x-kubernetes-validations:
                - {rule: "!has(oldSelf.base) || has(self.base)", fieldPath: .base}
                - {rule: "has(self.kiln) == has(oldSelf.kiln)", message: a kiln is chosen at the start}
              properties:
                note: {type: string}
                base: {type: string, maxLength: 50, x-kubernetes-validations: [{rule: self == oldSelf}]}
                finish:
                  type: string
                  maxLength: 50
                  default: gloss
                  x-kubernetes-validations: [{rule: self == oldSelf, messageExpression: "'it was ' + oldSelf"}]
                coats: {type: integer, default: 1, x-kubernetes-validations: [{rule: self >= oldSelf}]}
                density: {type: number, x-kubernetes-validations: [{rule: self == oldSelf}]}
                sealed: {type: boolean, nullable: true, x-kubernetes-validations: [{rule: self || !oldSelf}]}
                kiln:
                  type: object
                  x-kubernetes-map-type: atomic
                  x-kubernetes-validations: [{rule: self == oldSelf}]
                  properties:
                    name: {type: string}
                    shelf: {type: integer, default: 2}
                    port: {x-kubernetes-int-or-string: true}
                oxides:
                  type: object
                  maxProperties: 10
                  x-kubernetes-validations: [{rule: "oldSelf.all(key, key in self)"}]
                  additionalProperties: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf}]}
                tags:
                  type: array
                  maxItems: 10
                  x-kubernetes-list-type: set
                  x-kubernetes-validations: [{rule: self == oldSelf}]
                  items: {type: string, maxLength: 50}
                steps:
                  type: array
                  maxItems: 10
                  x-kubernetes-validations: [{rule: "oldSelf.all(step, step in self)"}]
                  items: {type: string, maxLength: 50}
                layers:
                  type: array
                  maxItems: 10
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name, side]
                  items:
                    type: object
                    required: [name]
                    x-kubernetes-validations: [{rule: "has(self.colour) || !has(oldSelf.colour)"}]
                    properties:
                      name: {type: string}
                      side: {type: string, default: outside}
                      colour: {type: string, maxLength: 50, x-kubernetes-validations: [{rule: self == oldSelf}]}
                      microns: {type: integer}
---
apiVersion: updates.example.org/v1
kind: Glaze
metadata: {name: full}
spec:
  note: for bowls
  base: feldspar
  finish: matt
  coats: 2
  density: 1.5
  sealed: true
  kiln: {name: gas, port: 80}
  oxides: {iron: 2, cobalt: 30}
  tags: [blue, stoneware]
  steps: [dip, dry]
  layers:
    - {name: slip, colour: white, microns: 80}
    - {name: slip, side: inside, colour: black}
    - {name: top}
---
apiVersion: updates.example.org/v1
kind: Glaze
metadata: {name: plain}
spec: {note: for tiles}
---
# This one is apart because the server refuses optionalOldSelf before 1.30.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: cones.updates.example.org}
spec:
  group: updates.example.org
  scope: Namespaced
  names: {kind: Cone, plural: cones}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                note: {type: string}
                number:
                  type: integer
                  x-kubernetes-validations:
                    - {rule: "!oldSelf.hasValue() || self <= oldSelf.value()", optionalOldSelf: true}
---
apiVersion: updates.example.org/v1
kind: Cone
metadata: {name: middle}
spec: {note: for stoneware, number: 6}
