"""A stand-in for the desktop's notification service."""


class FakeDesktop:
    def __init__(self):
        self.titles = []  # of every notification so far
        self.shown = {}  # the title and the urgency of those that are open, by id

    def call(self, method, _signature, *arguments):
        if method == "CloseNotification":
            del self.shown[arguments[0]]
            return ()
        _, _, _, title, _, _, hints, _ = arguments
        self.titles.append(title)
        self.shown[len(self.titles)] = (title, hints["urgency"][1])
        return (len(self.titles),)
