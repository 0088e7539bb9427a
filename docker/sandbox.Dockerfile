# The default image for run_sandbox. The server builds it when it is missing, with no context but this file.
ARG BASE_IMAGE=ubuntu:24.04
FROM ${BASE_IMAGE}

# coreutils has timeout, passwd useradd, and util-linux setpriv. A base that holds them all needs no network.
RUN set -e; \
    packages='bash ca-certificates coreutils passwd tar util-linux'; \
    if ! dpkg --status $packages >/dev/null 2>&1; then \
      apt-get update; \
      DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends $packages; \
      rm -rf /var/lib/apt/lists/*; \
    fi

# Ubuntu comes with a user 1000, and Debian does not.
RUN set -e; \
    getent group 1000 >/dev/null || groupadd --gid 1000 sandbox; \
    getent passwd 1000 >/dev/null || useradd --uid 1000 --gid 1000 --create-home --shell /bin/bash sandbox; \
    mkdir -p /workspace /artifacts; \
    chown 1000:1000 /workspace /artifacts /tmp

USER 1000:1000
WORKDIR /workspace
CMD ["sleep", "infinity"]
