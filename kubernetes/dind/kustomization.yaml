# The server, with a Docker engine beside it: kubectl apply -k kubernetes/dind
#
# WARNING: the engine's container is privileged, so whoever breaks out of a sandbox has the node.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
patches:
  - path: sidecar.yaml
  - patch: |-
      apiVersion: v1
      kind: Namespace
      metadata:
        name: sandbox-mcp
        labels:
          pod-security.kubernetes.io/enforce: privileged
