# Every setting, at its default. `languages` and some text are all that a config needs.
# A setting that is left blank is sized at a run's first launch, then frozen in the run's own config.yaml.
# Paths are relative to this file. `--set train.minutes=30` overrides any setting.

# recipe: paper            # lay this file over one of the recipes in this folder

languages: [en, fr, de]    # any short tags; case and - or _ do not matter
directions: []             # such as [[en, de]]: where the network's budget should go, both ways round; empty is all
seed: 1

data:
  monolingual:             # a file, a glob, a folder, or a list of them; plain, .gz, .bz2 or .xz
    en: mono.en.gz
    fr: mono.fr.gz
    de: mono.de.gz
    # de: {path: scraped/, format: jsonl, field: text, split_sentences: true, encoding: cp1252}
  parallel:                # optional
    - {en: pairs.en, fr: pairs.fr}
    # - {en: made.en, de: made.de, synthetic: de}    # a machine made the German side
    # - memory.tmx
    # - {path: sheet.csv, columns: {en: English, fr: French}, header: true, delimiter: ";"}
    # - {path: workbook.xlsx, sheet: Sentences}
  dictionaries: []         # optional word lists, in the same forms or as `mumt lexicon` prints them
  validation:              # optional, in the same forms; without it, round trips choose the best checkpoint
    - {en: val.en, fr: val.fr, de: val.de}
  relatives: {}            # as in {dsb: hsb}; by default, each language's neighbours are tried
  orthography: {}          # each key overrules what `mumt check` shows was learnt, as in:
  # fr:
  #   letters:          # digits and punctuation that words are spelt with, as in "'7"
  #   apostrophes:      # look-alikes that are one mark, the usual one first
  #   stops:            # spellings of the full stop, the usual one first
  #   dotted_i:         # whether i pairs with İ
  #   digits:           # all ten
  #   decimal:
  #   thousands:
  #   quotes:           # the opening and closing marks, then the inner two
  #   direction:        # ltr or rtl
  encoding: utf-8
  cleaning:                # each switch is a reason to drop a line or a whole pair
    empty: true
    too_long: true
    control_characters: true
    equal_sides: true
    length_ratio: true
    validation_overlap: true
    duplicates: true
    max_characters:        # what too_long means; from model.max_length
    max_ratio: 3.0         # how far a pair's length ratio may be from the corpus's median

vocabulary:
  size:                    # pieces, for all languages together; up to 100,000, as far as words are seen three times

model:
  attention: linformer     # or full
  linformer:
    places: [encoder]      # which attention is projected: any of encoder, cross, decoder
    k:                     # slots; twice the median line's pieces, rounded up to a multiple of 8, from 16 to 256
    sharing: layerwise     # none, headwise, key_value or layerwise
    projection: learned    # learned, random or pooled
  # Unless one of the next four is given, a longer budget with enough pairs gets a larger shape.
  width: 128
  heads: 4
  encoder_layers: 2
  decoder_layers: 2
  feed_forward:            # 3 × width; without lexicon_bias, 4 × above width 128
  convolution:             # each block first mixes in neighbouring positions; true for a new run
  lexicon_bias:            # the softmax corrects a counted lexicon; true for a new run, unless cross is projected,
                           # or stages with no `lexicon` objective may have to learn a language from text alone
  alignment_state:         # the decoder is told its place in the source; as lexicon_bias, which it needs
  affix_embeddings:        # pieces share rows by their starts and ends; as lexicon_bias
  dropout:                 # from 0 to 0.4, by the passes that the budget makes over the pairs
  max_length: 128          # pieces; longer lines are left out of training, and split when translating
  language_projections: false  # an attention output projection in the decoder for each target language
  split_sentences: true    # translate a paragraph one sentence at a time

train:
  minutes: 10              # of the whole command, added up across resumes
  # steps: 5000            # in place of minutes; only this makes a run repeatable bit for bit
  stages:                  # each takes its share of the budget; an objective with no data is passed over. A run
                           # weighs the objectives of these two by its data, and takes any others as they are.
                           # With [], as in `recipe: phrases`, there is no network.
    - name: warm start
      share: 0.4
      objectives: {lexicon: 1, supervised: 1}
    - name: EM
      share: 0.6
      rate: 1.0            # times learning_rate
      hand_over: false     # true gives EM only the share that the network earns; leave it: a run sets it for these stages
      objectives: {back_translation: 1, cross_translation: 1, lexicon: 1, supervised: 1}
  em: true                 # false, as in `recipe: no-em`, leaves EM out of those two stages
  e_step: greedy           # the paper's; `sample` draws each latent sentence at a temperature of 0.8
  aligned_embeddings: true # without affix_embeddings: start each piece near its translations
  mining_rounds:           # searches of the monolingual text for lines that translate each other; 2 at 10 minutes, up to 3
  phrase_words:            # the most that the phrase-based translator learns from; 1,200,000 a minute, up to 40 million
  noise: 0.0               # on synthetic pairs; 1 drops a tenth of the words and shuffles within three
  latent_languages: 1      # how many languages a step's E-step translates into, or all
  temperature: 2.0         # corpora are drawn in proportion to size^(1/temperature)
  batch_tokens:            # target pieces in one update, over all devices; 1,200 a CPU replica, 8,192 a GPU
  accumulation: 1          # work through each update in this many parts, to save memory
  precision:               # float32, bfloat16 or float16; bfloat16 on a CPU that has instructions for it, else float32
  optimizer:               # for the blocks' matrices: muon or adam; muon with lexicon_bias
  learning_rate:           # Adam's; Muon has twice that, and the affix embeddings ten times. 0.005 for the
                           # smallest shape, less for larger ones. It falls over the last stage.
  warmup_steps: 40
  clip_norm: 1.0
  label_smoothing:         # 0 with lexicon_bias, else 0.1
  softmax_samples:         # pieces in training's softmax besides a row's own; 0 is all. 1,024 with lexicon_bias
  averaging: 0.995         # decay of the moving average of the weights that translates; affix embeddings have none
  evaluations: 10          # spread evenly over the budget
  patience:                # end after this many evaluations of the last stage without a gain; blank is never
  checkpoint_minutes: 1
  keep_checkpoints: 3      # besides the best
  start_from:              # a run or a .keras file whose weights this one begins with

distribute:
  replicas:                # on each worker: all GPUs, or one a CPU core (up to 8) for widths up to 256
  timeout_seconds: 300     # how long a worker waits for the others
