package plugin

import (
	"fmt"
	"strings"
)

// The tests' objects, and their keys in the namespace shop.
const (
	webKey = "Deployment.apps/shop/web"
	web    = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: c, image: "app:1"}]}}}}`

	dbKey = "StatefulSet.apps/shop/db"
	db    = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {selector: {matchLabels: {app: db}},
  serviceName: db, template: {metadata: {labels: {app: db}}, spec: {containers: [{name: c, image: "db:1"}]}},
  volumeClaimTemplates: [{metadata: {name: data},
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}}]}}`

	roleKey = "ClusterRole.rbac.authorization.k8s.io/reader"
	role    = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: reader},
  rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}`

	bindingKey = "RoleBinding.rbac.authorization.k8s.io/shop/reader"
	binding    = `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: reader},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}}`

	crdKey = "CustomResourceDefinition.apiextensions.k8s.io/databases.example.org"
	crd    = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  metadata: {name: databases.example.org},
  spec: {group: example.org, scope: Namespaced, names: {kind: Database, plural: databases},
    versions: [{name: v1, served: true, storage: true,
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`

	databaseKey = "Database.example.org/shop/main"
	database    = `{apiVersion: example.org/v1, kind: Database, metadata: {name: main}, spec: {}}`

	claimKey  = "PersistentVolumeClaim/shop/data"
	secretKey = "Secret/shop/login"
	shop      = `{apiVersion: v1, kind: Namespace, metadata: {name: shop}}`
)

var keepsPassword = map[string][]string{secretKey: {"password"}}

var dbThatDeletesClaims = edited(db, "serviceName",
	"persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}, serviceName")

func configMap(name string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {a: one}}", name)
}

func claim(name string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`, name)
}

func pod(name string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: %s}}", name)
}

func secret(password string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: %q}}", password)
}

func job(name, image string) string {
	return fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {name: %s},
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: %q}]}}}}`, name, image)
}

func jobKey(name string) string { return "Job.batch/shop/" + name }

func withTTL(job string, seconds int) string {
	return edited(job, "spec: {template", fmt.Sprintf("spec: {ttlSecondsAfterFinished: %d, template", seconds))
}

// withMetadata adds fields to the object's own metadata.
func withMetadata(object, fields string) string {
	return strings.Replace(object, "metadata: {", "metadata: {"+fields+", ", 1)
}

func hook(object, events string, weight int) string {
	return withMetadata(object,
		fmt.Sprintf(`annotations: {helm.sh/hook: %q, helm.sh/hook-weight: "%d"}`, events, weight))
}

func edited(text string, oldAndNew ...string) string {
	return strings.NewReplacer(oldAndNew...).Replace(text)
}
