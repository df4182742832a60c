# For GPUs and millions of sentences: 6+6 layers of width 1,024. Use it with `recipe: large` in your own config.
model:
  width: 1024
  feed_forward: 4096
  heads: 16
  encoder_layers: 6
  decoder_layers: 6
  max_length: 256
  dropout: 0.1
  linformer: {k: 64}
train:
  steps: 200000
  batch_tokens: 32768
  accumulation: 4
  precision: bfloat16
  warmup_steps: 4000
  averaging: 0.999
  evaluations: 100
  checkpoint_minutes: 15
  stages:
    - name: warm start
      share: 0.3
      objectives: {mass: 1, lexicon: 0.5, supervised: 0.5}
    - name: EM
      share: 0.7
      objectives: {back_translation: 1, cross_translation: 1, supervised: 0.3, mass: 0.3}
