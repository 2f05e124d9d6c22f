"""The index: outlines of files, and the resolver that joins them."""
