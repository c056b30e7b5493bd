"""Sections as the sheets of a workbook. No other part of the report knows openpyxl."""
