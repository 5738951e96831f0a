"""Questions about a clustered collection: names, evidence, search, duplicates and the map."""
