# One Hearth pod that runs its tasks itself. Create the Secret hearth-tokens first: see
# docs/operating/containers.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - network-policy.yaml
  - services.yaml
  - volume.yaml
configMapGenerator:
  - name: hearth
    files:
      - hearth.properties
