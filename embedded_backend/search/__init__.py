"""Hybrid search over the library's chunks: keywords, vectors and a reranker."""
