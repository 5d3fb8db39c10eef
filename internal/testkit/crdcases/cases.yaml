# A case gives the schema of a resource's "spec", or else the "root" schema. Its CRD has the status subresource.
# With "says", the CRD itself is refused. "accepts" lists specs, which get the case's "status" if it has one.

- name: types
  spec:
    type: object
    properties:
      count: {type: integer}
      ratio: {type: number}
      port: {x-kubernetes-int-or-string: true, pattern: "^[a-z]+$", minimum: 1}
      tags: {type: array, items: {type: string}}
      vars: {type: object, additionalProperties: {type: string}}
      bare: {type: object}
  accepts: [{count: 4294967296, ratio: 1, port: 4294967296}, {port: web, bare: {}}, {count: null, vars: {a: null}}]
  refuses:
    - {spec: {count: 1.5}, says: whole number}
    - {spec: {port: true}, says: whole number or a string}
    - {spec: {port: Web}, says: not valid}
    - {spec: {port: 0}, says: at least 1}
    - {spec: {tags: [null]}, says: must be a string}
    - {spec: {vars: {a: 1}}, says: must be a string}
    - {spec: {bare: {a: 1}}, says: no field}
    - {spec: {cuont: null}, says: no field}

- name: required, null and defaults
  spec:
    type: object
    required: [low, high, note]
    properties:
      low: {type: integer}
      high: {type: integer, default: 5}
      note: {type: string, nullable: true}
      sizes: {type: array, items: {type: integer, default: 1}}
      vars: {type: object, required: [home], additionalProperties: {type: string}}
    x-kubernetes-validations: [{rule: "self.low <= self.high && (!has(self.note) || self.note != '')", message: too low}]
  accepts: [{low: 0, note: null}, {low: 5, high: null, note: a, sizes: [null], vars: {home: a}}]
  refuses:
    - {spec: {low: null, note: a}, says: low}
    - {spec: {low: 1}, says: note}
    - {spec: {low: 6, note: a}, says: too low}
    - {spec: {low: 1, note: a, vars: {}}, says: home}

- name: preserved fields
  spec:
    type: object
    x-kubernetes-preserve-unknown-fields: true
    properties:
      closed: {type: object, properties: {a: {type: string}}}
      any: {x-kubernetes-preserve-unknown-fields: true, properties: {a: {type: string}}}
      list: {type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object}}
      values: {type: array, items: {x-kubernetes-preserve-unknown-fields: true}}
  accepts: [{free: {form: 1}, any: 3, list: [{a: 1}], values: [null, 1]}, {any: {b: 1}}]
  refuses:
    - {spec: {closed: {b: 1}}, says: no field}
    - {spec: {any: {a: 1}}, says: must be a string}

- name: limits
  spec:
    type: object
    properties:
      word: {type: string, minLength: 2, maxLength: 3}
      step: {type: number, multipleOf: 0.1}
      share: {type: number, maximum: 1, exclusiveMaximum: true}
      level: {type: integer, enum: [1, 3]}
      pair: {type: object, minProperties: 2, properties: {a: {type: string}, b: {type: string, default: b}}}
  accepts: [{word: ééé, step: 0.3, share: 0.99, level: 3, pair: {a: a}}]
  refuses:
    - {spec: {word: é}, says: word}
    - {spec: {step: 0.25}, says: multiple of 0.1}
    - {spec: {share: 1}, says: share}
    - {spec: {level: 2}, says: not one of the values}
    - {spec: {pair: {a: null}}, says: needs 2}

- name: formats
  spec:
    type: object
    properties:
      time: {type: string, format: date-time}
      wait: {type: string, format: duration}
      data: {type: string, format: byte}
      host: {type: string, format: hostname}
      ip: {type: string, format: ipv4}
      link: {type: string, format: uri}
      other: {type: string, format: colour-of-the-day}
  accepts: [{time: "2025-01-31t12:00:00.5z", wait: 3 days, data: aGk=, host: a.example, ip: 010.0.0.1, link: /a, other: ""}]
  refuses:
    - {spec: {time: "2025-01-31T12:00:00"}, says: not a valid time}
    - {spec: {wait: "3"}, says: not a valid duration}
    - {spec: {data: ""}, says: base64}
    - {spec: {host: my-host}, says: host name}
    - {spec: {ip: "::1"}, says: IPv4}
    - {spec: {link: a/b}, says: URI}

- name: lists
  spec:
    type: object
    properties:
      set: {type: array, x-kubernetes-list-type: set, items: {type: string}}
      ports:
        type: array
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [port, protocol]
        items: {type: object, required: [port], properties: {port: {type: integer}, protocol: {type: string, default: TCP}}}
  accepts: [{set: [a, b], ports: [{port: 1}, {port: 1, protocol: UDP}]}]
  refuses:
    - {spec: {set: [a, a]}, says: already}
    - {spec: {ports: [{port: 1}, {port: 1, protocol: TCP}]}, says: already}

- name: alternatives
  spec:
    type: object
    oneOf: [{required: [gas]}, {required: [wood]}]
    not: {required: [coal]}
    properties:
      gas: {type: string, allOf: [{minLength: 2}, {pattern: ^g}]}
      wood: {type: string, anyOf: [{format: ipv4}, {format: ipv6}]}
      coal: {type: string}
  accepts: [{gas: gg}, {wood: "::1", gas: null, coal: null}]
  refuses:
    - {spec: {}, says: needs one of}
    - {spec: {gas: gg, wood: "::1"}, says: only one of}
    - {spec: {gas: gg, coal: a}, says: rules out}
    - {spec: {gas: ag}, says: not valid}
    - {spec: {wood: oak}, says: none of the forms}

- name: alternatives see defaults
  spec:
    type: object
    oneOf:
      - {properties: {type: {enum: [IP]}, value: {format: ipv4}}}
      - {required: [type], properties: {type: {not: {enum: [IP]}}}}
    properties: {type: {type: string, default: IP}, value: {type: string}}
  accepts: [{value: 192.0.2.1}, {type: Name, value: a}]
  refuses: [{spec: {value: a}, says: none of the forms}]

- name: embedded objects
  spec: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
  accepts: [{apiVersion: v1, kind: Pod, anything: 1}, {apiVersion: v1, kind: Pod, metadata: {name: "A:b"}}]
  refuses:
    - {spec: {apiVersion: v1}, says: kind}
    - {spec: {apiVersion: a/b/c, kind: Pod}, says: not a valid apiVersion}
    - {spec: {apiVersion: v1, kind: Pod, metadata: {name: a/b}}, says: not a valid name}
    - {spec: {apiVersion: v1, kind: Pod, metadata: {lables: {}}}, says: no field}
    - {spec: {apiVersion: v1, kind: Pod, metadata: {labels: {a: b c}}}, says: label}

- name: a status is thrown away
  root:
    type: object
    x-kubernetes-validations: [{rule: "!has(self.status) && self.metadata.name == 'a' && self.kind == 'Kiln'"}]
    properties:
      spec: {type: object}
      status: {type: object, required: [phase], properties: {phase: {type: string}, count: {type: integer}}}
  status: {count: many}
  accepts: [{}]
  refuses: [{spec: {}, status: {phaes: a}, says: no field}]

- name: a limit on the name
  root:
    type: object
    properties: {spec: {type: object}, metadata: {type: object, properties: {name: {type: string, enum: [only]}}}}
  refuses: [{spec: {}, says: name}]

- name: values in rules
  spec:
    type: object
    properties:
      namespace: {type: string, maxLength: 9}
      max-size: {type: number, default: 2}
      wait: {type: string, format: duration, default: 1h}
      day: {type: string, format: date, default: "2025-01-31"}
      set: {type: array, maxItems: 5, x-kubernetes-list-type: set, items: {type: integer}, default: [2, 1]}
      inner: {type: object, default: {}, properties: {depth: {type: integer, default: 3}}}
    x-kubernetes-validations:
      - {rule: "self.__namespace__ == self.namespace", message: no namespace}
      - {rule: "self.max__dash__size / 4.0 == 0.5", messageExpression: "'bad size in ' + self.__namespace__"}
      - {rule: "self.wait < duration('2h') && self.day.getFullYear() == 2025", message: too late}
      - {rule: "self.set == [1, 2] && size(self.set + [1, 3]) == 3 && self.inner.depth == 3", message: bad set}
  accepts: [{namespace: a}]
  refuses:
    - {spec: {}, says: no namespace}
    - {spec: {namespace: a, max-size: 3}, says: bad size in a}
    - {spec: {namespace: a, wait: 1d}, says: too late}
    - {spec: {namespace: a, set: [1, 3]}, says: bad set}

- name: the old object
  spec:
    type: integer
    x-kubernetes-validations:
      - {rule: self > oldSelf}
      - {rule: oldSelf.hasValue() || self < 5, optionalOldSelf: true, message: start small}
  accepts: [1]
  refuses: [{spec: 5, says: start small}]

- name: Kubernetes' functions
  spec:
    type: object
    properties:
      link:
        type: string
        maxLength: 99
        x-kubernetes-validations:
          - rule: isURL(self) && url(self).getHostname() == 'a' && url(self).getQuery()['q'] == ['1']
      size:
        type: string
        maxLength: 9
        x-kubernetes-validations:
          - rule: isQuantity(self) && quantity(self).add(1).isGreaterThan(quantity('1k')) && sign(quantity(self)) == 1
      net:
        type: string
        maxLength: 40
        x-kubernetes-validations: [{rule: "cidr('10.0.0.0/8').containsIP(self) && ip(self).family() == 4"}]
      label:
        type: string
        maxLength: 63
        x-kubernetes-validations:
          - rule: "!format.dns1123Label().validate(self).hasValue() && self.find('[0-9]+') in self.findAll('[0-9]')"
      parts:
        type: array
        maxItems: 9
        items: {type: integer}
        x-kubernetes-validations:
          - rule: self.sum() == 0 || self.isSorted() && self.min() == 1 && self.indexOf(self.max()) == self.lastIndexOf(3)
      version: {type: string, maxLength: 9, x-kubernetes-validations: [{rule: semver(self).major() > 0}]}
  accepts: [{link: "https://a:1/?q=1#f", size: 1k, net: 10.0.0.1, label: a1, parts: [1, 3], version: 1.0.0}, {parts: []}]
  refuses:
    - {spec: {link: a}, says: breaks a rule}
    - {spec: {size: "999"}, says: breaks a rule}
    - {spec: {net: 11.0.0.1}, says: breaks a rule}
    - {spec: {label: A1}, says: breaks a rule}
    - {spec: {parts: [3, 1]}, says: breaks a rule}

- name: a keyword that the server drops
  spec:
    type: array
    maxItems: 1
    items: {type: integer, miinmum: 1}
    x-kubernetes-validations: [{rule: "self.all(n, n < 9)"}]
  accepts: [[0]]

- name: a default may repeat itself
  spec: {type: array, x-kubernetes-list-type: set, items: {type: integer}, default: [1, 1]}
  accepts: [[]]

- name: no default is filled in within another
  spec: {type: object, default: {}, required: [a], properties: {a: {type: string, default: a}}}
  says: needs "a"

- {name: a number for a map's schema, spec: {type: object, additionalProperties: 1}, says: must be a schema}
- {name: no type, spec: {properties: {a: {type: string}}}, says: not structural}
- {name: a wrong type, spec: {type: int}, says: not a choice}
- {name: no items, spec: {type: array}, says: needs "items"}
- {name: a list of items, spec: {type: array, items: [{type: string}]}, says: one schema}
- {name: a reference, spec: {type: object, $ref: "#/a"}, says: not allowed in a CRD}
- {name: unique items, spec: {type: array, items: {type: string}, uniqueItems: true}, says: cannot be true}
- {name: a look-ahead, spec: {type: string, pattern: "^(?!a)"}, says: regular expression}
- {name: a closed struct, spec: {type: object, properties: {a: {type: string}}, additionalProperties: false}, says: beside}
- {name: preserving nothing, spec: {type: object, x-kubernetes-preserve-unknown-fields: false}, says: can only be true}
- {name: a type in a branch, spec: {type: string, anyOf: [{type: string}]}, says: under allOf}
- {name: a root that is a map, root: {type: object, additionalProperties: {type: string}}, says: at the root}
- {name: a branch at the root, root: {type: object, anyOf: [{required: [a]}]}, says: status subresource}
- {name: labels, root: {type: object, properties: {metadata: {type: object, properties: {labels: {type: object}}}}}, says: metadata}
- {name: a default of the wrong type, spec: {type: integer, default: a}, says: '"default" must be a whole number'}
- {name: a default that is unknown, spec: {type: object, default: {a: 1}}, says: no field}
- {name: a default against a rule, spec: {type: integer, default: 0, x-kubernetes-validations: [{rule: self > 0}]}, says: breaks}
- {name: a set of objects, spec: {type: array, x-kubernetes-list-type: set, items: {type: object}}, says: atomic}
- {name: a map with no keys, spec: {type: array, x-kubernetes-list-type: map, items: {type: object}}, says: list-map-keys}
- name: an optional key
  spec:
    type: array
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [a]
    items: {type: object, properties: {a: {type: string}}}
  says: required or have a default
- {name: bad syntax, spec: {type: integer, x-kubernetes-validations: [{rule: self >}]}, says: does not compile}
- {name: no boolean, spec: {type: integer, x-kubernetes-validations: [{rule: self + 1}]}, says: must give a bool}
- {name: wrong operands, spec: {type: integer, x-kubernetes-validations: [{rule: self == 'a'}]}, says: no matching overload}
- {name: a misspelt function, spec: {type: string, x-kubernetes-validations: [{rule: self.endsWiht('a')}]}, says: endsWiht}
- {name: no such field, spec: {type: object, x-kubernetes-validations: [{rule: has(self.a)}]}, says: undefined field}
- {name: a bad field path, spec: {type: object, x-kubernetes-validations: [{rule: "true", fieldPath: .a}]}, says: not the path}
- name: no old self to compare with
  spec: {type: array, maxItems: 1, items: {type: integer, x-kubernetes-validations: [{rule: self == oldSelf}]}}
  says: oldSelf cannot be used
- name: too costly
  spec: {type: array, items: {type: string}, x-kubernetes-validations: [{rule: "self.all(a, a.contains('b'))"}]}
  says: could cost more
- name: bounded enough
  spec:
    type: array
    maxItems: 25
    items: {type: string, maxLength: 10}
    x-kubernetes-validations: [{rule: "self.all(a, a.contains('b'))"}]
  accepts: [[b]]
