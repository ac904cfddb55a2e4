#!/usr/bin/env bash
# Gives a node of the cluster a name and a disk of its own, and runs a command there.
# usage, within new namespaces: node.sh NAME DISK CHECKOUT ENVIRONMENT FLINK COMMAND...
set -euo pipefail
name=$1 disk=$2 checkout=$3 environment=$4 flink=$5
shift 5

cd /
hostname "$name"
for mounted in $(findmnt --noheadings --raw --output TARGET | grep -Ev '^/(proc|sys|dev)(/|$)'); do
  mount -o remount,bind,ro "$mounted" 2>/dev/null || true
done
mount -t tmpfs none /run
mount -t tmpfs none /dev/shm
mkdir /run/disk /run/environment /run/flink
mount --bind "$disk" /run/disk
mount -o remount,bind,rw /run/disk
mount --bind "$environment" /run/environment
mount --bind "$flink" /run/flink
mount --bind /run/disk/hosts /etc/hosts
mount --bind /run/disk/tmp /tmp

# The installed package hides the checkout. Compiled kernels are found by their path, and stay valid.
mkdir -p "$checkout"
mount --bind /run/disk/package "$checkout"
mkdir -p "$environment"
mount --bind /run/environment "$environment"

cd /tmp
export HOME=/tmp TMPDIR=/tmp PYTHONPATH=$checkout NUMBA_CACHE_DIR=/run/disk/kernels
exec "$@"
