# shellcheck shell=bash

install_driver() {
  local packages
  read -r -a packages <<<"$DRIVER_PACKAGES"
  retry apt_install "${packages[@]}"
  apt-mark hold "${packages[@]}"
}

once install_driver 31
