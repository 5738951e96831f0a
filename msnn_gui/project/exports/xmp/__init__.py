"""Keywords, stars and corrected captions as XMP: in sidecars, or inside exported copies."""
