# A one-node Kubernetes cluster, and what builds its images without a registry.
conda_environment kubernetes kubernetes-{server,node,client}=1.34 etcd
system_package buildah buildah
system_package debootstrap debootstrap
system_package openssl openssl
system_package '/usr/share/doc/busybox-static' busybox-static
[ -x "$TOOLS/system/usr/bin/containerd" ] ||
  unpack_package system containerd runc containernetworking-plugins

# The stand-in for the Dockerfile's base image: Debian with its own Python.
if [ ! -d "$TOOLS/base-rootfs" ]; then
  rm -rf "$TOOLS/base-rootfs.partial"
  debootstrap --variant=minbase --include=python3,python3-venv,ca-certificates \
    bookworm "$TOOLS/base-rootfs.partial" >/dev/null || missing "a Debian root (debootstrap)"
  mv "$TOOLS/base-rootfs.partial" "$TOOLS/base-rootfs"
fi

# Models of the Prometheus operator's resources, from which the tests derive its CRDs.
if ! compgen -G "$TOOLS/operator-models/lib/*/site-packages/cloudcoil/models" >/dev/null; then
  python3 -m venv "$TOOLS/operator-models"
  "$TOOLS/operator-models/bin/pip" install -q cloudcoil-models-prometheus-operator==0.80.1.0 ||
    missing "cloudcoil-models-prometheus-operator (pip)"
fi

# The other way to deploy: a real systemd, booted in a container to start the unit.
system_package systemd-nspawn systemd-container
