"""What any part may need: errors, checks of settings, threads, progress and files."""
