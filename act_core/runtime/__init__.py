"""How the models use the machine: devices, precision, threads and memory."""
