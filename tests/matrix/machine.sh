# shellcheck shell=bash
# A Debian 13 under QEMU's software emulation, for what this machine's kernel cannot show: cgroup v2, systemd
# and rootless engines. It has no network card. Needs the scripts that ./dev loads.

matrix_rows=(docker docker-rootless podman podman-rootless host)
matrix_packages=(linux-image-amd64 systemd-sysv udev libpam-systemd dbus-user-session uidmap nftables iptables
  docker.io docker-cli rootlesskit slirp4netns podman crun netavark aardvark-dns passt bubblewrap busybox-static
  nodejs g++ git openssl python3 procps iproute2 ca-certificates)

make_matrix_system() {
  local dir=$1 root=$1/root
  say "Making the virtual machine's disk in $dir"
  as_root rm -rf --one-file-system "$dir"
  mkdir "$dir"
  # shellcheck disable=SC2016 # The hooks' own shell expands it.
  as_root mmdebstrap --quiet --variant=apt --include="${matrix_packages[*]}" \
    --customize-hook='chroot "$1" useradd --create-home tester' \
    --customize-hook='chroot "$1" systemctl --quiet disable docker.service containerd.service' \
    trixie "$root" "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(debian_mirror '') trixie main"
  as_root cp tests/matrix/matrix.service "$root/etc/systemd/system/"
  as_root cat "$root"/boot/vmlinuz-* >"$dir/kernel"
  as_root cat "$root"/boot/initrd.img-* >"$dir/initrd"
  truncate --size=8G "$dir/system.img"
  as_root mke2fs -q -t ext4 -d "$root" "$dir/system.img"
  as_root rm -rf --one-file-system "$root"
  echo "${matrix_packages[*]}" >"$dir/packages"
}

# make_matrix_checkout IMAGE: a disk with the tests, the release's program and the image that they use.
make_matrix_checkout() {
  local tree=$1.tree
  rm -rf "$tree" "$1"
  mkdir -p "$tree/build"
  sources tests examples | xargs -0 cp --parents -t "$tree"
  cp -a tests/node_modules "$tree/tests/"
  cp "build/platforms/$(own_platform)/sandbox-mcp" "$tree/build/"
  docker -H "$SANDBOX_TEST_DOCKER_HOST" save sandbox-test/busybox >"$tree/images.tar"
  chmod -R a+rX "$tree"
  mke2fs -q -t ext4 -d "$tree" "$1" 1G
  rm -rf "$tree"
}

# boot_matrix DIR ROWS
boot_matrix() {
  qemu-system-x86_64 -accel tcg,thread=multi -cpu Nehalem -smp "$(nproc)" -m 4G -nic none -display none -no-reboot \
    -serial stdio -kernel "$1/kernel" -initrd "$1/initrd" \
    -append "root=/dev/vda rw console=ttyS0 quiet panic=-1 mitigations=off systemd.unit=matrix.service MATRIX_ROWS=$2" \
    -drive "file=$1/system.img,format=raw,if=virtio,snapshot=on" \
    -drive file=build/matrix.img,format=raw,if=virtio,snapshot=on </dev/null
}

# run_matrix [ROW...]
run_matrix() {
  local dir row log=build/matrix.log
  (($#)) || set -- "${matrix_rows[@]}"
  for row; do [[ " ${matrix_rows[*]} " == *" $row "* ]] || die "no such row: $row; there are ${matrix_rows[*]}"; done
  [[ $(own_platform) == linux-amd64 ]] || die "the matrix needs an amd64 machine"
  build_packages
  use_node_packages
  use_private_engine
  use_images busybox
  apt_install debian-archive-keyring e2fsprogs mmdebstrap qemu-system-x86
  dir=$(cache_dir)/matrix
  [[ -f $dir/packages && $(<"$dir/packages") == "${matrix_packages[*]}" ]] || make_matrix_system "$dir"
  make_matrix_checkout build/matrix.img
  phase "Booting; the log is $log"
  # With several cores, QEMU now and then crashes the kernel while that patches its own code at the boot.
  for _ in 1 2 3; do
    boot_matrix "$dir" "$(IFS=, && echo "$*")" | tee "$log"
    ! grep -qa 'matrix: Linux' "$log" || break
  done
  for row; do grep -qa "^matrix: $row passed" "$log" || die "the row $row did not pass; see $log"; done
  phase "Every row passed"
}
