# shellcheck shell=bash

install_driver() {
  local installer=$STATE/grid.run
  download "$GRID_URL" "$installer"
  if [[ -n $GRID_SHA256 ]]; then
    echo "$GRID_SHA256  $installer" | sha256sum --check
  fi
  chmod +x "$installer"
  "$installer" --silent --dkms --no-drm "--kernel-module-type=$KERNEL_MODULES"
  rm "$installer"
  # Azure licenses the driver itself.
  {
    sed -E '/^(FeatureType=0|IgnoreSP=|EnableUI=)/d' "$ROOT/etc/nvidia/gridd.conf.template"
    printf '%s\n' IgnoreSP=FALSE EnableUI=FALSE
  } | put /etc/nvidia/gridd.conf
  systemctl enable nvidia-gridd
  systemctl restart nvidia-gridd
}

once install_driver 31
