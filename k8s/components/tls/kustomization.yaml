# Serves both ports over TLS, with the certificate in the Secret hearth-tls.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: deployment.yaml
