"""Runs the items of cases, and holds two plugins for the pytest sessions that we start ourselves."""
