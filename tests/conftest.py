import gc
import os

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# The tables are small, and these libraries' idle threads would spin on the core that the other worker needs.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")


def pytest_collection_finish():
    gc.freeze()  # or every full collection would walk the libraries and all the collected tests
