"""What the menus, shortcuts and buttons do."""
