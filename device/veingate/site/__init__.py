"""What can be done to a site. The command line, the door and the console all call this."""
