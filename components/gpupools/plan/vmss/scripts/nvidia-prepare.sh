# shellcheck shell=bash

prepare_kernel() {
  if [[ $(mokutil --sb-state 2>/dev/null) == *"SecureBoot enabled"* ]]; then
    fail "Secure Boot is on, and would refuse a driver built here. Exempt this scale set from Trusted Launch."
  fi
  printf '%s\n' 'blacklist nouveau' 'options nouveau modeset=0' | put /etc/modprobe.d/gpupools-nouveau.conf
  if [[ -d $ROOT/sys/module/nouveau ]]; then
    modprobe -r nouveau
  fi
  retry apt_install "linux-headers-$(uname -r)" build-essential dkms
}

once prepare_kernel 30
