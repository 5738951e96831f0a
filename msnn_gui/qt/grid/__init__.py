"""The thumbnail grid: one painted scroll area, however many clusters there are."""
