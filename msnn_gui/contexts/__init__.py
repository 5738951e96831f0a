"""Scene parser, Blobworld regions, their vocabulary and Random Indexing."""
