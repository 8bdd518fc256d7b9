- id: lexaudit-scan
  name: lexaudit scan
  description: Check that the tokenizers in this repository read text as it is written.
  entry: lexaudit scan --folders
  language: python
  files: (^|/)(tokenizer[^/]*\.json|vocab\.(txt|json)|merges\.txt|added_tokens\.json|special_tokens_map\.json|chat_template\.(jinja|json)|config\.json|[^/]+\.(model|spm|tiktoken|gguf|safetensors))$
  require_serial: true
