# The server and its executors reach each other on any port, and nobody else reaches an executor.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: hearth-executors
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: hearth
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: hearth
