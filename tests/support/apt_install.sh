#!/usr/bin/env bash
# Usage: apt_install.sh PACKAGE...
# Installs the given Debian packages. If all of them are already installed, it exits without running apt-get or sudo.
set -euo pipefail

installed_count=$(dpkg-query --show --showformat='${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed) || true
((installed_count == $#)) && exit
apt_get=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
((EUID == 0)) || apt_get=(sudo "${apt_get[@]}")
"${apt_get[@]}" update
"${apt_get[@]}" install --yes --no-install-recommends "$@" >/dev/null
