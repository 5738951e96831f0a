"""What depends on the desktop. Importing this loads no Qt."""
