"""A review of the open folder, with what the person has decided about its findings."""
