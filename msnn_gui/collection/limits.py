"""The largest inputs that are accepted. docs/inputs.md lists them for users."""

MAX_IMAGES = 1_200_000  # in a folder with its subfolders
MAX_PIXELS = 500_000_000
MAX_IMAGE_BYTES = 2_000_000_000
MAX_CAPTION_CHARACTERS = 100_000  # the rest of a longer caption is dropped
MAX_SIDECAR_BYTES = 10_000_000
MAX_TABLE_BYTES = 500_000_000
MAX_TABLE_ROWS = 5_000_000
