"""Run each as `python -m benchmarks.NAME`, after `scripts/setup requirements-dev.txt`."""

import os

# One thread for hopfit and its peers alike. This must come before NumPy loads.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
