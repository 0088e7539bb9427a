apiVersion: apps/v1
kind: Deployment
metadata:
  name: sandbox-mcp
  namespace: sandbox-mcp
spec:
  template:
    spec:
      automountServiceAccountToken: false
      initContainers:
        # A sidecar: it starts before the server, and ends after it.
        - name: engine
          restartPolicy: Always
          image: docker:28-dind
          # A socket alone. Sandboxes with a network could reach a TCP port of this pod.
          args: [dockerd, --host=unix:///run/engine/docker.sock, --group=65532]
          startupProbe:
            exec:
              command: [docker, --host=unix:///run/engine/docker.sock, version]
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 120
          resources:
            requests: {cpu: 500m, memory: 1Gi}
          securityContext:
            privileged: true
            runAsNonRoot: false
            runAsUser: 0
            runAsGroup: 0
            seccompProfile:
              type: Unconfined
          volumeMounts:
            - {name: socket, mountPath: /run/engine}
            # So that sandboxes keep their files when this pod is replaced.
            - {name: data, mountPath: /var/lib/docker, subPath: engine}
      containers:
        - name: server
          env:
            - name: SANDBOX_MCP_DOCKER_HOST
              value: unix:///run/engine/docker.sock
          volumeMounts:
            - {name: socket, mountPath: /run/engine}
      volumes:
        - name: socket
          emptyDir: {}
