# The server alone. Apply ../pods or ../dind, which add a place for its sandboxes.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: sandbox-mcp
resources:
  - server.yaml
  - network.yaml
secretGenerator:
  # There is no default: openssl rand -hex 32 >kubernetes/base/token
  - name: sandbox-mcp-token
    files:
      - token
images:
  # Build docker/Dockerfile, push it, and name it here.
  - name: sandbox-mcp
    newName: registry.example/sandbox-mcp
    newTag: "0.2.0"
