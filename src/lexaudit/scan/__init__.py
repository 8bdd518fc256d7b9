"""The rules that find a tampered tokenizer; lock and repair."""
