# What the LSP paper's experiments share. Run one model at a time, on its server:
#   --set llm=deepseek-chat --set base_url=ADDRESS
corpus:
  - {name: ontonotes, train: dev.txt}
  - mit_movie
  - ontonotes_zh
  # Its test labels are not public, so the scored sentences are held out from dev.
  # Its entities nest. A prompt's answer is flat, so only the outermost are scored.
  - {name: cmeee_v2, train: dev.json, test: dev.json, flat: true}
llm:
  - Qwen/Qwen1.5-32B-Chat-GPTQ-Int4
  - TheBloke/Mixtral-8x7B-Instruct-v0.1-GPTQ
  - deepseek-chat
shots: [1, 5]
seed: [22, 32, 42]
test_limit: 200
