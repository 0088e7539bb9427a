# Apart from the server's, since whoever may create pods in a namespace can mount its secrets and volumes.
apiVersion: v1
kind: Namespace
metadata:
  name: sandboxes
  labels:
    pod-security.kubernetes.io/enforce: baseline
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: default-deny
  namespace: sandboxes
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
---
# What network mode `enabled` gets: the cluster's DNS and public addresses. Add your cluster's ranges to `except`
# if they are public.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: enabled-reaches-the-internet
  namespace: sandboxes
spec:
  podSelector:
    matchLabels:
      sandbox-mcp.network: enabled
  policyTypes: [Egress]
  egress:
    - to:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: kube-system
      ports:
        - {protocol: UDP, port: 53}
        - {protocol: TCP, port: 53}
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
