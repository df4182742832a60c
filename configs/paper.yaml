# The recipe of Garcia et al. (2020): MASS with the real pairs, then EM. It needs a far larger budget than the
# default, which starts from a phrase-based translator. Use it with `recipe: paper` in your own config.
model:
  language_projections: true
  convolution: false
  lexicon_bias: false
  alignment_state: false
  affix_embeddings: false
train:
  aligned_embeddings: false
  optimizer: adam
  latent_languages: all
  softmax_samples: 0
  stages:
    - name: MASS
      objectives: {mass: 1, supervised: 1}
    - name: EM
      objectives: {back_translation: 1, cross_translation: 1}
