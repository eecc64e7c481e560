"""Queues, readers, files and the parsers of records."""
