languages:
- en
- fr
- de
directions: []
seed: 1
data:
  monolingual:
    en:
    - path: ../corpus/mono.en
      field: text
      split_sentences: false
    fr:
    - path: ../corpus/mono.fr
      field: text
      split_sentences: false
    de:
    - path: ../corpus/mono.de
      field: text
      split_sentences: false
  parallel:
  - en:
      path: ../corpus/pairs.en
    fr:
      path: ../corpus/pairs.fr
  dictionaries:
  - path: ../corpus/words.csv
  validation:
  - en:
      path: ../corpus/val.en
    fr:
      path: ../corpus/val.fr
    de:
      path: ../corpus/val.de
  encoding: utf-8
  cleaning:
    empty: true
    too_long: true
    control_characters: true
    equal_sides: true
    length_ratio: true
    validation_overlap: true
    duplicates: true
    max_ratio: 3.0
vocabulary:
  size: 600
model:
  attention: linformer
  linformer:
    places:
    - encoder
    k: 24
    sharing: layerwise
    projection: learned
  width: 32
  feed_forward: 96
  heads: 2
  encoder_layers: 1
  decoder_layers: 1
  convolution: true
  dropout: 0.1
  max_length: 48
  language_projections: false
  split_sentences: true
train:
  minutes: 0.7
  stages:
  - name: warm start
    share: 0.4
    objectives:
      lexicon: 1.0
      supervised: 0.3
    rate: 1.0
  - name: EM
    share: 0.6
    objectives:
      back_translation: 1.0
      cross_translation: 1.0
      lexicon: 0.7
      supervised: 0.4
    rate: 0.6
  aligned_embeddings: true
  mining_rounds: 0
  phrase_words: 1666666
  noise: 0.0
  latent_languages: 1
  temperature: 2.0
  batch_tokens: 384
  accumulation: 1
  precision: float32
  learning_rate: 0.007
  warmup_steps: 40
  clip_norm: 1.0
  label_smoothing: 0.1
  softmax_samples: 4096
  averaging: 0.995
  evaluations: 2
  checkpoint_minutes: 1.0
  keep_checkpoints: 2
distribute:
  replicas: 1
  timeout_seconds: 300.0
