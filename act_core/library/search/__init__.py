"""Finding sounds in the library: the query language, and similarity."""
