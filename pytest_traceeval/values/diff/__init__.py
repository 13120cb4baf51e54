"""Where two values differ, and the edits that those differences amount to."""
