# docs/params.md describes every key. `dvc exp run -S` rewrites this file, and changes only the line
# that you set as long as the rest is spelled as DVC spells it: lists take a line for each item.
models:
- svm
- roberta
- phrases
task: both  # both, pcl or categories
weighting: ens  # none, ins, isns or ens
beta:  # of ens
  pcl: 0.9997
  categories: 0.99
ratio:  # training negatives per positive; empty keeps them all
seed: 1  # or a list, to train each and report the means
validation:
  share: 0.15
  seed: 0
  folds:  # cross-validate on this many folds of train; empty holds out only the share

# A change to these two trains nothing again.
device: auto  # auto, cpu, cuda or mps
checkpoint_seconds: 300

corpus:
  source: dpm  # dpm (Don't Patronize Me!), talkdown, sample or table
  path: sample/dpm  # what sample and table read
  encoding: utf-8
  sheet:
  records:
  header_row:
  quoting: true
  missing: []
  positive:  # the labels that mean PCL, where they are not 0/1, true/false or yes/no
  columns:
    text: text
    label: label
    context:
    group:
    split:

tfidf:
  max_ngram: 2
  min_documents: 2
  drop_stop_words: false
  drop_punctuation_and_numbers: false
  lemmatise: true
  keyword: false

# An entry takes nothing from another. A key that it leaves out has its default, and `-S` adds such
# a key with a plus: -S +model.roberta.warmup=0.2
model:
  svm:
    kind: svm
    c: 0.1

  # One layer, trained on RoBERTa's frozen states.
  roberta:
    kind: transformer
    encoder:
      name: FacebookAI/roberta-base
      revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
      frozen_layers: 10
      keyword: true
    trained_layers: 1
    also_train: []
    negative_share: 1
    epochs: 3
    batch_size: 16
    learning_rate: 0.0002
    head_learning_rate: 0.001

  # Phrase heads on the states that `roberta` encodes too.
  phrases:
    kind: phrases
    encoder:
      name: FacebookAI/roberta-base
      revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
      frozen_layers: 10
      keyword: true
    lower_layers:
    - 6
    grade_targets:
    - 0
    - 0.25
    - 0.7
    - 0.9
    - 1
    negative_share: 0.3
    dropout: 0.3
    epochs: 8
    batch_size: 32
    learning_rate: 0.001
    weight_decay: 0.05

  # ---- The rest is trained only when `models` names it. ----

  naive_bayes:
    kind: naive_bayes
    alpha: 0.3
  decision_tree:
    kind: decision_tree
    max_depth: 20
    min_leaf_rows: 10
  perceptron:
    kind: perceptron
    epochs: 10
  gradient_boosting:
    kind: gradient_boosting
    trees: 300
    max_depth: 3
    learning_rate: 0.1

  # The recipe of `roberta` on other encoders.
  bert:
    kind: transformer
    encoder:
      name: google-bert/bert-base-uncased
      revision: 86b5e0934494bd15c9632b12f734a8a67f723594
      frozen_layers: 10
    trained_layers: 1
    epochs: 3
    batch_size: 16
    learning_rate: 0.0002
    head_learning_rate: 0.001
  distilbert:
    kind: transformer
    encoder:
      name: distilbert/distilbert-base-uncased
      revision: 12040accade4e8a0f71eabdb258fecc2e7e948be
      frozen_layers: 5
    trained_layers: 1
    soft_targets: true
    epochs: 3
    batch_size: 16
    learning_rate: 0.0002
    head_learning_rate: 0.001
  albert:
    kind: transformer
    encoder:
      name: albert/albert-base-v2
      revision: 8e2f239c5f8a2c0f253781ca60135db913e5c80c
      frozen_layers: 10
    trained_layers: 1
    epochs: 3
    batch_size: 16
    learning_rate: 0.0002
    head_learning_rate: 0.001
  large:
    kind: transformer
    hashed: true
    encoder:
      name: FacebookAI/roberta-large
      revision: 722cf37b1afa9454edce342e7895e588b6ff1d59
      frozen_layers: 18
      keyword: false
      bfloat16: true
    trained_layers: 1
    negative_share: 0.15
    epochs: 6
    batch_size: 16
    learning_rate: 0.0001
    head_learning_rate: 0.0005

  # The two small ones of `make demo`, whose sample has few rows.
  minilm:
    kind: transformer
    encoder:
      name: sentence-transformers/all-MiniLM-L6-v2
      revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
      frozen_layers: 5
    trained_layers: 1
    epochs: 20
    batch_size: 16
    learning_rate: 0.0002
    head_learning_rate: 0.001
  minilm_phrases:
    kind: phrases
    encoder:
      name: sentence-transformers/all-MiniLM-L6-v2
      revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
      frozen_layers: 5
    lower_layers:
    - 3
    grade_targets:
    - 0
    - 0.25
    - 0.7
    - 0.9
    - 1
    epochs: 20
    batch_size: 32
    learning_rate: 0.001
    weight_decay: 0.05

  # The detector that ships in the package. `make starter` builds it.
  starter:
    kind: phrases
    hashed: true
    encoder:
      name: FacebookAI/roberta-base
      revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
      frozen_layers: 10
      keyword: false
      sentences: true
    train_on: starter
    task: both
    weighting: none
    pcl_share: 0.15
    threshold: 0.2  # chosen on charities' sites
    rarity: 0.25
    respelled_share: 0.3
    exit_layers:
    - 0
    - 2
    - 4
    lower_layers:
    - 6
    - 8
    grade_targets:
    - 0
    - 0.3
    - 0.9
    - 0.95
    - 1
    dropout: 0.8
    epochs: 6
    batch_size: 32
    learning_rate: 0.001
    weight_decay: 0.05

  # The most accurate: a committee of the next four entries.
  best:
    kind: committee
    hashed: true
    members:
    - large_phrases
    - deep_mpnet
    - deep_large
    - base_phrases
    category_members:
    - large_phrases
    categories_given_pcl: true
  # Phrase heads on three layers of the pass that `deep_large` needs too.
  large_phrases:
    kind: phrases
    hashed: true
    encoder:
      name: FacebookAI/roberta-large
      revision: 722cf37b1afa9454edce342e7895e588b6ff1d59
      frozen_layers: 18
      keyword: false
      max_tokens: 160
      bfloat16: true
    folds:
    - 1
    - 2
    lower_layers:
    - 12
    - 15
    grade_targets:
    - 0
    - 0.25
    - 0.7
    - 0.9
    - 1
    negative_share: 0.3
    epochs: 8
    batch_size: 32
    learning_rate: 0.001
    weight_decay: 0.05
  deep_mpnet:
    kind: transformer
    hashed: true
    encoder:
      name: sentence-transformers/all-mpnet-base-v2
      revision: e8c3b32edf5434bc2275fc9bab85f82640a19130
      frozen_layers: 6
      keyword: false
      max_tokens: 160
      bfloat16: true
    folds:
    - 1
    - 2
    trained_layers:  # empty trains all that are not frozen
    train_embeddings: false
    pooling: mean
    grade_targets:
    - 0
    - 0.25
    - 0.7
    - 0.9
    - 1
    pcl_weight: 3
    negative_share: 0.2
    epochs: 3
    batch_size: 16
    learning_rate: 6e-05
    head_learning_rate: 0.001
    layer_decay: 0.95
  deep_large:
    kind: transformer
    hashed: true
    encoder:
      name: FacebookAI/roberta-large
      revision: 722cf37b1afa9454edce342e7895e588b6ff1d59
      frozen_layers: 12
      keyword: false
      max_tokens: 160
      bfloat16: true
    folds:
    - 1
    - 2
    trained_layers: 8
    train_embeddings: false
    grade_targets:
    - 0
    - 0.25
    - 0.7
    - 0.9
    - 1
    pcl_weight: 3
    negative_share: 0.2
    epochs: 3
    batch_size: 16
    learning_rate: 4e-05
    head_learning_rate: 0.0003
    layer_decay: 0.95
  # The recipe of `phrases`, on the folds of the other members.
  base_phrases:
    kind: phrases
    hashed: true
    encoder:
      name: FacebookAI/roberta-base
      revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
      frozen_layers: 10
      keyword: true
    folds:
    - 1
    - 2
    lower_layers:
    - 6
    grade_targets:
    - 0
    - 0.25
    - 0.7
    - 0.9
    - 1
    negative_share: 0.3
    dropout: 0.3
    epochs: 8
    batch_size: 32
    learning_rate: 0.001
    weight_decay: 0.05

  # Learns which categories a paragraph has, from the PCL paragraphs alone.
  deep_categories:
    kind: transformer
    hashed: true
    encoder:
      name: sentence-transformers/all-mpnet-base-v2
      revision: e8c3b32edf5434bc2275fc9bab85f82640a19130
      frozen_layers: 6
      keyword: false
      max_tokens: 160
      bfloat16: true
    task: categories
    ratio: 0
    folds:
    - 1
    - 2
    trained_layers:  # empty trains all that are not frozen
    train_embeddings: false
    pooling: mean
    grade_targets:
    - 0
    - 0.25
    - 0.7
    - 0.9
    - 1
    pcl_weight: 3
    epochs: 5
    batch_size: 16
    learning_rate: 6e-05
    head_learning_rate: 0.001
    layer_decay: 0.95

  # For news, posts and comments alike.
  general:
    kind: transformer
    hashed: true
    encoder:
      name: sentence-transformers/all-mpnet-base-v2
      revision: e8c3b32edf5434bc2275fc9bab85f82640a19130
      frozen_layers: 6
      keyword: false
      max_tokens: 160
      bfloat16: true
    also_train:
    - talkdown
    also_validate:
    - talkdown
    also_test:
    - talkdown
    - ucc
    weighting: none
    trained_layers:  # empty trains all that are not frozen
    train_embeddings: false
    pooling: mean
    grade_targets:
    - 0
    - 0.25
    - 0.7
    - 0.9
    - 1
    pcl_weight: 3
    negative_share: 0.3
    epochs: 2
    batch_size: 16
    learning_rate: 6e-05
    head_learning_rate: 0.001
    layer_decay: 0.95

  # A small encoder, trained whole, that also learns from the committed logits of `phrases`.
  fast:
    kind: transformer
    hashed: true
    encoder:
      name: sentence-transformers/all-MiniLM-L6-v2
      revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
      frozen_layers: 0
      keyword: false
      max_tokens: 160
      bfloat16: true
    teacher: phrases
    trained_layers:  # empty trains them all
    train_embeddings: false
    pooling: mean
    grade_targets:
    - 0
    - 0.25
    - 0.7
    - 0.9
    - 1
    pcl_weight: 3
    negative_share: 0.4
    epochs: 4
    batch_size: 16
    learning_rate: 8e-05
    head_learning_rate: 0.001
