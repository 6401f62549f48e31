# An input form is an encoder of the main params.yaml, read with or without the keyword.
# RoBERTa with the keyword is not here, because the main pipeline encodes it.
forms:
  albert_with_keyword: {model: albert, keyword: true}
  albert_without_keyword: {model: albert, keyword: false}
  bert_with_keyword: {model: bert, keyword: true}
  bert_without_keyword: {model: bert, keyword: false}
  distilbert_with_keyword: {model: distilbert, keyword: true}
  distilbert_without_keyword: {model: distilbert, keyword: false}
  roberta_without_keyword: {model: roberta, keyword: false}
