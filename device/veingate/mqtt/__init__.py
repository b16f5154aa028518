"""The link to an MQTT broker. It is a process of its own, so it can never delay the door."""
