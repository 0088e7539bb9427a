# shellcheck shell=bash
# What the image sandbox-test/toolchains holds. Needs common.sh, apt.sh, conda.sh and node.sh.

# shellcheck disable=SC2034 # test-images reads these.
{
  toolchain_packages=(git curl ca-certificates gcc g++ make pkg-config cmake ninja-build meson patch tzdata unzip xz-utils
    python3-pip python3-venv python3-dev python-is-python3 ruby ruby-dev ruby-bundler libssl-dev)
  toolchain_settings=(-c 'ENV LANG=C.UTF-8 JAVA_HOME=/opt/tools/lib/jvm GOTOOLCHAIN=local PIP_BREAK_SYSTEM_PACKAGES=1')
}

# Maven's version decides which plugins the mirror has to stock.
java_packages=(openjdk=21 maven=3.9.16)

# install_bare DIR PREFIX PACKAGE...: lays conda-forge's packages out in DIR, to be run from PREFIX. It leaves out
# their dependencies, which are a second C compiler and a desktop's libraries.
install_bare() {
  "$(find_micromamba)" create -q -y -p "$1" --relocate-prefix "$2" --no-deps \
    --override-channels -c conda-forge "${@:3}" >&2
}

# They lie in /opt, because in /usr/local their libraries and headers would hide Debian's from the compiler.
lay_out_toolchains() {
  local root=$1 program
  install_node 22 "$root/opt/node" /opt/node
  install_bare "$root/opt/tools" /opt/tools go=1.26 {rust,"rust-std-$(uname -m)-unknown-linux-gnu"}=1.96 \
    "${java_packages[@]}" gradle=9
  rm -rf "$root"/opt/tools/{share/doc,go/test,lib/jvm/jmods,lib/jvm/lib/src.zip}
  # conda-forge's Go would look for conda-forge's compiler. Not appended in place: the file is a link into the cache.
  sed -i '$a CC=gcc\nCXX=g++' "$root/opt/tools/go/go.env"
  mkdir -p "$root"/{usr/local/bin,opt/node/etc}
  echo prefix=/usr/local >"$root/opt/node/etc/npmrc"
  for program in node/bin/{node,npm,npx,corepack} tools/bin/{go,gofmt,cargo,rustc,rustdoc,mvn,gradle} \
    tools/lib/jvm/bin/{java,javac,jar,keytool}; do
    ln -s "/opt/$program" "$root/usr/local/bin/"
  done
}
