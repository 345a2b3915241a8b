#!/usr/bin/env bash
# A train goes from numpy through eintrain and back, with the example of docs/formats.md. Usage: check.sh PROGRAM
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT
python=python3
"$python" -c 'import numpy' 2>/dev/null || python=/usr/bin/python3

"$python" - "$1" <<END
import subprocess, sys
import numpy as np
first = np.random.default_rng(0).normal(size=(1, 3, 2))
second = np.asfortranarray(np.arange(8).reshape(2, 4, 1))
np.savez("dense.npz", core_0=first, core_1=second)
subprocess.run([sys.argv[1]], check=True)
assert np.array_equal(np.load("again.npz")["core_1"], second)
$(awk '/^```/ { inside = $0 == "```python"; next } inside' "$root/docs/formats.md")
assert np.array_equal(core, first) and list(file["omega_1"]) == [1, 2, 3, 4]
END
