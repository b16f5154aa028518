"""The web console, the kiosk screen and the HTTP API: a thin edge over `site` and the door."""
