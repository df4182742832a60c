"""Importing TensorFlow without its banners."""

import logging
import os
import sys


def keep_memory_flat() -> None:
    """For input that may never end. It must come before TensorFlow's import, and the user's own setting holds.

    Where TensorFlow uses oneDNN, it keeps a kernel for each shape that it has met, which grows to hundreds of
    megabytes. No setting bounds that cache alone.
    """
    if "tensorflow" not in sys.modules:
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")


def import_quietly() -> None:
    """Import TensorFlow with its logging off, unless the user set TF_CPP_MIN_LOG_LEVEL."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    # Or each process would take all of a GPU's memory. It is read at the first op, so it may follow the import.
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    if "tensorflow" in sys.modules or os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") != "3":
        return
    # Its C++ side writes to descriptor 2 before it reads the log level.
    sys.stderr.flush()
    stderr = os.dup(2)
    try:
        with open(os.devnull, "w") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 2)
        import tensorflow as tf

        tf.config.list_physical_devices()  # the search for CUDA logs too
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
    tf.get_logger().setLevel(logging.CRITICAL)
    logging.getLogger("absl").setLevel(logging.ERROR)
