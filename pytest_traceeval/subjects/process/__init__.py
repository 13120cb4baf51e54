"""Starting, talking to, timing and ending programs. Only this folder knows the operating system.

Use `child.Child` to run a program, and `system.system` for anything else about processes. `disk` and `shell`
hold the differences in files and in typed commands. They import nothing of ours, so any layer may use them.
"""
