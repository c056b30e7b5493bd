"""Sections as a Word file. No other part of the report knows python-docx."""
