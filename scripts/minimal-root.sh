#!/usr/bin/env bash
# Runs a Linux bundle's selftest in a bare Debian root: no Python, no X or OpenGL libraries, no fonts. It runs as a user
# who can't write to the bundle, from a path with spaces and accents. Needs root, debootstrap and xvfb.
set -euo pipefail
[ $# -ge 2 ] || { echo "usage: $0 BUNDLE ROOT [MIRROR]" >&2; exit 2; }
bundle=$1 root=$2
home="/opt/Données de l'équipe"

[ -x "$root/bin/sh" ] || debootstrap --variant=minbase bookworm "$root" "${@:3}" >/dev/null
if find "$root/usr" -name 'python*' -type f -executable -o -name 'libxcb*' | grep .; then
    echo "$root is not bare." >&2
    exit 1
fi
rm -rf "${root:?}$home"
mkdir -p "$root$home"
cp -a "$bundle" "$root$home/Coppice"
chmod -R a+rX,a-w "$root$home"

# The display is reached by its abstract socket, which needs no file in the root.
xvfb-run -a -s "-screen 0 1280x800x24" unshare --mount sh -c '
    mount --rbind /proc "$1/proc" &&
    install -o 65534 -m 600 "$XAUTHORITY" "$1/tmp/.Xauthority" &&
    exec chroot --userspec=65534:65534 "$1" env -i DISPLAY="$DISPLAY" HOME=/tmp "$2/Coppice/Coppice" selftest
' sh "$root" "$home"
