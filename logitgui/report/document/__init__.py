"""The full report: its content, and its HTML and workbook writers."""
