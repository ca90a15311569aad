"""The exact stability theory of the tuner family, on which `certify` rests."""
