"""The Live page, the overlay, alerts and the tray icon. `state.py` holds what they all show."""
