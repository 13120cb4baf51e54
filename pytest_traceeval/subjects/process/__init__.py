"""Starting, talking to, timing and ending programs. Only this folder knows the operating system.

Use `child.Child` to run a program, and `system.system` for anything else that differs between systems.
"""
