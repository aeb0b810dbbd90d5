#!/usr/bin/env bash
# Builds the Windows bundle on Debian and runs its selftest under Wine. Everything goes into FOLDER.
# Needs .venv (python3 scripts/run.py test), micromamba, uv, and Debian's
# wine wine64 gcc-mingw-w64-x86-64-win32 xvfb xauth.
set -euo pipefail
[ $# = 1 ] || { echo "usage: $0 FOLDER" >&2; exit 2; }
[ -n "${DISPLAY:-}" ] || exec xvfb-run -a -s "-screen 0 1280x800x24" "$0" "$@"
root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "$1"
cd "$1"
work=$PWD

[ -d python ] || micromamba create -q -y -p "$work/python" --platform win-64 --override-channels -c conda-forge python=3.11
# PySide6 6.10 and later need a Windows library that Wine 8 lacks.
sed -E 's/^(PySide6_Essentials|shiboken6)==.*/\1==6.9.3/' "$root/constraints.txt" >constraints.txt
uv pip install -q --python "$root/.venv/bin/python" --python-platform windows --python-version 3.11 \
    --target python/Lib/site-packages -c constraints.txt -r "$root/pyproject.toml" pyinstaller

rm -rf source
mkdir source
git -C "$root" archive HEAD | tar -x -C source
cd source
"$root/.venv/bin/python" setup.py -q --name # writes the kernels as C
find build/kernels -name '*_kernel.c' | while read -r kernel; do
    module=${kernel#build/kernels/}
    x86_64-w64-mingw32-gcc -O3 -ffp-contract=off -s -shared -static-libgcc -DMS_WIN64 -I"$work/python/include" \
        "$kernel" "$work/python/python311.dll" -o "${module%.c}.pyd"
done

export WINEPREFIX=$work/prefix WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml="
[ -d "$WINEPREFIX" ] || { wineboot -i && wine winecfg -v win10; }
# The workbook reader takes random bytes from a library that Windows 10 has and Wine 8 lacks. This stays out of the bundle.
x86_64-w64-mingw32-gcc -shared -x c - -ladvapi32 -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" <<'C'
unsigned char SystemFunction036(void *bytes, unsigned long length);
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long length) { return SystemFunction036(bytes, length); }
C
export WINEDLLOVERRIDES="$WINEDLLOVERRIDES;ucrtbase=n,b" # numpy needs more than Wine's own C library has
windows() { wine "$@" </dev/null 2>&1 | cat; }           # Windows Python can't start on a Unix terminal
WINEPATH="$(winepath -w "$work/python");$(winepath -w "$work/python/Library/bin")" \
    windows "$work/python/python.exe" -m PyInstaller --noconfirm --log-level=WARN --distpath ../dist build.spec

cd "$work"
du -sm --apparent-size dist/Coppice
cp python/ucrtbase.dll dist/Coppice/
trap 'rm "$work/dist/Coppice/ucrtbase.dll"' EXIT
windows dist/Coppice/coppice-cli.exe selftest
windows dist/Coppice/Coppice.exe selftest
echo "Both programs passed their selftest under $(wine --version)."
