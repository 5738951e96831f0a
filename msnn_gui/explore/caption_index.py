"""The former name, until context_pipeline.py takes the new one."""

from msnn_gui.explore.naming.caption_words import caption_words

index_of = caption_words
