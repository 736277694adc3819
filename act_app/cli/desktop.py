"""`act-captioner desktop`."""

from argparse import Namespace

from act_app.desktop import add_to_menu


def run(arguments: Namespace) -> int:
    path = add_to_menu(not arguments.remove)
    print(f"Removed {path}" if arguments.remove else f"ACT Captioner is now in the applications menu: {path}")
    return 0
