"""What a good engineer would build instead: async Bolt and the OpenAI Agents SDK, all in memory."""
