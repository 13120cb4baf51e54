"""Starting, talking to and ending programs. Only this folder knows the operating system."""
