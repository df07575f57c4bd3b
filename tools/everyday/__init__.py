"""Time, arithmetic, notes, weather and web search."""
