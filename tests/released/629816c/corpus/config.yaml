languages: [en, fr, de]
data:
  monolingual: {en: mono.en, fr: mono.fr, de: mono.de}
  parallel:
    - {en: pairs.en, fr: pairs.fr}
  dictionaries: [words.csv]
  validation:
    - {en: val.en, fr: val.fr, de: val.de}
vocabulary: {size: 600}
model: {width: 32, heads: 2, encoder_layers: 1, decoder_layers: 1, max_length: 48}
train: {steps: 500, batch_tokens: 384, evaluations: 2, keep_checkpoints: 2, precision: float32}
distribute: {replicas: 1}
