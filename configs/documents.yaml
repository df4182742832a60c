# Whole paragraphs of up to 1,024 pieces, one a line, trained on and translated without splitting. Only the
# encoder's attention is projected, as by default. Use it with `recipe: documents`.
model:
  max_length: 1025         # the end mark takes one
  split_sentences: false
  linformer:
    k: 128
train:
  batch_tokens: 4096
