"""What TensorFlow can do here. Ask in a child process: a broken TensorFlow may kill whatever imports it."""

from typing import Any

from tf_mumt.tensorflow_startup import import_quietly


def probe_tensorflow() -> dict[str, Any]:
    import_quietly()
    import keras  # noqa: F401 (that it loads is part of the answer)
    import tensorflow as tf

    def describe(index: int, device: Any) -> dict[str, Any]:
        details, fault = tf.config.experimental.get_device_details(device), None
        try:
            with tf.device(f"GPU:{index}"):
                tf.nn.softmax(tf.matmul(tf.ones([8, 8]), tf.ones([8, 8]))).numpy()
        except (tf.errors.OpError, RuntimeError) as error:
            fault = " ".join(str(error).split())[:300]
        capability = details.get("compute_capability")
        return {
            "name": details.get("device_name", device.name),
            "compute_capability": capability,
            "fault": fault,
        }

    gpus = [describe(*each) for each in enumerate(tf.config.list_physical_devices("GPU"))]
    try:
        import tensorflow_text  # noqa: F401

        text_ops = True
    except (ImportError, tf.errors.OpError):
        text_ops = False
    return {"built_with_cuda": tf.test.is_built_with_cuda(), "gpus": gpus, "text_ops": text_ops}
