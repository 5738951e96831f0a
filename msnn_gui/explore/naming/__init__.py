"""What names are made from: the captions, the pictures and their colours."""
