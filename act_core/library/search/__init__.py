"""Finding sounds in the library: exact queries, ranking by words and meaning, and similarity."""
