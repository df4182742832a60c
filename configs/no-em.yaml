# The default, less all back-translation and cross-translation by the network: the ablation that shows what EM adds.
# The time that the E-step would take goes to more updates. Use it with `recipe: no-em` in your own config.
train:
  em: false
