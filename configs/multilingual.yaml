# For text in any of about 100 languages. Add --language CODE for its sentence rules.
encoder: bert-base-multilingual-cased
