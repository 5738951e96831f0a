"""The user's edits, their storage, and exports."""
