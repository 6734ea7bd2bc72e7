# The base, with its tasks in executor pods that the server creates.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
  - network-policy.yaml
  - rbac.yaml
  - warehouse.yaml
patches:
  - path: deployment.yaml
configMapGenerator:
  - name: hearth
    behavior: replace
    files:
      - hearth.properties
      - executor-pod.yaml
configurations:
  - images.yaml
