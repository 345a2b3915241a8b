#!/usr/bin/env bash
# Runs the shell blocks of the docs, the README's eintrain commands, and the numpy example. Usage: commands.sh PROGRAM
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
PATH=$(dirname "$1"):$PATH
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT

# blocks LANGUAGE FILE...
blocks() { awk -v start="\`\`\`$1" '/^```/ { inside = $0 == start; next } inside' "${@:2}"; }

{
    blocks sh "$root/docs/tutorials/table.md" "$root"/docs/*.md
    blocks sh "$root/README.md" | grep '^eintrain '
} >commands.sh
bash -euxo pipefail commands.sh >output.txt

blocks python "$root/docs/model-file.md" >example.py
cat >>example.py <<'END'
x = np.loadtxt("new.csv", delimiter=",", skiprows=1)[:, :3]
expected = np.loadtxt("expected.csv", skiprows=1)
assert np.abs(predict(json.load(open("model.json")), x) / expected - 1).max() < 1e-12
END
eintrain predict model.json new.csv >expected.csv
for python in python3 /usr/bin/python3; do
    if "$python" -c 'import numpy' 2>/dev/null; then
        "$python" example.py
        exit
    fi
done
echo "the example in docs/model-file.md needs a python3 with numpy" >&2
exit 1
