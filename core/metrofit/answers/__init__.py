"""What a finished fit can be asked: y from x, x from y, derived quantities, and its CSV files."""
