"""What a folder needs cleaning of: copies, variants, bursts, poor pictures, wrong labels and leaks."""
