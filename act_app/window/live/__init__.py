"""The Live page, the overlay, alerts and the tray icon. `controller.py` holds the state that they show."""
