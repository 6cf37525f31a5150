corpus: resume_zh
encoder: bert-base-chinese
size: 50
strategy: [none, popular]
