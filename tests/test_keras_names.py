from importlib import import_module

import keras

from tf_mumt.keras_names import MODULES


def test_every_registered_class_is_listed():
    listed = {f"tf_mumt>{name}": getattr(import_module(module), name) for name, module in MODULES.items()}
    registered = keras.saving.get_custom_objects()
    assert listed == {name: registered[name] for name in registered if name.startswith("tf_mumt>")}
