# A small shop, as helm template might print it.
---
apiVersion: v1
kind: Namespace
metadata:
  name: shop
--- # a comment on the marker's line
apiVersion: v1
kind: ConfigMap
metadata:
  name: banner
  namespace: shop
data:
  banner.md: |
    Open all night
    ---
---
apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: shop
spec:
  ports:
    - port: 80
