#!/usr/bin/env bash
# assemble.sh FOLDER STARTER CLASSD: makes the portable folder from this Debian's own libraries.
set -euo pipefail
export LC_ALL=C
umask 022
folder=$1 starter=$2 classd=$3

rm -rf "$folder"
mkdir -p "$folder"/{bin,lib,licenses}
install --strip "$starter" "$folder/bin/classd"
install --strip "$classd" "$folder/lib/classd"

needed=$(ldd "$classd")
[[ $needed != *"not found"* ]] || { echo "$needed" >&2 && exit 1; }
mapfile -t libraries < <(awk '$2 == "=>" { print $3 }' <<<"$needed")
install -m 644 "${libraries[@]}" "$folder/lib"

# No option keeps the linker from loading what the system's /etc/ld.so.preload names, which is built for another C
# library. So our copy looks for that file where none can be. Both names have the same length.
linker=$(awk '$1 ~ /^\// { print $1 }' <<<"$needed")
sed 's|/etc/ld\.so\.preload|/dev/null/.preload|' "$linker" >"$folder/lib/ld.so"
chmod +x "$folder/lib/ld.so"

# For systems that have no bundle. Not the builder's own, to which someone may have added a private authority.
awk 1 /usr/share/ca-certificates/mozilla/*.crt >"$folder/lib/ca-certificates.crt"

# dpkg knows a library under /lib or under /usr/lib.
mapfile -t patterns < <(realpath "${libraries[@]}" | sed 's|^/usr||; s|^|*|')
owners=$(dpkg-query --search "${patterns[@]}")
mapfile -t packages < <(cut -d ' ' -f 1 <<<"$owners" | sort -u)
packages=(ca-certificates "${packages[@]%:}") # The others are NAME:ARCHITECTURE.
for package in "${packages[@]%:*}"; do
    install -m 644 "/usr/share/doc/$package/copyright" "$folder/licenses/$package"
done
cp -RL /usr/share/common-licenses "$folder/licenses"
{
    echo "Beside classd, this folder holds files of these Debian packages. Each has its copyright file here."
    echo "lib/ld.so is libc6's linker with one change: it does not read /etc/ld.so.preload."
    echo "\"apt-get source\" with the second column gets a package's source, as does snapshot.debian.org."
    echo
    dpkg-query --show --showformat '${Package;-24} ${source:Package}=${source:Version}\n' "${packages[@]}"
} >"$folder/licenses/README"
