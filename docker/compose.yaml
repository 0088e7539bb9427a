# The server over HTTP on this machine alone. docs/deployment.md explains the variables.
#
# WARNING: the engine's socket is as good as root on the engine's host, and the server holds it. Whoever has
# the token can run commands in containers and read and change the mounted projects. Keep the port on
# 127.0.0.1.
services:
  sandbox-mcp:
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        BASE_IMAGE: ${BASE_IMAGE:-debian:bookworm-slim}
        PROGRAM: ${PROGRAM:-}
    ports:
      - 127.0.0.1:${SERVER_PORT:-8000}:${SERVER_PORT:-8000}
    environment:
      SANDBOX_MCP_AUTH_TOKEN: ${SANDBOX_MCP_AUTH_TOKEN:?make one with openssl rand -hex 32}
      SANDBOX_MCP_PORT: ${SERVER_PORT:-8000}
      SANDBOX_MCP_DOCKER_HOST: unix:///var/run/docker.sock
      SANDBOX_MCP_STATE_DIR: ${STATE_DIR:-/state/sandbox-mcp}
      SANDBOX_MCP_ALLOWED_PROJECT_ROOTS: ${PROJECTS_DIR:?name the folder that holds your projects}
      # So that ~/.ssh and the other protected folders are yours.
      HOME: ${HOME}
    # Each folder has the same path inside and out, so a path in a call or a result means one thing.
    volumes:
      - type: bind
        source: ${PROJECTS_DIR}
        target: ${PROJECTS_DIR}
      # With no STATE_DIR it is a volume, since a virtual machine's file share lacks locks and real owners.
      - ${STATE_DIR:-state}:${STATE_DIR:-/state}
      - type: bind
        source: ${DOCKER_SOCKET:-/var/run/docker.sock}
        target: /var/run/docker.sock
    # You, so that you can read what it saves.
    user: ${SERVER_USER:?set it to your uid:gid}
    group_add:
      - ${DOCKER_GID:-0}
    init: true
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
      # SELinux would keep it from the socket and the projects, and relabelling those is not ours to do.
      - label=disable
    restart: unless-stopped

volumes:
  state:
