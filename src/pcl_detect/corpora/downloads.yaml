# Where each corpus is downloaded from. A corpus under `download` in params.yaml goes first.
# sha256 checks a download. rows_sha256 checks your own copy, whatever its disclaimer or line ends.
talkdown:
  talkdown.tar.gz:
    url: https://nlp.stanford.edu/~zijwang/talkdown/talkdown.tar.gz
    # Second-hand, so a mismatch is only a warning.
    sha256: 6b6759ea9b81b35800c89378a70a26529c987088fac28b49d83ef0c14ad19c71
ucc:
  val.csv:
    url: https://raw.githubusercontent.com/conversationai/unhealthy-conversations/55934d0079073095af8b69807d235e40c8aceff4/corpus/val.csv
    sha256: 4968adb126904bb8778ff4da5c91db5e98f065a8ce3d11026017f227bf47ee69
dpm:
  dontpatronizeme_pcl.tsv:
    url: https://raw.githubusercontent.com/CRLala/NLPLabs-2024/182ba2cda78bb3d65fc7759fd4a559354a6d5d11/Dont_Patronize_Me_Trainingset/dontpatronizeme_pcl.tsv
    sha256: af91cc09ca71c004401f2ee8f8ed350b14974afca1e20d090b6449971794c7e8
    rows_sha256: dc397e14b8af756033791a9e8e65034ed8e769ff0c4d7a346dd5c20cce64a4b0
  dontpatronizeme_categories.tsv:
    url: https://raw.githubusercontent.com/CRLala/NLPLabs-2024/182ba2cda78bb3d65fc7759fd4a559354a6d5d11/Dont_Patronize_Me_Trainingset/dontpatronizeme_categories.tsv
    sha256: 52cbf8255f319da6938d403cbec4ee5d27e3ea5e921d7ad7365ae26289ea1428
    rows_sha256: 469765eb44a26ec9865ca6bcd3d36a66ef8d94811d7da6a3811dcb287fd640d1
  train_semeval_parids-labels.csv:
    url: https://raw.githubusercontent.com/Perez-AlmendrosC/dontpatronizeme/b29f0fb90df3a3173095fd3eef3f893f9699fa30/semeval-2022/practice%20splits/train_semeval_parids-labels.csv
    sha256: 7e330307ab3e927695eaadfe8e3358b6467bd77311989fb9e38a783b0ff05942
    rows_sha256: a2c6cd99789ec59c7d3943fc7f1d03f5501eb73cbe131421e794b39f0dcf20fe
  dev_semeval_parids-labels.csv:
    url: https://raw.githubusercontent.com/Perez-AlmendrosC/dontpatronizeme/b29f0fb90df3a3173095fd3eef3f893f9699fa30/semeval-2022/practice%20splits/dev_semeval_parids-labels.csv
    sha256: 7ecb54211675d2fc7002374894ebeee47946039c924c6d9306d5f911e73ef273
    rows_sha256: bb19e978551392f8f6bf3be573a8f1d6d05e224dcaefe40d678a71994b2957cc
