# The default, less all back-translation and cross-translation by the network: the ablation that shows what EM adds.
# The time that the E-step would take goes to more updates. Use it with `recipe: no-em` in your own config.
train:
  stages:
    - name: warm start
      share: 0.4
      objectives: {lexicon: 1, supervised: 0.3}
    - name: no EM
      share: 0.6
      rate: 0.6
      objectives: {lexicon: 0.7, supervised: 0.4}
