"""What metrofit is measured against, each set up as its own documentation advises."""
