"""What a suite leaves out of a comparison: ignored paths, volatile values and the order of lists."""
