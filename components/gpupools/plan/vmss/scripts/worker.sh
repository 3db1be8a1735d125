# shellcheck shell=bash

join_afresh() {
  kubeadm_join || {
    kubeadm reset --force >/dev/null 2>&1
    return 1
  }
}

join_cluster() {
  point_api_name_at "$API_ADDRESS"
  join_afresh || join_afresh || join_afresh
}

once join_cluster 40
stage wait_for_kubelet 41
