"""The Web API methods of the stand-in: plain functions from a call to its result."""
