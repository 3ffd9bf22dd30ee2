#!/bin/bash
# Runs inside the virtual machine of test_deb.py, where /srv/test holds the package, a jar and one of its classes.
set -euxo pipefail
trap 'journalctl --no-pager --unit classd' ERR
cd /srv/test

url=http://127.0.0.1:8083
class=$(echo *.class)

# Waits for the port, and for a reload.
serves() {
    curl --fail --silent --retry 60 --retry-delay 1 --retry-all-errors "$url/ns/$1/app/$class" | cmp - "$class"
}

property() {
    systemctl show --value --property "$1" classd
}

: Installing enables and starts it, confined.
dpkg --install classd.deb
complaints=$(systemd-analyze verify --man=no classd.service 2>&1)
[[ -z $complaints ]]
[[ $(systemctl is-enabled classd) == enabled ]]
curl --fail --silent --retry 60 --retry-delay 1 --retry-all-errors $url/readyz
first=$(property MainPID)
[[ $(ps -o user= -p "$first") == classd ]]
grep -E '^Seccomp:\s+2$' "/proc/$first/status"
grep -E '^CapBnd:\s+0+$' "/proc/$first/status"

: A reload reads the configuration, in the same process.
cat >/etc/classd/classd.json <<'END'
{ "data": "/var/lib/classd", "access_log": "/var/log/classd/access.log",
  "namespaces": { "disk": { "loaders": { "app": { "path": "/srv/test/jars/*" } } } } }
END
systemctl reload classd
serves disk
[[ $(property MainPID) == "$first" ]]

: An upgrade restarts it, here with a token from a file that only root reads.
CLASSD_TOKEN=$(classd token --publish '*')
export CLASSD_TOKEN
(umask 077 && echo "CLASSD_ADMIN_TOKEN=$CLASSD_TOKEN" >/etc/classd/environment)
dpkg --install classd.deb
serves disk
[[ $(property MainPID) != "$first" ]]
classd publish $url/ns/shop 'jars/*'
grep --count /ns/disk/ /var/log/classd/access.log

: It comes back from a crash, with what was published.
kill -KILL "$(property MainPID)"
serves shop
[[ $(property NRestarts) == 1 ]]

: It stops cleanly, and removing the package stops it.
systemctl stop classd
[[ $(property Result) == success ]]
systemctl start classd
serves shop
last=$(property MainPID)
dpkg --remove classd
[[ ! -e /proc/$last ]]
