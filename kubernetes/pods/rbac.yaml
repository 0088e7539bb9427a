apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sandbox-mcp
  namespace: sandboxes
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, create, delete]
  # A WebSocket opens with GET, and newer clusters ask for `create` as well.
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [get, create]
  # For network modes `none` and `allowlist`.
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [list, create, delete]
  # Optional: these tell why a pod that has a node is still Pending.
  - apiGroups: [""]
    resources: [events]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sandbox-mcp
  namespace: sandboxes
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: sandbox-mcp
subjects:
  - kind: ServiceAccount
    name: sandbox-mcp
    namespace: sandbox-mcp
