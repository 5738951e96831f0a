"""Find images, decode them, read their captions and remember what is cached."""
