"""`act-captioner desktop`."""

from argparse import Namespace

from act_app.desktop import set_menu_entry


def run(arguments: Namespace) -> int:
    path = set_menu_entry(not arguments.remove)
    print(f"Removed {path}" if arguments.remove else f"Added ACT Captioner to the applications menu: {path}")
    return 0
