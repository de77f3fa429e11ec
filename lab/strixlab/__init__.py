"""Real nodes on one machine, for testing and showing strixup."""
