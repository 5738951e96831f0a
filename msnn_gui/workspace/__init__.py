"""A folder and all that is asked of it, for the window, the command and Python alike. Importing this is quick."""
