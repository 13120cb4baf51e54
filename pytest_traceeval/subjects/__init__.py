"""Calling the program under test."""
