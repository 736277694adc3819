"""Builds the installers, and runs the Windows build under Wine. It imports only the standard library."""
