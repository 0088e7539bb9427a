# The server, with one pod for each sandbox: kubectl apply -k kubernetes/pods
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
  - sandboxes.yaml
  - rbac.yaml
patches:
  - patch: |-
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: sandbox-mcp
        namespace: sandbox-mcp
      spec:
        template:
          spec:
            containers:
              - name: server
                env:
                  - name: SANDBOX_MCP_BACKEND
                    value: kubernetes
                  - name: SANDBOX_MCP_KUBERNETES_SANDBOX_NAMESPACE
                    value: sandboxes
