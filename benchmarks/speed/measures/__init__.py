"""The measures. Each takes the lab, and yields its rows."""
