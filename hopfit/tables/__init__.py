"""From users' tables, in any format, to checked columns of numbers."""
