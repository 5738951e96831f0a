"""Parts of the window that each plug in through `install(window)`."""
