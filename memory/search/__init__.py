"""Finding memories: a derived keyword index, local embeddings, and the two together."""
