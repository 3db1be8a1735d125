# shellcheck shell=bash
set -euo pipefail

if ! openssl x509 -checkend $((120 * 86400)) -noout -in "${GPUPOOLS_ROOT:-}/etc/kubernetes/pki/apiserver.crt"; then
  kubeadm certs renew all
  for name in etcd kube-apiserver kube-controller-manager kube-scheduler; do
    for container in $(crictl ps --quiet --name "^$name\$"); do
      crictl stop --timeout 60 "$container" # the kubelet starts it again
    done
    sleep 30
  done
fi
