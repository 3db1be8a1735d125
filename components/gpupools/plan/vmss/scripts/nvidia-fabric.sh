# shellcheck shell=bash

start_fabric_manager() {
  systemctl enable nvidia-fabricmanager
  retry systemctl restart nvidia-fabricmanager
}

once start_fabric_manager 33
