"""The speed targets: metrofit and a peer or a yardstick, taking turns on fresh points."""
