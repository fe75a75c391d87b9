# shellcheck shell=bash
# Makes the namespaces of a real node, and stays as the parent of its first process. It is started
# by node.sh, as root and in a new mount namespace.
#
#   bash node-init.sh DIR KUBELET RUNTIME_FOLDER

set -euo pipefail
umask 022
dir=$1
first_id=100000

# The node's root can read nothing of the caller's, so all that it needs is put under /run.
mkdir "$dir/run"
mount -t tmpfs -o mode=755,uid=$first_id,gid=$first_id tmpfs "$dir/run"
cp -r "$dir/node" "$dir/run/node"
mkdir "$dir/run/node/bin"
touch "$dir/run/node/kubelet"
chown -R $first_id:$first_id "$dir/run/node"
mount --bind "$2" "$dir/run/node/kubelet"
mount --bind "$3" "$dir/run/node/bin"
mount --no-mtab --rbind "$dir/run" /run

# Only a process outside a user namespace can give it a range of ids. A descriptor keeps it alive.
coproc holder { exec unshare --user sh -c 'echo; read -r _'; }
# shellcheck disable=SC2154
pid=$holder_PID
read -r -u "${holder[0]}"
echo "0 $first_id 65536" >"/proc/$pid/uid_map"
echo "0 $first_id 65536" >"/proc/$pid/gid_map"
exec 3<"/proc/$pid/ns/user"
echo >&"${holder[1]}"
wait

# The last argument is how scripts/cluster knows this process. The shell reaps orphans as it waits.
cd /
exec nsenter --user=/proc/self/fd/3 \
    unshare --mount --net --pid --uts --ipc --fork --kill-child --mount-proc bash -ec '
        mount --make-rshared /
        mount -t tmpfs tmpfs /var/lib
        mount -t tmpfs tmpfs /var/log
        [[ ! -e /etc/resolv.conf ]] || mount --bind /dev/null /etc/resolv.conf
        hostname node
        echo running
        sleep infinity & wait' "$dir/bin/node"
