"""Times Deskhand beside a baseline. docs/performance.md has the method and the figures."""
