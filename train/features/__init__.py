"""The tables that turn text into model inputs: the tokenizer and the lexicon."""
