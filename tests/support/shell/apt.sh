# shellcheck shell=bash
# Debian and Ubuntu packages. Needs common.sh.

apt_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]]; }

apt_refresh() {
  [[ ${apt_refreshed:-} ]] && return
  have apt-get || die "automatic set-up needs Debian or Ubuntu"
  # One broken third-party source fails the update, though the packages we need are listed.
  as_root apt-get update -qq >&2 || say "apt-get update failed; trying the lists at hand"
  apt_refreshed=yes
}

# Prints the version that apt would install, or nothing. Call apt_refresh first.
apt_candidate() { LC_ALL=C apt-cache policy "$1" | sed -n '/(none)/d; s/^ *Candidate: //p'; }

# Installs those of the packages that are missing, and never removes another to make room.
apt_install() {
  local package missing=()
  for package; do apt_installed "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0
  say "Installing ${missing[*]}"
  apt_refresh
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends --no-remove \
    -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 "${missing[@]}" >&2 ||
    die "could not install ${missing[*]}"
}

# Takes COMMAND:PACKAGE pairs. A command that is there is kept, wherever it came from.
apt_provide() {
  local pair packages=()
  for pair; do have "${pair%:*}" || packages+=("${pair#*:}"); done
  apt_install "${packages[@]}"
}

# Prints the distribution's own sources in one-line form, without third parties' or backports.
# Asking apt covers both sources formats, local mirrors and Ubuntu's ports.
apt_distribution_sources() {
  # shellcheck disable=SC2016 # apt expands these.
  apt-get indextargets --format '$(ORIGIN) $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Identifier: Packages' |
    awk '($1 == "Debian" || $1 == "Ubuntu") && NF == 4 && $3 !~ /-(backports|proposed)/ && !seen[$0]++ {
      print "deb [signed-by=/usr/share/keyrings/" tolower($1) "-archive-keyring.gpg]", $2, $3, $4
    }'
}

# A derivative such as Mint names the release that it is built on.
apt_distribution_suite() (
  # shellcheck source=/dev/null
  source /etc/os-release
  echo "${UBUNTU_CODENAME:-${DEBIAN_CODENAME:-$VERSION_CODENAME}}"
)
