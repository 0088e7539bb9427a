# shellcheck shell=bash
# Builds the bundled libraries as static archives. Needs sources.sh and ../platforms.sh; run from the top of
# the repository. Each build_NAME function runs in an empty folder, and reads the variables of `libraries_for`.

cmake_install() {
  cmake -G Ninja -S "$1" -B . --log-level=ERROR -Wno-dev -Wno-deprecated --toolchain "$toolchain/toolchain.cmake" \
    -DCMAKE_BUILD_TYPE=None "-DCMAKE_C_FLAGS=$flags" "-DCMAKE_CXX_FLAGS=$flags" -DCMAKE_POSITION_INDEPENDENT_CODE=ON \
    "-DCMAKE_INSTALL_PREFIX=$prefix" "-DCMAKE_FIND_ROOT_PATH=$prefix" -DCMAKE_INSTALL_LIBDIR=lib \
    -DBUILD_SHARED_LIBS=OFF "${@:2}"
  cmake --build . --parallel "$(nproc)" --target install
}

build_plain() { cmake_install "$recipes" "-DSOURCES=$sources"; }

build_caf() {
  cmake_install "$sources/actor-framework" -DCAF_BUILD_STATIC_ONLY=ON -DCMAKE_UNITY_BUILD=ON \
    -DCAF_NO_{IO,OPENSSL,OPENCL,EXAMPLES,UNIT_TESTS,AUTO_LIBCPP,COMPILER_CHECK}=ON
}

# The server reads and writes repositories on disk, and needs no transport.
build_libgit2() {
  cmake_install "$sources/libgit2" -DBUILD_{TESTS,CLI}=OFF -DUSE_{SSH,HTTPS,NTLMCLIENT,GSSAPI,ICONV}=OFF \
    -DUSE_HTTP_PARSER=system -DUSE_SHA256=Builtin -DREGEX_BACKEND=regcomp
}

# The server only writes plain tar files.
build_libarchive() {
  # Without that header's macros it does not ask for Apple's ciphers, whose headers Zig lacks.
  local flags="$flags -D__AVAILABILITYMACROS__"
  cmake_install "$sources/libarchive" -DCMAKE_BUILD_TYPE=MinSizeRel -DPOSIX_REGEX_LIB=NONE \
    -DENABLE_{OPENSSL,LIBB2,LZ4,LZMA,ZSTD,ZLIB,BZip2,LIBXML2,EXPAT}=OFF \
    -DENABLE_{PCREPOSIX,LIBGCC,CNG,TAR,CPIO,CAT,XATTR,ACL,ICONV,TEST,WERROR}=OFF -DENABLE_INSTALL=ON
}

# It reads no openssl.cnf, since each distribution writes that for its own build.
build_openssl() {
  local system
  system=linux-$(machine_of "$platform")
  [[ $platform == linux-* ]] || system=darwin64-arm64
  # Zig lacks the header of Apple's generator, so it is getentropy there too.
  CC=$toolchain/cc AR=$toolchain/ar RANLIB=$toolchain/ranlib CFLAGS="$flags -DOPENSSL_NO_APPLE_CRYPTO_RANDOM" \
    perl "$sources/openssl/Configure" "$system" "--prefix=/usr" --libdir=lib --openssldir=/etc/ssl \
    no-{shared,module,dso,engine,legacy,autoload-config,tests,ui-console,async,comp,dtls,cmp,cms,ts,ct,srp,srtp} \
    no-{aria,bf,camellia,cast,idea,md4,mdc2,rc2,rc4,seed,sm2,sm3,sm4,whirlpool,ec2m}
  make -j "$(nproc)" DESTDIR="$PWD/installed" install_dev
  cp -r installed/usr/{include,lib} "$prefix"
}

# Prints the folder with the platform's libraries. Each is built again only when its recipe has changed.
libraries_for() {
  local platform=$1 recipes=$PWD/packaging/libraries sources toolchain prefix flags name recipe work
  sources=$(library_sources)
  toolchain=$(toolchain_for "$platform")
  prefix=$(cache_dir)/libraries-$platform
  flags="-O2 -DNDEBUG -w -ffunction-sections -fdata-sections -fstack-protector-strong -ffile-prefix-map=$(cache_dir)/="
  mkdir -p "$prefix"
  for name in plain caf libgit2 libarchive openssl; do
    recipe=$(declare -f "build_$name" cmake_install && cat "$toolchain/cc" "$sources/versions" && echo "$flags")
    [[ $name != plain ]] || recipe+=$(<"$recipes/CMakeLists.txt")
    [[ -f $prefix/$name.recipe && $(<"$prefix/$name.recipe") == "$recipe" ]] && continue
    phase "Building $name for $platform; its log is $prefix/$name.log"
    work=$prefix/$name.work
    rm -rf "$work" "$prefix/$name.recipe"
    mkdir "$work"
    (cd "$work" && "build_$name") >"$prefix/$name.log" 2>&1
    rm -rf "$work"
    echo "$recipe" >"$prefix/$name.recipe"
  done
  echo "$prefix"
}
