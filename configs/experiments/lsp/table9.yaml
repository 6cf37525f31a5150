# Prompt length and time against F1.
config: protocol.yaml
llm: Qwen/Qwen1.5-32B-Chat-GPTQ-Int4
method: [vanilla, lsp]
partitions: [1, 2]
