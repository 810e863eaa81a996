"""Readers for svmlight files, tables and lines of text."""
