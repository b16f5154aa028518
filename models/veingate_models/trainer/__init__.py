"""What every method of `veingate train` shares: from a folder of hands to a bundle."""
