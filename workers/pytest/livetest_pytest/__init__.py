"""Runs one pytest session for Live Test Runner, and reports its tests and all that they read."""
