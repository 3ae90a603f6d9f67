#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
umask 022
export DEBIAN_FRONTEND=noninteractive

apt-get update
apt-get install -y --no-install-recommends ca-certificates libseccomp2 python3-venv

# Ubuntu 22.04's own Python is too old. This one goes where the sandbox's user can read it.
python3 -m venv /opt/uv
/opt/uv/bin/pip install --no-cache-dir uv==0.14.0
UV_PYTHON_INSTALL_DIR=/opt/python /opt/uv/bin/uv venv --managed-python --seed --python {{ python }} /opt/grader
/opt/grader/bin/python -m pip install --no-cache-dir -r /autograder/source/requirements.txt

# Every run starts from the image, so compile now. And fail here, not at the first submission.
/opt/grader/bin/python -m compileall -q /opt/python /autograder/source/autograder || true
cd /autograder/source
/opt/grader/bin/python -c "import torch, pyseccomp, autograder.gradescope.__main__"
chmod -R a+rX /opt/python /opt/grader
