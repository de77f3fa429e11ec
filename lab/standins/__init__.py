"""Stand-ins for Fedora's tools and for a Strix Halo machine's hardware. They run inside nodes.

Each follows its tool's documented behaviour, and refuses what it does not model, so that a
new use of a tool fails in the lab instead of passing by accident.
"""
