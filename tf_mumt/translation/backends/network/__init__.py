"""The Keras network as a back end. Needs TensorFlow."""
