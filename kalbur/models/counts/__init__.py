"""The models that count words: TF-IDF, embeddings and the lexicon."""
