"""Speed and endurance, measured on loopback. docs/performance.md has the method and figures."""
