"""Finding the hunks of a diff that cause each change of output, by undoing them in a scratch copy."""
