"""The setting `parse`: reading a part of an output before it is compared."""
