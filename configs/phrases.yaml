# The phrase-based translator alone, with no network. The run ends when its tables are ready, well within
# train.minutes, and needs no TensorFlow. Use it with `recipe: phrases` in your own config.
train:
  stages: []
