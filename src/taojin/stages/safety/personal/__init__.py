"""Personal data: masked, dropped with its document, or left."""
