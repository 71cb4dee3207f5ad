#!/bin/sh
# Installs Cortex Suite for this user and sets up a workspace: ./install.sh ~/code/app
# Set PYTHON to choose the interpreter. --help lists the options.

checkout=$(dirname -- "$0")
for python in "${PYTHON:-python3}" python3.14 python3.13 python3.12 python3.11 python; do
    if "$python" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        exec "$python" -I -X utf8 "$checkout/lib/cortex_suite/install/bootstrap.py" "$@"
    fi
done
echo "install.sh: Python 3.11 or newer is needed. Install it, or set PYTHON to where it is." >&2
exit 1
