from concurrent.futures import ThreadPoolExecutor

import torch


def torch_cores():
    """How many torch uses on this thread, and on a new one."""
    with ThreadPoolExecutor(1) as new_thread:
        return torch.get_num_threads(), new_thread.submit(torch.get_num_threads).result()
