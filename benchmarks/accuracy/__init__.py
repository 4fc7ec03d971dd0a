"""How often the answers are right. The seeds are fixed, since tests repeat the first trials."""
