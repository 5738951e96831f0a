"""Parts and contexts, in stages of their own beside the clusters."""
