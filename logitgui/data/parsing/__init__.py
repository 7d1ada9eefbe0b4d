"""From the cells of any format to a typed table: header, footer, numbers, dates and labels."""
