"""Wire types, digests, paths and errors. No I/O."""
