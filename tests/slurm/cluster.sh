#!/bin/sh
# A Slurm cluster of one node, kept in the folder $1, until standard input closes. Run it as root under `unshare --net`.
set -eu
PATH=$PATH:/usr/sbin:/sbin
cd "$1"
# Slurm resolves no address at all unless some interface other than lo has one.
ip link set lo up
ip link add near type veth peer name far
ip address add 192.0.2.1/24 dev near
ip link set near up

mkdir state spool
head -c 128 /dev/urandom >munge.key && chmod 600 munge.key
# The node's GPU is a number to schedule by; the jobs use whatever adapter there is.
echo "Name=gpu File=/dev/null" >gres.conf
cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$1/munge.socket,cred_expire=6
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
GresTypes=gpu
StateSaveLocation=$1/state
SlurmdSpoolDir=$1/spool
SlurmctldPidFile=$1/slurmctld.pid
SlurmdPidFile=$1/slurmd.pid
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2 Gres=gpu:1
PartitionName=other Nodes=node Default=YES State=DOWN
PartitionName=gpu Nodes=node State=UP
END
export SLURM_CONF="$1/slurm.conf"

munged --foreground --force --socket="$1/munge.socket" --key-file="$1/munge.key" --pid-file="$1/munged.pid" \
  --seed-file="$1/munged.seed" >munged.log 2>&1 &
daemons=$!
trap 'scancel --me 2>/dev/null || :; kill $daemons; wait' EXIT
for _ in $(seq 100); do [ -S munge.socket ] || sleep 0.1; done
slurmctld -D >slurmctld.log 2>&1 &
daemons="$daemons $!"
slurmd -D -N node >slurmd.log 2>&1 &
daemons="$daemons $!"
for _ in $(seq 200); do
  if [ "$(sinfo --noheader --partition=gpu --format=%t 2>/dev/null)" = idle ]; then
    echo ready
    cat >/dev/null
    exit
  fi
  sleep 0.2
done
tail munged.log slurmctld.log slurmd.log >&2
exit 1
