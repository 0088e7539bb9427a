apiVersion: v1
kind: Namespace
metadata:
  name: sandbox-mcp
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sandbox-mcp
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: sandbox-mcp
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 20Gi
---
apiVersion: v1
kind: Service
metadata:
  name: sandbox-mcp
spec:
  selector:
    app.kubernetes.io/name: sandbox-mcp
  ports:
    - name: http
      port: 8000
      targetPort: http
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sandbox-mcp
spec:
  # Its store is a file on one volume.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: sandbox-mcp
  template:
    metadata:
      labels:
        app.kubernetes.io/name: sandbox-mcp
    spec:
      serviceAccountName: sandbox-mcp
      # The Service's name would set SANDBOX_MCP_PORT to a URL.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: server
          image: sandbox-mcp
          imagePullPolicy: IfNotPresent
          env:
            - name: SANDBOX_MCP_AUTH_TOKEN_FILE
              value: /etc/sandbox-mcp/token
            - name: SANDBOX_MCP_STATE_DIR
              value: /data/state
            # Mount projects here. Nothing else in this pod can be copied into a sandbox.
            - name: SANDBOX_MCP_ALLOWED_PROJECT_ROOTS
              value: /projects
          ports:
            - name: http
              containerPort: 8000
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: token, mountPath: /etc/sandbox-mcp, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: sandbox-mcp
        - name: token
          secret:
            secretName: sandbox-mcp-token
        - name: tmp
          emptyDir: {}
