"""The Qt window. Widgets show state and send intents; slow work runs in a `Task`."""
