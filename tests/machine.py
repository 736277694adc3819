from concurrent.futures import ThreadPoolExecutor

import torch


def torch_cores():
    """How many torch uses on this thread, and on a new one."""
    with ThreadPoolExecutor(1) as newcomer:
        return torch.get_num_threads(), newcomer.submit(torch.get_num_threads).result()
