"""Tables and sentences as the sheets of a workbook."""
