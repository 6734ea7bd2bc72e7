# Only labelled pods of this namespace may call in. Outgoing traffic is open, since only the
# operator knows where the tables and the package indexes are.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: hearth
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: hearth
      app.kubernetes.io/component: server
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels:
              hearth-client: "true"
      ports:
        - port: connect
    - from:
        - podSelector:
            matchLabels:
              hearth-admin: "true"
      ports:
        - port: admin
