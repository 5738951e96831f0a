"""The window's dealings with files: captions, problems, the cache and changes on disk."""
