import subprocess
import sys
from importlib import import_module

import keras

from tf_mumt.keras_names import MODULES
from tf_mumt.model.optimizer import FusedAdam


def test_every_registered_class_is_listed():
    listed = {f"tf_mumt>{name}": getattr(import_module(module), name) for name, module in MODULES.items()}
    registered = keras.saving.get_custom_objects()
    assert listed == {name: registered[name] for name in registered if name.startswith("tf_mumt>")}


def test_a_users_model_with_fused_adam_loads_after_importing_tf_mumt_alone(tmp_path):
    model = keras.Sequential([keras.Input([2]), keras.layers.Dense(1)])
    model.compile(FusedAdam(0.25), "mse")
    model.optimizer.build(model.trainable_variables)
    model.save(tmp_path / "own.keras")
    script = (
        "import sys, tf_mumt, keras; optimizer = keras.saving.load_model(sys.argv[1]).optimizer;"
        "print(type(optimizer).__name__, float(optimizer.learning_rate))"
    )
    result = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "own.keras"], capture_output=True, text=True
    )
    assert result.stdout == "FusedAdam 0.25\n", result.stderr
