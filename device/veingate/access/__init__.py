"""Who may enter, and the state machines of a door. No I/O: time is passed in."""
