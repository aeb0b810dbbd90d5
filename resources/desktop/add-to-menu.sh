#!/bin/sh
# For this user only: adds Coppice to the applications menu, opens .coppice files with it, and links the command
# ~/.local/bin/coppice. Run it again after moving the folder. With --remove, it undoes all that.
set -eu
here=$(dirname "$(readlink -f "$0")")
resources=$here/_internal/resources
share=${XDG_DATA_HOME:-$HOME/.local/share}
command=$HOME/.local/bin/coppice
entry=$share/applications/coppice.desktop
icon=$share/icons/hicolor/scalable/apps/coppice.svg
type=$share/mime/packages/coppice.xml

if [ "${1:-}" = --remove ]; then
    rm -f "$entry" "$icon" "$type"
    [ ! -L "$command" ] || rm "$command"
    echo "Coppice is no longer in the applications menu."
else
    install -D -m 644 "$resources/icons/coppice.svg" "$icon"
    install -D -m 644 "$resources/desktop/coppice.xml" "$type"
    mkdir -p "${entry%/*}" "${command%/*}"
    # A desktop entry escapes a quoted path twice over.
    program=$(printf %s "$here/Coppice" | sed -e 's/[\\"`$]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
    { grep -v '^Exec=' "$resources/desktop/coppice.desktop"; printf 'Exec="%s" %%f\n' "$program"; } >"$entry"
    if [ -L "$command" ] || [ ! -e "$command" ]; then ln -sfn "$here/Coppice" "$command"; fi
    echo "Coppice is in the applications menu."
fi
update-mime-database "$share/mime" 2>/dev/null || true
update-desktop-database "$share/applications" 2>/dev/null || true
