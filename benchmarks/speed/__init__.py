"""Speeds that the table leaves out, each against a yardstick of its own."""
