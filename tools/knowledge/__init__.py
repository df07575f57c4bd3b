"""The company's articles, and search over them."""
