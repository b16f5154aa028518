"""What the methods that learn one vector for a hand share."""
