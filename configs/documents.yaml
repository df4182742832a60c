# Whole paragraphs of up to 1,024 pieces, one a line, trained on and translated without splitting. Every
# attention is projected, so time and memory grow in step with the length. Use it with `recipe: documents`.
model:
  max_length: 1025         # the end mark takes one
  split_sentences: false
  linformer:
    places: [encoder, cross, decoder]
    k: 128
train:
  batch_tokens: 4096
