#!/usr/bin/env bash
# Installs a build, or unpacks its Debian package, outside the checkout, and builds and runs a program on it.
# Usage: check.sh BUILD install|deb CMAKE_OPTION...
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if [ "$2" = deb ]; then
    cpack --config "$1/CPackConfig.cmake" -B "$scratch"
    dpkg-deb --field "$scratch"/eintrain_*.deb Depends | grep libxtensor-dev
    dpkg-deb --extract "$scratch"/eintrain_*.deb "$scratch"
else
    cmake --install "$1" --prefix "$scratch/first"
    mv "$scratch/first" "$scratch/usr" # an installation may be moved
fi
cp -r "$(dirname "$0")" "$scratch/project"
cmake -S "$scratch/project" -B "$scratch/build" -Deintrain_ROOT="$scratch/usr" "${@:3}"
cmake --build "$scratch/build"
"$scratch/build/consumer"
printf 'x,y\n1,2\n2,4\n4,8\n' | "$scratch/usr/bin/eintrain" fit - -o "$scratch/model.json"
