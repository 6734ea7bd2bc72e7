#!/usr/bin/env bash
# Usage: node.sh IMAGES.tar, in an empty folder and in new namespaces, as kubernetes.py runs it.
# Runs a Kubernetes cluster of one node until it is killed. The archive must hold localhost/pause:1.
# The cluster has no DNS, no Service addresses and no way out. It enforces no memory limit and no
# NetworkPolicy.
set -euo pipefail
(($$ == 1)) || { echo "This would change the machine. Run it under unshare." >&2 && exit 1; }
here=$PWD
gateway=10.88.0.1

# What the kubelet and containerd write to fixed places stays in memory.
mount --make-rshared /
for place in /run /var/lib /var/log; do
  mount --types tmpfs tmpfs "$place"
done

# No namespace covers these settings. Plain files on top of them already say what the kubelet wants.
pretend() {
  local file
  file=$(mktemp --tmpdir=/run)
  echo "$2" >"$file"
  mount --bind "$file" "/proc/sys/$1"
}
pretend kernel/keys/root_maxbytes 25000000
pretend kernel/keys/root_maxkeys 1000000
pretend kernel/panic 10
pretend kernel/panic_on_oops 1
pretend vm/overcommit_memory 1
pretend vm/panic_on_oom 0

ip link set lo up
ip link add pods up type bridge
ip address add "$gateway/24" dev pods

mkdir cni
cat >cni/pods.conf <<END
{
  "cniVersion": "0.4.0", "name": "pods", "type": "bridge", "bridge": "pods", "isGateway": true,
  "ipam": {"type": "host-local", "subnet": "10.88.0.0/24", "routes": [{"dst": "0.0.0.0/0"}]}
}
END
cat >containerd.toml <<END
version = 2
root = "$here/containerd"
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
disable_apparmor = true
disable_cgroup = true
restrict_oom_score_adj = true
sandbox_image = "localhost/pause:1"
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "/usr/lib/cni"
conf_dir = "$here/cni"
END
cat >kubelet.yaml <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
cgroupDriver: cgroupfs
cgroupsPerQOS: false
enforceNodeAllocatable: []
evictionHard: {nodefs.available: 1%}
failSwapOn: false
featureGates: {KubeletInUserNamespace: true}
imageGCHighThresholdPercent: 100
oomScoreAdj: 0
resolvConf: ""
volumePluginDir: $here/plugins
END

export KUBECONFIG=$here/kubeconfig
echo root,root,0,system:masters >users.csv
openssl genrsa -out accounts.key 2048
kubectl config set-cluster node --server=https://127.0.0.1 --insecure-skip-tls-verify
kubectl config set-credentials root --token=root
kubectl config set-context node --cluster=node --user=root --namespace=spark
kubectl config use-context node

start() {
  "$@" >"$1.log" 2>&1 &
}
start containerd --config containerd.toml
start etcd --data-dir /run/etcd
# Port 443 is where Spark looks for it. WatchList needs a newer etcd than conda-forge's.
start kube-apiserver --secure-port=443 --advertise-address="$gateway" --cert-dir="$here" \
  --etcd-servers=http://127.0.0.1:2379 --feature-gates=WatchList=false \
  --authorization-mode=RBAC --token-auth-file=users.csv \
  --service-account-issuer=https://kubernetes.default.svc \
  --service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key \
  --service-cluster-ip-range=10.96.0.0/24 --kubelet-preferred-address-types=InternalIP
until kubectl get --raw=/readyz >/dev/null 2>&1; do
  sleep 1
done
start kube-controller-manager --kubeconfig=kubeconfig --leader-elect=false \
  --root-ca-file=apiserver.crt --service-account-private-key-file=accounts.key
start kube-scheduler --kubeconfig=kubeconfig --leader-elect=false
ctr --namespace k8s.io images import "$1"
start kubelet --config=kubelet.yaml --kubeconfig=kubeconfig --hostname-override=node \
  --node-ip="$gateway" --root-dir="$here/kubelet"
wait
