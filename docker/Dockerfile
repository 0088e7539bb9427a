# The server. From the top of the repository: docker build -f docker/Dockerfile -t sandbox-mcp .

# Any release of Debian or Ubuntu that ./dev supports. Only what it lacks is downloaded.
ARG BASE_IMAGE=debian:bookworm-slim

FROM ${BASE_IMAGE} AS build
# build/sandbox-mcp takes the program that you have built, and compiles nothing. The base must then hold
# its libraries.
ARG PROGRAM=
WORKDIR /src
COPY . .
RUN set -e; \
    if [ -z "$PROGRAM" ]; then rm -rf build; ./dev build; fi; \
    install -D "${PROGRAM:-build/sandbox-mcp}" /out/sandbox-mcp; \
    docker/runtime-packages /out/sandbox-mcp >/out/packages

FROM ${BASE_IMAGE}
COPY --from=build /out/packages /usr/local/share/sandbox-mcp/packages
RUN set -e; \
    packages=$(cat /usr/local/share/sandbox-mcp/packages); \
    if ! dpkg --status $packages >/dev/null 2>&1; then \
      apt-get update; \
      DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends $packages; \
    fi; \
    if ! command -v git; then \
      apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends git || \
        echo "This image has no git, which some repository formats need." >&2; \
    fi; \
    rm -rf /var/lib/apt/lists/*
COPY --from=build /out/sandbox-mcp /usr/local/bin/
# A volume at /state takes this mode, so that the server can make its own folder there as any user.
RUN mkdir -m 1777 /state && ln -s sandbox-mcp /usr/local/bin/mcp-sandboxd && sandbox-mcp --version

# A published port arrives on the container's own address, so the server will not start without a token.
ENV SANDBOX_MCP_TRANSPORT=http SANDBOX_MCP_HOST=0.0.0.0
WORKDIR /app
EXPOSE 8000
ENTRYPOINT ["sandbox-mcp"]
